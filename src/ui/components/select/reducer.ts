import type { SelectRow } from "./rows.ts";

export interface Selection {
  readonly focusedIndex: number;
  readonly checked: readonly number[];
  readonly top: number;
}

export type SelectEvent =
  { readonly type: "next" | "previous" | "toggle" } | { readonly type: "focus"; readonly choiceIndex: number };

export interface SelectWindow {
  readonly rows: readonly SelectRow[];
  readonly height: number;
}

export const INITIAL_SELECTION: Selection = { focusedIndex: 0, checked: [], top: 0 };

/** Applies `event`. If the focused choice extends beyond `window`, `next` and `previous` scroll through it first. */
export function reduceSelection(selection: Selection, event: SelectEvent, window: SelectWindow): Selection {
  const { focusedIndex, checked } = selection;
  const top = getTopRowIndex(selection, window);
  const [start, end] = getChoiceRowRange(focusedIndex, window);
  switch (event.type) {
    case "next":
      return end > top + window.height
        ? { ...selection, top: top + 1 }
        : focusChoice(selection, focusedIndex + 1, window);
    case "previous":
      return start < top ? { ...selection, top: top - 1 } : focusPreviousChoice(selection, window);
    case "focus":
      return focusChoice(selection, event.choiceIndex, window);
    case "toggle":
      return {
        ...selection,
        checked: checked.includes(focusedIndex)
          ? checked.filter((index) => index !== focusedIndex)
          : [...checked, focusedIndex],
      };
  }
}

/** Clamps `top` so that the focused choice is at least partly visible, since `window` may have been resized. */
export function getTopRowIndex({ focusedIndex, top }: Selection, window: SelectWindow): number {
  const [start, end] = getChoiceRowRange(focusedIndex, window);
  return Math.max(0, start - window.height + 1, Math.min(top, end - 1, window.rows.length - window.height));
}

function focusChoice(selection: Selection, choiceIndex: number, window: SelectWindow): Selection {
  const labelRowIndex = window.rows.findIndex((row) => row.choiceIndex === choiceIndex && row.isFirstRow);
  if (labelRowIndex < 0) return selection;
  const [start, end] = getChoiceRowRange(choiceIndex, window);
  const top = Math.max(Math.min(getTopRowIndex(selection, window), start), end - window.height);
  return { ...selection, focusedIndex: choiceIndex, top: Math.min(top, labelRowIndex) };
}

/** Focuses the previous choice. If it is taller than `window`, its last rows are shown. */
function focusPreviousChoice(selection: Selection, window: SelectWindow): Selection {
  if (selection.focusedIndex === 0) return selection;
  const [start, end] = getChoiceRowRange(selection.focusedIndex - 1, window);
  const top = Math.min(getTopRowIndex(selection, window), Math.max(start, end - window.height));
  return { ...selection, focusedIndex: selection.focusedIndex - 1, top };
}

function getChoiceRowRange(choiceIndex: number, { rows }: SelectWindow): [start: number, end: number] {
  const isInChoice = (row: SelectRow): boolean => row.choiceIndex === choiceIndex;
  return [rows.findIndex(isInChoice), rows.findLastIndex(isInChoice) + 1];
}
