import { type Block, getFullText } from "./blocks.ts";
import { type ParsedChecks, parseVerifyBlocks } from "./checks/verify-block.ts";
import { findEnclosingSection, MAX_HEADING_LEVEL, type Outline, type Section } from "./outline.ts";
import type { Step } from "./steps.ts";
import { removeTestDeclarations } from "./test-declarations.ts";

/** Returns whether `block` is a `sh verify` or `bash verify` code block outside any block quote. */
function isVerifyBlock(block: Block): boolean {
  return block.kind === "code" && block.quoteDepth === 0 && /^(?:ba)?sh[ \t]+verify$/.test(block.info);
}

export function findChecks(blocks: readonly Block[]): ParsedChecks {
  return parseVerifyBlocks(blocks.filter(isVerifyBlock).map(getFullText));
}

/** Returns the list items in the same section as a verify block. The user performs these checks manually. */
export function findManualChecks(
  blocks: readonly Block[],
  { sectionByBlock }: Outline,
  steps: readonly Step[],
): string[] {
  const isInSection = (index: number, section: Section | undefined): boolean =>
    section
      ? findEnclosingSection(sectionByBlock[index], (ancestor) => ancestor === section) !== undefined
      : !sectionByBlock[index];
  // Skip sections that contain a step, because their list items describe implementation work, not checks.
  const sections = blocks.flatMap((block, index) => {
    if (!isVerifyBlock(block)) return [];
    const candidates = [
      findEnclosingSection(sectionByBlock[index], ({ level }) => level <= MAX_HEADING_LEVEL),
      sectionByBlock[index],
    ];
    return candidates.filter((section) => !steps.some((step) => isInSection(step.block, section))).slice(0, 1);
  });
  const isManualCheck = (block: Block, index: number): boolean =>
    block.kind === "item" && block.quoteDepth === 0 && sections.some((section) => isInSection(index, section));
  return removeTestDeclarations(blocks).filter(isManualCheck).map(getFullText).filter(Boolean);
}
