import type { SkippedFile } from "../../core/operations/undo.ts";
import { findRelatedRevert } from "../../core/state/log.ts";
import { isSameState, type Operation } from "../../core/state/operation.ts";
import { findPlanById } from "../../core/state/state.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { RecordingDependencies } from "./dependencies.ts";

type RestoreLogDependencies = Pick<RecordingDependencies, "session" | "plans" | "dispatcher">;

export const getEffectiveChanges = ({ changes }: Operation): Operation["changes"] =>
  changes.filter(({ before, after }) => !isSameState(before, after));

/** Logs a restore that a crash interrupted. Files already written count as restored, and a rerun restores the rest. */
export async function recoverInterruptedRestore(
  deps: RestoreLogDependencies,
  planId: string,
  snapshots: SnapshotService,
): Promise<void> {
  const plan = findPlanById(deps.plans.getState(), planId);
  const operation = plan?.restoring?.operation;
  if (!plan || !operation) return;
  await snapshots.recoverInterruptedWrite(operation.changes);
  const writes = getEffectiveChanges(operation);
  const currentStates = await snapshots.readStates(writes.map(({ path }) => path));
  const unwritten = writes.filter(({ path, after }) => !isSameState(currentStates.get(path) ?? after, after));
  logRestoreResult(
    deps,
    planId,
    snapshots,
    operation,
    unwritten.map(({ path }) => ({ path, reason: "Pi exited before restoring it" })),
    [],
  );
  if (unwritten.length === 0) return;
  const advice = findRelatedRevert(plan.log, operation)
    ? "Run /plan diff to see the current files"
    : `Run the same command again to finish it${operation.kind === "undo" ? ", or /plan redo to reverse it" : ""}`;
  deps.session.notify(`The last ${operation.kind} was interrupted. ${advice}.`, "warning");
}

export function logRestoreResult(
  { dispatcher }: RestoreLogDependencies,
  planId: string,
  { scope }: SnapshotService,
  operation: Operation,
  failures: readonly SkippedFile[],
  skippedFiles: readonly SkippedFile[],
): void {
  const failed = failures.map(({ path }) => path);
  const unwritten = new Set(failed);
  const files = getEffectiveChanges(operation).flatMap(({ path }) =>
    unwritten.has(path) ? [] : scope.toDisplayPath(path),
  );
  if (files.length === 0 && failed.length > 0) {
    dispatcher.dispatchOrDefer({ type: "unrestored", planId });
    return;
  }
  const displayedFailures = failures.map(({ path, reason }) => ({ path: scope.toDisplayPath(path), reason }));
  const skippedEntries = [...skippedFiles, ...displayedFailures].map(({ path, reason }) => ({ path, why: reason }));
  dispatcher.dispatchOrDefer({
    type: operation.kind === "redo" ? "redone" : "undone",
    planId,
    failed,
    files,
    kept: skippedEntries,
  });
}
