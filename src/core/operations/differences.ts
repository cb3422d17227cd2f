import {
  type BuildSegment,
  getActiveBuildChanges,
  groupByPath,
  isInSegment,
  type LoggedChange,
  type OperationLog,
} from "../state/log.ts";
import { type FileState, type FileTransition, isSameState } from "../state/operation.ts";
import { computeNetChange, revertChanges } from "./inverse-merge.ts";
import type { FileStore } from "./undo.ts";

/** The changes that a diff shows: the whole build, the unattributed changes, or one segment. */
export type DiffScope = { readonly kind: "build" } | { readonly kind: "unsure" } | BuildSegment;

export interface FileDifference extends FileTransition {
  /** A message displayed with the file's diff. */
  readonly note?: string;
  /** The state on disk. It differs from `after` if the diff shows the change as recorded. */
  readonly current?: FileState;
  /** The diff includes interleaved external changes that could not be separated. */
  readonly includesOtherChanges?: boolean;
}

export function getChangesInDiffScope(log: OperationLog, diffScope: DiffScope): LoggedChange[] {
  const { own, unsure } = getActiveBuildChanges(log);
  if (diffScope.kind === "build") return own;
  return diffScope.kind === "unsure" ? unsure : own.filter(({ operation }) => isInSegment(operation, diffScope));
}

/**
 * Computes both sides of each file in `diffScope`, restricted to `onlyPaths` if given. The whole build compares the
 * current files with the same files after reverting its changes. A segment is shown as recorded, because later segments
 * may depend on it.
 */
export async function computeDifferences(
  log: OperationLog,
  diffScope: DiffScope,
  files: Pick<FileStore, "readStates" | "merge">,
  onlyPaths?: readonly string[],
): Promise<FileDifference[]> {
  const comparesWithDisk = diffScope.kind === "build" || diffScope.kind === "unsure";
  const changes = getChangesInDiffScope(log, diffScope).filter(({ path }) => onlyPaths?.includes(path) ?? true);
  const grouped = [...groupByPath(changes)].sort(([a], [b]) => (a < b ? -1 : 1));
  const states = await files.readStates(grouped.map(([path]) => path));

  const differences: FileDifference[] = [];
  for (const [path, fileChanges] of grouped) {
    const current = states.get(path);
    const reverted = comparesWithDisk && current ? await revertChanges(current, fileChanges, files.merge) : undefined;
    const sides: Omit<FileDifference, "path"> =
      current && reverted && !reverted.problem
        ? { before: reverted.state, after: current }
        : await computeNetChange(fileChanges, files.merge);
    const isChangedSince =
      reverted?.problem !== undefined &&
      current !== undefined &&
      "id" in sides.after &&
      !isSameState(current, sides.after);
    const note = [
      diffScope.kind === "unsure" && `It changed during ${fileChanges.at(-1)?.operation.call}.`,
      sides.includesOtherChanges && "Includes external changes that could not be separated.",
      isChangedSince && "Shown as recorded: the file has changed since.",
    ]
      .filter(Boolean)
      .join(" ");
    if (!isSameState(sides.before, sides.after)) differences.push({ path, ...sides, current, note });
  }
  return differences;
}
