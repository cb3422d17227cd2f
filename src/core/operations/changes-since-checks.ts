import { createPlannedFilePredicate } from "../document/scope.ts";
import { getActiveBuildChanges, getBuildOperations, getChangedPaths } from "../state/log.ts";
import { isRestoration } from "../state/operation.ts";
import type { PlanWithBuild } from "../state/state.ts";
import { getPlannedFiles } from "./attribution.ts";

interface CheckSnapshotContext {
  readonly cwd: string;
  /** Converts a recorded path to the path format that the plan uses. */
  toPlanPath(path: string): string;
  /** Returns whether the snapshot of the last check run did not inspect `path`. */
  wasUnseen(path: string): boolean;
}

/**
 * Splits the `changedPaths` since the last check run into `own`, which make the verdict stale, and `others`. Trials
 * treat unattributed changes as implementation, so those are `own` if the plan names the file or the user restored it.
 */
export function classifyChangesSinceChecks(
  { log, build }: PlanWithBuild,
  changedPaths: readonly string[],
  { cwd, toPlanPath, wasUnseen }: CheckSnapshotContext,
): { own: string[]; others: string[] } {
  const isPlanned = createPlannedFilePredicate(getPlannedFiles(build), cwd);
  const unattributedPaths = new Set(getActiveBuildChanges(log).unsure.map(({ path }) => path));
  const verdictPaths = getChangedPaths([...getBuildOperations(log), ...log.filter(isRestoration)]);
  for (const path of unattributedPaths) if (isPlanned(toPlanPath(path))) verdictPaths.add(path);
  // An ignored file that the build first wrote after the checks is missing from their snapshot.
  const unseenPaths =
    build.verification?.changedSince.filter((path) => verdictPaths.has(path) && wasUnseen(path)) ?? [];
  const { own = [], others = [] } = Object.groupBy([...changedPaths, ...unseenPaths], (path) =>
    verdictPaths.has(path) ? "own" : "others",
  );
  return { own, others };
}
