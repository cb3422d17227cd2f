import type { PlanOptions } from "../../core/plan-options.ts";
import type { ToolHandler } from "../runtime/tool-call.ts";
import type { SUBMIT_PARAMETERS } from "../runtime/tool-parameters.ts";
import { type EventRenderer, renderErrorResult } from "../runtime/transcript.ts";
import { openPlanFile, reopenReview } from "./commands.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import { ReviewController } from "./review-controller.ts";
import { renderSubmitCall, runSubmitTool } from "./submit-tool.ts";
import { recordTextReply } from "./text-reply.ts";
import { renderVersionEntry } from "./version-entry.ts";

export interface ReviewFeature {
  readonly submitTool: ToolHandler<typeof SUBMIT_PARAMETERS>;
  readonly renderVersionEntry: EventRenderer;
  /** Handles `/plan review`. */
  reopen(): Promise<void>;
  /** Handles `/plan --from`. */
  openPlanFile(pathArgument: string, options: PlanOptions): Promise<void>;
  /** Records the model's final text as the reply to an open review question, if there is one. */
  handleRunEnd(): void;
  close(): void;
}

export function createReview(deps: ReviewDependencies): ReviewFeature {
  const controller = new ReviewController(deps);
  return {
    submitTool: {
      run: (args, call) => runSubmitTool(deps, controller, args, call),
      renderCall: renderSubmitCall,
      renderResult: renderErrorResult,
    },
    renderVersionEntry: (...args) => renderVersionEntry(deps, ...args),
    reopen: () => reopenReview(deps, controller),
    openPlanFile: (pathArgument, options) => openPlanFile(deps, controller, pathArgument, options),
    handleRunEnd: () => recordTextReply(deps, controller),
    close: () => controller.close(),
  };
}
