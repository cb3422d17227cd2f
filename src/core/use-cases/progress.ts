import { STEP_REPORT_ERRORS } from "../prompts/building.ts";
import type { EventOf, StepStatus } from "../state/events.ts";
import { type Build, getFirstOpenStepNumber, isAmending, isBuildActive, type Plan } from "../state/state.ts";
import type { TurnState } from "../state/turn.ts";
import { formatSingleLine } from "../text.ts";

const MAX_NOTE_CHARACTERS = 500;

interface StepReport {
  readonly step: number;
  readonly status: StepStatus;
  readonly note?: string;
}

/** Returns the `stepped` event for a `plan_step` call, or an error message for the model. */
export function evaluateStepReport(
  { step, status, note = "" }: StepReport,
  plan: Plan | undefined,
  { reply, request }: TurnState,
): EventOf<"stepped"> | string {
  if (isAmending(plan)) return STEP_REPORT_ERRORS.amending;
  if (!isBuildActive(plan) || plan.build.steps.length === 0) return STEP_REPORT_ERRORS.noBuild;
  if (!plan.build.steps[step - 1]) return STEP_REPORT_ERRORS.noSuchStep(step, plan.build);
  if (status === "done" && reply.hasFailedWrite) return STEP_REPORT_ERRORS.failedWrite(step);
  const otherStartedStep =
    plan.build.steps.findIndex((other, index) => other.status === "started" && index !== step - 1) + 1;
  if (plan.build.stepwise && status === "started" && otherStartedStep > 0)
    return STEP_REPORT_ERRORS.previousStepUnreported(otherStartedStep);
  // If the assistant message is gated, the gate would also block the checks that this report triggers.
  const reported = { ...plan.build, steps: plan.build.steps.with(step - 1, { text: "", status }) };
  if (reply.isMessageGated && shouldRunChecks(reported)) return STEP_REPORT_ERRORS.messageGated;
  const shortNote = formatSingleLine(note, MAX_NOTE_CHARACTERS) || undefined;
  return { type: "stepped", planId: plan.id, step, status, note: shortNote, request: request?.id };
}

export function shouldRunChecks(build: Build): boolean {
  return build.checks.length > 0 && getFirstOpenStepNumber(build) === 0;
}
