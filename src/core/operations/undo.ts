// Computes the per-file proposal of an undo or a redo.

import {
  type BuildSegment,
  getActiveBuildChanges,
  getActiveChanges,
  getActiveSegments,
  getSegment,
  groupByPath,
  isInSegment,
  type LoggedChange,
  type OperationLog,
} from "../state/log.ts";
import { type FileState, type FileTransition, isRestorable, isSameState, type Operation } from "../state/operation.ts";
import type { Plan } from "../state/state.ts";
import { isFileWriteTool } from "../tools.ts";
import { findPathsLosingDisplacedLines } from "./displaced-lines.ts";
import { BLOB_MISSING, type MergeFunction, revertChanges } from "./inverse-merge.ts";
import type { TextReader } from "./line-counts.ts";
import { getUndoScope, type UndoScope } from "./undo-scope.ts";

/** Access to the current files and their stored blobs. */
export interface FileStore extends TextReader {
  /** Also stores each file's blob, so that a later overwrite can be reverted. */
  readStates(paths: readonly string[]): Promise<ReadonlyMap<string, FileState>>;
  readonly merge: MergeFunction;
  /** Returns the `states` whose blob is missing or corrupt. */
  findMissingBlobs(states: readonly FileState[]): Promise<ReadonlySet<FileState>>;
  /** Returns whether the file at `path` is tracked and has the content that it has in HEAD. */
  isCommitted(path: string): Promise<boolean>;
}

export interface RestoreCandidate extends FileTransition {
  /** If set, the file is restored only if the user selects it. */
  readonly deselectedReason?: string;
  /** The label of the call during which the file changed, if the file was outside its write set. */
  readonly changedDuring?: string;
  /** Restoring the file overwrites later, conflicting changes. */
  readonly overwrites?: boolean;
}

export interface SkippedFile {
  readonly path: string;
  readonly reason: string;
  /** `/plan undo PATH` can restore the file. */
  readonly restorableByPath?: boolean;
}

export interface RestoreProposal {
  readonly candidates: readonly RestoreCandidate[];
  readonly skippedFiles: readonly SkippedFile[];
  readonly steps: readonly number[];
  /** The fixes and follow-ups that are undone. */
  readonly laterSegments?: readonly BuildSegment[];
  readonly madeCommits: boolean;
}

const formatUnattributedReason = ({ operation }: LoggedChange): string =>
  `may not be the build's: it changed during ${operation.call}`;

function getChangesInScope(log: OperationLog, scope: UndoScope): LoggedChange[] {
  const { own, unsure } = getActiveBuildChanges(log);
  return [...own, ...unsure]
    .filter(({ operation, path }) => scope.operations.has(operation) && scope.coversPath(path))
    .sort((a, b) => a.logIndex - b.logIndex);
}

export function proposeUndo(
  { log }: { readonly log: OperationLog },
  scope: UndoScope,
  files: FileStore,
): Promise<RestoreProposal> {
  return proposeRevertOfChanges(log, getChangesInScope(log, scope), scope, files);
}

/**
 * Proposes to undo the changes to `path`. If `path` is a file and later changes conflict, the proposal overwrites the
 * conflicting lines, so that content which a call discarded can always be restored. The overwrite is preselected only
 * if a commit contains the overwritten lines.
 */
export async function proposePathUndo(plan: Plan, path: string, files: FileStore): Promise<RestoreProposal> {
  const scope = getUndoScope(plan, { kind: "path", path });
  const proposal = await proposeUndo(plan, scope, files);
  const [conflict] = proposal.skippedFiles;
  if (conflict?.path !== path || proposal.candidates.length > 0) return proposal;
  const merge: MergeFunction = (current, base, target) => files.merge(current, base, target, "overwrite");
  const { candidates, skippedFiles } = await computeRestoreCandidates(getChangesInScope(plan.log, scope), files, merge);
  if (skippedFiles.length > 0) return proposal;
  const deselectedReason = (await files.isCommitted(path)) ? undefined : conflict.reason;
  return {
    ...proposal,
    candidates: candidates.map((candidate) => ({ ...candidate, deselectedReason, overwrites: true })),
    skippedFiles,
  };
}

/** Proposes to revert `inScope`, which must be ordered oldest first. */
export async function proposeRevertOfChanges(
  log: OperationLog,
  inScope: readonly LoggedChange[],
  scope: Omit<UndoScope, "coversPath">,
  files: FileStore,
): Promise<RestoreProposal> {
  const isUnattributed = ({ operation }: LoggedChange): boolean =>
    operation.kind === "unsure" && !scope.includesUnattributed;

  const deselectedReasons = new Map<string, string>();
  const partlyAttributed: SkippedFile[] = [];
  const changesToRevert = [...groupByPath(inScope)].flatMap(([path, changes]) => {
    const [lastUnattributed, attributed] = [
      changes.findLast(isUnattributed),
      changes.filter((change) => !isUnattributed(change)),
    ];
    if (lastUnattributed && attributed.length === 0)
      deselectedReasons.set(path, formatUnattributedReason(lastUnattributed));
    else if (lastUnattributed)
      partlyAttributed.push({
        path,
        reason: `part of it ${formatUnattributedReason(lastUnattributed)}`,
        restorableByPath: true,
      });
    return attributed.length > 0 ? attributed : changes;
  });
  const { candidates, skippedFiles } = await computeRestoreCandidates(changesToRevert, files);

  const lastCopyReasons = scope.includesUnattributed
    ? new Map<string, string>()
    : findPossibleLastCopies(log, candidates, skippedFiles);
  if (!scope.includesUnattributed)
    for (const path of await findPathsLosingDisplacedLines(candidates, log, files))
      deselectedReasons.getOrInsert(
        path,
        "undo would remove lines that were uncommitted before the build wrote them again",
      );
  const unnamed = new Map(
    changesToRevert.flatMap(({ path, operation }) => (operation.unnamed ? [[path, operation.call]] : [])),
  );
  return {
    candidates: candidates
      .filter(({ before, after }) => !isSameState(before, after))
      .map((candidate) => ({
        ...candidate,
        deselectedReason: deselectedReasons.get(candidate.path) ?? lastCopyReasons.get(candidate.path),
        changedDuring: unnamed.get(candidate.path),
      })),
    skippedFiles: [
      ...skippedFiles,
      ...partlyAttributed.filter(({ path }) => !skippedFiles.some((skipped) => skipped.path === path)),
    ],
    steps: scope.steps,
    laterSegments: getActiveSegments(log).filter(
      (segment) => segment.kind !== "step" && inScope.some(({ operation }) => isInSegment(operation, segment)),
    ),
    madeCommits: [...scope.operations].some(({ committed }) => committed),
  };
}

/** Keeps candidates that change no content, because the redo must still reactivate their logged changes. */
export async function proposeRedo({ log }: Plan, undo: Operation, files: FileStore): Promise<RestoreProposal> {
  const changes = getActiveChanges(log).filter(({ operation }) => operation === undo);
  return { ...(await computeRestoreCandidates(changes, files)), steps: [], madeCommits: false };
}

export async function computeRestoreCandidates(
  changes: readonly LoggedChange[],
  files: FileStore,
  merge: MergeFunction = files.merge,
): Promise<Pick<RestoreProposal, "candidates" | "skippedFiles">> {
  const grouped = [...groupByPath(changes)].sort(([a], [b]) => (a < b ? -1 : 1));
  const states = await files.readStates(grouped.map(([path]) => path));
  const candidates: RestoreCandidate[] = [];
  const skippedFiles: SkippedFile[] = [];
  for (const [path, fileChanges] of grouped) {
    const current = states.get(path) ?? { kind: "unseen", why: "unreadable" };
    const { state, revertedChanges, problem } = await revertChanges(current, fileChanges, merge);
    // Restore a deleted file even if older changes conflict: it may be the only copy of uncommitted lines.
    const isCandidate = !problem || (current.kind === "absent" && state.kind === "content");
    const takesBack = revertedChanges.flatMap(({ operation, revert }) => (revert ? [] : operation.id));
    if (isCandidate) candidates.push({ path, before: current, after: state, takesBack });
    if (problem) skippedFiles.push({ path, reason: isCandidate ? `only partially restored: ${problem}` : problem });
  }
  const changing = candidates.filter(({ before, after }) => !isSameState(before, after));
  const missing = await files.findMissingBlobs(changing.flatMap(({ before, after }) => [before, after]));
  const hasBothBlobs = ({ path, before, after }: RestoreCandidate): boolean => {
    if (missing.has(after)) skippedFiles.push({ path, reason: BLOB_MISSING });
    else if (missing.has(before))
      skippedFiles.push({ path, reason: "it could not be copied, so restoring it would be irreversible" });
    return !missing.has(after) && !missing.has(before);
  };
  return { candidates: candidates.filter(hasBothBlobs), skippedFiles };
}

/** Returns the new files that may be the last copy of unrestorable content, each with a reason. */
function findPossibleLastCopies(
  log: OperationLog,
  candidates: readonly RestoreCandidate[],
  skippedFiles: readonly SkippedFile[],
): Map<string, string> {
  const changes = Object.values(getActiveBuildChanges(log)).flat();
  const pathsWithMissingBlob = new Set(
    skippedFiles.flatMap(({ path, reason }) => (reason === BLOB_MISSING ? path : [])),
  );
  const getSegmentKey = ({ operation }: LoggedChange): string => JSON.stringify(getSegment(operation) ?? {});
  const losses = changes.filter(({ path, before, after, operation }) => {
    // An unattributed rewrite of a log or cache file does not count as a loss.
    const isDestroyed = after.kind === "absent" || operation.kind === "model";
    return before.kind !== "absent" && isDestroyed && (!isRestorable(before) || pathsWithMissingBlob.has(path));
  });
  const deleted = new Set(candidates.flatMap(({ path, after }) => (after.kind === "absent" ? path : [])));
  const reasons = new Map<string, string>();
  for (const change of changes) {
    // A file from a write tool cannot be a copy of a file that a later command deleted, such as a cache.
    const isWritten = isFileWriteTool(change.operation.call?.split(" ", 1)[0] ?? "");
    const isLaterLoss = (loss: LoggedChange): boolean =>
      loss.logIndex >= change.logIndex && (loss.operation.kind === "model" || !isWritten);
    const lostPath = losses.find((loss) => isLaterLoss(loss) || getSegmentKey(loss) === getSegmentKey(change))?.path;
    if (change.movedIn) reasons.set(change.path, "it was moved here from a path that has no stored copy");
    else if (lostPath && change.before.kind === "absent" && deleted.has(change.path))
      reasons.set(change.path, `it may be the only copy of ${lostPath}, which cannot be restored`);
  }
  return reasons;
}

export function createRestoreOperation(
  id: string,
  kind: "undo" | "redo" | "revert",
  { candidates }: Pick<RestoreProposal, "candidates">,
  selectedPaths: ReadonlySet<string>,
): Operation {
  const changes = candidates
    .filter(({ path }) => selectedPaths.has(path))
    .map(({ path, before, after, takesBack }) => ({ path, before, after, takesBack }));
  return { id, kind, changes };
}

/** Returns the log paths that an active undo left unwritten, and that have not changed since. */
export function findUnwrittenUndoPaths({ log, undone }: Plan): string[] {
  return undone.flatMap(({ operation, unwrittenPaths = [] }) => {
    const later = log.slice(log.findIndex(({ id }) => id === operation) + 1);
    if (later.some(({ reverses }) => reverses === operation)) return [];
    return unwrittenPaths.filter(
      (path) => !later.some(({ changes }) => changes.some((change) => change.path === path)),
    );
  });
}
