import type { Block } from "./blocks.ts";

/** Matches a word, or a single character in scripts that do not separate words with spaces. */
const WORD_PATTERN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}\p{N}])+/gu;

export type WordSet = ReadonlySet<string>;

export function getWordSet(block: Block): WordSet {
  return new Set(block.text.toLowerCase().match(WORD_PATTERN));
}

/** Returns the Dice coefficient of `a` and `b`: 0 for disjoint sets, 1 for equal sets. */
export function computeSimilarity(a: WordSet, b: WordSet): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared === 0 ? 0 : (2 * shared) / (a.size + b.size);
}

/** Splits `text` into words and single separator characters. Concatenating the result yields `text`. */
export function splitWords(text: string): string[] {
  return text.match(new RegExp(`${WORD_PATTERN.source}|[^]`, "gu")) ?? [];
}

/** Returns the equality key of `block`. It omits list numbers, so that renumbering does not count as a change. */
export function getBlockKey(block: Block): string {
  const detail =
    block.kind === "heading"
      ? block.level
      : block.kind === "item"
        ? block.checkbox?.toLowerCase()
        : block.kind === "code" && block.info;
  return `${block.kind} ${block.depth} ${block.quoteDepth} ${detail} ${block.text}`;
}
