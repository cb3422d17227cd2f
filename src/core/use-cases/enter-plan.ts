// Decides who may enter plan mode, and with which plan options.
import {
  type EnvironmentVariables,
  PLAN_OPTION_DEFINITIONS,
  type PlanOptions,
  resolvePlanOptions,
} from "../plan-options.ts";
import type { EntryDenialReason } from "../prompts/tools.ts";
import type { EventOf } from "../state/events.ts";
import type { Plan } from "../state/state.ts";

export interface EntryContext {
  /** A user or an RPC client is available to approve the plan. */
  readonly isInteractive: boolean;
  readonly toggles: PlanOptions;
  readonly env: EnvironmentVariables;
  /** `submit_plan` is an active tool. */
  readonly canSubmit: boolean;
  readonly modelCanEnter: boolean;
}

/** Sets `nonInteractive` exactly if the session is not interactive, and disables `autoSubmit` in that case. */
function constrainOptionsToMode(posture: PlanOptions, isInteractive: boolean): PlanOptions {
  return { ...posture, nonInteractive: !isInteractive, autoSubmit: isInteractive && posture.autoSubmit === true };
}

export function createEnteredEvent(
  planId: string,
  task: string,
  requested: PlanOptions,
  context: EntryContext,
): EventOf<"entered"> {
  return {
    type: "entered",
    planId,
    task,
    posture: constrainOptionsToMode(resolvePlanOptions(requested, context.toggles, context.env), context.isInteractive),
  };
}

/** Returns the event that applies `requested` to `plan`, adjusted for the mode, or `undefined` if nothing changes. */
export function createAdjustedEvent(
  plan: Plan,
  requested: PlanOptions,
  isInteractive: boolean,
): EventOf<"adjusted"> | undefined {
  const posture = constrainOptionsToMode({ ...plan.posture, ...requested }, isInteractive);
  const hasChanged = PLAN_OPTION_DEFINITIONS.some(({ key }) => Boolean(posture[key]) !== Boolean(plan.posture[key]));
  return hasChanged ? { type: "adjusted", planId: plan.id, posture } : undefined;
}

/** Returns the reason why the model may not enter plan mode, or `undefined` if it may. */
export function getEntryDenialReason(requested: PlanOptions, context: EntryContext): EntryDenialReason | undefined {
  if (!context.modelCanEnter) return "left-to-the-user";
  if (!context.isInteractive && !resolvePlanOptions(requested, context.toggles, context.env).nonInteractive)
    return "nobody-to-approve";
  return context.canSubmit ? undefined : "cannot-submit";
}
