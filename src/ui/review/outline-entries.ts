import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { PlanDocument } from "../../core/document/document.ts";
import type { Viewport } from "../pager/viewport.ts";

/** A heading or step. It covers the document blocks from index `block` up to the next entry. */
export interface OutlineEntry {
  readonly block: number;
  readonly text: string;
  readonly level: number;
  /** The step number. Unset for a step that is a heading, whose `text` already contains it. */
  readonly number?: number;
  changed: boolean;
}

export function createOutline({ steps }: PlanDocument, displayBlocks: readonly DisplayBlock[]): OutlineEntry[] {
  const stepNumbers = new Map(steps.map(({ block }, index) => [block, index + 1]));
  const outline: OutlineEntry[] = [];
  let heading: OutlineEntry | undefined;
  for (const { block, index, change, counterpart } of displayBlocks) {
    const step = stepNumbers.get(index ?? -1);
    if (index !== undefined && (step || block.kind === "heading")) {
      const level = block.kind === "heading" ? Math.max(0, block.level - 2) : (heading?.level ?? -1) + 1;
      const number = block.kind === "heading" ? undefined : step;
      outline.push({ block: index, text: block.text, level, number, changed: false });
      if (block.kind === "heading") heading = outline.at(-1);
    }
    // An edited block marks the entry of its new text. A removed top-level block marks the enclosing heading.
    if (!change || (change === "removed" && counterpart)) continue;
    const owner = change === "removed" && block.depth === 0 ? heading : outline.at(-1);
    if (owner) owner.changed = true;
  }
  return outline;
}

/** Returns the index of the `outline` entry that covers the document block at index `block`, or -1. */
export function findOutlineIndex(outline: readonly OutlineEntry[], block: number): number {
  let [low, high] = [0, outline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((outline[middle]?.block ?? 0) <= block) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Returns the index of the `outline` entry at the cursor. A removed block belongs to the entry of the next block. */
export function findCursorOutlineIndex(outline: readonly OutlineEntry[], { layout, cursorPosition }: Viewport): number {
  let { blockIndex } = cursorPosition;
  while (layout.displayBlocks[blockIndex]?.change === "removed") blockIndex++;
  const displayBlock = layout.displayBlocks[blockIndex];
  return displayBlock ? findOutlineIndex(outline, displayBlock.index ?? 0) : outline.length - 1;
}
