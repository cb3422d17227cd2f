import { type Mutant, REVERT_HUNK } from "./mutant.ts";
import { OPERATORS } from "./operators/index.ts";

const OPERATOR_NAMES = Object.keys(OPERATORS);
const RANKING = OPERATOR_NAMES.toSpliced(OPERATOR_NAMES.indexOf("delete-statement"), 0, REVERT_HUNK);

/** Orders the mutants round-robin across lines, and by descending likelihood of survival within each round. */
export function orderMutants(mutants: readonly Mutant[]): Mutant[] {
  const ranked = mutants.toSorted((a, b) => RANKING.indexOf(a.operator) - RANKING.indexOf(b.operator));
  const countsByLine = new Map<string, number>();
  const rounds = ranked.map((mutant) => {
    const key = `${mutant.path}:${mutant.line}`;
    const round = countsByLine.get(key) ?? 0;
    countsByLine.set(key, round + 1);
    return { mutant, round };
  });
  return rounds.sort((a, b) => a.round - b.round).map(({ mutant }) => mutant);
}
