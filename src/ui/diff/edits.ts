import type { Label } from "../../core/report/labels.ts";
import type { DiffEdit, DiffEditResult } from "../../core/screens/diff.ts";
import type { Viewport } from "../pager/viewport.ts";
import { getFileAtCursor, moveToNearestChange } from "./cursor.ts";
import type { DiffAction } from "./keys.ts";
import type { DiffState } from "./state.ts";

const EDIT_ACTIONS = ["revertHunk", "revertFile", "undoRevert"] as const satisfies DiffAction[];
export type EditAction = (typeof EDIT_ACTIONS)[number];

export function isEditAction(action: DiffAction): action is EditAction {
  return EDIT_ACTIONS.some((edit) => edit === action);
}

export interface EditTarget {
  readonly edit: DiffEdit;
  /** Index of the first entry that the edit removes. */
  readonly blockIndex: number;
}

const createNote = (text: string): Label => ({ text, tone: "muted" });

/** Returns the target of `action` at the cursor, or a label with the reason that no target is available. */
export function resolveEditTarget(action: EditAction, state: DiffState, isEditing: boolean): EditTarget | Label {
  const { listing, viewport, mode } = state;
  if (isEditing) return createNote("The previous edit is still running. Press the key again.");
  const { blockIndex } = viewport.cursorPosition;
  if (action === "undoRevert") return { edit: { kind: "take-back" }, blockIndex };
  const { file, hunk: hunkAtCursor } = listing.entries[blockIndex] ?? {};
  if (!file)
    return createNote(
      getFileAtCursor(listing, viewport)
        ? "The cursor is not in a file. Press ] to go to the next change."
        : "This diff has no changes to revert.",
    );
  if (action === "revertFile" || file.hunks.length === 0)
    return { edit: { kind: "revert", file }, blockIndex: file.headingIndex };
  if (mode === "list") return createNote("Press R to revert the file, or Enter to select a hunk.");
  const hunk = hunkAtCursor ?? (file.hunks.length === 1 ? file.hunks[0] : undefined);
  if (!hunk) return createNote("The cursor is not in a hunk. Press ] to go to one, or R to revert the file.");
  const first = file.hunks.length === 1 ? file.headingIndex : listing.entries.findIndex((entry) => entry.hunk === hunk);
  return { edit: { kind: "revert", file, hunk }, blockIndex: first };
}

/** Moves the cursor to the `restored` change or, after a revert, to the change nearest to `target`. */
export function getViewportAfterEdit(
  { listing, viewport }: DiffState,
  target: Pick<EditTarget, "blockIndex">,
  restored: DiffEditResult["restored"],
  row: number,
): Viewport {
  const file = restored && listing.files.find(({ path, from }) => restored.path === path || restored.path === from);
  if (!restored || !file) return moveToNearestChange(listing, viewport, target.blockIndex, row);
  const hunk = file.hunks.findLast(({ newStart }) => newStart <= restored.line);
  const blockIndex = hunk ? listing.entries.findIndex((entry) => entry.hunk === hunk) : file.headingIndex;
  return moveToNearestChange(listing, viewport, blockIndex, row);
}
