/** Matches a code span, an escaped delimiter, or a run of one delimiter character. */
const DELIMITER_RUNS = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|\\[*_~`]|\*+|_+|~+/gs;
// CJK characters are included, because those scripts have no spaces around emphasis.
const BEFORE_OPENING = /^$|[\s([|“‘«—–*_~\u3000-\ud7ff\uff00-\uffef]/;
const AFTER_CLOSING = /^(?:[.,:;!?)\]"'”’»]*(?:$|[\s|—–*_~\u3000-\ud7ff\uff00-\uffef])|\]\()/;
const EMPHASIS_FIRST_CHARACTER = /[^\s.,/\\^$|+?={})\]]/;

export interface InlineMarkup {
  /** Offsets of the delimiters of code, bold and strikethrough. */
  readonly delimiterOffsets: ReadonlySet<number>;
  /** Offsets of italic delimiters, which stay visible: `*not*` is indistinguishable from the glob `*cache*`. */
  readonly italicOffsets: ReadonlyMap<number, "opens" | "closes">;
}

/**
 * Finds the delimiters in `text` that are intended as markup. CommonMark also matches the delimiters in `.*a.*`,
 * `(a+b)*(c+d)*e`, `~/a~` and `__init__`, which would hide literal characters.
 */
export function findInlineMarkup(text: string): InlineMarkup {
  const delimiterOffsets = new Set<number>();
  const italicOffsets = new Map<number, "opens" | "closes">();
  const addDelimiterPair = (opening: number, closing: number, length: number): void => {
    for (let offset = 0; offset < length; offset++) delimiterOffsets.add(opening + offset).add(closing + offset);
  };
  const openings = new Map<string, number>();
  for (const { 0: run, 1: backticks, index } of text.matchAll(DELIMITER_RUNS)) {
    if (backticks) addDelimiterPair(index, index + run.length - backticks.length, backticks.length);
    if (!/^(?:\*{1,3}|_|~~)$/.test(run)) continue;
    const [before, after] = [text[index - 1] ?? "", text.slice(index + run.length, index + run.length + 8)];
    const opening = openings.get(run);
    if (opening !== undefined && canCloseEmphasis(run, before, after)) {
      openings.delete(run);
      if (run.length > 1) addDelimiterPair(opening, index, run.length);
      else italicOffsets.set(opening, "opens").set(index, "closes");
    } else if (canOpenEmphasis(run, before, after)) {
      openings.set(run, index);
    }
  }
  return { delimiterOffsets, italicOffsets };
}

// `**` almost always means bold, so it may be adjacent to punctuation: "**a**/**b**", "**.env**".
function canOpenEmphasis(run: string, before: string, after: string): boolean {
  if (run === "**") return !/[\w)\]'"=]/.test(before) && /^(?:[^\s/.,)]|\.\w)/.test(after);
  return BEFORE_OPENING.test(before) && EMPHASIS_FIRST_CHARACTER.test(after.charAt(0));
}

/** An asterisk after a slash is part of a glob, not a closing delimiter. */
function canCloseEmphasis(run: string, before: string, after: string): boolean {
  return /[^\s/]/.test(before) && (run === "**" ? !/^\w/.test(after) : AFTER_CLOSING.test(after));
}
