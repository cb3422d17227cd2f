// Finds the build's changes that the files no longer contain, as after a checkout of another branch.

import { getActiveBuildChanges, groupByPath, type LoggedChange, type OperationLog } from "../state/log.ts";
import { type FileState, isSameState } from "../state/operation.ts";
import { formatTruncatedList } from "../text.ts";
import { isAlreadyReverted } from "./inverse-merge.ts";
import { type LineCounts, readLineCountsById, type TextReader } from "./line-counts.ts";
import type { FileStore } from "./undo.ts";

export interface MissingChanges {
  /** Undefined for fixes and follow-ups. */
  readonly step?: number;
  readonly paths: readonly string[];
}

type FileReader = Pick<FileStore, "readStates"> & TextReader;

/** Returns the affected files of each step, in step order. */
export async function findMissingChanges(log: OperationLog, files: FileReader): Promise<MissingChanges[]> {
  const changesByPath = groupByPath(getActiveBuildChanges(log).own);
  const states = await files.readStates([...changesByPath.keys()]);
  const missing: LoggedChange[] = [];
  for (const [path, changes] of changesByPath) {
    const current = states.get(path);
    if (current) missing.push(...(await findMissingInFile(current, changes, files)));
  }
  const changesByStep = Map.groupBy(missing, ({ operation }) => (!operation.request && operation.step) || undefined);
  return [...changesByStep]
    .map(([step, changes]) => ({ step, paths: [...groupByPath(changes).keys()] }))
    .sort((a, b) => (a.step ?? Number.MAX_SAFE_INTEGER) - (b.step ?? Number.MAX_SAFE_INTEGER));
}

/** `changes` must belong to one file and be ordered oldest first. */
async function findMissingInFile(
  current: FileState,
  changes: readonly LoggedChange[],
  files: FileReader,
): Promise<readonly LoggedChange[]> {
  const isIntact = changes.every(({ after }, index) => isSameState(after, changes[index + 1]?.before ?? current));
  if (isIntact) return [];
  if (isAlreadyReverted(current, changes)) return changes;
  if (current.kind === "absent") return changes.at(-1)?.after.kind === "absent" ? [] : changes;

  const states = [current, ...changes.flatMap(({ before, after }) => [before, after])];
  const counts = await readLineCountsById(states, files, getNormalizedLines).catch(() => undefined);
  const getLineCounts = (state: FileState): LineCounts | undefined =>
    "id" in state ? counts?.get(state.id) : state.kind === "absent" ? new Map() : undefined;

  const currentCounts = getLineCounts(current);
  const laterDeltas = new Map<string, number>();
  return changes.toReversed().filter((change) => {
    const [before, after] = [getLineCounts(change.before), getLineCounts(change.after)];
    const isMissing = before && after && currentCounts && compareLines(before, after, currentCounts, laterDeltas);
    // Without lines to compare, only an exact match with the earlier state is evidence.
    return (
      !change.revert &&
      (isMissing ?? (isSameState(current, change.before) && !isSameState(current, changes.at(-1)?.after ?? current)))
    );
  });
}

/**
 * Returns whether `current` lacks the change from `before` to `after`, or undefined if no line is evidence of it.
 * `laterDeltas` holds each line's net count change in later changes, and is updated to include this one.
 */
function compareLines(
  before: LineCounts,
  after: LineCounts,
  current: LineCounts,
  laterDeltas: Map<string, number>,
): boolean | undefined {
  let [addedCount, lostCount, removedCount, reappearedCount] = [0, 0, 0, 0];
  for (const line of new Set([...before.keys(), ...after.keys()])) {
    const [beforeCount, currentCount] = [before.get(line) ?? 0, current.get(line) ?? 0];
    const [delta, laterDelta] = [(after.get(line) ?? 0) - beforeCount, laterDeltas.get(line) ?? 0];
    laterDeltas.set(line, laterDelta + delta);
    if (delta > 0 && laterDelta >= 0) {
      addedCount++;
      if (currentCount <= beforeCount) lostCount++;
    } else if (delta < 0 && laterDelta <= 0) {
      removedCount++;
      if (currentCount >= beforeCount) reappearedCount++;
    }
  }
  if (addedCount === 0) return removedCount === 0 ? undefined : reappearedCount * 2 > removedCount;
  // An edit to a few of the added lines is not reported, unless replaced lines have reappeared.
  return lostCount * 2 > addedCount || (lostCount > 0 && reappearedCount > 0);
}

/** Ignores blank lines, whitespace, quotes and trailing separators, which formatters change. */
function getNormalizedLines(text: string | undefined): string[] | undefined {
  return text
    ?.replace(/[ \t\r"']|[,;](?=\r?$)/gm, "")
    .split("\n")
    .filter(Boolean);
}

/** Returns, for example, "a.ts, b.ts (step 1); c.ts (step 2)". */
export function formatMissingChanges(missing: readonly MissingChanges[]): string {
  return missing
    .map(({ step, paths }) => `${formatTruncatedList(paths)} (${step ? `step ${step}` : "outside the steps"})`)
    .join("; ");
}
