import type { Component } from "@earendil-works/pi-tui";
import {
  formatBuildStoppedNotice,
  formatFollowUpNotice,
  formatLines,
  formatPublicSummary,
  getBuildSummaryLines,
} from "../../core/report/build-summary.ts";
import {
  findPlanById,
  getFailingChecks,
  getLastBuiltPlan,
  hasBuild,
  type Plan,
  type PlanWithBuild,
} from "../../core/state/state.ts";
import { getRunEndAction, isFinishedPhase } from "../../core/use-cases/run-end.ts";
import { updateBuildSummary, withCurrentLog } from "../recording/changes.ts";
import { PROGRESS_WIDGET_ROWS } from "../runtime/status-display.ts";
import { createCachedLinesComponent, createLazyComponent, type EventRenderer } from "../runtime/transcript.ts";
import { renderBuildSummary } from "./build-summary.ts";
import type { ProgressDependencies } from "./dependencies.ts";

export async function handleRunEnd(deps: ProgressDependencies): Promise<void> {
  const { session, plans, turn, recorder } = deps;
  recorder.handleRunEnd();
  const plan = getLastBuiltPlan(plans.getState());
  const runOutcome = getRunEndAction(plan, turn.getState());
  if (!hasBuild(plan) || !runOutcome || session.isEnded) return;
  if (runOutcome === "close") return closeBuild(deps, plan.id);
  if (runOutcome === "stalled")
    return session.notify(
      formatBuildStoppedNotice(plan.build),
      getFailingChecks(plan.build).length > 0 ? "warning" : "info",
    );
  const build = findPlanById(await updateBuildSummary(deps, plan.id), plan.id)?.build;
  if (build) session.notify(formatFollowUpNotice(build, session.settings.checkpoints));
}

/** Call when a session opens. Recovers from a crash during a call, during an undo, or before the build closed. */
export async function recoverInterruptedBuild(deps: ProgressDependencies): Promise<void> {
  const plan = getLastBuiltPlan(deps.plans.getState());
  if (!plan) return;
  if (isFinishedPhase(plan)) return closeBuild(deps, plan.id);
  // Ignore errors here: the next command that needs the snapshots reports them.
  if (plan.restoring || deps.snapshots.hasInterruptedCall(plan) || deps.snapshots.hasInterruptedCommit(plan))
    await withCurrentLog(deps, plan, async () => {}).catch(() => undefined);
}

/** Call when an amendment or a new plan enables the gate during the build `planId`. */
export async function pauseBuild(deps: ProgressDependencies, planId: string): Promise<void> {
  await (isFinishedPhase(findPlanById(deps.plans.getState(), planId))
    ? closeBuild(deps, planId)
    : updateBuildSummary(deps, planId));
}

async function closeBuild(deps: ProgressDependencies, planId: string): Promise<void> {
  await updateBuildSummary(deps, planId);
  deps.dispatcher.dispatchOrDefer({ type: "closed", planId });
}

/** Does nothing in the terminal, where the transcript renders the summary from the event. */
export function printBuildSummary({ session }: ProgressDependencies, plan: Plan): void {
  if (session.ctx.mode === "tui" || !hasBuild(plan)) return;
  const { cwd } = session.ctx;
  session.notify(
    session.isInteractive
      ? formatLines(getBuildSummaryLines(plan, cwd, session.settings.checkpoints))
      : formatPublicSummary(plan, cwd),
  );
}

export function renderBuildSummaryEntry(
  { session, plans }: ProgressDependencies,
  ...[event, expanded, theme]: Parameters<EventRenderer>
): Component {
  const getClosedPlan = (): PlanWithBuild | undefined => {
    const plan = findPlanById(plans.getState(), String(event.planId));
    const build = plan?.shownSummaries.findLast(({ at }) => at === event.at)?.build;
    return build && { ...plan, phase: "closed", build };
  };
  return createLazyComponent(getClosedPlan, (plan) => {
    const options = { root: session.ctx.cwd, canUndo: session.settings.checkpoints, expanded, theme };
    return createCachedLinesComponent((width) => {
      const isOpen = findPlanById(plans.getState(), plan.id)?.phase === "building";
      const rows = (process.stdout.rows ?? 24) - (isOpen ? PROGRESS_WIDGET_ROWS : 0);
      return renderBuildSummary(plan, { ...options, rows }, width);
    });
  });
}
