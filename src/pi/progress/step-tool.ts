import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import type { Static } from "typebox";
import { formatStepResult, STEP_REPORT_ERRORS } from "../../core/prompts/building.ts";
import { STEP_REVIEW_MESSAGES } from "../../core/prompts/changes.ts";
import { findCompletedGoals } from "../../core/state/retry-policy.ts";
import { isBuildActive } from "../../core/state/state.ts";
import { evaluateStepReport, shouldRunChecks } from "../../core/use-cases/progress.ts";
import { createTextResult, type ToolCallContext } from "../runtime/tool-call.ts";
import type { STEP_PARAMETERS } from "../runtime/tool-parameters.ts";
import type { ChecksProgress } from "../verification/run-checks.ts";
import type { ProgressDependencies } from "./dependencies.ts";
import { reviewStep, type StepInterruption } from "./step-review.ts";

export type StepDetails = Partial<ChecksProgress> & Pick<StepInterruption, "verdict">;

export async function reportStep(
  deps: ProgressDependencies,
  report: Static<typeof STEP_PARAMETERS>,
  { ctx, signal, onUpdate }: ToolCallContext<StepDetails>,
): Promise<AgentToolResult<StepDetails>> {
  const { session, plans, turn, dispatcher } = deps;
  const event = evaluateStepReport(report, plans.getState().plan, turn.getState());
  if (typeof event === "string") throw new Error(event);
  const before = plans.getState().plan?.build;
  const recordGoals = (): void => {
    const after = plans.getState().plan?.build;
    if (before && after) turn.dispatch({ type: "goals-completed", goals: findCompletedGoals(before, after) });
  };
  const plan = dispatcher.dispatch(event) === "applied" ? plans.getState().plan : undefined;
  if (!isBuildActive(plan)) throw new Error(STEP_REPORT_ERRORS.saveFailed);
  const { step, status } = event;
  const recorded = formatStepResult(step, status, plan.build);
  if (status === "started") return createTextResult(recorded, {});

  const requiresReview = plan.build.stepwise && !session.isEnded;
  const interruption = requiresReview ? await reviewStep(deps, plan.id, step, signal) : undefined;
  if (interruption) {
    const { text, endsTurn, verdict } = interruption;
    turn.dispatch({ type: "reply-halted", haltReason: STEP_REVIEW_MESSAGES.notRun(step), endsTurn });
    return { ...createTextResult(text, { verdict }), terminate: endsTurn };
  }
  recordGoals();
  if (!shouldRunChecks(plan.build)) return createTextResult(recorded, {});

  const onProgress = (details: ChecksProgress): void => onUpdate?.({ content: [], details });
  const { message, checks, endsTurn } = await deps.verification.runFinalChecks(plan, { ctx, signal, onProgress });
  recordGoals();
  if (endsTurn) turn.dispatch({ type: "reply-halted", haltReason: message, endsTurn });
  return { ...createTextResult(`${recorded}\n\n${message}`, { checks }), terminate: endsTurn };
}
