import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { Label } from "../../core/report/labels.ts";
import type { Viewport } from "../pager/viewport.ts";

interface CursorUpdate {
  readonly viewport?: Viewport;
  readonly note?: Label;
}

/** Returns the index of the first block of each change: a run of changed blocks, split at each step and heading. */
export function findChangeStarts(displayBlocks: readonly DisplayBlock[]): number[] {
  // The number of removed steps and headings in the current run that have no replacement yet.
  let unreplacedCount = 0;
  return displayBlocks.flatMap(({ block, change }, index) => {
    if (!change) return [];
    const startsRun = !displayBlocks[index - 1]?.change;
    if (startsRun) unreplacedCount = 0;
    const isStep =
      block.kind === "item" && block.depth === 0 && (/\d/.test(block.marker) || block.checkbox !== undefined);
    if (!isStep && block.kind !== "heading") return startsRun ? index : [];
    const isReplacement = change === "added" && unreplacedCount > 0;
    unreplacedCount += change === "removed" ? 1 : -Number(isReplacement);
    return isReplacement ? [] : index;
  });
}

/** Moves the cursor to the change at `blockIndex`, and scrolls it near the top unless it is entirely visible. */
function scrollToChange(viewport: Viewport, blockIndex: number): Viewport {
  const contextRows = viewport.height > 8 ? 2 : 0;
  const lastInView = viewport.rows.at(-1 - contextRows)?.blockIndex ?? 0;
  const endsInView = viewport.layout.displayBlocks.slice(blockIndex, lastInView + 1).some(({ change }) => !change);
  return endsInView
    ? viewport.moveCursorTo(viewport.getBlockStart(blockIndex), contextRows)
    : viewport.scrollToRow(viewport.getBlockStart(blockIndex), contextRows);
}

export function moveToFirstChange(viewport: Viewport): CursorUpdate {
  const [first] = findChangeStarts(viewport.layout.displayBlocks);
  return first === undefined ? {} : { viewport: scrollToChange(viewport, first) };
}

export function moveToAdjacentChange(viewport: Viewport, direction: 1 | -1): CursorUpdate {
  const starts = findChangeStarts(viewport.layout.displayBlocks);
  const { blockIndex } = viewport.cursorPosition;
  const target =
    direction > 0
      ? (starts.find((start) => start > blockIndex) ?? starts[0])
      : (starts.findLast((start) => start < blockIndex) ?? starts.at(-1));
  if (target === undefined) return { note: { text: "This version has no changes.", tone: "muted" } };
  const text = `Change ${starts.indexOf(target) + 1} of ${starts.length}`;
  return { viewport: scrollToChange(viewport, target), note: { text, tone: "muted" } };
}
