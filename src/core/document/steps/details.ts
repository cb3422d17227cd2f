import { type Block, getFullText } from "../blocks.ts";
import { findFilesLines } from "../files/declared.ts";
import { parseNumbering } from "../numbering.ts";
import { findEnclosingSection, type Outline } from "../outline.ts";
import { findTestsLines } from "../test-declarations.ts";

/** Returns the `Files:` and `Tests:` lines and the text of the nested blocks of each step. */
export function findStepDetails(
  blocks: readonly Block[],
  outline: Outline,
  steps: readonly { readonly block: number }[],
): string[] {
  return steps.map(({ block: start }, index) => {
    const stepBlock = blocks[start];
    const end = findStepEnd(blocks, outline, start, steps[index + 1]?.block ?? blocks.length);
    return [
      ...(stepBlock ? [...findFilesLines(stepBlock), ...findTestsLines(stepBlock)] : []),
      ...blocks.slice(start + 1, end).map(getTextWithoutNumber),
    ].join("\n");
  });
}

/** Returns the index after the last block that is nested in the step at block `start`, searching up to `limit`. */
export function findStepEnd(
  blocks: readonly Block[],
  { sectionByBlock }: Outline,
  start: number,
  limit: number,
): number {
  const isNested = (index: number): boolean =>
    blocks[start]?.kind === "item"
      ? Boolean(blocks[index]?.depth) || blocks[index]?.fullText === ""
      : findEnclosingSection(sectionByBlock[index], ({ block }) => block === start) !== undefined;
  let end = start + 1;
  while (end < limit && isNested(end)) end++;
  return end;
}

/** Strips a heading number such as "2.1", so that renumbering a step does not change its details. */
function getTextWithoutNumber(block: Block): string {
  return (block.kind === "heading" && parseNumbering(getFullText(block))?.rest) || getFullText(block);
}
