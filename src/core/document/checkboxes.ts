/** Any other bracketed word, such as `[backend]`, is a tag and stays part of the text. */
const STATUS_WORDS = "wip|todo|in[ _-]progress|pending|partial|blocked|skip(?:ped)?|deferred|cancell?ed|done|n/a";

/**
 * Pattern source for a checkbox, for use with the `i` flag. Its only group captures the mark: blank, one character,
 * a few symbols or a status word. `[1]` is a citation and `[...]` an ellipsis.
 */
export const CHECKBOX = String.raw`\[([ \u00a0]?(?:[^\s\d[\]]|[^\w\s[\].\u00c0-\u1fff\u3040-\ud7ff]{2,3}|${STATUS_WORDS})?[ \u00a0]?)\]`;

/** An asterisk after the checkbox marks an optional task. */
const LEADING_CHECKBOX = new RegExp(String.raw`^${CHECKBOX}(?:\*?\s+|$)`, "i");

export function isCheckedMark(mark: string): boolean {
  return mark === "x" || mark === "X";
}

/** Returns the mark of the checkbox that starts `text`, if there is one, and the text after that checkbox. */
export function splitCheckbox(text: string): { mark?: string; rest: string } {
  const match = LEADING_CHECKBOX.exec(text);
  return { mark: match?.[1], rest: text.slice(match?.[0].length) };
}

/** Outside the start of a list item, `[]` is an array and a letter or word, such as `[P]`, is a tag. */
export function isUnambiguousMark(mark: string): boolean {
  return /^(?:x|\W+)$/i.test(mark);
}

/** Strips a leading checkbox, which may be inside emphasis, from the `text` of a block other than a list item. */
export function stripCheckbox(text: string): string {
  const emphasis = /^[*_]*/.exec(text)?.[0] ?? "";
  const { mark, rest } = splitCheckbox(text.slice(emphasis.length));
  return mark && rest && isUnambiguousMark(mark) ? emphasis + rest : text;
}
