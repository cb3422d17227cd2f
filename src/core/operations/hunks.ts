import type { Hunk } from "../state/changes.ts";
import { computeLineEdits, splitLines } from "./merge-lines.ts";

/** Returns the zero-based, end-exclusive line range of the hunk on `side`. */
function getLineRange({ lines, oldStart, newStart }: Hunk, side: "-" | "+"): [start: number, end: number] {
  const length = lines.filter((line) => line.startsWith(" ") || line.startsWith(side)).length;
  const start = Math.max(0, (side === "-" ? oldStart : newStart) - 1);
  return [start, start + length];
}

/** Returns the one-based number of the hunk's first changed line on the new side. */
export function getFirstChangedLine({ newStart, lines }: Hunk): number {
  return Math.max(1, newStart + lines.findIndex((line) => !line.startsWith(" ")));
}

/** Returns `after` with `hunk` reverted to `before`. Uses only its line numbers, because its text is for display. */
export function revertHunk(before: string, after: string, hunk: Hunk): string {
  const [start, end] = getLineRange(hunk, "+");
  const lines = splitLines(after);
  return [...lines.slice(0, start), ...splitLines(before).slice(...getLineRange(hunk, "-")), ...lines.slice(end)].join(
    "",
  );
}

/** Returns `after` with the lines of `hunk` replaced by those of the intermediate version `earlier`. */
export function revertHunkToVersion(earlier: string, after: string, hunk: Hunk): string {
  const [from, to] = getLineRange(hunk, "+");
  const lines = splitLines(after);
  const edits = computeLineEdits(lines, splitLines(earlier), String) ?? [];
  return edits
    .filter(({ start, end }) => start >= from && end <= to)
    .reduceRight((result, edit) => result.toSpliced(edit.start, edit.end - edit.start, edit.lines.join("")), lines)
    .join("");
}
