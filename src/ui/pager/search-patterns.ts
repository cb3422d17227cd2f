import type { TextRange } from "../../core/document/block-diff.ts";

const MARKDOWN_DELIMITERS = "`*_~\\";
const OPTIONAL_DELIMITERS = "[`*_~\\\\]*";
/** Limits highlighting, because a line of minified code can contain a million matches. */
const MAX_MATCH_RANGES = 1_000;

/** Returns a case-insensitive pattern for `query` that skips Markdown delimiters, which are hidden on screen. */
export function createProsePattern(query: string): RegExp {
  const characters = [...query.trim().replace(/\s+/g, " ")];
  const visible = characters.filter((character) => !MARKDOWN_DELIMITERS.includes(character));
  const toPatternSource = (character: string): string => (character === " " ? "\\s+" : RegExp.escape(character));
  if (visible.length === 0) return new RegExp(characters.map(toPatternSource).join(""), "giu");
  return new RegExp(visible.map(toPatternSource).join(OPTIONAL_DELIMITERS), "giu");
}

/** Returns a case-insensitive literal pattern for `query`. Whitespace also matches the diff's `·` and `→` symbols. */
export function createCodePattern(query: string): RegExp {
  return new RegExp(query.split(/\s+/).map(RegExp.escape).join("[\\s·→]+"), "giu");
}

export function findMatchRanges(
  text: string,
  query: string,
  createPattern: (query: string) => RegExp = createProsePattern,
): TextRange[] {
  const matches = text.matchAll(createPattern(query)).take(MAX_MATCH_RANGES);
  return Array.from(matches, ({ index, 0: match }) => [index, index + match.length]);
}
