import { formatSingleLine } from "../text.ts";

export interface TextEdit {
  readonly oldText: string;
  readonly newText: string;
}

export type EditResult =
  { readonly text: string; readonly problem?: undefined } | { readonly text?: undefined; readonly problem: string };

/** Applies all `edits` or none. As in Pi's `edit` tool, each `oldText` is matched against the original `text`. */
export function applyEdits(text: string, edits: readonly TextEdit[]): EditResult {
  const matches = edits.map((edit, index) => ({ ...edit, number: index + 1, start: text.indexOf(edit.oldText) }));
  for (const { oldText, number, start } of matches) {
    const name = `The oldText of edit ${number} ("${formatSingleLine(oldText, 60)}")`;
    if (oldText === "") return { problem: `The oldText of edit ${number} is empty. Set it to the text to replace.` };
    if (start < 0)
      return { problem: `${name} does not occur in the latest version. Copy it exactly from that version.` };
    if (text.includes(oldText, start + 1))
      return { problem: `${name} occurs more than once. Add surrounding text to make it unique.` };
  }

  let edited = "";
  let end = 0;
  for (const { oldText, newText, number, start } of matches.sort((a, b) => a.start - b.start)) {
    if (start < end) return { problem: `Edit ${number} overlaps another edit. Merge them into one.` };
    edited += text.slice(end, start) + newText;
    end = start + oldText.length;
  }
  return { text: edited + text.slice(end) };
}
