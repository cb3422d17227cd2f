// The `move*` functions return the new viewport, or `undefined` if there is no target.
import { isOpenFinding } from "../../core/report/review-items.ts";
import type { Viewport } from "../pager/viewport.ts";
import type { DiffListing, ListedFile } from "./listing.ts";

export type Direction = 1 | -1;

/** Returns the file at the cursor, clamped to the first or last file when the cursor is outside every file. */
export function getFileAtCursor({ entries, files }: DiffListing, viewport: Viewport): ListedFile | undefined {
  const { blockIndex } = viewport.cursorPosition;
  return entries[blockIndex]?.file ?? files.at(blockIndex < (files[0]?.headingIndex ?? 0) ? 0 : -1);
}

export function moveToFile(
  viewport: Viewport,
  file: Pick<ListedFile, "headingIndex"> | undefined,
): Viewport | undefined {
  return file && viewport.scrollToRow(viewport.getBlockStart(file.headingIndex), 0);
}

/** In the findings section, moves to the adjacent item. */
export function moveToAdjacentFile(listing: DiffListing, viewport: Viewport, step: 1 | -1): Viewport | undefined {
  const files = listing.items ?? listing.files;
  const { blockIndex } = viewport.cursorPosition;
  const next =
    step > 0
      ? files.find(({ headingIndex }) => headingIndex > blockIndex)
      : files.findLast(({ headingIndex }) => headingIndex < blockIndex);
  return moveToFile(viewport, next);
}

/** Returns whether `blockIndex` starts a run of changed lines, or is the heading of a file without hunks. */
function isChangeStart({ entries }: DiffListing, blockIndex: number): boolean {
  const { role, change, file } = entries[blockIndex] ?? {};
  return role === "file" ? file?.hunks.length === 0 : change !== undefined && !entries[blockIndex - 1]?.change;
}

export function moveToAdjacentChange(listing: DiffListing, viewport: Viewport, step: 1 | -1): Viewport | undefined {
  for (let index = viewport.cursorPosition.blockIndex + step; listing.entries[index]; index += step)
    if (isChangeStart(listing, index))
      return viewport.scrollToRow(viewport.getBlockStart(index), Math.floor(viewport.height / 3));
  return undefined;
}

/** Moves to the first change at or after index `start`, or else to the last change, with the cursor near `row`. */
export function moveToNearestChange(listing: DiffListing, viewport: Viewport, start: number, row: number): Viewport {
  const next = listing.entries.findIndex((_, index) => index >= start && isChangeStart(listing, index));
  const found = next >= 0 ? next : listing.entries.findLastIndex((_, index) => isChangeStart(listing, index));
  return found < 0
    ? viewport
    : viewport.scrollToRow(viewport.getBlockStart(found), Math.min(row, Math.floor(viewport.height * 0.6)));
}

/** Moves to the first open finding, or else to the first change, unless scrolling would hide a coverage warning. */
export function moveToFirstChange(listing: DiffListing, viewport: Viewport): Viewport {
  const findingIndex = listing.entries.findIndex(({ item }) => item && isOpenFinding(item));
  if (findingIndex >= 0) return viewport.moveCursorTo(viewport.getBlockStart(findingIndex));
  const first = listing.entries.findIndex((_, blockIndex) => isChangeStart(listing, blockIndex));
  if (first < 0) return viewport;
  const opened = viewport.moveCursorTo(viewport.getBlockStart(first), Math.floor(viewport.height / 2));
  return listing.coverageWarnings.length > 0 && opened.top.blockIndex > 0 ? viewport : opened;
}
