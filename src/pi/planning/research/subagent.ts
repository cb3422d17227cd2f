import {
  Agent,
  type AgentOptions,
  type AgentTool,
  type AgentTurnContext,
  type AgentTurnDecision,
} from "@earendil-works/pi-agent-core";
import { type AssistantMessage, cleanupSessionResources, type Usage } from "@earendil-works/pi-ai";
import { calculateContextTokens } from "@earendil-works/pi-coding-agent";
import {
  RESEARCH_ENDED_MESSAGE,
  RESEARCH_LIMIT_PROMPT,
  type SubagentOutcome,
  type SubagentReport,
} from "../../../core/prompts/research.ts";
import { getErrorMessage } from "../../../core/text.ts";
import { formatToolCall } from "../../../core/tools.ts";
import { getContentText } from "../../runtime/conversation/messages.ts";
import type { SubagentProgress } from "./details.ts";
import type { StreamFnFactory } from "./requests.ts";

/** The maximum number of turns with tool calls. One extra turn is allowed for the report. */
const MAX_TURNS = 20;
/** A subagent is never compacted, so it must report once it has used this fraction of its context window. */
const MAX_CONTEXT_RATIO = 0.7;

export interface SubagentOptions {
  /** The model, the system prompt and the messages that precede the question. */
  readonly agentOptions: Omit<AgentOptions, "streamFn">;
  readonly createStreamFn: StreamFnFactory;
  readonly signal: AbortSignal;
  /** Called after each turn, because a tool call may have activated more tools. */
  getTools(): Promise<AgentTool[]>;
  /** Returns the context window of the model that produced `reply`, if known. A virtual model has none. */
  getContextWindow(reply: AssistantMessage): number | undefined;
  isCancelled(): boolean;
  onProgress(): void;
}

/** Researches one question in a separate model context. */
export class Subagent {
  readonly #question: string;
  readonly #options: SubagentOptions;
  readonly #agent: Agent;
  /** Providers use this ID as a cache key, and Codex keeps a connection open for it. */
  readonly #sessionId: string = crypto.randomUUID();
  /** Includes failed replies, which the provider still bills. */
  readonly #replies: AssistantMessage[] = [];
  readonly #calls: string[] = [];
  #turnCount = 0;
  #isAtLimit = false;
  #report: SubagentReport | undefined;

  constructor(question: string, options: SubagentOptions) {
    this.#question = question;
    this.#options = options;
    this.#agent = new Agent({
      ...options.agentOptions,
      sessionId: this.#sessionId,
      streamFn: options.createStreamFn((reply) => this.#replies.push(reply)),
      prepareNextTurnWithContext: async ({ context }) => ({ context: { ...context, tools: await options.getTools() } }),
      beforeToolCall: async ({ toolCall }) => {
        if (this.#isAtLimit) return { block: true, reason: RESEARCH_ENDED_MESSAGE };
        this.#calls.push(formatToolCall(toolCall.name, toolCall.arguments));
        options.onProgress();
        return undefined;
      },
      finishTurn: (turn) => this.#finishTurn(turn),
    });
    this.#agent.subscribe(() => {
      if (options.isCancelled()) this.#agent.abort();
    });
  }

  get progress(): SubagentProgress {
    const status = this.#report?.outcome ?? "working";
    const note = this.#report ? this.#report.errorMessage : this.#calls.at(-1);
    return { question: this.#question, status, calls: this.#calls.length, note };
  }

  get usages(): Usage[] {
    return this.#replies.map(({ usage }) => usage);
  }

  /** Never rejects: an error is returned as a report with the outcome "failed". */
  async run(): Promise<SubagentReport> {
    const { signal, onProgress } = this.#options;
    const abort = (): void => this.#agent.abort();
    signal.addEventListener("abort", abort);
    try {
      const reply = await this.#promptAgent().finally(() => cleanupSessionResources(this.#sessionId));
      this.#report = this.#createReport(reply);
    } catch (error) {
      this.#report = this.#createPartialReport("failed", getErrorMessage(error));
    }
    signal.removeEventListener("abort", abort);
    onProgress();
    return this.#report;
  }

  async #promptAgent(): Promise<AssistantMessage> {
    await this.#agent.prompt(this.#question);
    const reply = this.#agent.state.messages.findLast((message) => message.role === "assistant");
    if (!reply) throw new Error("The subagent's model returned no reply.");
    return reply;
  }

  #finishTurn({ message, toolResults }: AgentTurnContext): AgentTurnDecision | undefined {
    if (this.#isAtLimit || this.#options.isCancelled()) return { action: "end" };
    if (toolResults.length === 0) return undefined;
    const contextWindow = this.#options.getContextWindow(message) || Number.POSITIVE_INFINITY;
    const isFull = calculateContextTokens(message.usage) > contextWindow * MAX_CONTEXT_RATIO;
    this.#isAtLimit = ++this.#turnCount >= MAX_TURNS || isFull;
    if (this.#isAtLimit) this.#agent.steer({ role: "user", content: RESEARCH_LIMIT_PROMPT, timestamp: Date.now() });
    return undefined;
  }

  #createReport(lastReply: AssistantMessage): SubagentReport {
    const { stopReason, errorMessage } = lastReply;
    if (stopReason === "stop" && getReplyText(lastReply))
      return { ...this.#createPartialReport(this.#isAtLimit ? "limit" : "done"), findings: getReplyText(lastReply) };
    if (stopReason === "aborted" || this.#options.isCancelled()) return this.#createPartialReport("stopped");
    if (stopReason === "error") return this.#createPartialReport("failed", errorMessage);
    return this.#createPartialReport(this.#isAtLimit || stopReason === "length" ? "limit" : "done");
  }

  /** Creates a report without a final answer: `findings` is the text of the intermediate replies. */
  #createPartialReport(outcome: SubagentOutcome, errorMessage?: string): SubagentReport {
    const notes = new Set(this.#replies.map(getReplyText).filter(Boolean));
    return { question: this.#question, outcome, findings: [...notes].join("\n\n"), calls: this.#calls, errorMessage };
  }
}

function getReplyText({ content }: AssistantMessage): string {
  return getContentText(content).trim();
}
