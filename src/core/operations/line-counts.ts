// Compares file states as multisets of lines, which identifies a line's origin even if a merge conflicts.

import type { FileContent, FileState } from "../state/operation.ts";
import { splitLines } from "./merge-lines.ts";

/** The number of occurrences of each line, without its line terminator. */
export type LineCounts = ReadonlyMap<string, number>;

export interface TextReader {
  /** Returns the Latin-1 text of each state, or `undefined` where the blob is missing. */
  readTexts(states: readonly FileContent[]): Promise<(string | undefined)[]>;
}

/** Reads `states` in one batch, and returns a lookup. A binary or unavailable file counts as one opaque line. */
export async function readLineCounts(
  states: readonly FileState[],
  reader: TextReader,
): Promise<(state: FileState) => LineCounts> {
  const counts = await readLineCountsById(states, reader, (text, id) =>
    text === undefined || text.includes("\0") ? [id] : splitLines(text).map((line) => line.replace(/\r?\n$/, "")),
  );
  return (state) =>
    ("id" in state && counts.get(state.id)) || countLines(state.kind === "absent" ? [] : [JSON.stringify(state)]);
}

/** Counts the lines that `getLines` extracts from each blob of `states`. A blob for which it returns none is omitted. */
export async function readLineCountsById(
  states: readonly FileState[],
  reader: TextReader,
  getLines: (text: string | undefined, id: string) => readonly string[] | undefined,
): Promise<Map<string, LineCounts>> {
  const contents = [...new Map(states.flatMap((state) => ("id" in state ? [[state.id, state]] : []))).values()];
  const texts = await reader.readTexts(contents);
  return new Map(
    contents.flatMap(({ id }, index) => {
      const lines = getLines(texts[index], id);
      return lines ? [[id, countLines(lines)]] : [];
    }),
  );
}

function countLines(lines: readonly string[]): LineCounts {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** Returns the lines that occur more often in `after` than in `before`. */
export function findAddedLines(before: LineCounts, after: LineCounts): Set<string> {
  return new Set(after.keys().filter((line) => (after.get(line) ?? 0) > (before.get(line) ?? 0)));
}

/** Omits blank and punctuation-only lines, which unrelated changes have in common. */
export function selectDistinctiveLines(lines: ReadonlySet<string>): Set<string> {
  return new Set(lines.values().filter((line) => /[\w\x80-\xff]/.test(line)));
}
