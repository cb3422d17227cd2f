// Line wrapping for code. `wrapText` is unsuitable, because it drops the spaces at each line break.
import { visibleWidth } from "@earendil-works/pi-tui";
import type { TextRange } from "../../core/document/block-diff.ts";

const graphemes = new Intl.Segmenter();
/** Trailing fraction of a row that is searched for a word boundary. */
const WORD_BREAK_RATIO = 0.4;
const LAST_PUNCTUATION = /[(,./;=[](?=\w+$)/;
/** This bound is exceeded only by long runs of combining marks. */
const MAX_CODE_UNITS_PER_COLUMN = 4;

/** Measures `text` after a space, as it is rendered: a leading combining mark can then occupy a column. */
export const measureRowWidth = (text: string): number => visibleWidth(` ${text}`) - 1;

/** Splits unstyled `text` into contiguous ranges of at most `width` columns, without dropping characters. */
export function computeWrapRanges(text: string, width: number): TextRange[] {
  const rows: TextRange[] = [];
  let start = 0;
  do {
    let end = start + countFittingCodeUnits(text, start, width);
    if (end < text.length) {
      const earliest = end - Math.floor((end - start) * WORD_BREAK_RATIO);
      const tail = text.slice(earliest, end);
      const breakIndex = tail.includes(" ") ? tail.lastIndexOf(" ") : tail.search(LAST_PUNCTUATION);
      if (breakIndex >= 0) end = earliest + breakIndex + 1;
    }
    rows.push([start, end]);
    start = end;
  } while (start < text.length);
  return rows;
}

function countFittingCodeUnits(text: string, start: number, width: number): number {
  // Include one extra code unit, which may combine with the last character that fits.
  const head = text.slice(start, start + width + 1);
  if (/^[ -~]*$/.test(head)) return Math.min(width, head.length);
  let [units, columns] = [0, 0];
  for (const { segment } of graphemes.segment(
    text.slice(start, start + width * MAX_CODE_UNITS_PER_COLUMN + 1).replace(/[\ud800-\udbff]$/, ""),
  )) {
    columns += units === 0 ? measureRowWidth(segment) : visibleWidth(segment);
    if (columns > width && units > 0) break;
    units += segment.length;
  }
  return units;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
const STYLES = /((?:\x1b\[[\d;]*m)+)/;
const END_STYLES = "\x1b[22m\x1b[23m\x1b[24m\x1b[39m";

/** Slices `styled` by offsets that exclude escape sequences, keeping the styles that precede each included part. */
export function sliceStyled(styled: string, [start, end]: TextRange): string {
  const parts = styled.split(STYLES);
  let [slice, offset] = ["", 0];
  for (let index = 0; index < parts.length && offset < end; index += 2) {
    const text = parts[index] ?? "";
    if (offset + text.length > start)
      slice += (parts[index - 1] ?? "") + text.slice(Math.max(0, start - offset), end - offset);
    offset += text.length;
  }
  return slice + END_STYLES;
}

/** Intersects `ranges` with the row `[start, end]`, and makes the offsets relative to `start`. */
export function clipRangesToRow(ranges: readonly TextRange[], [start, end]: TextRange): TextRange[] {
  return ranges
    .filter(([from, to]) => to > start && from < end)
    .map(([from, to]) => [Math.max(from, start) - start, Math.min(to, end) - start]);
}
