import type { FileDifference } from "../core/operations/differences.ts";
import type { FileChange, FileDiff, Hunk } from "../core/state/changes.ts";
import { type FileState, LINK_MODE } from "../core/state/operation.ts";

/** Git's diff of one file. Files are passed to git under numeric names, so no path needs unquoting. */
export interface ParsedPatch {
  readonly renamedFrom?: number;
  /** Absent for a binary file. */
  readonly lines?: FileChange["lines"];
  readonly hunks: Hunk[];
}

const NUMSTAT_LINE = /^(\d+|-)\t(\d+|-)\t(?:(\d+) => )?(\d+)$/;
const FILE_HEADER = /^diff --git a\/\d+ b\/(\d+)$/;
const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** Parses the output of `git diff-tree --numstat`, with or without `--patch`. */
export function parsePatches(output: string): Map<number, ParsedPatch> {
  const patches = new Map<number, ParsedPatch>();
  let patch: ParsedPatch | undefined;
  let lines: string[] | undefined;
  for (const line of output.split("\n")) {
    if (lines && /^[ +\\-]/.test(line)) {
      lines.push(line);
      continue;
    }
    lines = undefined;
    const [counts, file, hunk] = [NUMSTAT_LINE.exec(line), FILE_HEADER.exec(line), HUNK_HEADER.exec(line)];
    if (counts) {
      const [, added, removed, from, to] = counts;
      patches.set(Number(to), {
        hunks: [],
        ...(from !== undefined && { renamedFrom: Number(from) }),
        ...(added !== "-" && { lines: { added: Number(added), removed: Number(removed) } }),
      });
    } else if (file) {
      patch = patches.get(Number(file[1]));
    } else if (hunk) {
      lines = [];
      patch?.hunks.push({ oldStart: Number(hunk[1]), newStart: Number(hunk[2]), lines });
    }
  }
  return patches;
}

/** `patches` and `skipReasons` are keyed by the index in `differences`. */
export function toFileDiffs(
  differences: readonly FileDifference[],
  patches: ReadonlyMap<number, ParsedPatch>,
  skipReasons: readonly (string | undefined)[],
): FileDiff[] {
  const renamed = new Set([...patches.values()].map(({ renamedFrom }) => renamedFrom));
  return differences.flatMap(({ path, before: from, after: to, note: differenceNote }, index): FileDiff[] => {
    if (renamed.has(index)) return [];
    const patch = patches.get(index);
    const source = differences[patch?.renamedFrom ?? -1];
    const note = [
      source && `Renamed from ${source.path}.`,
      formatModeNote(source?.before ?? from, to),
      skipReasons[index],
      patch && !patch.lines && "A binary file.",
      patch?.lines &&
        !source &&
        patch.lines.added + patch.lines.removed === 0 &&
        isAddedOrDeleted(from, to) &&
        "An empty file.",
      differenceNote,
    ]
      .filter(Boolean)
      .join(" ");
    return [
      {
        path,
        kind: source ? "renamed" : getChangeKind(from, to),
        ...(source && { from: source.path }),
        ...(patch?.lines && { lines: patch.lines }),
        hunks: patch?.hunks ?? [],
        ...(note && { note }),
      },
    ];
  });
}

const isAddedOrDeleted = (from: FileState, to: FileState): boolean => getChangeKind(from, to) !== "modified";

function getChangeKind(from: FileState, to: FileState): FileChange["kind"] {
  if (from.kind === "absent") return "added";
  return to.kind === "absent" ? "deleted" : "modified";
}

function formatModeNote(from: FileState, to: FileState): string | undefined {
  const [wasLink, isLink] = [from, to].map((state) => state.kind === "content" && state.mode === LINK_MODE);
  if (from.kind !== "content" || to.kind !== "content" || (wasLink && isLink)) {
    return wasLink || isLink ? "A symbolic link." : undefined;
  }
  if (wasLink || isLink) return isLink ? "Now a symbolic link." : "No longer a symbolic link.";
  const [before, after] =
    from.permissions !== undefined && to.permissions !== undefined
      ? [from.permissions.toString(8), to.permissions.toString(8)]
      : [from.mode.slice(-3), to.mode.slice(-3)];
  return before === after ? undefined : `Mode changed from ${before} to ${after}.`;
}
