import type { Label } from "../../core/report/labels.ts";
import type { DiffScreenOptions } from "../../core/screens/diff.ts";
import { getFileAtCursor, moveToAdjacentChange, moveToFile } from "./cursor.ts";
import type { DiffInputs, DiffState } from "./state.ts";

/** Toggles the reviewed mark of the file at the cursor. After marking, moves to the next unreviewed file. */
export function toggleReviewedMark(state: DiffState, save: DiffScreenOptions["setReviewed"]): Partial<DiffInputs> {
  const { listing, viewport } = state;
  const file = getFileAtCursor(listing, viewport);
  if (file?.diffHash === undefined)
    return { note: { text: "This diff has no file to mark as reviewed.", tone: "muted" } };
  const reviewed = new Set(state.reviewed);
  const wasMarked = reviewed.delete(file.diffHash);
  if (!save(file.diffHash, !wasMarked))
    return { note: { text: "Could not save the reviewed mark. Press m to retry.", tone: "warning" } };
  if (wasMarked) return { reviewed };

  reviewed.add(file.diffHash);
  const unreviewedFiles = listing.files.filter(({ diffHash }) => !reviewed.has(diffHash));
  const next = unreviewedFiles.find(({ index }) => index > file.index) ?? unreviewedFiles[0];
  const atFile = moveToFile(viewport, next);
  if (!next || !atFile) return { reviewed, note: { text: "All files in this diff are reviewed.", tone: "success" } };
  // Keep the file heading at the top, with the cursor on the first change.
  const change = next.hunks.length > 0 ? moveToAdjacentChange(listing, atFile, 1) : undefined;
  return { reviewed, viewport: change ? atFile.moveCursorTo(change.cursorPosition) : atFile };
}

export function getReviewProgressLabels({ listing: { files }, reviewed }: DiffState): Label[] {
  const reviewedCount = reviewed.size > 0 ? files.filter(({ diffHash }) => reviewed.has(diffHash)).length : 0;
  return reviewedCount > 0
    ? [{ text: `${reviewedCount}/${files.length} reviewed`, tone: reviewedCount < files.length ? "muted" : "success" }]
    : [];
}
