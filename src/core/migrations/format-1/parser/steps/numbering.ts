/** A number written into the text, as in "Step 2: Add it", "**2.** Add it" or "第二步：添加". */
export interface Numbering {
  readonly number: number;
  /** The lowercase word next to the number, such as "step", or "" for a bare number. */
  readonly label: string;
  /** True if punctuation follows the number. False for "Step 2 depends on it" and "3 ways to do it". */
  readonly isPunctuated: boolean;
  readonly rest: string;
}

const DIGITS = "[0-9０-９]{1,4}";
const SUBDIVISION = String.raw`(?:\.\d{1,3}){0,3}[a-z]?(?![a-z\d])`;
const DECORATION = String.raw`(?:\p{Extended_Pictographic}\uFE0F? ?){0,2}`;
const LEADING_DECORATION = String.raw`^${DECORATION}(?<emphasis>\*\*?|__)?${DECORATION}`;

const NUMBERING_PATTERNS = [
  `第? ?(?<number>${DIGITS}|[一二三四五六七八九十]{1,3}) ?(?<label>步|阶段|階段|段階|단계)`,
  "(?<label>步骤|步驟|阶段|階段)(?<number>[一二三四五六七八九十]{1,3})",
  String.raw`(?<label>[\p{L}\p{M}]{1,16}) ?#?(?<number>${DIGITS})${SUBDIVISION}`,
  String.raw`(?<label>[\p{L}\p{M}]{2,16}) (?<number>[IVX]{1,5}|[A-H])(?![\p{L}\d])`,
  String.raw`[(（]?(?<number>${DIGITS})${SUBDIVISION}(?:\uFE0F?\u20E3)?`,
  "(?<number>[一二三四五六七八九十]{1,3})(?=、)",
].map((pattern) => new RegExp(LEADING_DECORATION + pattern, "u"));

const PUNCTUATION = /^(?:[.:)](?!\d)|[：、．）]|\s:| ?[—–]| -(?= ))/;
const ROMAN: Readonly<Record<string, number>> = { I: 1, V: 5, X: 10 };
const HAN_DIGITS = "一二三四五六七八九";

export function parseNumbering(text: string): Numbering | undefined {
  for (const pattern of NUMBERING_PATTERNS) {
    const match = pattern.exec(text);
    if (!match) continue;
    const { emphasis = "", label = "", number = "" } = match.groups ?? {};
    const after = text.slice(match[0].length);
    const unpunctuated = after.replace(PUNCTUATION, "");
    // Restore the opening emphasis marker if the emphasis extends beyond the number.
    const rest =
      emphasis && unpunctuated.startsWith(emphasis)
        ? unpunctuated.slice(emphasis.length).replace(PUNCTUATION, "").trim()
        : emphasis + unpunctuated.trim();
    const isPunctuated = unpunctuated !== after || /^(?:$|\n|\*|__| \()/.test(after) || match[0].endsWith("\u20E3");
    return { number: parseNumeral(number), label: label.toLowerCase(), isPunctuated, rest };
  }
  return undefined;
}

function parseNumeral(numeral: string): number {
  if (/^[A-H]$/.test(numeral)) return "ABCDEFGH".indexOf(numeral) + 1;
  if (/^[IVX]/.test(numeral)) {
    const values = [...numeral].map((letter) => ROMAN[letter] ?? 0);
    return values.reduce((sum, value, index) => sum + (value < (values[index + 1] ?? 0) ? -value : value), 0);
  }
  if (/^\p{sc=Han}/u.test(numeral)) {
    const addDigit = (sum: number, digit: string): number =>
      digit === "十" ? (sum || 1) * 10 : sum + HAN_DIGITS.indexOf(digit) + 1;
    return [...numeral].reduce(addDigit, 0);
  }
  return Number(numeral.normalize("NFKC"));
}
