// Determines the revision ranges that git may have applied to the work tree between two snapshots.
import type { VcsCause } from "../core/operations/vcs-attribution.ts";
import { type GitOptions, tryRunGit } from "./git.ts";
import type { Repository } from "./snapshot.ts";

/** The arguments of `git diff-tree` that name two revisions. */
type RevisionRange = readonly string[];

export interface HistoryStep {
  readonly range: RevisionRange;
  /** Absent for the call's own commits and resets, which are ordinary changes. */
  readonly cause?: VcsCause;
  /** The step applies only to files that were missing from a sparse checkout. */
  readonly isSparse?: boolean;
}

export interface VcsHistory {
  /** The steps, in the order in which git would apply them. */
  readonly steps: readonly HistoryStep[];
  readonly committed: boolean;
  readonly droppedStashes: readonly string[];
}

const CHECKOUT_ACTION = /^(?:checkout|pull|merge|rebase)\b/;
const COMMIT_ACTION = /^(?:commit|cherry-pick|revert|am)\b/;
const RESET_ACTION = /^reset\b/;
const MAX_REFLOG_ENTRIES = 1000;

const EMPTY_SHA1_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_SHA256_TREE = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

/** Returns the empty tree in the hash algorithm of `objectId`. */
export const getEmptyTree = (objectId: string = EMPTY_SHA1_TREE): string =>
  objectId.length === EMPTY_SHA256_TREE.length ? EMPTY_SHA256_TREE : EMPTY_SHA1_TREE;

export async function readVcsHistory(
  before: Repository,
  after: Repository,
  mentionsStash: boolean,
  options: GitOptions,
): Promise<VcsHistory> {
  const findNew = (old: readonly string[] = [], current: readonly string[] = []): string[] =>
    current.filter((id) => !old.includes(id));
  const createSteps = (ranges: readonly RevisionRange[], cause: VcsCause): HistoryStep[] =>
    ranges.map((range) => ({ range, cause }));
  const reverse = (range: RevisionRange): RevisionRange => ["-R", ...range];
  const getStoppedRanges = (old: Repository, current: Repository): RevisionRange[] => [
    ...findNew(old.mergeHeads, current.mergeHeads).map((id) => ["--merge-base", current.head ?? id, id]),
    ...findNew(old.rebaseHeads, current.rebaseHeads).map((id) => [`${id}^`, id]),
  ];

  const droppedStashes = findNew(after.stashes, before.stashes);
  const applicableStashes = (before.stashes ?? []).flatMap((stash, index) => {
    const isHinted = mentionsStash || droppedStashes.includes(stash);
    return isHinted || index === 0 ? createSteps(getStashRanges(stash), { kind: "stash-apply", isHinted }) : [];
  });
  const { moves, committed } = await readHeadMoves(before, after, options);
  const sparseSteps: HistoryStep[] =
    before.sparse !== after.sparse && before.head
      ? [{ range: [getEmptyTree(before.head), before.head], cause: { kind: "checkout" }, isSparse: true }]
      : [];
  const steps = [
    ...sparseSteps,
    ...findNew(before.stashes, after.stashes)
      .reverse()
      .flatMap((stash) => createSteps(getStashRanges(stash).map(reverse), { kind: "stash-push", stash })),
    ...createSteps(getStoppedRanges(after, before).map(reverse), { kind: "commit" }),
    ...moves,
    ...createSteps(getStoppedRanges(before, after), { kind: "commit" }),
    ...applicableStashes,
  ];
  return { steps, committed, droppedStashes };
}

/** A stash entry holds tracked files as a diff from its first parent, and untracked files in a third parent. */
function getStashRanges(stash: string): RevisionRange[] {
  return [
    [`${stash}^1`, stash],
    [getEmptyTree(stash), `${stash}^3`],
  ];
}

async function readHeadMoves(
  before: Repository,
  after: Repository,
  options: GitOptions,
): Promise<{ moves: HistoryStep[]; committed: boolean }> {
  if (!after.head || before.head === after.head) return { moves: [], committed: false };
  const format = ["--no-show-signature", `--max-count=${MAX_REFLOG_ENTRIES}`, "--format=%H %gs"];
  const reflog = (await tryRunGit(["log", "--walk-reflogs", ...format, "HEAD", "--"], options)) ?? "";
  const entries = [...reflog.matchAll(/^(\w+) (.*)$/gm)].map(([, id = "", action = ""]) => ({ id, action }));
  const newEntryCount = (after.reflogLength ?? Number.NaN) - (before.reflogLength ?? Number.NaN);
  // `newEntryCount` is incorrect if reflog entries expired between the snapshots.
  const startIndex =
    entries[newEntryCount]?.id === before.head ? newEntryCount : entries.findIndex(({ id }) => id === before.head);
  const newEntries = startIndex > 0 ? entries.slice(0, startIndex).reverse() : [{ id: after.head, action: "" }];

  const moves: HistoryStep[] = [];
  let head = before.head ?? getEmptyTree(after.head);
  for (const { id, action } of newEntries) {
    const isOrdinary = COMMIT_ACTION.test(action) || RESET_ACTION.test(action);
    const kind = isOrdinary ? undefined : CHECKOUT_ACTION.test(action) ? "checkout" : "commit";
    // Consecutive HEAD moves of the same kind are merged, so that a rebase is reduced to its net diff.
    const from = moves.length > 0 && moves.at(-1)?.cause?.kind === kind ? moves.pop()?.range[0] : undefined;
    moves.push({ range: [from ?? head, id], cause: kind && { kind } });
    head = id;
  }
  return { moves, committed: newEntries.some(({ action }) => COMMIT_ACTION.test(action)) };
}
