/** Above this number of comparisons, lines are paired by index instead of by similarity. */
const MAX_COMPARISONS = 400;
const MIN_SIMILARITY = 0.3;

/** Returns `[removedIndex, addedIndex]` pairs, in ascending order, of lines that are edits of each other. */
export function pairChangedLines(removed: readonly string[], added: readonly string[]): [number, number][] {
  if (removed.length === added.length || removed.length * added.length > MAX_COMPARISONS)
    return removed.slice(0, added.length).map((_, index) => [index, index]);
  const pairs: [number, number][] = [];
  let firstUnpairedIndex = 0;
  for (const [index, line] of removed.entries()) {
    const scores = added.slice(firstUnpairedIndex).map((other) => computeSimilarity(line.trim(), other.trim()));
    const best = Math.max(...scores);
    if (best < MIN_SIMILARITY) continue;
    firstUnpairedIndex += scores.indexOf(best) + 1;
    pairs.push([index, firstUnpairedIndex - 1]);
  }
  return pairs;
}

/** Returns the length of the common prefix and suffix of `a` and `b`, as a fraction of the longer string. */
function computeSimilarity(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  return (start + end) / Math.max(1, a.length, b.length);
}
