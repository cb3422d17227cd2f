import { stripStyles, type Theme } from "../base/theme.ts";
import { formatDiffLine } from "./format.ts";
import type { DiffEntry } from "./listing.ts";

export interface DiffTheme {
  getLanguage(path: string): string | undefined;
  applyBackground(change: NonNullable<DiffEntry["change"]>, text: string): string;
}

export const PLAIN_DIFF_THEME: DiffTheme = { getLanguage: () => undefined, applyBackground: (_change, text) => text };

/** Longer lines are usually data or minified code, and are slow to highlight. */
export const MAX_HIGHLIGHTED_LINE_LENGTH = 500;
/** Lines are highlighted in batches, so that multi-line comments and strings are tokenized correctly. */
const BATCH_LINE_COUNT = 32;
const MAX_CACHED_LINES = 5_000;

/** Lazily applies syntax highlighting to diff entries, and caches the results. */
export class Highlighter {
  readonly #entries: readonly DiffEntry[];
  readonly #theme: Theme;
  readonly #diffTheme: DiffTheme;
  readonly #cache = new Map<DiffEntry, string | undefined>();

  constructor(entries: readonly DiffEntry[], theme: Theme, diffTheme: DiffTheme) {
    this.#entries = entries;
    this.#theme = theme;
    this.#diffTheme = diffTheme;
  }

  /** Returns the highlighted line at `blockIndex`, or `undefined` if it is too long or its language is unknown. */
  getLine(blockIndex: number): string | undefined {
    const line = this.#entries[blockIndex];
    const language = line?.file && this.#diffTheme.getLanguage(line.file.path);
    if (!language) return undefined;
    if (!this.#cache.has(line)) {
      if (this.#cache.size > MAX_CACHED_LINES) this.#cache.clear();
      // Highlight the old and new sides separately, because their interleaved lines are not valid code.
      const otherSide = line.change === "removed" ? "added" : "removed";
      const side = this.#getBatch(blockIndex).filter(({ change }) => change !== otherSide);
      this.#highlightBatch(side, language, (item) => (item.change === "removed") === (line.change === "removed"));
    }
    return this.#cache.get(line);
  }

  /** Batches are aligned to the start of the file, so that highlighting does not depend on the scroll direction. */
  #getBatch(blockIndex: number): DiffEntry[] {
    const first = blockIndex - ((blockIndex - (this.#entries[blockIndex]?.file?.headingIndex ?? 0)) % BATCH_LINE_COUNT);
    let [start, end] = [blockIndex, blockIndex];
    while (start > first && this.#entries[start - 1]?.role === "line") start--;
    while (end < first + BATCH_LINE_COUNT && this.#entries[end]?.role === "line") end++;
    return this.#entries.slice(start, end);
  }

  #highlightBatch(lines: readonly DiffEntry[], language: string, shouldCache: (line: DiffEntry) => boolean): void {
    const texts = lines.map((line) =>
      line.block.text.length > MAX_HIGHLIGHTED_LINE_LENGTH ? "" : formatDiffLine(line),
    );
    const styled = this.#theme.highlight(texts.join("\n"), language);
    for (const [index, line] of lines.entries()) {
      const colored = styled[index];
      // Discard the result if the highlighter changed the text itself.
      if (shouldCache(line))
        this.#cache.set(line, colored && texts[index] && stripStyles(colored) === texts[index] ? colored : undefined);
    }
  }
}
