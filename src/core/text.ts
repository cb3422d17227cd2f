const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
// Emoji and several scripts require one joiner or variation selector. Anywhere else, these characters can hide data.
const REQUIRED_JOINER_OR_SELECTOR =
  /(?<=\p{Emoji})(?<!\p{ASCII})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f\u20e3|(?<=[\p{L}\p{M}\p{Emoji}])(?<!\p{ASCII})[\u200c\u200d](?!\p{ASCII})[\p{L}\p{Emoji}]/uy;
const CONTROL_PICTURES = 0x2400;

/** Replaces control characters and invisible characters in `text` with visible escapes. */
export function escapeInvisibleCharacters(text: string): string {
  const unixText = text.replaceAll("\r\n", "\n");
  return unixText.replace(INVISIBLE, (character: string, offset: number) => {
    REQUIRED_JOINER_OR_SELECTOR.lastIndex = offset;
    if (REQUIRED_JOINER_OR_SELECTOR.test(unixText)) return character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x20) return String.fromCodePoint(CONTROL_PICTURES + code);
    return `‹U+${code.toString(16).toUpperCase().padStart(4, "0")}›`;
  });
}

/** Collapses whitespace in `text`, escapes invisible characters and truncates the result to `maxLength`. */
export function formatSingleLine(text: string, maxLength: number = Number.POSITIVE_INFINITY): string {
  const prefix = text.trim().slice(0, maxLength * 8);
  return truncateText(escapeInvisibleCharacters(prefix.replace(/[ \t\r\n]+/g, " ")), maxLength);
}

/** Truncates `text` to `maxLength` UTF-16 code units, including the ellipsis, without splitting a surrogate pair. */
export function truncateText(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/** Returns whether the UTF-8 encoding of `text` is longer than `maxBytes`. */
export function exceedsByteLimit(text: string, maxBytes: number): boolean {
  // A UTF-16 code unit takes one to three UTF-8 bytes, so most inputs do not need to be encoded.
  if (text.length * 3 <= maxBytes) return false;
  return text.length > maxBytes || new TextEncoder().encode(text).length > maxBytes;
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function joinNonEmpty(separator: string, parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const MAX_LISTED_NAMES = 20;

/** Joins the first `MAX_LISTED_NAMES` of `names` with commas and appends the count of omitted names. */
export function formatTruncatedList(
  names: readonly string[],
  formatName: (name: string) => string = (name) => name,
): string {
  const listedNames = names.slice(0, MAX_LISTED_NAMES).map((name) => formatName(formatSingleLine(name, 200)));
  const omittedCount = names.length - listedNames.length;
  return `${listedNames.join(", ")}${omittedCount > 0 ? ` and ${omittedCount} more` : ""}`;
}

/** Wraps the single line `text` in a Markdown code span whose delimiter is longer than any backtick run in it. */
export function formatCodeSpan(text: string): string {
  const longestRun = getLongestBacktickRun(text);
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

/** Wraps `text` in a Markdown code block whose fence is longer than any backtick run in it. */
export function formatCodeBlock(text: string): string {
  const fence = "`".repeat(Math.max(3, getLongestBacktickRun(text) + 1));
  return `${fence}text\n${text}\n${fence}`;
}

function getLongestBacktickRun(text: string): number {
  return Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
}

/** Returns the last segment of the POSIX path `path`. */
export const getBaseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
