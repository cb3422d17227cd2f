import type { SkippedFile } from "../../core/operations/undo.ts";
import { formatIdentityLosses } from "../../core/report/undo-messages.ts";
import type { Plan } from "../../core/state/state.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { getEffectiveChanges, logRestoreResult } from "../recording/restore-result.ts";
import type { UndoDependencies } from "./dependencies.ts";

type PendingRestore = NonNullable<Plan["restoring"]>;

/**
 * Logs and writes a restore operation. Call inside `snapshots.enqueue`. `skippedFiles` are reported to the model.
 * Resolves to the files that failed, or to undefined if the operation could not be saved and nothing was written.
 */
export async function executeRestore(
  deps: UndoDependencies,
  plan: Plan,
  snapshots: SnapshotService,
  { operation: baseOperation, ...progress }: PendingRestore,
  skippedFiles: readonly SkippedFile[],
): Promise<SkippedFile[] | undefined> {
  const operation = snapshots.addDirectoryMetadata(baseOperation);
  if (deps.dispatcher.dispatch({ type: "restoring", planId: plan.id, operation, ...progress }) !== "applied")
    return undefined;
  await snapshots.retainOperationBlobs([operation]);
  const { failed, identityLosses } = await snapshots.writeChanges(getEffectiveChanges(operation), plan.log);
  logRestoreResult(deps, plan.id, snapshots, operation, failed, skippedFiles);
  const losses = identityLosses.map(({ path, reason }) => ({ path: snapshots.scope.toDisplayPath(path), reason }));
  if (losses.length > 0) deps.session.notify(formatIdentityLosses(losses), "warning");
  return failed;
}
