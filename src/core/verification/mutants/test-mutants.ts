// Tries mutants in order until the limits are reached.
import type { MutationResults, SurvivingMutant } from "../../state/mutation-results.ts";
import type { Mutant } from "./mutant.ts";

export type MutantOutcome = "survived" | "detected" | "inconclusive";

/** Resolves to `undefined` if the time limit has passed. `triedCount` is the number of mutants before this one. */
export type RunMutant = (mutant: Mutant, triedCount: number) => Promise<MutantOutcome | undefined>;

export const MAX_MUTANTS = 20;

const UNLOADED_FILE_SURVIVORS = 2;
const MAX_STORED = { lines: 60, lineLength: 200 };

export async function testMutants(
  mutants: readonly Mutant[],
  readText: (path: string) => string,
  runMutant: RunMutant,
): Promise<MutationResults> {
  const survivors: SurvivingMutant[] = [];
  let [triedCount, inconclusiveCount] = [0, 0];
  const testedPaths = new Set<string>();
  let remaining = mutants;
  for (let [mutant] = remaining; mutant && triedCount < MAX_MUTANTS; [mutant] = remaining) {
    const { path, line, endLine, description } = mutant;
    const outcome = await runMutant(mutant, triedCount);
    if (!outcome) break;
    triedCount++;
    if (outcome === "inconclusive") inconclusiveCount++;
    remaining = remaining.slice(1);
    if (outcome === "detected") testedPaths.add(path);
    if (outcome !== "survived") continue;
    const lines = readText(path)
      .split(/\r?\n/)
      .slice(line - 1, Math.min(endLine, line - 1 + MAX_STORED.lines));
    survivors.push({
      path,
      line,
      endLine,
      description,
      lines: lines.map((text) => text.slice(0, MAX_STORED.lineLength)),
    });
    // Another survivor on these lines would mark nothing new, so their mutants are neither tried nor counted.
    remaining = remaining.filter((other) => other.path !== path || other.line < line || other.endLine > endLine);
    // A file that no test seems to load must not exhaust the mutant limit that all files share.
    if (!testedPaths.has(path) && survivors.filter((other) => other.path === path).length >= UNLOADED_FILE_SURVIVORS)
      remaining = remaining.toSorted((a, b) => Number(a.path === path) - Number(b.path === path));
  }
  return { mutantCount: triedCount + remaining.length, triedCount, inconclusiveCount, survivors };
}
