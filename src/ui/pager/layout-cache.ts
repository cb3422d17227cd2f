import { type DisplayBlock, findChangedWordRanges, type TextRange } from "../../core/document/block-diff.ts";
import type { AnchoredComment } from "../../core/document/comments.ts";
import { applyBaseColor, highlightRanges, inverse, stripStyles, type Theme } from "../base/theme.ts";
import { BlockRenderer } from "../markdown/block-renderer.ts";
import { type AnchoredQuestion, renderCommentLines, renderQuestionLines } from "./annotations.ts";
import { findMatchRanges } from "./search-patterns.ts";

export interface LayoutOptions {
  readonly displayBlocks: readonly DisplayBlock[];
  readonly width: number;
  readonly theme: Theme;
  readonly comments?: readonly AnchoredComment[];
  readonly questions?: readonly AnchoredQuestion[];
  readonly query?: string;
}

/** One rendered row of a block. The spacer row before a block is its row 0, and has no `text`. */
export interface LayoutRow {
  readonly text?: string;
  readonly change?: DisplayBlock["change"];
  readonly isQuestionStart?: boolean;
}

export const CHANGE_COLORS = { added: "toolDiffAdded", removed: "toolDiffRemoved" } as const;

const MAX_CACHED_BLOCKS = 2_000;

/** Lazily lays out blocks at one width and caches their rows, so frame time is independent of document length. */
export class LayoutCache {
  readonly options: LayoutOptions;
  readonly #renderer: BlockRenderer;
  readonly #rows = new Map<number, readonly LayoutRow[]>();

  constructor(options: LayoutOptions) {
    this.options = options;
    this.#renderer = new BlockRenderer(options.theme, options.width);
  }

  get displayBlocks(): readonly DisplayBlock[] {
    return this.options.displayBlocks;
  }

  /** Returns `this` if `options` is shallowly equal to the current options, otherwise a new cache. */
  withOptions(options: LayoutOptions): LayoutCache {
    const keys = ["displayBlocks", "width", "theme", "comments", "questions", "query"] as const;
    return keys.every((key) => options[key] === this.options[key]) ? this : new LayoutCache(options);
  }

  getRows(blockIndex: number): readonly LayoutRow[] {
    const displayBlock = this.displayBlocks[blockIndex];
    if (!displayBlock) return [];
    if (this.#rows.size > MAX_CACHED_BLOCKS) this.#rows.clear();
    return this.#rows.getOrInsertComputed(blockIndex, () => this.#layOut(displayBlock, blockIndex));
  }

  #layOut(displayBlock: DisplayBlock, blockIndex: number): LayoutRow[] {
    const { block, change, counterpart, index } = displayBlock;
    const { theme, width, comments = [], questions = [] } = this.options;
    const previous = this.displayBlocks[blockIndex - 1];
    const hasBlankLineBefore =
      block.hasBlankLineBefore && previous !== undefined && !(previous.counterpart === block && change === "added");
    // A removed table row uses the column widths of the new table, so that it aligns with its counterpart.
    const usesNewColumns =
      change === "removed" &&
      block.kind === "row" &&
      counterpart?.kind === "row" &&
      counterpart.table[0]?.length === block.table[0]?.length;
    const style = { indent: block.indent, width, theme };
    const isOnBlock = (note: AnchoredComment): boolean => note.block === index;
    return [
      ...(hasBlankLineBefore ? [{}] : []),
      ...this.#renderer
        .layOutBlock(usesNewColumns ? counterpart : block, this.#highlightSegments(displayBlock))
        .map((text) => ({ text, change })),
      ...comments.filter(isOnBlock).flatMap((comment) => renderCommentLines(comment, style).map((text) => ({ text }))),
      ...questions
        .filter(isOnBlock)
        .flatMap((question) =>
          renderQuestionLines(question, style).map((text, row) => ({ text, isQuestionStart: row === 0 })),
        ),
    ];
  }

  #highlightSegments({ block, change, counterpart }: DisplayBlock): string[] {
    const { theme, query } = this.options;
    const otherSegments = counterpart && this.#renderer.styleBlock(counterpart);
    return this.#renderer.styleBlock(block).map((segment, segmentIndex) => {
      const plain = stripStyles(segment);
      const styled =
        change === "removed" ? plain.replace(/.+/g, (line) => theme.fg(CHANGE_COLORS.removed, line)) : segment;
      const matchRanges: TextRange[] = query ? findMatchRanges(plain, query) : [];
      if (matchRanges.length > 0)
        return highlightRanges(styled, matchRanges, (text) => inverse(theme.fg("warning", text)));
      if (!change) return styled;
      const changed = otherSegments
        ? findChangedRanges(block, plain, stripStyles(otherSegments[segmentIndex] ?? ""))
        : [];
      const colored =
        change === "added" && block.kind !== "code" ? applyBaseColor(theme, CHANGE_COLORS.added, styled) : styled;
      return highlightRanges(colored, changed, (text) => inverse(theme.fg(CHANGE_COLORS[change], text)));
    });
  }
}

/** Returns the ranges of `text` that differ from `other`. A fully replaced table cell is highlighted entirely. */
function findChangedRanges({ kind }: DisplayBlock["block"], text: string, other: string): TextRange[] {
  const words = findChangedWordRanges(text, other);
  return kind === "row" && words.length === 0 && !other.includes(text) ? [[0, text.length]] : words;
}
