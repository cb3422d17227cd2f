// Queries on a build's operation log, which is ordered oldest first.
import { type FileState, type FileTransition, isRestoration, type Operation } from "./operation.ts";

export type OperationLog = readonly Operation[];

export interface LoggedChange extends FileTransition {
  readonly operation: Operation;
  readonly logIndex: number;
  /** The hunk revert that made this change by removing lines of `operation`. If set, `logIndex` is the revert's. */
  readonly revert?: Operation;
}

/** The step number of operations whose step an amendment removed, so that they match no other step. */
export const REMOVED_STEP = 0;

/**
 * Returns the changes that are not undone, or were redone, oldest first. A hunk revert counts as a later change by the
 * operations that wrote the hunk, so it belongs to their segment and is undone with them.
 */
export function getActiveChanges(log: OperationLog): LoggedChange[] {
  const revertedKeys = new Set<string>();
  const isActive = ({ id }: Operation, path: string): boolean => !revertedKeys.has(`${id} ${path}`);
  const activeChanges: LoggedChange[][] = [];
  for (const [logIndex, operation] of [...log.entries()].reverse()) {
    const changes = getLoggedChanges(operation, logIndex)
      .filter(({ path }) => isActive(operation, path))
      .flatMap((change) => (change.amends ? expandHunkRevert(change, log) : change))
      .filter((change) => isActive(change.operation, change.path));
    for (const { path, takesBack = [] } of changes) for (const id of takesBack) revertedKeys.add(`${id} ${path}`);
    activeChanges.push(changes);
  }
  return activeChanges.reverse().flat();
}

/** Returns all changes of `operation`, including undone ones. */
export function getLoggedChanges(operation: Operation, logIndex: number): LoggedChange[] {
  return operation.changes.map((change) => ({ ...change, operation, logIndex }));
}

function expandHunkRevert(
  { path, before, amends = [], operation: revert, logIndex }: LoggedChange,
  log: OperationLog,
): LoggedChange[] {
  return amends.flatMap(({ operation: amended, after }, index) => {
    const operation = log.find(({ id }) => id === amended);
    return operation ? { path, before: amends[index - 1]?.after ?? before, after, operation, logIndex, revert } : [];
  });
}

/** Returns the `model` and `unsure` operations, except those of user requests unrelated to the build. */
export function getBuildOperations(log: OperationLog): Operation[] {
  const joinedRequestIds = new Set(log.flatMap(({ request }) => (request?.joinsBuild ? request.id : [])));
  return log.filter((each) => !isRestoration(each) && (!each.request || joinedRequestIds.has(each.request.id)));
}

export function isModelBuildOperation({ kind, request }: Operation): boolean {
  return kind === "model" && (!request || request.joinsBuild === true);
}

/** Returns the build's active changes, split into attributed (`own`) and unattributed (`unsure`). */
export function getActiveBuildChanges(log: OperationLog): { own: LoggedChange[]; unsure: LoggedChange[] } {
  const operations = new Set(getBuildOperations(log));
  const changes = getActiveChanges(log).filter(({ operation }) => operations.has(operation));
  const { own = [], unsure = [] } = Object.groupBy(changes, ({ operation }) =>
    operation.kind === "unsure" ? "unsure" : "own",
  );
  return { own, unsure };
}

/** Returns the paths of all attributed changes in `operations`, including undone ones. */
export function getChangedPaths(operations: OperationLog): Set<string> {
  return new Set(operations.flatMap(({ kind, changes }) => (kind === "unsure" ? [] : changes.map(({ path }) => path))));
}

/** Returns the latest state of each path that the operations from `logIndex` onwards changed. */
export function getLatestStatesSince(log: OperationLog, logIndex: number): Map<string, FileState> {
  return new Map(
    log.slice(logIndex).flatMap(({ changes }) => changes.map(({ path, after }) => [path, after] as const)),
  );
}

export function groupByPath(changes: readonly LoggedChange[]): Map<string, LoggedChange[]> {
  return Map.groupBy(changes, ({ path }) => path);
}

/** A subset of the build's operations that can be viewed or undone separately. */
export type BuildSegment =
  | { readonly kind: "step"; readonly step: number }
  | { readonly kind: "fixes" }
  | { readonly kind: "follow-up"; readonly id: string; readonly text: string };

export function getSegment({ request, step, fix }: Operation): BuildSegment | undefined {
  if (request) return { kind: "follow-up", id: request.id, text: request.words };
  if (step) return { kind: "step", step };
  return fix ? { kind: "fixes" } : undefined;
}

export function isInSegment(operation: Operation, segment: BuildSegment): boolean {
  const own = getSegment(operation);
  return own !== undefined && getSegmentKey(own) === getSegmentKey(segment);
}

export function isSameSegment(operation: Operation, other: Operation | undefined): boolean {
  return other !== undefined && JSON.stringify(getSegment(operation)) === JSON.stringify(getSegment(other));
}

/** Returns the segments with active changes: steps in numeric order, then the others in log order. */
export function getActiveSegments(log: OperationLog): BuildSegment[] {
  const segments = getActiveBuildChanges(log).own.flatMap(({ operation }) => getSegment(operation) ?? []);
  const getSortKey = (segment: BuildSegment): number =>
    segment.kind === "step" ? segment.step : Number.MAX_SAFE_INTEGER;
  return [...new Map(segments.map((segment) => [getSegmentKey(segment), segment])).values()].sort(
    (a, b) => getSortKey(a) - getSortKey(b),
  );
}

function getSegmentKey(segment: BuildSegment): string {
  return segment.kind === "step"
    ? `step ${segment.step}`
    : segment.kind === "follow-up"
      ? `follow-up ${segment.id}`
      : segment.kind;
}

/** Returns the latest undo that has not been redone. */
export function findLastUndo(log: OperationLog): Operation | undefined {
  const redone = new Set(log.map(({ reverses }) => reverses));
  return log.findLast(({ kind, id }) => kind === "undo" && !redone.has(id));
}

/** Returns the latest active revert after the last undo. Earlier reverts need a redo: their step may be undone. */
export function findLastRevert(log: OperationLog): Operation | undefined {
  const undo = findLastUndo(log);
  const undoIndex = undo ? log.lastIndexOf(undo) : -1;
  const last = getActiveChanges(log).findLast(
    ({ operation, revert = operation, logIndex }) => revert.kind === "revert" && logIndex > undoIndex,
  );
  return last?.revert ?? last?.operation;
}

/** Returns `operation` if it is a revert, or the revert that it reverses if it is a redo. */
export function findRelatedRevert(log: OperationLog, operation: Operation | undefined): Operation | undefined {
  const subject = operation?.kind === "redo" ? log.findLast(({ id }) => id === operation.reverses) : operation;
  return subject?.kind === "revert" ? subject : undefined;
}

/** Applies an amendment's step numbers. `stepNumberMapping[n - 1]` is the new number of step `n`. */
export function renumberSteps(log: OperationLog, stepNumberMapping: readonly number[]): Operation[] {
  return log.map((operation) =>
    operation.step ? { ...operation, step: stepNumberMapping[operation.step - 1] ?? REMOVED_STEP } : operation,
  );
}
