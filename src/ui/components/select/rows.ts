import { escapeInvisibleCharacters } from "../../../core/text.ts";
import { wrapText } from "../../base/text-layout.ts";

export interface Choice {
  readonly label: string;
  readonly description?: string;
}

export interface SelectRow {
  readonly kind: "prompt" | "label" | "description";
  readonly text: string;
  /** Prompt rows have index 0, so that scrolling up through the first choice shows the prompt. */
  readonly choiceIndex: number;
  readonly isFirstRow: boolean;
}

/** Returns the width of the cursor marker, the choice number and, if `multiple`, the checkbox. */
export const getSelectMarginWidth = (multiple: boolean): number => (multiple ? 10 : 6);

export function layOutSelectRows(
  prompt: string,
  choices: readonly Choice[],
  columns: number,
  multiple: boolean,
): SelectRow[] {
  const wrapRows = (kind: SelectRow["kind"], text: string, choiceIndex: number): SelectRow[] =>
    wrapText(
      escapeInvisibleCharacters(text).trim().replaceAll("\t", "    "),
      columns - 1 - (kind === "prompt" ? 1 : getSelectMarginWidth(multiple)),
    ).map((line, row) => ({ kind, text: line, choiceIndex, isFirstRow: kind === "label" && row === 0 }));
  return [
    ...wrapRows("prompt", prompt, 0),
    ...choices.flatMap(({ label, description }, choiceIndex) => [
      ...wrapRows("label", label, choiceIndex),
      ...(description?.trim() ? wrapRows("description", description, choiceIndex) : []),
    ]),
  ];
}
