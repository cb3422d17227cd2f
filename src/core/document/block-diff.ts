import { diffArrays } from "diff";
import type { Block } from "./blocks.ts";
import { computeSimilarity, getBlockKey, getWordSet, splitWords, type WordSet } from "./similarity.ts";

/** A block to display, with its diff status when two plan versions are compared. */
export interface DisplayBlock {
  readonly block: Block;
  /** The block index in the new version. Undefined for a removed block. */
  readonly index?: number;
  readonly change?: "added" | "removed";
  /** The matching block in the other version, if the block was moved or edited. */
  readonly counterpart?: Block;
}

export interface BlockComparison {
  /** The blocks of both versions in document order. A removed block precedes its replacement. */
  readonly displayBlocks: readonly DisplayBlock[];
  /** Maps each old block index to its index in the new version, including moved and edited blocks. */
  readonly successors: ReadonlyMap<number, number>;
}

/** The indexes of the blocks that differ between two unchanged blocks. */
interface BlockHunk {
  readonly removed: readonly number[];
  readonly added: readonly number[];
  /** The index in the new version of the unchanged block after the hunk. */
  readonly next: number;
}

// These limits keep a diff of two unrelated 1 MiB plans from blocking Pi. Beyond them, the diff is coarser but valid.
const DIFF_BUDGET = 10_000_000;
const MAX_EDIT_DISTANCE = 1_000;
const PAIRING_BUDGET = 40_000;
const MIN_SIMILARITY = 0.5;
const SAME_HUNK_BONUS = 0.2;

export function createDisplayBlocks(blocks: readonly Block[]): DisplayBlock[] {
  return blocks.map((block, index) => ({ block, index }));
}

export function compareBlocks(before: readonly Block[], after: readonly Block[]): BlockComparison {
  const [oldKeys, newKeys] = [before.map(getBlockKey), after.map(getBlockKey)];
  const unchanged = findCommonSubsequence(oldKeys, newKeys);
  const hunks = createHunks([...unchanged, [before.length, after.length]]);
  const matcher = new BlockMatcher(before, after);
  matcher.pairMoved(hunks, oldKeys, newKeys);
  matcher.pairReworded(hunks);
  matcher.pairRewritten(hunks);
  return {
    displayBlocks: hunks.flatMap((hunk) => matcher.getDisplayBlocks(hunk)),
    successors: new Map([...unchanged, ...matcher.successors]),
  };
}

function findCommonSubsequence(oldKeys: readonly string[], newKeys: readonly string[]): [number, number][] {
  // A key that occurs in only one version cannot match. Excluding such keys keeps the diff of a full rewrite fast.
  const findSharedIndexes = (keys: readonly string[], others: ReadonlySet<string>): number[] =>
    [...keys.keys()].filter((index) => others.has(keys[index] ?? ""));
  const [oldIndexes, newIndexes] = [
    findSharedIndexes(oldKeys, new Set(newKeys)),
    findSharedIndexes(newKeys, new Set(oldKeys)),
  ];
  const parts = diffArrays(oldIndexes, newIndexes, {
    comparator: (old, newIndex) => oldKeys[old] === newKeys[newIndex],
    maxEditLength: Math.min(MAX_EDIT_DISTANCE, Math.ceil(DIFF_BUDGET / (oldIndexes.length + 1))),
  });
  const pairs: [number, number][] = [];
  let oldOffset = 0;
  for (const { added, removed, value } of parts ?? []) {
    if (added) continue;
    for (const index of value) {
      if (!removed) pairs.push([oldIndexes[oldOffset] ?? 0, index]);
      oldOffset++;
    }
  }
  return pairs;
}

function createHunks(anchors: readonly (readonly [number, number])[]): BlockHunk[] {
  const getIndexesBetween = (from: number, to: number): number[] =>
    Array.from({ length: to - from - 1 }, (_, i) => from + 1 + i);
  return anchors.map(([old, next], anchorIndex) => {
    const [lastOld, lastNew] = anchors[anchorIndex - 1] ?? [-1, -1];
    return { removed: getIndexesBetween(lastOld, old), added: getIndexesBetween(lastNew, next), next };
  });
}

/** Matches removed blocks with added blocks. Call the `pair*` methods in order of decreasing confidence. */
class BlockMatcher {
  readonly successors = new Map<number, number>();
  readonly #predecessors = new Map<number, number>();
  readonly #before: readonly Block[];
  readonly #after: readonly Block[];

  constructor(before: readonly Block[], after: readonly Block[]) {
    this.#before = before;
    this.#after = after;
  }

  pairMoved(hunks: readonly BlockHunk[], oldKeys: readonly string[], newKeys: readonly string[]): void {
    const addedIndexes = Map.groupBy(hunks.flatMap((hunk) => hunk.added).reverse(), (index) => newKeys[index]);
    for (const old of hunks.flatMap((hunk) => hunk.removed))
      this.#pairBlocks(old, addedIndexes.get(oldKeys[old])?.pop());
  }

  pairReworded(hunks: readonly BlockHunk[]): void {
    const listUnpairedEntries = (blocks: readonly Block[], side: "removed" | "added"): UnpairedEntry[] =>
      hunks.flatMap((hunk) =>
        this.#getUnpaired(hunk)[side].map((index) => ({ index, hunk, block: blocks[index] as Block })),
      );
    const [oldEntries, newEntries] = [
      listUnpairedEntries(this.#before, "removed"),
      listUnpairedEntries(this.#after, "added"),
    ];
    const comparesAcrossHunks = oldEntries.length * newEntries.length <= PAIRING_BUDGET;
    const newEntriesByHunk = Map.groupBy(newEntries, ({ hunk }) => hunk);
    const candidates: { oldIndex: number; newIndex: number; score: number }[] = [];
    let budget = PAIRING_BUDGET;
    for (const old of oldEntries) {
      for (const newEntry of comparesAcrossHunks ? newEntries : (newEntriesByHunk.get(old.hunk) ?? [])) {
        if (budget-- <= 0) break;
        old.words ??= getWordSet(old.block);
        newEntry.words ??= getWordSet(newEntry.block);
        const score = computeSimilarity(old.words, newEntry.words) + (old.hunk === newEntry.hunk ? SAME_HUNK_BONUS : 0);
        if (score >= MIN_SIMILARITY) candidates.push({ oldIndex: old.index, newIndex: newEntry.index, score });
      }
    }
    for (const { oldIndex, newIndex } of candidates.sort((a, b) => b.score - a.score))
      this.#pairBlocks(oldIndex, newIndex);
  }

  /** Pairs the remaining blocks of each hunk in order, if it removes and adds equally many blocks of the same kind. */
  pairRewritten(hunks: readonly BlockHunk[]): void {
    for (const hunk of hunks) {
      const { removed, added } = this.#getUnpaired(hunk);
      const addedIndexes = Map.groupBy(added, (index) => this.#after[index]?.kind);
      for (const [kind, oldIndexes] of Map.groupBy(removed, (index) => this.#before[index]?.kind)) {
        const newIndexes = addedIndexes.get(kind);
        if (newIndexes?.length === oldIndexes.length)
          for (const [offset, old] of oldIndexes.entries()) this.#pairBlocks(old, newIndexes[offset]);
      }
    }
  }

  getDisplayBlocks({ removed, added, next }: BlockHunk): DisplayBlock[] {
    const displayBlocks: DisplayBlock[] = [];
    let emittedCount = 0;
    const emitRemovedWhile = (predicate: (old: number) => boolean): void => {
      for (let old = removed[emittedCount]; old !== undefined && predicate(old); old = removed[++emittedCount]) {
        const counterpart = this.#after[this.successors.get(old) ?? -1];
        displayBlocks.push({ block: this.#before[old] as Block, change: "removed", counterpart });
      }
    };
    for (const index of added) {
      const oldIndex = this.#predecessors.get(index) ?? -1;
      emitRemovedWhile((old) => old <= oldIndex || !this.successors.has(old));
      displayBlocks.push({
        block: this.#after[index] as Block,
        index,
        change: "added",
        counterpart: this.#before[oldIndex],
      });
    }
    emitRemovedWhile(() => true);
    const block = this.#after[next];
    if (block) displayBlocks.push({ block, index: next });
    return displayBlocks;
  }

  #getUnpaired({ removed, added }: BlockHunk): Pick<BlockHunk, "removed" | "added"> {
    return {
      removed: removed.filter((index) => !this.successors.has(index)),
      added: added.filter((index) => !this.#predecessors.has(index)),
    };
  }

  #pairBlocks(old: number, newIndex: number | undefined): void {
    if (newIndex === undefined || this.successors.has(old) || this.#predecessors.has(newIndex)) return;
    this.successors.set(old, newIndex);
    this.#predecessors.set(newIndex, old);
  }
}

interface UnpairedEntry {
  readonly index: number;
  readonly hunk: BlockHunk;
  readonly block: Block;
  words?: WordSet;
}

/** A half-open range of UTF-16 code units. */
export type TextRange = readonly [start: number, end: number];

/** Returns the ranges of the words in `text` that are not in `other`, or `[]` if too many words differ. */
export function findChangedWordRanges(text: string, other: string): TextRange[] {
  const ranges: [number, number][] = [];
  let offset = 0;
  let unchangedLength = 0;
  for (const { added, removed, value } of diffArrays(splitWords(other), splitWords(text), { maxEditLength: 200 }) ??
    []) {
    if (removed) continue;
    const part = value.join("");
    const last = ranges.at(-1);
    if (!added) unchangedLength += part.trim().length;
    else if (last && text.slice(last[1], offset).trim() === "") last[1] = offset + part.length;
    else ranges.push([offset, offset + part.length]);
    offset += part.length;
  }
  const trimRange = ([start, end]: TextRange): TextRange => {
    const words = text.slice(start, end);
    return [end - words.trimStart().length, start + words.trimEnd().length];
  };
  return unchangedLength > 0 ? ranges.map(trimRange).filter(([start, end]) => start < end) : [];
}
