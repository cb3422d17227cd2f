// The transcript entry for background mutation testing. A notification would replace the previous notification.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { Value } from "typebox/value";
import { getMutationRows, UNTESTED_CHANGES_HINT } from "../../../core/report/untested-changes.ts";
import { MUTATION_RESULTS, type MutationResults } from "../../../core/state/mutation-results.ts";
import {
  createCachedLinesComponent,
  createEmptyComponent,
  type EventRenderer,
  wrapWithPrefix,
} from "../../runtime/transcript.ts";

export const renderMutationEntry: EventRenderer = ({ mutation, isBackground }, _expanded, theme) =>
  isBackground && Value.Check(MUTATION_RESULTS, mutation)
    ? createCachedLinesComponent((width) => renderMutationLines(mutation, width, theme))
    : createEmptyComponent();

export function renderMutationLines(results: MutationResults, width: number, theme: Pick<Theme, "fg">): string[] {
  const rows = getMutationRows(results).flatMap(({ mark, subject, outcome }) => {
    const text = `${subject}${theme.fg("dim", " · ")}${theme.fg(outcome.tone, outcome.text)}`;
    return wrapWithPrefix(`${theme.fg(mark.tone, mark.text)} `, text, width, true);
  });
  const hint = wrapWithPrefix("  ", theme.fg("dim", UNTESTED_CHANGES_HINT), width, true);
  return results.survivors.length > 0 ? [...rows, ...hint] : rows;
}
