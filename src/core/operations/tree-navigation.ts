// Session tree navigation restores no files, so the log is copied to the new branch and compared with the branch log.

import {
  getActiveBuildChanges,
  getBuildOperations,
  getLoggedChanges,
  type LoggedChange,
  type OperationLog,
  REMOVED_STEP,
} from "../state/log.ts";
import { isRestoration, type Operation } from "../state/operation.ts";
import type { Plan } from "../state/state.ts";
import { type FileStore, proposeRevertOfChanges, type RestoreProposal } from "./undo.ts";
import { getUndoScope, type UndoTarget } from "./undo-scope.ts";

export interface LogMismatch {
  /** Changes that are active now, but were not at the selected entry. */
  readonly extra: readonly LoggedChange[];
  /** Changes that were active at the selected entry, but have been undone. */
  readonly missing: readonly LoggedChange[];
}

/** Returns the operations that only `previousPlan` has. Drops their step numbers if the plan versions differ. */
export function findOperationsToAdopt(currentPlan: Plan, previousPlan: Plan): Operation[] {
  const known = new Set(currentPlan.log.map(({ id }) => id));
  const hasSameSteps = currentPlan.build?.version === previousPlan.build?.version;
  return previousPlan.log
    .filter(({ id }) => !known.has(id))
    .map((operation) => (hasSameSteps || !operation.step ? operation : { ...operation, step: REMOVED_STEP }));
}

/** `entryLog` is the log at the selected entry, and `currentLog` also has the adopted operations. */
export function computeLogMismatch(entryLog: OperationLog, currentLog: OperationLog): LogMismatch {
  const [entryChanges, current] = [getActiveBuildChanges(entryLog).own, getActiveBuildChanges(currentLog).own];
  return { extra: subtractChanges(current, entryChanges), missing: subtractChanges(entryChanges, current) };
}

/** Proposes to revert all build operations, undos and reverts from index `logLength` onwards. */
export function proposeRestoreToEntry(
  log: OperationLog,
  logLength: number,
  files: FileStore,
): Promise<RestoreProposal> {
  const buildOperationSet = new Set(getBuildOperations(log));
  const getAllBuildChanges = (operations: OperationLog): LoggedChange[] =>
    Object.values(getActiveBuildChanges(operations)).flat();
  const [entryChanges, currentChanges] = [getAllBuildChanges(log.slice(0, logLength)), getAllBuildChanges(log)];
  const differing = new Set(
    [...subtractChanges(currentChanges, entryChanges), ...subtractChanges(entryChanges, currentChanges)].map(
      ({ path }) => path,
    ),
  );
  const since = log.slice(logLength);
  const changes = since
    .flatMap((operation, index) =>
      buildOperationSet.has(operation) || isRestoration(operation)
        ? getLoggedChanges(operation, logLength + index)
        : [],
    )
    .filter(({ path }) => differing.has(path));
  return proposeRevertOfChanges(
    log,
    changes,
    { operations: new Set(since), includesUnattributed: false, steps: [] },
    files,
  );
}

/** Returns the undo target that restores the selected entry, or the start of the step in progress at it. */
export function findUndoTargetForEntry(plan: Plan, { extra, missing }: LogMismatch): UndoTarget | undefined {
  const { own } = getActiveBuildChanges(plan.log);
  if (missing.length > 0 || extra.length === 0 || extra.some(({ revert }) => revert)) return undefined;
  if (own.length === extra.length) return { kind: "build" };
  const step = extra[0]?.operation.request ? undefined : extra[0]?.operation.step;
  if (!step) return undefined;
  const { operations } = getUndoScope(plan, { kind: "from-step", step });
  const undoneChanges = own.filter(({ operation }) => operations.has(operation));
  const reachesEntry =
    subtractChanges(extra, undoneChanges).length === 0 &&
    subtractChanges(undoneChanges, extra).every(({ operation }) => operation.step === step);
  return reachesEntry ? { kind: "from-step", step } : undefined;
}

function subtractChanges(changes: readonly LoggedChange[], others: readonly LoggedChange[]): LoggedChange[] {
  const getChangeKey = ({ operation, revert = operation, path }: LoggedChange): string => `${revert.id} ${path}`;
  const keys = new Set(others.map(getChangeKey));
  return changes.filter((change) => !keys.has(getChangeKey(change)));
}
