// Replaces markdown-it's table rule, which drops excess cells and splits code spans at `|`.
import type { StateBlock } from "markdown-it";
import { getFirstChunk } from "./chunks.ts";
import { getLineText, pushToken, startsWithOneOf } from "./lines.ts";

const DELIMITER_ROW = /^[|:-][|: \t-]*$/;
const DELIMITER_CELL = /^:?-+:?$/;
const BLOCK_START = /^(?:>|(?:#+|[-*+]|\d+[.)]) )/;
/** Matches escaped pipes and code spans first, so that only the remaining pipes separate cells. */
const CELL_PARTS = /\\\||`[^`]{1,500}`|\|/g;

/** Parses a header row, a delimiter row and the body rows. Pushes one token for the header and each body row. */
export function parseTable(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!startsWithOneOf("|:-", state, start + 1)) return false;
  const isRow = (line: number): boolean =>
    line < end && (state.sCount[line] ?? 0) >= state.blkIndent && getLineText(state, line).includes("|");
  if (!isRow(start + 1) || !isDelimiterRow(getLineText(state, start + 1), getLineText(state, start))) return false;
  if (silent) return true;
  pushToken(state, "header", start, start + 2, getLineText(state, start));
  for (let line = start + 2; isRow(line) && !BLOCK_START.test(getLineText(state, line)); line++) {
    pushToken(state, "row", line, line + 1, getLineText(state, line));
  }
  return true;
}

function isDelimiterRow(line: string, headerLine: string): boolean {
  if (!DELIMITER_ROW.test(line)) return false;
  const cells = splitCells(line);
  return cells.every((cell) => DELIMITER_CELL.test(cell)) && cells.length === splitCells(headerLine).length;
}

/** Returns the row text and the cells of its first chunk. Cells beyond `columnCount` are merged into the last one. */
export function parseTableRow(line: string, columnCount: number = Infinity): { text: string; cells: string[] } {
  const allCells = splitCells(line);
  const text = allCells.join(" | ");
  const chunk = getFirstChunk(text);
  const cells = chunk === text ? allCells : chunk.split(" | ");
  if (cells.length > columnCount) cells.push(cells.splice(columnCount - 1).join(" | "));
  return { text, cells };
}

function splitCells(line: string): string[] {
  return line
    .replace(/^\||(?<!\\)\|$/g, "")
    .replace(CELL_PARTS, (part) => (part === "|" ? "\n" : part.replaceAll("\\|", "|")))
    .split("\n")
    .map((cell) => cell.trim());
}
