// Protects lines removed by a change that undo does not revert by default: a stash push or an unattributed change.

import { getActiveBuildChanges, groupByPath, type OperationLog } from "../state/log.ts";
import { type FileState, type FileTransition, isSameState, type StashedChange } from "../state/operation.ts";
import { applyThreeWayMerge } from "./inverse-merge.ts";
import { findAddedLines, readLineCounts, selectDistinctiveLines, type TextReader } from "./line-counts.ts";
import type { CallChange, ContentStore } from "./vcs-attribution.ts";

function getStashedChanges(log: OperationLog): (StashedChange & { readonly logIndex: number })[] {
  return log.flatMap(({ stashed = [] }, logIndex) => stashed.map((change) => ({ ...change, logIndex })));
}

const getStates = ({ before, after }: FileTransition): FileState[] => [before, after];

/**
 * Returns `changes` plus the content that the call discarded by dropping `droppedStashes`: lines that an earlier call
 * stashed, and that neither the file nor `log` contains any more.
 */
export async function addDroppedStashContent<Change extends CallChange>(
  changes: readonly Change[],
  droppedStashes: readonly string[],
  log: OperationLog,
  files: ContentStore & { readStates(paths: readonly string[]): Promise<ReadonlyMap<string, FileState>> },
): Promise<(Change | CallChange)[]> {
  const dropped = getStashedChanges(log).filter(({ stash }) => droppedStashes.includes(stash));
  if (dropped.length === 0) return [...changes];
  const result = new Map<string, Change | CallChange>(changes.map((change) => [change.path, change]));
  const currentStates = await files.readStates(dropped.map(({ path }) => path));
  for (const { path, logIndex, ...push } of dropped) {
    const after = currentStates.get(path);
    if (!after) continue;
    const before = result.get(path)?.before ?? after;
    const laterChanges = log.slice(logIndex + 1).flatMap((each) => each.changes.filter((other) => other.path === path));
    const restorable = [after, before, ...laterChanges.map((change) => change.before)];
    const getLines = await readLineCounts([push.before, push.after, ...restorable], files);
    const stashedLines = findAddedLines(getLines(push.after), getLines(push.before));
    if (restorable.some((state) => stashedLines.isSubsetOf(getLines(state)))) continue;
    const merged = await applyThreeWayMerge(before, push.after, push.before, files.merge);
    result.set(path, { path, before: "state" in merged ? merged.state : push.before, after, includesVcsLines: true });
  }
  return [...result.values()];
}

/**
 * Returns the paths at which `restorations` would remove a displaced line that the build did not write originally. The
 * build only rewrote such a line, so it still belongs to the user.
 */
export async function findPathsLosingDisplacedLines(
  restorations: readonly FileTransition[],
  log: OperationLog,
  reader: TextReader,
): Promise<Set<string>> {
  const { own, unsure } = getActiveBuildChanges(log);
  const ownByPath = groupByPath(own);
  const displacementsByPath = Map.groupBy([...unsure, ...getStashedChanges(log)], ({ path }) => path);
  const candidates = restorations.flatMap((restoration) => {
    const ownChanges = ownByPath.get(restoration.path) ?? [];
    const lastLogIndex = ownChanges.at(-1)?.logIndex ?? -1;
    const displacements = displacementsByPath.get(restoration.path)?.filter(({ logIndex }) => logIndex < lastLogIndex);
    if (!displacements?.length || isSameState(restoration.before, restoration.after)) return [];
    return displacements.map((displacement) => {
      const earlierChanges = ownChanges.filter(({ logIndex }) => logIndex < displacement.logIndex);
      return { restoration, displacement, earlierChanges };
    });
  });
  const transitions = candidates.flatMap((each) => [each.restoration, each.displacement, ...each.earlierChanges]);
  const getLines = await readLineCounts(transitions.flatMap(getStates), reader);
  const lossyCandidates = candidates.filter(({ restoration, displacement, earlierChanges }) => {
    const userLines = earlierChanges.reduce(
      (lines, { before, after }) => lines.difference(findAddedLines(getLines(before), getLines(after))),
      selectDistinctiveLines(findAddedLines(getLines(displacement.after), getLines(displacement.before))),
    );
    return !userLines.intersection(getLines(restoration.before)).isSubsetOf(getLines(restoration.after));
  });
  return new Set(lossyCandidates.map(({ restoration }) => restoration.path));
}
