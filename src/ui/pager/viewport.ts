import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { LayoutCache, LayoutRow } from "./layout-cache.ts";

/** A row relative to its block. Unlike an absolute line number, it does not require laying out earlier blocks. */
export interface ScrollPosition {
  readonly blockIndex: number;
  readonly row: number;
}

export type ScrollAction = "up" | "down" | "pageUp" | "pageDown" | "top" | "bottom";

const START: ScrollPosition = { blockIndex: 0, row: 0 };

/** An immutable scroll position and cursor over a `LayoutCache`. Navigation methods return a new viewport. */
export class Viewport {
  readonly layout: LayoutCache;
  readonly height: number;
  readonly top: ScrollPosition;
  readonly rows: readonly (LayoutRow & ScrollPosition)[];
  /** Index of the cursor in `rows`. */
  readonly cursor: number;

  constructor(layout: LayoutCache, height: number, top: ScrollPosition = START, cursor: number = 0) {
    // If fewer than `height` rows follow `top`, scroll up by the difference.
    const missingRowCount = height - 1 - advancePosition(layout, top, height - 1).distance;
    const back = advancePosition(layout, top, -missingRowCount);
    this.layout = layout;
    this.height = height;
    this.top = back.position;
    this.rows = collectVisibleRows(layout, back.position, height);
    this.cursor = Math.max(0, Math.min(cursor + back.distance, this.rows.length - 1));
  }

  get cursorPosition(): ScrollPosition {
    return this.rows[this.cursor] ?? START;
  }

  get cursorBlock(): DisplayBlock | undefined {
    return this.layout.displayBlocks[this.cursorPosition.blockIndex];
  }

  /** "top", "end", "all" or a percentage. */
  get scrollIndicator(): string {
    const last = this.rows.at(-1) ?? START;
    const isAtTop = this.top.blockIndex === 0 && this.top.row === 0;
    if (advancePosition(this.layout, last, 1).distance === 0) return isAtTop ? "all" : "end";
    const blocksAbove = last.blockIndex + (last.row + 1) / this.layout.getRows(last.blockIndex).length;
    return isAtTop ? "top" : `${Math.min(99, Math.floor((100 * blocksAbove) / this.layout.displayBlocks.length))}%`;
  }

  scroll(action: ScrollAction): Viewport {
    const page = Math.max(1, this.height - 1);
    if (action === "top") return new Viewport(this.layout, this.height);
    if (action !== "bottom") return this.scrollBy({ up: -1, down: 1, pageUp: -page, pageDown: page }[action]);
    const blockIndex = Math.max(0, this.layout.displayBlocks.length - 1);
    const row = Math.max(0, this.layout.getRows(blockIndex).length - 1);
    return new Viewport(this.layout, this.height, { blockIndex, row });
  }

  /** Scrolls by `lines`, keeping the cursor's screen row. At either end, the cursor moves by the remainder. */
  scrollBy(lines: number): Viewport {
    const { position, distance } = advancePosition(this.layout, this.top, lines);
    return new Viewport(this.layout, this.height, position, this.cursor + lines - Math.sign(lines) * distance);
  }

  /** Moves the cursor to the start of the adjacent block in `direction`, with minimal scrolling. */
  moveByBlock(direction: 1 | -1): Viewport {
    const { blockIndex, row } = this.cursorPosition;
    const isOnSpacerRow = this.layout.getRows(blockIndex)[row]?.text === undefined;
    const target = isOnSpacerRow && direction > 0 ? blockIndex : blockIndex + direction;
    if (!this.layout.displayBlocks[target]) return this;
    return this.moveCursorTo(this.getBlockStart(target), direction > 0 ? this.height : 0).scrollBlockIntoView();
  }

  getBlockStart(blockIndex: number): ScrollPosition {
    return { blockIndex, row: this.layout.getRows(blockIndex)[0]?.text === undefined ? 1 : 0 };
  }

  /** Moves the cursor to `position`. If `position` is not visible, scrolls it to `screenRow`. */
  moveCursorTo(position: ScrollPosition, screenRow: number = Math.floor(this.height / 3)): Viewport {
    const index = this.rows.findIndex((item) => item.blockIndex === position.blockIndex && item.row === position.row);
    return index >= 0 ? new Viewport(this.layout, this.height, this.top, index) : this.scrollToRow(position, screenRow);
  }

  /** Moves the cursor to `position`, and scrolls it to `screenRow`. */
  scrollToRow(position: ScrollPosition, screenRow: number): Viewport {
    const back = advancePosition(this.layout, position, -Math.min(screenRow, this.height - 1));
    return new Viewport(this.layout, this.height, back.position, back.distance);
  }

  /** Scrolls down until the last row of the cursor's block is visible or the cursor is on the first screen row. */
  scrollBlockIntoView(): Viewport {
    const position = this.cursorPosition;
    const maxCursorRow = Math.max(0, this.height - (this.layout.getRows(position.blockIndex).length - position.row));
    return this.cursor > maxCursorRow ? this.scrollToRow(position, maxCursorRow) : this;
  }

  /** Returns a viewport of `height` rows over `layout` that keeps the same text visible. */
  withLayout(layout: LayoutCache, height: number): Viewport {
    if (layout === this.layout && height === this.height) return this;
    const fitted = new Viewport(layout, height, this.#translatePosition(this.top, layout));
    // After a height change (a text box opens), keep the cursor visible. After a width change, keep the top row.
    const isResized = layout.options.width !== this.layout.options.width;
    const withCursorVisible = fitted.moveCursorTo(this.#translatePosition(this.cursorPosition, layout), height - 1);
    return isResized && withCursorVisible.top.blockIndex !== fitted.top.blockIndex
      ? new Viewport(layout, height, fitted.top, height - 1)
      : withCursorVisible;
  }

  #translatePosition({ blockIndex, row }: ScrollPosition, layout: LayoutCache): ScrollPosition {
    if (layout.displayBlocks !== this.layout.displayBlocks) {
      const block = this.layout.displayBlocks.find(
        ({ index }, offset) => offset >= blockIndex && index !== undefined,
      )?.block;
      const sameBlockIndex = layout.displayBlocks.findIndex((item) => item.block === block);
      if (this.layout.displayBlocks[blockIndex]?.block !== block) row = 0;
      blockIndex = sameBlockIndex >= 0 ? sameBlockIndex : Math.max(0, layout.displayBlocks.length - 1);
    }
    const scale = Math.min(4, this.layout.options.width / layout.options.width);
    const scaledRow = row > 1 ? Math.floor(row * scale) : row;
    return { blockIndex, row: Math.max(0, Math.min(scaledRow, layout.getRows(blockIndex).length - 1)) };
  }
}

/** Moves `from` by `lines`, clamped to the document. `distance` is the absolute number of rows moved. */
function advancePosition(
  layout: LayoutCache,
  from: ScrollPosition,
  lines: number,
): { position: ScrollPosition; distance: number } {
  let { blockIndex, row } = from;
  let distance = 0;
  for (; distance < Math.abs(lines); distance++) {
    if (lines > 0 && row + 1 < layout.getRows(blockIndex).length) row++;
    else if (lines > 0 && blockIndex + 1 < layout.displayBlocks.length) [blockIndex, row] = [blockIndex + 1, 0];
    else if (lines < 0 && row > 0) row--;
    else if (lines < 0 && blockIndex > 0) row = layout.getRows(--blockIndex).length - 1;
    else break;
  }
  return { position: { blockIndex, row }, distance };
}

function collectVisibleRows(layout: LayoutCache, top: ScrollPosition, height: number): (LayoutRow & ScrollPosition)[] {
  const visible: (LayoutRow & ScrollPosition)[] = [];
  const blockCount = layout.displayBlocks.length;
  for (let { blockIndex, row } = top; visible.length < height && blockIndex < blockCount; blockIndex++, row = 0) {
    const rows = layout.getRows(blockIndex);
    for (; row < rows.length && visible.length < height; row++)
      visible.push({ text: rows[row]?.text, change: rows[row]?.change, blockIndex, row });
  }
  return visible;
}
