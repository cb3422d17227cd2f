// Separates git's part of a call's change to one file from the call's own part. A git change is subtracted by merging
// it into the earlier content, so the remainder keeps every uncommitted line that the call discarded. It is subtracted
// only if the reflog or the file content proves it, so undo writes no line that the file never had. A remainder that
// may still contain git's lines is marked, so undo keeps them.

import { type FileState, type FileTransition, isSameState, type StashedChange } from "../state/operation.ts";
import { applyThreeWayMerge, type MergeFunction } from "./inverse-merge.ts";
import { findAddedLines, readLineCounts, selectDistinctiveLines, type TextReader } from "./line-counts.ts";

/** The git action that may have changed a file during a call. */
export type VcsCause =
  /** A checkout, pull, merge or rebase moved HEAD, or a sparse checkout widened. Git certainly wrote the file. */
  | { readonly kind: "checkout" }
  /** A merge or a rebase stopped or was aborted, or HEAD moved for an unknown reason. */
  | { readonly kind: "commit" }
  | { readonly kind: "stash-push"; readonly stash: string }
  /** `isHinted`: the entry left the stash list, or the call mentions the stash. */
  | { readonly kind: "stash-apply"; readonly isHinted: boolean };

/** One file's states in the two revisions between which git may have changed it. */
export interface VcsChange {
  readonly cause: VcsCause;
  readonly before: FileState;
  readonly after: FileState;
}

export interface CallChange extends FileTransition {
  /** Git's lines could not be separated from the call's, so the change is logged as unattributed. */
  readonly includesVcsLines?: boolean;
}

export interface ContentStore extends TextReader {
  readonly merge: MergeFunction;
}

const CONFLICT_MARKER = /^(?:[<|>]{7,}(?: |$)|={7,}$)/;

/** Subtracts `vcsChanges`, in git's order, from `change`. Returns the remainder and the stashed content. */
export async function subtractVcsChanges(
  change: FileTransition,
  vcsChanges: readonly VcsChange[],
  store: ContentStore,
): Promise<{ remainder?: CallChange; stashed: StashedChange[] }> {
  const { path, after } = change;
  let { before } = change;
  const stashed: StashedChange[] = [];
  const unmerged: VcsChange[] = [];
  const applied: VcsChange[] = [];
  for (const vcsChange of vcsChanges) {
    const { cause } = vcsChange;
    const merged = await applyThreeWayMerge(before, vcsChange.before, vcsChange.after, store.merge);
    const expected = "state" in merged ? merged.state : undefined;
    const isApplied = expected && (await containsVcsChange(after, { before, after: expected, cause }, store));
    if (cause.kind === "stash-apply" && !cause.isHinted) {
      // A script may have applied the entry, or the call may have made the same change by itself.
      if (isApplied && !isSameState(before, expected))
        return { remainder: { path, before, after, includesVcsLines: true }, stashed };
      continue;
    }
    if (cause.kind !== "stash-push") (isApplied ? applied : unmerged).push(vcsChange);
    else if (isApplied && !isSameState(before, expected))
      stashed.push({ stash: cause.stash, path, before, after: expected });
    if (isApplied) before = expected;
  }
  if (isSameState(before, after)) return { stashed };
  // Git also reports a conflict for adjacent changes, which `merge` accepts.
  const unsubtracted = applied.length > 0 && (await addsConflictMarker(before, after, store)) ? applied : [];
  const origin = await classifyRemainder(before, after, [...unmerged, ...unsubtracted], store);
  if (origin === "vcs") return { stashed };
  return { remainder: { path, before, after, includesVcsLines: origin === "mixed" }, stashed };
}

/** Returns whether the content `actual` proves that git applied the change from `before` to `after`. */
async function containsVcsChange(
  actual: FileState,
  { before, after, cause }: VcsChange,
  reader: TextReader,
): Promise<boolean> {
  if (cause.kind === "checkout" || isSameState(after, actual) || isSameState(after, before)) return true;
  const getLines = await readLineCounts([actual, before, after], reader);
  const added = selectDistinctiveLines(findAddedLines(getLines(before), getLines(after)));
  const removed = selectDistinctiveLines(findAddedLines(getLines(after), getLines(before)));
  const hasAdded = added.isSubsetOf(findAddedLines(getLines(before), getLines(actual)));
  const hasRemoved = removed.isSubsetOf(findAddedLines(getLines(actual), getLines(before)));
  // A checkout after a stash push may replace the committed lines that the push restored.
  if (cause.kind === "stash-push" && removed.size > 0) return hasRemoved;
  return added.size + removed.size > 0 && hasAdded && hasRemoved;
}

async function addsConflictMarker(before: FileState, after: FileState, reader: TextReader): Promise<boolean> {
  const getLines = await readLineCounts([before, after], reader);
  return findAddedLines(getLines(before), getLines(after))
    .values()
    .some((line) => CONFLICT_MARKER.test(line));
}

/** Classifies a change by the origin of its lines if `vcsChanges` could not be subtracted, as after a conflict. */
async function classifyRemainder(
  before: FileState,
  after: FileState,
  vcsChanges: readonly VcsChange[],
  reader: TextReader,
): Promise<"vcs" | "call" | "mixed"> {
  if (vcsChanges.length === 0) return "call";
  const getLines = await readLineCounts([before, after, ...vcsChanges.flatMap((c) => [c.before, c.after])], reader);
  const findAdded = (from: FileState, to: FileState): Set<string> => findAddedLines(getLines(from), getLines(to));
  const unionAll = (sets: readonly Set<string>[]): Set<string> => sets.reduce((all, set) => all.union(set), new Set());
  const incoming = unionAll(vcsChanges.map((each) => findAdded(each.before, each.after)));
  const outgoing = unionAll(vcsChanges.map((each) => findAdded(each.after, each.before)));
  // The lines of an applied stash entry do not count as committed, since the entry may have been dropped.
  const commitChanges = vcsChanges.filter(({ cause }) => cause.kind !== "stash-apply");
  const committed = unionAll([outgoing, ...commitChanges.map((each) => findAdded(each.before, each.after))]);

  const added = selectDistinctiveLines(findAdded(before, after));
  const removed = selectDistinctiveLines(findAdded(after, before));
  const unexplained = added.difference(incoming).difference(outgoing).union(removed.difference(committed));
  if (added.size + removed.size > 0 && unexplained.values().every((line) => CONFLICT_MARKER.test(line))) return "vcs";
  return vcsChanges.some(({ cause }) => cause.kind === "checkout") || !added.isDisjointFrom(incoming)
    ? "mixed"
    : "call";
}
