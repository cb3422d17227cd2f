import type { DisplayBlock } from "../../core/document/block-diff.ts";
import { createLabel, type Label } from "../../core/report/labels.ts";
import { formatCount, formatSingleLine } from "../../core/text.ts";
import { stripStyles } from "../base/theme.ts";
import { defineKeyTable } from "../components/keys.ts";
import type { TextPrompt } from "../components/text-input/text-prompts.ts";
import type { ScrollPosition, Viewport } from "./viewport.ts";

export const FIND_KEY = {
  action: "find",
  keys: ["/"],
  hint: "find",
  help: "Search; then Enter goes to the next match and N to the previous match",
} as const;

/** During a search, these bindings take precedence over those of the screen. */
export const SEARCH_KEYS = defineKeyTable(
  { action: "nextMatch", kind: "move", keys: ["enter"], hint: "next match", help: "Go to the next match" },
  { action: "endSearch", kind: "move", keys: ["escape"], hint: "end search", help: "End the search" },
  { action: "previousMatch", kind: "move", keys: ["N"], help: "Go to the previous match" },
);

export function createSearchPrompt(onSubmit: (query: string) => void): TextPrompt {
  return { caption: "Find", submitHint: "find", isSingleLine: true, onSubmit };
}

export interface SearchScope {
  /** The term for a block in the status label, such as "line". */
  readonly noun: string;
  readonly createPattern: (query: string) => RegExp;
  readonly getText: (displayBlock: DisplayBlock) => string;
}

/** `first` accepts a match at the cursor; `next` and `previous` skip it. */
export type MatchTarget = "first" | "next" | "previous";

export class Search {
  readonly query: string;
  readonly #scope: SearchScope;
  readonly #pattern: RegExp;
  readonly #matchCache = new WeakMap<readonly DisplayBlock[], readonly number[]>();

  constructor(query: string, scope: SearchScope) {
    this.query = query;
    this.#scope = scope;
    this.#pattern = scope.createPattern(query);
  }

  /** Moves the cursor to the `target` match, wrapping around at either end of the document. */
  moveToMatch(target: MatchTarget, viewport: Viewport): Viewport {
    const direction = target === "previous" ? -1 : 1;
    const orderByDirection = <Item>(items: readonly Item[]): readonly Item[] =>
      direction > 0 ? items : items.toReversed();
    const cursor = viewport.cursorPosition;
    const matches = orderByDirection(this.#findMatchingBlocks(viewport));
    const isAhead = ({ row }: ScrollPosition): boolean =>
      (row - cursor.row) * direction >= (target === "first" ? 0 : 1);
    const matchInBlock = matches.includes(cursor.blockIndex)
      ? orderByDirection(this.#findMatchingRows(viewport, cursor.blockIndex)).find(isAhead)
      : undefined;
    const nextBlockIndex = matches.find((blockIndex) => (blockIndex - cursor.blockIndex) * direction > 0) ?? matches[0];
    if (nextBlockIndex === undefined) return viewport;
    const position = matchInBlock ?? orderByDirection(this.#findMatchingRows(viewport, nextBlockIndex))[0];
    return position ? viewport.moveCursorTo(position).scrollBlockIntoView() : viewport;
  }

  getStatusLabel(viewport: Viewport): Label {
    const { noun } = this.#scope;
    const matches = this.#findMatchingBlocks(viewport);
    if (matches.length === 0) return createLabel(`No match for “${formatSingleLine(this.query, 30)}”`, "warning");
    const matchIndex = matches.indexOf(viewport.cursorPosition.blockIndex);
    if (matchIndex < 0) return createLabel(formatCount(matches.length, `matching ${noun}`), "muted");
    return createLabel(`Matching ${noun} ${matchIndex + 1} of ${matches.length}`, "muted");
  }

  #findMatchingBlocks({ layout: { displayBlocks } }: Viewport): readonly number[] {
    return this.#matchCache.getOrInsertComputed(displayBlocks, () =>
      displayBlocks.flatMap((item, index) => (this.#isMatch(this.#scope.getText(item)) ? index : [])),
    );
  }

  /** Returns the matching rows of block `blockIndex`, or the start of the block if the match spans a line wrap. */
  #findMatchingRows(viewport: Viewport, blockIndex: number): ScrollPosition[] {
    const positions = viewport.layout
      .getRows(blockIndex)
      .flatMap(({ text = "" }, row) => (this.#isMatch(stripStyles(text)) ? { blockIndex, row } : []));
    return positions.length > 0 ? positions : [viewport.getBlockStart(blockIndex)];
  }

  #isMatch(text: string): boolean {
    return text.search(this.#pattern) >= 0;
  }
}
