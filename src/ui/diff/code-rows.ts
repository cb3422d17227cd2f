import { findChangedWordRanges, type TextRange } from "../../core/document/block-diff.ts";
import { UNTESTED_MARK } from "../../core/report/untested-changes.ts";
import { highlightRanges, inverse, type Theme } from "../base/theme.ts";
import { CHANGE_COLORS } from "../pager/layout-cache.ts";
import { createCodePattern, findMatchRanges } from "../pager/search-patterns.ts";
import { formatDiffLine } from "./format.ts";
import { type DiffTheme, MAX_HIGHLIGHTED_LINE_LENGTH } from "./highlighter.ts";
import { clipRangesToRow, computeWrapRanges, measureRowWidth, sliceStyled } from "./line-wrap.ts";
import type { DiffEntry } from "./listing.ts";

export interface CodeStyle {
  readonly theme: Theme;
  readonly diffTheme: DiffTheme;
  readonly width: number;
  readonly query?: string;
}

const MIN_WIDTH_FOR_BOTH_LINE_NUMBERS = 70;
const SIGNS = { added: "+", removed: "-" } as const;
/** If a larger fraction of a line changed, its changed words are not highlighted. */
const MAX_CHANGED_RATIO = 0.7;

function formatLineNumbers({ block, change, oldLine, file }: DiffEntry, width: number): string {
  const padLineNumber = (number?: number): string =>
    `${number ?? ""}`.padStart(Math.max(2, file?.lineNumberWidth ?? 0));
  if (width < MIN_WIDTH_FOR_BOTH_LINE_NUMBERS) return padLineNumber(block.line);
  return `${padLineNumber(oldLine)} ${padLineNumber(change === "removed" ? undefined : block.line)}`;
}

export function getGutterWidth(line: DiffEntry, width: number): number {
  return formatLineNumbers(line, width).length + " + ".length;
}

export function createMatchHighlighter(theme: Theme): (text: string) => string {
  return (text) => inverse(theme.fg("warning", text));
}

/** Renders `line` with its numbers and sign. Continuation rows show `↪`, so they cannot be mistaken for new lines. */
export function renderCodeRows(line: DiffEntry, highlighted: string | undefined, style: CodeStyle): string[] {
  const { theme, diffTheme, width, query } = style;
  const { change } = line;
  const text = formatDiffLine(line);
  const numbers = formatLineNumbers(line, width);
  const maxWidth = Math.max(2, width - getGutterWidth(line, width));
  const color = change && CHANGE_COLORS[change];
  const matchRanges = query ? findMatchRanges(text, query, createCodePattern) : [];
  const ranges = matchRanges.length > 0 ? matchRanges : findChangedRanges(line, text);
  const highlight =
    matchRanges.length > 0 || !color ? createMatchHighlighter(theme) : (part: string) => inverse(theme.fg(color, part));

  return computeWrapRanges(text, maxWidth).map((range, row) => {
    const plain = text.slice(...range);
    const part = highlighted && (plain === text ? highlighted : sliceStyled(highlighted, range));
    const styled = part ?? (color ? theme.fg(color, plain) : plain);
    const code = highlightRanges(styled, clipRangesToRow(ranges, range), highlight);
    const lineLabel = row === 0 ? numbers : "↪".padStart(numbers.length);
    const sign = `${change ? SIGNS[change] : " "} `;
    const gutter = line.survivors
      ? theme.fg(color ?? "dim", lineLabel) + theme.fg("accent", UNTESTED_MARK) + theme.fg(color ?? "dim", sign)
      : theme.fg(color ?? "dim", `${lineLabel} ${sign}`);
    if (!change) return gutter + code;
    const padding = " ".repeat(Math.max(0, maxWidth - measureRowWidth(plain)));
    return diffTheme.applyBackground(change, gutter + code + padding);
  });
}

function findChangedRanges({ block, change, counterpart }: DiffEntry, text: string): TextRange[] {
  if (!counterpart || Math.max(block.text.length, counterpart.text.length) > MAX_HIGHLIGHTED_LINE_LENGTH) return [];
  const ranges = findChangedWordRanges(text, formatDiffLine({ block: counterpart, change, counterpart: block }));
  const changed = ranges.reduce((sum, [start, end]) => sum + end - start, 0);
  return changed > text.trim().length * MAX_CHANGED_RATIO ? [] : ranges;
}
