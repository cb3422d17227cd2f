import { stripCheckbox } from "./checkboxes.ts";

/** A number written into the text, as in "Step 2: Add it", "**2.** Add it" or "第二步：添加". */
export interface Numbering {
  readonly number: number;
  /** The second component of a dotted number: 3 for "2.3". */
  readonly subNumber?: number;
  /** The lowercase word next to the number, such as "step", or "" for a bare number. */
  readonly label: string;
  /** True for the letters A to H, which usually enumerate alternatives. */
  readonly isLetter?: boolean;
  /** True if punctuation follows the number. False for "Step 2 depends on it" and "3 ways to do it". */
  readonly isPunctuated: boolean;
  readonly rest: string;
}

/** Approximates `\p{L}`, which takes milliseconds to compile in each pattern. */
export const LETTERS = String.raw`A-Za-z\u00c0-\u1fff\u3040-\ud7ff`;

const DIGITS = "[0-9０-９]{1,4}";
const HAN_NUMERAL = "[一二三四五六七八九十]{1,3}";
const SUBDIVISION = String.raw`(?:\.(?<part>\d{1,3})(?:\.\d{1,3}){0,2})?[a-z]?(?![a-z\d])`;
const EMOJI = String.raw`(?:[\u2190-\u2bff\ud800-\udfff\ufe0f]{1,4} ?)?`;
const LEADING_DECORATION = String.raw`^${EMOJI}(?<emphasis>\*\*?|__)?${EMOJI}`;

const NUMBERING_PATTERNS = [
  `第? ?(?<number>${DIGITS}|${HAN_NUMERAL}) ?(?<label>步|阶段|階段|段階|단계)`,
  `(?<label>步骤|步驟|阶段|階段|(?=${HAN_NUMERAL}、))(?<number>${HAN_NUMERAL})`,
  String.raw`(?:(?<label>[${LETTERS}]{1,16})[ -]?#?|[(（])?(?<number>${DIGITS})${SUBDIVISION}(?:\uFE0F?\u20E3)?`,
  String.raw`(?<label>[${LETTERS}]{2,16}) (?<number>[IVX]{1,5}|[A-H])(?![${LETTERS}\d])`,
].map((pattern) => new RegExp(LEADING_DECORATION + pattern));

const PUNCTUATION = /^(?:[.:)](?!\d)|[：、．）]|\s:| ?[—–]| --?(?= ))/;
/** Values above ten are not needed to detect the start of a sequence. */
const NUMERALS = ["一 二 三 四 五 六 七 八 九 十", "I II III IV V VI VII VIII IX X", "A B C D E F G H"];

export function parseNumbering(source: string): Numbering | undefined {
  const text = stripCheckbox(source);
  const match = NUMBERING_PATTERNS.find((pattern) => pattern.test(text))?.exec(text);
  if (!match) return undefined;
  const { emphasis = "", label = "", number = "", part: subNumber } = match.groups ?? {};
  const after = text.slice(match[0].length);
  const unpunctuated = after.replace(PUNCTUATION, "");
  // Restore the opening emphasis marker if the emphasis extends beyond the number.
  const rest =
    emphasis && unpunctuated.startsWith(emphasis)
      ? unpunctuated.slice(emphasis.length).replace(PUNCTUATION, "").trim()
      : emphasis + unpunctuated.trim();
  return {
    number: parseNumeral(number),
    subNumber: subNumber === undefined ? undefined : Number(subNumber),
    label: label.toLowerCase(),
    isLetter: /^[A-H]$/.test(number),
    isPunctuated: unpunctuated !== after || /^(?:$|\n|\*|__| \()/.test(after) || match[0].endsWith("\u20E3"),
    rest,
  };
}

function parseNumeral(numeral: string): number {
  const index = Math.max(...NUMERALS.map((numerals) => numerals.split(" ").indexOf(numeral)));
  return index < 0 ? Number(numeral.normalize("NFKC")) : index + 1;
}
