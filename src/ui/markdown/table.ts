import { visibleWidth } from "@earendil-works/pi-tui";
import { padToWidth, wrapText, wrapWithMarker } from "../base/text-layout.ts";
import { bold, stripStyles, type Theme } from "../base/theme.ts";

const GAP = 3;
const PREFERRED_MIN_COLUMN_WIDTH = 12;
const WORD_BREAKS = /[\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー、。，]+/u;

/** Returns the column widths for `rows`, or `undefined` if they cannot fit in `width` without breaking words. */
export function computeColumnWidths(rows: readonly (readonly string[])[], width: number): number[] | undefined {
  const columns = (rows[0] ?? []).map((_, column) => {
    const cells = rows.map((row) => stripStyles(row[column] ?? ""));
    const naturalWidth = Math.max(2, ...cells.map(visibleWidth));
    const longestWord = Math.max(...cells.flatMap((cell) => cell.split(WORD_BREAKS)).map(visibleWidth));
    return { naturalWidth, width: Math.min(naturalWidth, Math.max(longestWord, PREFERRED_MIN_COLUMN_WIDTH)) };
  });
  let spareWidth = columns.reduce((remaining, column) => remaining - column.width - GAP, width + GAP);
  if (spareWidth < 0) return undefined;
  // Distribute `spareWidth` smallest deficit first, so that the wider columns share the remainder evenly.
  const byDeficit = columns.toSorted((a, b) => a.naturalWidth - a.width - (b.naturalWidth - b.width));
  for (const [index, column] of byDeficit.entries()) {
    const share = Math.min(column.naturalWidth - column.width, Math.floor(spareWidth / (byDeficit.length - index)));
    column.width += share;
    spareWidth -= share;
  }
  return columns.map((column) => column.width);
}

export function renderTableRow(
  cells: readonly string[],
  widths: readonly number[],
  isHeader: boolean,
  theme: Theme,
): string[] {
  const wrapped = widths.map((width, column) => wrapText(cells[column] ?? "", width));
  const height = Math.max(...wrapped.map((lines) => lines.length));
  const lines = Array.from({ length: height }, (_, line) =>
    // Reset styles after each cell, so that a style spanning wrapped lines does not leak into the next cell.
    wrapped
      .map((cell, column) => padToWidth(`${cell[line] ?? ""}\x1b[0m`, widths[column] ?? 0))
      .join(theme.fg("borderMuted", " │ ")),
  );
  return isHeader ? [...lines, theme.fg("borderMuted", widths.map((width) => "─".repeat(width)).join("─┼─"))] : lines;
}

/** Renders `cells` as one "header: value" line each, for a table that is wider than `width`. */
export function renderTableRecord(
  cells: readonly string[],
  header: readonly string[] | undefined,
  width: number,
  theme: Theme,
): string[] {
  if (!header) return wrapText(cells.join(theme.fg("borderMuted", " │ ")), width);
  const fields = cells.map((cell, column) => `${header[column] ? `${bold(`${header[column]}:`)} ` : ""}${cell}`);
  return wrapWithMarker(theme.fg("mdListBullet", "▪ "), fields.join("\n"), width);
}
