import {
  computeLogMismatch,
  findOperationsToAdopt,
  findUndoTargetForEntry,
  type LogMismatch,
} from "../../core/operations/tree-navigation.ts";
import {
  findPlanById,
  getAllPlans,
  getLastBuiltPlan,
  hasBuild,
  type Plan,
  type State,
} from "../../core/state/state.ts";
import { formatCount, formatTruncatedList } from "../../core/text.ts";
import type { UndoDependencies } from "./dependencies.ts";
import { restoreToTreeEntry } from "./undo.ts";

/** Navigation restores no files. If the files differ from the selected entry, warns and offers a restore. */
export function handleTreeNavigation(deps: UndoDependencies, before: State): void {
  const { session, plans } = deps;
  // A `lost` build belongs to another session.
  const ownedPlans = getAllPlans(before).filter(({ lost }) => !lost);
  for (const previousPlan of ownedPlans) addPlanToBranch(deps, previousPlan);
  const atEntry = getLastBuiltPlan(plans.getState());
  const mismatches = ownedPlans.map((previousPlan) => ({
    id: previousPlan.id,
    ...copyLogToBranch(deps, previousPlan),
  }));
  const differing = mismatches.filter(({ extra, missing }) => extra.length + missing.length > 0);
  const paths = [
    ...new Set(differing.flatMap(({ extra, missing }) => [...extra, ...missing]).map(({ path }) => path)),
  ].sort();
  const [only, another] = differing;
  if (!only) return;
  // Undo and redo apply only to the latest build.
  const latest = getLastBuiltPlan(plans.getState());
  const plan = !another && latest?.id === only.id ? latest : undefined;
  const hint = session.settings.checkpoints
    ? formatRestoreHint(plan, only)
    : "They cannot be restored, because plan.checkpoints is false.";
  session.notify(
    `Navigating the session tree restored no file, and ${formatCount(paths.length, "file")} ${paths.length > 1 ? "differ" : "differs"} from this point: ${formatTruncatedList(paths)}. ${hint}`,
    "warning",
  );
  // Do not await the dialog: Pi completes the navigation only when this handler returns.
  if (plan && session.settings.checkpoints && session.isInteractive)
    void session.runAndReportErrors(() => restoreToTreeEntry(deps, atEntry?.id === plan.id ? atEntry.log.length : 0));
}

/** Adds a plan, with its inherited operations, to a branch that predates it. */
function addPlanToBranch(
  { plans, dispatcher }: UndoDependencies,
  { id: planId, task, log, inherited, records }: Plan,
): void {
  const operations = log.slice(0, inherited ?? 0);
  // Undo applies only to the latest build, so a later plan must not replace a build of this branch.
  const isAlreadyPresent = getAllPlans(plans.getState()).some((plan) => plan.id === planId || hasBuild(plan));
  if (isAlreadyPresent || !records || operations.length === log.length) return;
  dispatcher.dispatchOrDefer({ type: "carried", planId, task, inherited }, { type: "recording", planId, ...records });
  if (operations.length > 0) dispatcher.dispatchOrDefer({ type: "logged", planId, operations });
}

/** Copies the operations of `previousPlan` that the current branch lacks. */
function copyLogToBranch({ plans, dispatcher }: UndoDependencies, previousPlan: Plan): LogMismatch {
  const currentPlan = findPlanById(plans.getState(), previousPlan.id);
  const atEntry = currentPlan?.log ?? previousPlan.log.slice(0, previousPlan.inherited ?? 0);
  const operations = currentPlan
    ? findOperationsToAdopt(currentPlan, previousPlan)
    : previousPlan.log.slice(atEntry.length);
  if (currentPlan && operations.length > 0) {
    if (previousPlan.records && !currentPlan.records)
      dispatcher.dispatchOrDefer({ type: "recording", planId: currentPlan.id, ...previousPlan.records });
    dispatcher.dispatchOrDefer({ type: "logged", planId: currentPlan.id, operations });
  }
  return computeLogMismatch(atEntry, [...atEntry, ...operations]);
}

function formatRestoreHint(plan: Plan | undefined, mismatch: LogMismatch): string {
  if (!plan) return "To restore them, use /tree to return to the branch that changed them, and run /plan undo there.";
  if (mismatch.extra.length === 0 && plan.log.at(-1)?.kind === "undo")
    return "Run /plan redo to reverse the later undo.";
  const target = findUndoTargetForEntry(plan, mismatch);
  if (target?.kind === "from-step")
    return `Run /plan undo ${target.step} to restore them to before step ${target.step}.`;
  return target
    ? "Run /plan undo to restore them to their state at approval."
    : "Run /plan diff to see their current changes.";
}
