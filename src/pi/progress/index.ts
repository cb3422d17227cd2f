import type {
  AgentBeforeSettleEvent,
  AgentBeforeSettleEventResult,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import type { Plan } from "../../core/state/state.ts";
import { formatSingleLine } from "../../core/text.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { ToolHandler } from "../runtime/tool-call.ts";
import type { STEP_PARAMETERS } from "../runtime/tool-parameters.ts";
import type { EventRenderer } from "../runtime/transcript.ts";
import { requestAutoContinue } from "./auto-continue.ts";
import {
  handleRunEnd,
  pauseBuild,
  printBuildSummary,
  recoverInterruptedBuild,
  renderBuildSummaryEntry,
} from "./build-completion.ts";
import { resumeBuild, runDiffCommand } from "./commands.ts";
import type { ProgressDependencies } from "./dependencies.ts";
import { renderStepResult } from "./step-result.ts";
import { reportStep } from "./step-tool.ts";
import { appendStepReminder, handleBuildToolCall, handleBuildToolResult } from "./tool-calls.ts";

/** The number of characters of a user request that label its follow-up segment. */
const MAX_REQUEST_LABEL_LENGTH = 200;

export interface ProgressFeature {
  readonly stepTool: ToolHandler<typeof STEP_PARAMETERS>;
  readonly renderBuildSummaryEntry: EventRenderer;
  /** Call when a user message is delivered to the model. */
  handleUserMessage(text: string): void;
  handleToolCall(event: ToolCallEvent, signal: AbortSignal | undefined): Promise<ToolCallEventResult | undefined>;
  handleToolResult(event: ToolResultEvent): Promise<void>;
  appendStepReminder(event: ToolResultEvent): ToolResultEventResult | undefined;
  requestAutoContinue(event: AgentBeforeSettleEvent): AgentBeforeSettleEventResult | undefined;
  handleRunEnd(): Promise<void>;
  recoverInterruptedBuild(): Promise<void>;
  pauseBuild(planId: string): Promise<void>;
  printBuildSummary(plan: Plan): void;
  resumeBuild(ctx: CommandContext): Promise<void>;
  runDiffCommand(initialSection?: "findings"): Promise<void>;
}

export function createProgress(deps: ProgressDependencies): ProgressFeature {
  const { plans, turn } = deps;
  return {
    stepTool: { run: (args, call) => reportStep(deps, args, call), renderResult: renderStepResult },
    renderBuildSummaryEntry: (...args) => renderBuildSummaryEntry(deps, ...args),
    handleUserMessage(text) {
      const hasOpenWork = plans.getState().plan?.phase === "building";
      turn.dispatch({ type: "request-delivered", text: formatSingleLine(text, MAX_REQUEST_LABEL_LENGTH), hasOpenWork });
    },
    handleToolCall: (event, signal) => handleBuildToolCall(deps, event, signal),
    handleToolResult: (event) => handleBuildToolResult(deps, event),
    appendStepReminder: (event) => appendStepReminder(deps, event),
    requestAutoContinue: (event) => requestAutoContinue(deps, event),
    handleRunEnd: () => handleRunEnd(deps),
    recoverInterruptedBuild: () => recoverInterruptedBuild(deps),
    pauseBuild: (planId) => pauseBuild(deps, planId),
    printBuildSummary: (plan) => printBuildSummary(deps, plan),
    resumeBuild: (ctx) => resumeBuild(deps, ctx),
    runDiffCommand: (initialSection) => runDiffCommand(deps, initialSection),
  };
}
