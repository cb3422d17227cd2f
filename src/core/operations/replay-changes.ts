// Applies one file's logged changes to its content in HEAD or in the index, which may already contain some of them.
import type { LoggedChange } from "../state/log.ts";
import { type FileState, isSameState } from "../state/operation.ts";
import { applyThreeWayMerge, computeNetChange, type MergeFunction } from "./inverse-merge.ts";

/** Applies the change from `base` to `target` to `current`. Resolves to undefined on a conflict. */
export async function tryMerge(
  current: FileState,
  base: FileState,
  target: FileState,
  merge: MergeFunction,
): Promise<FileState | undefined> {
  if (isSameState(current, base)) return target;
  const merged = await applyThreeWayMerge(current, base, target, merge);
  return "state" in merged ? merged.state : undefined;
}

/** Applies `changes` to `state` as one change. Resolves to undefined on a conflict. */
export async function applyNetChange(
  state: FileState,
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<FileState | undefined> {
  const { before, after, includesOtherChanges } = await computeNetChange(changes, merge);
  return includesOtherChanges ? undefined : tryMerge(state, before, after, merge);
}

/** Returns whether `state` already contains the net effect of `changes`. */
export async function containsChanges(
  state: FileState,
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<boolean> {
  const lastState = changes.at(-1)?.after;
  if (!lastState || isSameState(state, lastState)) return true;
  const merged = await applyNetChange(state, changes, merge);
  return merged !== undefined && isSameState(merged, state);
}

/**
 * Returns `state` with `changes` applied. They are replayed one by one, so that a change which reverts a committed one
 * takes effect. After a conflict, the replay restarts after the next prefix of `changes` that `state` contains.
 * Resolves to undefined if the changes depend on lines that `state` lacks.
 */
export async function replayChanges(
  state: FileState,
  changes: readonly LoggedChange[],
  merge: MergeFunction,
): Promise<FileState | undefined> {
  const suffixes: (readonly LoggedChange[])[] = [];
  for (let start = 0; start <= changes.length; start++) {
    if (!(await containsChanges(state, changes.slice(0, start), merge))) continue;
    const pending = changes.slice(start);
    let result: FileState | undefined = state;
    for (const { before, after } of pending) result &&= await tryMerge(result, before, after, merge);
    if (result) return result;
    suffixes.push(pending);
  }
  // A conflicting change may have been reverted by a later one.
  for (const pending of suffixes) {
    const result = await applyNetChange(state, pending, merge);
    if (result) return result;
  }
  return undefined;
}
