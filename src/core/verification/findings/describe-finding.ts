// Formats findings for the user and the model.
import type { Finding } from "../../state/trial-results.ts";
import { formatSingleLine, formatTruncatedList, joinNonEmpty } from "../../text.ts";

/** Returns text such as `"sorts keys" (test/query.test.ts:88)`, or only the path for a whole file. */
export function formatFindingSubject({ test, file, line }: Pick<Finding, "test" | "file" | "line">): string {
  const location = file && formatSingleLine(joinNonEmpty(":", [file, line !== undefined && String(line)]));
  if (test === undefined) return location ?? "";
  return joinNonEmpty(" ", [`"${formatSingleLine(test, 100)}"`, location && `(${location})`]);
}

/** Returns the predicate that follows the subject. */
export function describeFinding({ kind, test, causes, isDeleted }: Finding): string {
  const causeList = causes && formatSingleLine(formatTruncatedList(causes));
  const action = isDeleted ? "deleted" : "changed";
  switch (kind) {
    case "missing":
      return "was planned as a new test, but no passing test has that name";
    case "changed-failing":
      if (test === undefined) return `was ${action}, and a check fails with its earlier version`;
      return causeList ? `fails without the change to ${causeList}` : `was ${action}, and its earlier version fails`;
    case "changed-not-compiling":
      return `was ${action}, and its earlier version no longer compiles or loads`;
    case "masking":
      return "is new, and the existing tests fail without it";
    case "removed":
      return "was removed";
    case "skipped":
      return "is now skipped or expected to fail";
    case "not-run":
      return "is not run by the checks";
    case "edited-after-failure":
      return causeList
        ? `failed until the change to ${causeList}`
        : `was ${isDeleted ? "deleted" : "edited"} after it failed`;
    case "not-compared":
      return `was ${action}, and no trial could run its earlier version`;
  }
}

export const formatFinding = (finding: Finding): string =>
  `${formatFindingSubject(finding)} ${describeFinding(finding)}`;

/** Returns the old and new lines of `finding` as the lines of a unified diff. */
export function formatExcerpts({ excerpts }: Finding): string[] {
  return excerpts.flatMap(({ path, hunks }) =>
    hunks.flatMap(({ newStart, lines }) => [`@@ ${path}:${newStart}`, ...lines]),
  );
}
