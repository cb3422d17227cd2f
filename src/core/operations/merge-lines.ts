// A fallback line merge for two false conflicts that git reports: adjacent changes, and reformatted lines.
import { diffArrays } from "diff";

/** Replaces base lines `start` (inclusive) to `end` (exclusive) with `lines`. */
interface LineEdit {
  readonly start: number;
  readonly end: number;
  readonly lines: readonly string[];
}

/** A larger edit distance is treated as a conflict, because the diff takes quadratic time. */
const MAX_EDITED_LINES = 4000;

export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\w\x80-\xff]+|[^ \t\r\n]/g;

/**
 * Returns the parts of `text` that a formatter preserves. It omits blank lines, spacing between tokens, a final `;`, a trailing
 * comma before a line break, the quote style of plain strings, and line breaks inside brackets. Any other
 * indentation is kept.
 */
function normalizeFormatting(text: string): string {
  const tokens: string[] = [];
  let bracketDepth = 0;
  for (const line of splitLines(text)) {
    const lineTokens: string[] = line.match(TOKEN) ?? [];
    if (lineTokens.at(-1) === ";") lineTokens.pop();
    if (tokens.at(-1) === "," && /^[)\]}]$/.test(lineTokens[0] ?? "")) tokens.pop();
    if (lineTokens.length > 0 && bracketDepth === 0) tokens.push(`\n${/^[ \t]*/.exec(line)?.[0]}`);
    for (const token of lineTokens) {
      if (/^[([{]$/.test(token)) bracketDepth++;
      if (/^[)\]}]$/.test(token)) bracketDepth = Math.max(0, bracketDepth - 1);
      tokens.push(token.replace(/^'([^$\\]*)'$/, '"$1"'));
    }
  }
  if (tokens.at(-1) === ",") tokens.pop();
  return tokens.join("\0");
}

export function differsOnlyInFormatting(a: string, b: string): boolean {
  return normalizeFormatting(a) === normalizeFormatting(b);
}

/** Applies the edits from `base` to `target` to `current`. Returns undefined if they overlap edits in `current`. */
export function mergeLines(current: string, base: string, target: string): string | undefined {
  const [currentLines, baseLines] = [splitLines(current), splitLines(base)];
  const currentEdits = computeLineEdits(baseLines, currentLines, normalizeFormatting);
  const targetEdits = computeLineEdits(baseLines, splitLines(target), String);
  if (!currentEdits || !targetEdits) return undefined;

  const joinBaseLines = (start: number, end: number): string => baseLines.slice(start, end).join("");
  const overlappingEdits = currentEdits.filter((other) => targetEdits.some((edit) => editsOverlap(edit, other)));
  if (
    !overlappingEdits.every(({ start, end, lines }) =>
      differsOnlyInFormatting(lines.join(""), joinBaseLines(start, end)),
    )
  )
    return undefined;

  // For each base line index: its current text, and the text that `current` inserts before it.
  const texts = [...baseLines];
  const inserted: string[] = [];
  let [baseIndex, currentIndex] = [0, 0];
  for (const other of [...currentEdits, { start: baseLines.length, end: baseLines.length, lines: [] }]) {
    while (baseIndex < other.start) texts[baseIndex++] = currentLines[currentIndex++] ?? "";
    // An overlapping edit only reformats, so its lines keep the text of `base`.
    if (!overlappingEdits.includes(other)) {
      texts.fill("", other.start, other.end);
      inserted[other.start] = (inserted[other.start] ?? "") + other.lines.join("");
    }
    [baseIndex, currentIndex] = [other.end, currentIndex + other.lines.length];
  }

  const lineEnding = current.includes("\r\n") && !base.includes("\r\n") ? "\r\n" : "\n";
  const replacements: string[] = [];
  for (const { start, end, lines } of targetEdits) {
    texts.fill("", start, end);
    const text = lines.join("").replaceAll("\n", lineEnding);
    if (start === end) inserted[start] = text + (inserted[start] ?? "");
    else replacements[start] = text;
  }
  const pieces = [...texts, ""].flatMap((text, index) => [inserted[index], replacements[index], text]).filter(Boolean);
  return pieces
    .map((text, index) => (index < pieces.length - 1 && !text?.endsWith("\n") ? text + lineEnding : text))
    .join("");
}

/** Two insertions at the same index also overlap, because their order is undefined. */
function editsOverlap(a: LineEdit, b: LineEdit): boolean {
  const insertAtSameIndex = a.start === a.end && b.start === b.end && a.start === b.start;
  return insertAtSameIndex || (a.start < b.end && b.start < a.end);
}

/** Compares lines by `getKey`. Returns undefined if the edit distance exceeds `MAX_EDITED_LINES`. */
export function computeLineEdits(
  base: readonly string[],
  other: readonly string[],
  getKey: (line: string) => string,
): LineEdit[] | undefined {
  const runs = diffArrays(base.map(getKey), other.map(getKey), { maxEditLength: MAX_EDITED_LINES });
  if (!runs) return undefined;
  const edits: LineEdit[] = [];
  let [baseIndex, otherIndex] = [0, 0];
  for (const { added, removed, count } of runs) {
    const [end, endOther] = [added ? baseIndex : baseIndex + count, removed ? otherIndex : otherIndex + count];
    if (added || removed) {
      const { start = baseIndex, lines = [] } = (edits.at(-1)?.end === baseIndex && edits.pop()) || {};
      edits.push({ start, end, lines: [...lines, ...other.slice(otherIndex, endOther)] });
    }
    [baseIndex, otherIndex] = [end, endOther];
  }
  return edits;
}
