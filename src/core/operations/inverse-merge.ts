// Reverts logged changes by merging their inverse into the current file. Undo, redo and the diff all use this.
import { SKIP_REASONS } from "../state/limits.ts";
import type { LoggedChange } from "../state/log.ts";
import {
  ABSENT_FILE,
  type FileState,
  type FileTransition,
  isRestorable,
  isRestoration,
  isSameState,
  type RestorableState,
} from "../state/operation.ts";

export type MergeResult = { readonly state: RestorableState } | { readonly problem: string };

/** With `overwrite`, `target` replaces the conflicting lines of `current`, or the whole file if it is binary. */
export type ConflictPolicy = "fail" | "overwrite";

/** Applies the change from `base` to `target` to `current`, preserving the other changes in `current`. */
export type MergeFunction = (
  current: RestorableState,
  base: RestorableState,
  target: RestorableState,
  conflicts?: ConflictPolicy,
) => Promise<MergeResult>;

export interface InverseMergeResult {
  /** The file state without `revertedChanges`. */
  readonly state: FileState;
  readonly revertedChanges: readonly LoggedChange[];
  /** The reason why the older changes could not be reverted. */
  readonly problem?: string;
}

// Both the user and the model read these reasons, so they avoid the word "you".
export const MERGE_CONFLICT = "conflict: changed since, in the same lines";
export const BLOB_MISSING = "its stored copy is missing or damaged";
export const formatNoCopyReason = ({ why }: Exclude<FileState, RestorableState>): string =>
  `there is no copy: ${SKIP_REASONS[why]}`;

/** Returns whether `current` already equals the state before `changes`, as after `git stash`. */
export function isAlreadyReverted(current: FileState, changes: readonly LoggedChange[]): boolean {
  const [first, last] = [changes[0], changes.at(-1)];
  return (
    first !== undefined && last !== undefined && isSameState(current, first.before) && !isSameState(current, last.after)
  );
}

/** Reverts `changes` (one file's, oldest first) from `current`, newest first, and stops at the first conflict. */
export async function revertChanges(
  current: FileState,
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<InverseMergeResult> {
  if (isAlreadyReverted(current, changes)) return { state: current, revertedChanges: changes };
  // Use the net change: lines that are already reverted belong to the user, so editing them is not a conflict.
  if (changes.length > 1 && changes.some(({ revert, operation }) => revert || isRestoration(operation))) {
    const net = await computeNetChange(changes, merge);
    const merged = net.includesOtherChanges
      ? undefined
      : await applyThreeWayMerge(current, net.after, net.before, merge);
    if (merged && "state" in merged) return { state: merged.state, revertedChanges: changes };
  }
  let state = current;
  let revertedChanges: LoggedChange[] = [];
  for (const { before, after, sourceChanges } of coalesceChanges(changes).reverse()) {
    const merged = await applyThreeWayMerge(state, after, before, merge);
    if ("problem" in merged) return { state, revertedChanges, problem: merged.problem };
    state = merged.state;
    revertedChanges = [...sourceChanges, ...revertedChanges];
  }
  return { state, revertedChanges };
}

/** Returns the net effect of one file's `changes`, excluding interleaved external changes where they merge. */
export async function computeNetChange(
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<Pick<FileTransition, "before" | "after"> & { readonly includesOtherChanges?: boolean }> {
  const [first, ...later] = coalesceChanges(changes);
  if (!first) return { before: ABSENT_FILE, after: ABSENT_FILE };
  const { before } = first;
  let after = first.after;
  for (const run of later) {
    const merged = await applyThreeWayMerge(after, run.before, run.after, merge);
    if ("problem" in merged) return { before, after: later.at(-1)?.after ?? after, includesOtherChanges: true };
    after = merged.state;
  }
  return { before, after };
}

/** Applies the change from `base` to `target` to `current`. Calls `merge` only if all three differ. */
export async function applyThreeWayMerge(
  current: FileState,
  base: FileState,
  target: FileState,
  merge: MergeFunction,
): Promise<{ state: FileState } | { problem: string }> {
  if (isSameState(current, target) || isSameState(base, target)) return { state: current };
  if (!isRestorable(target)) return { problem: formatNoCopyReason(target) };
  if (!isRestorable(current)) return { problem: formatNoCopyReason(current) };
  if (isSameState(current, base)) return { state: target };
  return isRestorable(base) ? merge(current, base, target) : { problem: formatNoCopyReason(base) };
}

/** Joins contiguous `changes`, which saves merges and needs no blobs of the intermediate states. */
function coalesceChanges(changes: readonly LoggedChange[]): (FileTransition & { sourceChanges: LoggedChange[] })[] {
  const runs: (FileTransition & { sourceChanges: LoggedChange[] })[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last && isSameState(last.after, change.before)) {
      last.sourceChanges.push(change);
      runs[runs.length - 1] = { ...last, after: change.after };
    } else {
      runs.push({ path: change.path, before: change.before, after: change.after, sourceChanges: [change] });
    }
  }
  return runs;
}
