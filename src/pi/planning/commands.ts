import { getRecordedPlan } from "../../core/operations/attribution.ts";
import type { PlanOptionDefinition } from "../../core/plan-options.ts";
import { getResumeHint } from "../../core/report/status.ts";
import { getActivePlan, isAmending, isGated } from "../../core/state/state.ts";
import { waitUntil } from "../../core/state/store.ts";
import { joinNonEmpty } from "../../core/text.ts";
import { showReport } from "../runtime/output.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { PlanningDependencies } from "./dependencies.ts";
import type { PlanStarter } from "./plan-starter.ts";

/** Closes the review and aborts the running turn, whose pending tool calls assume that plan mode is on. */
export async function stopPlanning(deps: PlanningDependencies, ctx: CommandContext): Promise<void> {
  deps.closeReview();
  if (ctx.isIdle()) return;
  ctx.abort();
  await ctx.waitForIdle?.();
  await waitUntil(deps.turn, ({ isRunning }) => !isRunning, deps.session.endSignal);
}

export async function exitPlanMode(deps: PlanningDependencies, ctx: CommandContext): Promise<void> {
  const { session, plans, dispatcher } = deps;
  const { plan } = plans.getState();
  const isOpen = plan === getActivePlan(plans.getState()) || plan === getRecordedPlan(plans.getState());
  if (!plan || !isOpen) return session.notify("Plan mode is not on.");
  if (plan.phase === "planning" && deps.isPlanOnly())
    return session.notify("This run is plan-only, so plan mode stays on.");
  if (plan.phase === "planning") await stopPlanning(deps, ctx);
  if (plan.build) await deps.refreshBuild();
  // Close a finished build whose last turn is still running, so that its summary is shown.
  const hasClosed = plan.phase === "finished" && dispatcher.dispatch({ type: "closed", planId: plan.id }) === "applied";
  if (dispatcher.dispatch({ type: "left", planId: plan.id }) !== "applied") return;
  if (plan.build && !hasClosed) dispatcher.dispatch({ type: "summaryShown", planId: plan.id });
  await dispatcher.waitForEffects();
  const outcome = isAmending(plan)
    ? "Left plan mode, and ended the build. Changes are allowed again."
    : plan.build
      ? "Ended the build. Later changes are not recorded as part of it."
      : "Left plan mode. Nothing was approved, and changes are allowed again.";
  session.notify(joinNonEmpty(" ", [outcome, getResumeHint(plans.getState())]));
}

/** Sets the session's default for a plan option if `value` is defined, then reports the default and its source. */
export function togglePlanOption(
  { session, plans }: PlanningDependencies,
  starter: PlanStarter,
  { key, name, environmentVariable }: PlanOptionDefinition,
  value: boolean | undefined,
): void {
  if (value !== undefined) starter.setDefaultOption(key, value);
  const formatState = (on: boolean | undefined): string => (on ? "on" : "off");
  const isEnabled = starter.defaultOptions[key];
  const isToggled = starter.entryContext.toggles[key] !== undefined;
  const source = isToggled ? "for new plans in this session" : isEnabled ? `by ${environmentVariable}` : "by default";
  const state = plans.getState();
  const current = isGated(state) ? Boolean(state.plan?.posture[key]) : isEnabled;
  const currentPlanNote = current !== isEnabled && `The current plan keeps it ${formatState(current)}.`;
  showReport(session, joinNonEmpty(" ", [`${name} is ${formatState(isEnabled)} ${source}.`, currentPlanNote]));
}
