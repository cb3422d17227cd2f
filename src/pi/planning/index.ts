import type { PlanOptionDefinition } from "../../core/plan-options.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { ToolHandler } from "../runtime/tool-call.ts";
import type { ASK_PARAMETERS, ENTER_PARAMETERS, RESEARCH_PARAMETERS } from "../runtime/tool-parameters.ts";
import type { EventRenderer } from "../runtime/transcript.ts";
import { renderAskResult, runAskTool } from "./ask-tool.ts";
import { exitPlanMode, stopPlanning, togglePlanOption } from "./commands.ts";
import type { PlanningDependencies } from "./dependencies.ts";
import { renderEnteredEvent, renderEnterResult, runEnterTool } from "./enter-tool.ts";
import type { PlanStarter } from "./plan-starter.ts";
import { SubagentConsent } from "./research/consent.ts";
import { renderResearchCall, renderResearchResult } from "./research/render.ts";
import { runResearchTool } from "./research/research-tool.ts";
import { registerShortcut } from "./shortcut.ts";

export interface PlanningFeature {
  readonly enterTool: ToolHandler<typeof ENTER_PARAMETERS>;
  readonly askTool: ToolHandler<typeof ASK_PARAMETERS>;
  readonly researchTool: ToolHandler<typeof RESEARCH_PARAMETERS>;
  readonly renderEnteredEvent: EventRenderer;
  exitPlanMode(ctx: CommandContext): Promise<void>;
  /** Closes the review and aborts the running turn. */
  stopPlanning(ctx: CommandContext): Promise<void>;
  togglePlanOption(option: PlanOptionDefinition, value: boolean | undefined): void;
  registerShortcut(): void;
}

export function createPlanning(deps: PlanningDependencies, starter: PlanStarter): PlanningFeature {
  const consent = new SubagentConsent(deps);
  return {
    enterTool: { run: (args) => runEnterTool(deps, starter, args), renderResult: renderEnterResult },
    askTool: { run: (args, call) => runAskTool(deps, args, call), renderResult: renderAskResult },
    researchTool: {
      run: (args, call) => runResearchTool(deps, consent, args, call),
      renderCall: renderResearchCall,
      renderResult: renderResearchResult,
    },
    renderEnteredEvent,
    exitPlanMode: (ctx) => exitPlanMode(deps, ctx),
    stopPlanning: (ctx) => stopPlanning(deps, ctx),
    togglePlanOption: (option, value) => togglePlanOption(deps, starter, option, value),
    registerShortcut: () => registerShortcut(deps, starter),
  };
}
