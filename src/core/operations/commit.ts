// Computes the content of each commit of `/plan commit`. All file states are in working-tree form.
import {
  type BuildSegment,
  getActiveBuildChanges,
  getActiveSegments,
  getBuildOperations,
  getLoggedChanges,
  groupByPath,
  isInSegment,
  type LoggedChange,
  type OperationLog,
} from "../state/log.ts";
import { ABSENT_FILE, type FileState, type FileTransition, isSameState } from "../state/operation.ts";
import type { Plan } from "../state/state.ts";
import type { MergeFunction } from "./inverse-merge.ts";
import { applyNetChange, containsChanges, replayChanges, tryMerge } from "./replay-changes.ts";

/** `reverts` removes build lines that an earlier commit contains. */
export type CommitScope = BuildSegment | { readonly kind: "build" } | { readonly kind: "reverts" };

export interface CommitFile extends FileTransition {
  /**
   * `own` contains the build's lines, and `unsure` adds the unattributed lines. `whole` is the on-disk content, for
   * a build whose lines depend on the user's uncommitted lines.
   */
  readonly source: "own" | "unsure" | "whole";
}

export interface ProposedCommit {
  readonly scope: CommitScope;
  readonly files: readonly CommitFile[];
}

export interface CommitInput extends Pick<Plan, "log" | "committedFiles"> {
  /** The files to consider, with their content in HEAD and on disk. */
  readonly files: readonly { readonly path: string; readonly head: FileState; readonly current: FileState }[];
  readonly bySteps: boolean;
  readonly merge: MergeFunction;
}

/** Git stores no permissions besides the mode. */
export const omitPermissions = (state: FileState): FileState =>
  state.kind === "content" ? { kind: "content", id: state.id, mode: state.mode } : state;

const normalizeChange = (change: LoggedChange): LoggedChange => ({
  ...change,
  before: omitPermissions(change.before),
  after: omitPermissions(change.after),
});

/** Returns each file's changes by the build, with the undos, redos and reverts of them, oldest first. */
export function getFileHistories(log: OperationLog, includesUnsure: boolean): Map<string, LoggedChange[]> {
  const buildOperations = new Set(getBuildOperations(log).filter(({ kind }) => includesUnsure || kind === "model"));
  const includedKeys = new Set<string>();
  const changes = log.flatMap(getLoggedChanges).filter(({ operation, path, takesBack = [], amends = [] }) => {
    const revertedIds = [...takesBack, ...amends.map((amendment) => amendment.operation)];
    const isIncluded = buildOperations.has(operation) || revertedIds.some((id) => includedKeys.has(`${id} ${path}`));
    if (isIncluded) includedKeys.add(`${operation.id} ${path}`);
    return isIncluded;
  });
  return groupByPath(changes.map(normalizeChange));
}

/** Returns the commits that change a file, in order. The last one also has the `unsure` files. */
export async function proposeCommits(input: CommitInput): Promise<ProposedCommit[]> {
  const { log, files, bySteps, merge } = input;
  const committedFiles = new Map(input.committedFiles?.map((file) => [file.path, file]));
  const [ownHistories, fullHistories] = [getFileHistories(log, false), getFileHistories(log, true)];
  const activeChanges = groupByPath(getActiveBuildChanges(log).own.map(normalizeChange));
  const segments = bySteps ? getActiveSegments(log) : [];
  const scopes: CommitScope[] = [...segments, { kind: "build" }, { kind: "reverts" }];
  const commits = scopes.map((scope) => ({ scope, files: [] as CommitFile[] }));
  const unsureFiles: CommitFile[] = [];
  const getCommitIndex = ({ operation }: LoggedChange): number => {
    const index = segments.findIndex((segment) => isInSegment(operation, segment));
    return index < 0 ? segments.length : index;
  };

  for (const { path, head, current } of files) {
    if (isSameState(head, current)) continue;
    const [history, fullHistory] = [ownHistories.get(path) ?? [], fullHistories.get(path) ?? []];
    // With adjacent user edits, a merge alone cannot determine whether HEAD contains a deletion.
    const committed = committedFiles.get(path);
    const startIndex = "id" in head && head.id === committed?.id ? committed.logLength : 0;
    const isPending = ({ logIndex }: LoggedChange): boolean => logIndex >= startIndex;
    const replayed = await replayChanges(head, history.filter(isPending), merge);
    const own = await dropRemovedChanges(head, current, replayed, merge);
    const hasUnsureChanges = fullHistory.length > history.length;
    const full = hasUnsureChanges
      ? await dropRemovedChanges(head, current, await replayChanges(head, fullHistory, merge), merge)
      : own;
    if (own && full && !isSameState(own, full)) unsureFiles.push({ path, before: own, after: full, source: "unsure" });
    if (own && isSameState(own, head)) continue;

    const pending = bySteps
      ? await dropCommittedChanges(head, activeChanges.get(path)?.filter(isPending) ?? [], merge)
      : [];
    const indexes = [...new Set(pending.filter(({ revert }) => !revert).map(getCommitIndex))].sort((a, b) => a - b);
    const lastIndex = indexes.pop() ?? segments.length + Number(bySteps);
    let before = head;
    let deferred: LoggedChange[] = [];
    for (const index of own ? indexes : []) {
      // Changes that depend on a later step's lines move to the next commit of this file.
      deferred = pending.filter((change) => deferred.includes(change) || getCommitIndex(change) === index);
      let after = await applyNetChange(before, deferred, merge);
      // Manually deleted lines are excluded from the intermediate commits too.
      if (after && replayed && own && !isSameState(replayed, own)) after = await tryMerge(after, replayed, own, merge);
      if (!after || after.kind === "uncopied") continue;
      if (!isSameState(before, after)) commits[index]?.files.push({ path, before, after, source: "own" });
      [before, deferred] = [after, []];
    }
    if (!isSameState(before, own ?? current))
      commits[lastIndex]?.files.push({ path, before, after: own ?? current, source: own ? "own" : "whole" });
  }
  (commits.findLast((commit) => commit.files.length > 0) ?? commits[segments.length])?.files.push(...unsureFiles);
  return commits.filter((commit) => commit.files.length > 0);
}

/** Returns `replayed`, excluding the changes relative to `head` that the user has since removed from `current`. */
async function dropRemovedChanges(
  head: FileState,
  current: FileState,
  replayed: FileState | undefined,
  merge: MergeFunction,
): Promise<FileState | undefined> {
  if (!replayed) return undefined;
  const withRemovedChanges = await tryMerge(current, head, replayed, merge);
  return (withRemovedChanges && (await tryMerge(replayed, withRemovedChanges, current, merge))) ?? replayed;
}

async function dropCommittedChanges(
  head: FileState,
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<readonly LoggedChange[]> {
  if (isSameState(head, changes[0]?.before ?? ABSENT_FILE)) return changes;
  let count = changes.length;
  while (!(await containsChanges(head, changes.slice(0, count), merge))) count--;
  return changes.slice(count);
}

/**
 * Returns the index content that keeps the user's `staged` changes once `file` is committed, or undefined on a
 * conflict. `history` covers an earlier version of the build's lines that the model staged.
 */
export async function rebaseStagedState(
  staged: FileState,
  { before, after }: FileTransition,
  history: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<FileState | undefined> {
  return (await tryMerge(staged, before, after, merge)) ?? replayChanges(staged, history, merge);
}
