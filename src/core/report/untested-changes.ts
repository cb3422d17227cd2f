// Formats mutation testing results, which never affect the verdict and never report a line as tested.
import type { MutationResults, SurvivingMutant } from "../state/mutation-results.ts";
import type { Build } from "../state/state.ts";
import { formatCount, formatSingleLine, joinNonEmpty } from "../text.ts";
import { mergeSurvivors, type UntestedChange } from "../verification/mutants/merge-survivors.ts";
import type { EvidenceRow } from "./evidence.ts";
import { createLabel } from "./labels.ts";

export const MUTATION_HEADING = "Mutation testing";
/** Marks an untested change in lists and in the diff's margin. */
export const UNTESTED_MARK = "◇";
export const UNTESTED_CHANGES_HINT = "Run /plan findings to read the untested lines, or to ask for tests.";

/** Returns `undefined` if the build's files changed after the checks, because the line numbers may be stale. */
export function getMutationResults({ verification }: Build): MutationResults | undefined {
  return verification?.changedSince.length ? undefined : verification?.mutation;
}

export const getUntestedChanges = (build: Build): UntestedChange[] =>
  mergeSurvivors(getMutationResults(build)?.survivors ?? []);

export const formatLocation = ({ path, line, endLine }: UntestedChange | SurvivingMutant): string =>
  `${formatSingleLine(path)}:${line}${endLine > line ? `-${endLine}` : ""}`;

export const describeSurvivor = ({ description }: SurvivingMutant): string =>
  `the tests still pass ${formatSingleLine(description)}`;

export function describeUntestedChange({ survivors }: UntestedChange): string {
  const [first, ...others] = survivors;
  return joinNonEmpty(" ", [first && describeSurvivor(first), others.length > 0 && `(and ${others.length} more)`]);
}

/** Returns a summary such as "2 untested changes (12 of 30 mutants tried)". */
export function formatMutationOutcome(results: MutationResults): string {
  const { mutantCount, triedCount, inconclusiveCount, survivors } = results;
  const counts = joinNonEmpty(", ", [
    `${triedCount} of ${formatCount(mutantCount, "mutant")} tried`,
    inconclusiveCount > 0 && `${inconclusiveCount} inconclusive`,
  ]);
  if (survivors.length > 0) return `${formatCount(mergeSurvivors(survivors).length, "untested change")} (${counts})`;
  return `${triedCount > inconclusiveCount ? "no survivors" : "no result"} (${counts})`;
}

/** Returns a heading row, then one row for each untested change. */
export function getMutationRows(results: MutationResults): EvidenceRow[] {
  const tone = results.survivors.length > 0 ? "accent" : "muted";
  return [
    {
      mark: createLabel("•", tone),
      subject: MUTATION_HEADING,
      outcome: createLabel(formatMutationOutcome(results), tone),
    },
    ...mergeSurvivors(results.survivors).map((change) => ({
      mark: createLabel(`  ${UNTESTED_MARK}`, tone),
      subject: formatLocation(change),
      outcome: createLabel(describeUntestedChange(change), "muted"),
    })),
  ];
}

export function formatMutationNotice(results: MutationResults): string {
  const rows = getMutationRows(results).map(({ mark, subject, outcome }) => `${mark.text} ${subject}: ${outcome.text}`);
  return joinNonEmpty("\n", [...rows, results.survivors.length > 0 && UNTESTED_CHANGES_HINT]);
}

/** Lists every survivor, for `/plan findings`. */
export function formatMutationReport(build: Build): string | undefined {
  const results = getMutationResults(build);
  if (!results) return undefined;
  const survivors = getUntestedChanges(build).flatMap((change) => change.survivors);
  return [
    `${MUTATION_HEADING}: ${formatMutationOutcome(results)}`,
    ...survivors.map((survivor) => `  ${formatLocation(survivor)}: ${describeSurvivor(survivor)}`),
  ].join("\n");
}
