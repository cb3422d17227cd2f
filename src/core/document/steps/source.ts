// Locates each step and its checkboxes in the plan's text. Shared by progress reads and writes for consistency.
import type { Block } from "../blocks.ts";
import { CHECKBOX, isUnambiguousMark } from "../checkboxes.ts";
import { parseNumbering } from "../numbering.ts";
import type { Outline } from "../outline.ts";
import { findStepEnd } from "./details.ts";

export interface Checkbox {
  readonly lineIndex: number;
  /** The index of `mark` in its line. */
  readonly column: number;
  readonly mark: string;
}

export interface StepSource {
  readonly lineIndex: number;
  /** The checkboxes of the step and of its nested blocks, in source order. */
  readonly checkboxes: readonly Checkbox[];
}

const STANDALONE_CHECKBOX = new RegExp(String.raw`(?<![^\s*_|>])${CHECKBOX}(?![^\s*_|])`, "gi");
/** Block quote, heading and list markers, and opening HTML tags. */
const LINE_PREFIX = /^(?:[\s>#]|(?:[-*+]|\d+[.)])\s|<\w+>)*/;
const MAX_PREFIX_LENGTH = 200;
const MAX_SEARCH_LINES = 500;
/** The length of the prefix of a step's text that `findTextColumn` searches for. */
const SEARCH_LENGTH = 12;

/** Returns the column at which `stepText` starts in `line`, or -1. */
export function findTextColumn(line: string, stepText: string): number {
  const [firstLine = ""] = stepText.replace(/^[*_]+/, "").split("\n", 1);
  return line.indexOf(firstLine.slice(0, SEARCH_LENGTH));
}

export function findStepSources(
  lines: readonly string[],
  blocks: readonly Block[],
  outline: Outline,
  steps: readonly { readonly text: string; readonly block: number }[],
): StepSource[] {
  const getLineIndex = (blockIndex: number): number => (blocks[blockIndex]?.line ?? lines.length + 1) - 1;
  // Continuation chunks map to the first chunk of their block.
  const leadingChunks = blocks.filter(({ fullText }) => fullText !== "");
  const blockAtLine = new Array<Block | undefined>(lines.length);
  for (const [index, block] of leadingChunks.entries()) {
    blockAtLine.fill(block, block.line - 1, (leadingChunks[index + 1]?.line ?? lines.length + 1) - 1);
  }

  let previousStart = -1;
  const starts = steps.map(({ text, block }) => {
    const firstLine = Math.max(getLineIndex(block), previousStart + 1);
    // A paragraph or an HTML block can contain several steps.
    const isShared = blocks[block]?.kind === "paragraph" || blocks[block]?.kind === "verbatim";
    const offset = (isShared ? lines.slice(firstLine, firstLine + MAX_SEARCH_LINES) : []).findIndex(
      (line, index) => blockAtLine[firstLine + index] === blocks[block] && findTextColumn(line, text) >= 0,
    );
    previousStart = firstLine + Math.max(offset, 0);
    return previousStart;
  });

  return steps.map(({ block: startBlock }, index) => {
    const start = starts[index] ?? 0;
    const nextBlock = steps[index + 1]?.block ?? blocks.length;
    const endBlock = findStepEnd(blocks, outline, startBlock, nextBlock);
    const end = endBlock >= nextBlock ? starts[index + 1] : getLineIndex(endBlock);
    const checkboxes = lines.slice(start, end).flatMap((line, offset) => {
      const block = blockAtLine[start + offset];
      const isLiteral = block?.kind === "code" || (block?.kind === "verbatim" && block.text.includes("<!--"));
      return block && !isLiteral ? findCheckboxes(line, start + offset, block) : [];
    });
    return { lineIndex: start, checkboxes };
  });
}

/** A checkbox starts a line or a table cell, follows a step number, or ends a heading. Elsewhere, brackets are prose. */
function findCheckboxes(line: string, lineIndex: number, { kind }: Block): Checkbox[] {
  if (!line.includes("[")) return [];
  const textStart = LINE_PREFIX.exec(line.slice(0, MAX_PREFIX_LENGTH))?.[0].length ?? 0;
  const textEnd = line.trimEnd().length;
  return [...line.matchAll(STANDALONE_CHECKBOX)].flatMap(({ 0: checkbox, 1: mark = "", index }) => {
    const before = line.slice(Math.max(textStart, index - MAX_PREFIX_LENGTH), index);
    const startsItem = kind === "item" && before === "" && line.slice(0, index).trim() !== "";
    const startsText = /^[*_\s]*$/.test(parseNumbering(before)?.rest ?? before);
    const startsCell = kind === "row" && /\|[*_\s]*$/.test(before);
    const endsHeading = kind === "heading" && index + checkbox.length === textEnd;
    const isCheckbox = startsItem || (isUnambiguousMark(mark) && (startsText || startsCell || endsHeading));
    return isCheckbox ? { lineIndex, column: index + 1, mark } : [];
  });
}
