// Divides a change into hunks without context, and finds the lines that only moved.
import { diffArrays } from "diff";
import type { SourceChange } from "./mutant.ts";

/** Consecutive lines of one version of a file. Each includes its line ending. */
export interface LineRange {
  /** The index of the first line, from 0. */
  readonly startRow: number;
  readonly lines: readonly string[];
}

export interface Hunk {
  readonly removed: LineRange;
  readonly added: LineRange;
}

/** A larger change counts as a rewrite of the file, because the diff takes quadratic time. */
const MAX_EDIT_LENGTH = 4000;
/** As in `git diff --color-moved`, a match of a shorter block is treated as coincidental. */
const MIN_MOVED_CHARACTERS = 20;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const getEndRow = ({ startRow, lines }: LineRange): number => startRow + lines.length;

export function computeHunks({ before, after }: SourceChange): Hunk[] {
  const [oldLines, newLines] = [splitLines(before), splitLines(after)];
  const trimLines = (lines: readonly string[]): string[] => lines.map((line) => line.trimEnd());
  const parts = diffArrays(trimLines(oldLines), trimLines(newLines), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ removed: { startRow: 0, lines: oldLines }, added: { startRow: 0, lines: newLines } }];
  const hunks: Hunk[] = [];
  let [oldRow, newRow, oldStart, newStart] = [0, 0, 0, 0];
  for (const { added, removed, count } of [...parts, { added: false, removed: false, count: 0 }]) {
    const isContext = !added && !removed;
    if (isContext && (oldRow > oldStart || newRow > newStart)) {
      hunks.push({
        removed: { startRow: oldStart, lines: oldLines.slice(oldStart, oldRow) },
        added: { startRow: newStart, lines: newLines.slice(newStart, newRow) },
      });
    }
    if (!added) oldRow += count;
    if (!removed) newRow += count;
    if (isContext) [oldStart, newStart] = [oldRow, newRow];
  }
  return hunks;
}

/** Returns the trimmed lines of `ranges`, for `findMovedRows`. */
export const collectLines = (ranges: readonly LineRange[]): Set<string> =>
  new Set(ranges.flatMap(({ lines }) => lines.map((line) => line.trim())));

/** Returns the rows of `range` that lie in a block of lines from `oppositeLines`, the other side of the whole diff. */
export function findMovedRows({ startRow, lines }: LineRange, oppositeLines: ReadonlySet<string>): Set<number> {
  const rows = new Set<number>();
  let blockStart = 0;
  for (let index = 0; index <= lines.length; index++) {
    const line = lines[index]?.trim();
    if (line === "" || (line !== undefined && oppositeLines.has(line))) continue;
    const characterCount = lines.slice(blockStart, index).join("").replace(/\W/g, "").length;
    if (characterCount >= MIN_MOVED_CHARACTERS) for (let row = blockStart; row < index; row++) rows.add(startRow + row);
    blockStart = index + 1;
  }
  return rows;
}
