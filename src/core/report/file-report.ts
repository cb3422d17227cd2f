import { compareScope } from "../document/scope.ts";
import type { FileChange } from "../state/changes.ts";
import type { Build, PlanWithBuild } from "../state/state.ts";
import { formatCount, formatSingleLine, formatTruncatedList, joinNonEmpty } from "../text.ts";
import type { Label } from "./labels.ts";

const MAX_LISTED_CALLS = 3;

/** The status letters of `git diff --name-status`. */
export const CHANGE_KIND_MARKS: Readonly<Record<FileChange["kind"], Label>> = {
  added: { text: "A", tone: "success" },
  modified: { text: "M", tone: "accent" },
  deleted: { text: "D", tone: "error" },
  renamed: { text: "R", tone: "accent" },
};

export interface FileReport {
  readonly changed: readonly FileChange[];
  /** The diff totals, such as "3 files changed, +20 -4". */
  readonly totals: string;
  /** One line for unplanned changes, and one for planned files that did not change. */
  readonly scopeWarnings: readonly string[];
  /** Sentences on ignored files, unsure changes, changes made outside the build, and snapshot coverage. */
  readonly notes: readonly string[];
}

/** Returns "new", "deleted" or "was <from>", and an empty string for a modified file. */
export function formatChangeKind({ kind, from = "" }: FileChange): string {
  return { added: "new", deleted: "deleted", renamed: `was ${formatSingleLine(from)}`, modified: "" }[kind];
}

export function createFileReport(
  { build }: PlanWithBuild,
  root: string,
  formatPath: (file: string) => string = String,
): FileReport {
  const { files, summary, unlogged = [], missed = [], verification } = build;
  const { files: logged = [], unsure = [] } = summary ?? {};
  const changesByPath = new Map([...unlogged, ...logged].map((file) => [file.path, file]));
  const changed = [...changesByPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  const getPaths = (changes: readonly FileChange[]): string[] =>
    changes.flatMap(({ path, from }) => (from ? [path, from] : path));
  const unplanned = files ? compareScope(files, getPaths(changed), root).unplanned : [];
  const isPartial = summary?.uncompared === true || missed.length > 0;
  const untouched = files && !isPartial ? compareScope(files, getPaths([...changed, ...unsure]), root).untouched : [];
  const isAllInPlan = files && !isPartial && changed.length > 0 && unplanned.length + unsure.length === 0;

  const sumLines = (side: "added" | "removed"): number =>
    changed.reduce((lineCount, { lines }) => lineCount + (lines?.[side] ?? 0), 0);
  const formatList = (heading: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${heading}: ${formatTruncatedList(names, formatPath)}`] : [];
  const unsureByCall = [...Map.groupBy(unsure, ({ call }) => call)];
  const otherUnsure = unsureByCall.slice(MAX_LISTED_CALLS).flatMap(([, changes]) => changes);
  const formatUnsure = (call: string, changes: readonly FileChange[]): string[] =>
    formatList(`Unsure, changed during ${formatSingleLine(call, 60)}`, getPaths(changes));
  const ignoredPaths = changed.flatMap(({ path, ignored }) => (ignored ? path : []));
  return {
    changed,
    totals: joinNonEmpty(", ", [
      `${formatCount(changed.length, "file")} ${isPartial ? "known to have changed" : "changed"}`,
      changed.some(({ lines }) => lines) && `+${sumLines("added")} -${sumLines("removed")}`,
      isAllInPlan && "all in the plan",
    ]),
    scopeWarnings: [
      ...formatList("Changed but not planned", unplanned),
      ...formatList("Planned but not changed", untouched),
    ],
    notes: [
      ...formatList("New but ignored by git", ignoredPaths),
      ...unsureByCall.slice(0, MAX_LISTED_CALLS).flatMap(([call, changes]) => formatUnsure(call, changes)),
      ...formatUnsure("other calls", otherUnsure),
      ...formatList("Changed since the checks, but not by the build", verification?.othersChanged ?? []),
      ...getCoverageWarnings(build, formatPath),
    ],
  };
}

/** Returns one sentence for each kind of change that the operation log does not cover. */
export function getCoverageWarnings(
  { summary, unlogged = [], missed = [] }: Build,
  formatPath: (file: string) => string = String,
): string[] {
  const paths = unlogged.map(({ path, at = path }) => at);
  const warnings = [...missed, ...(summary?.coverageWarnings ?? [])];
  if (paths.length > 0) warnings.push(`Not covered by diff and undo: ${formatTruncatedList(paths, formatPath)}`);
  return warnings;
}
