import type { AgentTool, AgentToolResult } from "@earendil-works/pi-agent-core";
import type { UserMessage } from "@earendil-works/pi-ai";
import { type ExtensionAPI, type ExtensionToolContext, SettingsManager } from "@earendil-works/pi-coding-agent";
import type { PlanningCapabilities } from "../../../core/prompts/capabilities.ts";
import * as prompts from "../../../core/prompts/research.ts";
import { joinNonEmpty } from "../../../core/text.ts";
import { getProviderHooks } from "../../runtime/conversation/provider-hooks.ts";
import { getSubagentCapabilities } from "./capabilities.ts";
import type { ResearchDetails } from "./details.ts";
import { createForwardedTool } from "./forwarded-tool.ts";
import { formatModelName, selectSubagentModel } from "./model.ts";
import { createStreamFnFactory } from "./requests.ts";
import { Subagent, type SubagentOptions } from "./subagent.ts";
import { sumUsage } from "./usage.ts";

export interface ResearchOptions {
  readonly ctx: ExtensionToolContext;
  readonly pi: Pick<ExtensionAPI, "getSettings" | "getThinkingLevel">;
  /** The `researchModel` setting. */
  readonly model?: string;
  readonly task: string;
  readonly signal: AbortSignal;
  /** Returns the planner's current capabilities. */
  getCapabilities(): Promise<PlanningCapabilities>;
  /** Rejects unless the user allows subagent requests to bypass `hooks`. */
  requireConsent(hooks: readonly string[], signal: AbortSignal): Promise<void>;
  isStillPlanning(): boolean;
  readonly onUpdate?: (partial: AgentToolResult<ResearchDetails>) => void;
}

/** Runs one subagent per question, in parallel. Settles only when no subagent can make another tool call. */
export async function runResearch(
  rawQuestions: readonly string[],
  options: ResearchOptions,
): Promise<AgentToolResult<ResearchDetails>> {
  const questions = rawQuestions.map((question) => question.trim()).filter(Boolean);
  if (questions.length === 0 || questions.length > prompts.MAX_SUBAGENTS)
    throw new Error(prompts.formatQuestionCountError(questions.length));

  const { ctx, pi, task, signal, onUpdate } = options;
  const settings = SettingsManager.inMemory(pi.getSettings());
  const selection = selectSubagentModel(options.model, ctx, pi.getThinkingLevel());
  const { model, thinkingLevel } = selection;
  const hooks = getProviderHooks(ctx, model);
  if (hooks?.unreachable.length) await options.requireConsent(hooks.unreachable, signal);
  const warning = joinNonEmpty(" ", [selection.warning, !hooks && prompts.HOOKS_UNAVAILABLE_WARNING]) || undefined;

  // Cancellation is permanent, even if the user starts another plan.
  let cancelled = false;
  const isCancelled = (): boolean => (cancelled ||= signal.aborted || !options.isStillPlanning());
  if (isCancelled()) throw new Error(prompts.RESEARCH_ENDED_MESSAGE);

  const forwarding = { executeTool: ctx.executeTool.bind(ctx), blockImages: settings.getBlockImages(), isCancelled };
  const getCapabilities = async (): Promise<PlanningCapabilities> =>
    getSubagentCapabilities(await options.getCapabilities());
  const createTools = ({ activeTools }: PlanningCapabilities): AgentTool[] =>
    ctx.tools.filter(({ name }) => activeTools.includes(name)).map((tool) => createForwardedTool(tool, forwarding));
  const initialCapabilities = await getCapabilities();
  const systemPrompt = prompts.formatSubagentSystemPrompt(ctx.cwd, initialCapabilities);
  // Send `task` as a message: `context` hooks, which may redact the user's text, do not receive the system prompt.
  const content = prompts.formatTaskContext(task);
  const messages: UserMessage[] = task ? [{ role: "user", content, timestamp: Date.now() }] : [];

  const getDetails = (): ResearchDetails => ({
    model: formatModelName(model),
    warning,
    helpers: subagents.map(({ progress }) => progress),
  });
  const onProgress = (): void => onUpdate?.({ content: [], details: getDetails() });
  const subagentOptions: SubagentOptions = {
    agentOptions: {
      initialState: { systemPrompt, model, thinkingLevel, messages, tools: createTools(initialCapabilities) },
      transformContext: hooks?.transformContext,
    },
    createStreamFn: createStreamFnFactory(ctx.modelRegistry, settings, hooks?.requestOptions ?? {}),
    getTools: async () => (isCancelled() ? [] : createTools(await getCapabilities())),
    getContextWindow: (reply) => (ctx.modelRegistry.find(reply.provider, reply.model) ?? model).contextWindow,
    signal,
    isCancelled,
    onProgress,
  };
  const subagents = questions.map((question) => new Subagent(question, subagentOptions));

  onProgress();
  const reports = await Promise.all(subagents.map((subagent) => subagent.run()));
  return {
    content: [{ type: "text", text: prompts.formatResearchResult(reports, warning) }],
    details: getDetails(),
    usage: sumUsage(subagents.flatMap(({ usages }) => usages)),
    isError: reports.every(({ outcome }) => outcome === "failed"),
  };
}
