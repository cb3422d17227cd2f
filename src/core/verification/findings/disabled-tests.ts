// Finds existing tests that no longer run and new tests that never ran.
import { isFixtureFile } from "../test-files/file-roles.ts";
import type { TestResult } from "../test-reports/test-report.ts";
import { hasReport, hasRun } from "../trials/trial-run.ts";
import { createTestDifference, locateResult } from "./create-difference.ts";
import { isLintCheck } from "./linters.ts";
import { hasGeneratedName, isNameOf, stripParameters } from "./test-names.ts";
import type { TestDifference, TrialData } from "./trial-data.ts";

/** Returns the tests that became skipped or expected to fail after approval, according to the control trial. */
export function findSkippedTests({ changes, control, baseline, withoutImplementation }: TrialData): TestDifference[] {
  return control.tests
    .filter((test) => !hasRun(test))
    .flatMap((test) => {
      const subject = locateResult(test, "after", changes);
      const earlierResults = [baseline.find(test), withoutImplementation.find(test)];
      const isUnedited = subject.before !== undefined && subject.before.body === subject.after?.body;
      const isInChangedFile = subject.after !== undefined || changes.files.some(({ path }) => path === test.file);
      const isNew = !earlierResults[0] && isInChangedFile && !isUnedited;
      if (!isNew && !earlierResults.some(hasRun)) return [];
      return { ...createTestDifference("skipped", subject, changes), needsRemovedDeclaration: true };
    });
}

/** Returns the tests that ran in `baseline` or `withoutImplementation` but are missing from `control`. */
export function findNoLongerRunTests({
  changes,
  control,
  baseline,
  withoutImplementation,
}: TrialData): TestDifference[] {
  if (control.notRunReason !== undefined) return [];
  // A failure in the control, such as a panic in the sandbox, can end a runner early.
  const failedSuites = control.tests.flatMap(({ status, suites, name }) =>
    status === "failed" ? (suites[0] ?? name) : [],
  );
  const isHiddenByFailure = (test: TestResult): boolean =>
    failedSuites.includes(test.suites[0] ?? "") || control.loadFailures.some(({ file }) => file === test.file);
  const runs = [
    [baseline, "before"],
    [withoutImplementation, "after"],
  ] as const;
  return runs.flatMap(([run, side]) => {
    // The report of a check that timed out may omit the file paths of its tests.
    const partial = new Set(run.checks.flatMap(({ status, report }) => (status === "not-run" ? report.results : [])));
    const missingTests = run.tests.filter((test) => hasRun(test) && !partial.has(test) && !control.find(test));
    const addedTests = control.tests.filter((test) => hasRun(test) && !run.find(test));
    return missingTests.flatMap((result) => {
      if (control.findDescendants(result).length > 0) return [];
      const subject = locateResult(result, side, changes);
      const { before, after } = subject;
      // A name may contain a value that differs in each run, such as a time or an address.
      const isAtSameLine = (test: TestResult): boolean =>
        !before && test.line !== undefined && test.line === result.line;
      const isVariant = (test: TestResult): boolean =>
        after
          ? changes.findDefinition(test, "after") === after
          : test.file === result.file &&
            (stripParameters(test.name) === stripParameters(result.name) || isAtSameLine(test));
      // The test was renamed or moved, or has other parameters.
      const successorIndex = addedTests.findIndex(isVariant);
      if (successorIndex >= 0 && addedTests.splice(successorIndex, 1).length > 0) return [];
      const isDeleted = before !== undefined && after === undefined;
      if (!isDeleted && isHiddenByFailure(result)) return [];
      const lostOneCase = after !== undefined && control.tests.some((test) => hasRun(test) && isVariant(test));
      const difference = createTestDifference(isDeleted || lostOneCase ? "removed" : "not-run", subject, changes);
      const mayBeDeleted = isDeleted || (!before && changes.files.some(({ path }) => path === result.file));
      const wasBroken = side === "before" && result.status === "failed" && mayBeDeleted;
      return { ...difference, needsRemovedDeclaration: !lostOneCase && !wasBroken };
    });
  });
}

/** Returns the new test definitions that no runner reports, such as those which a filter excludes. */
export function findFilteredTests({ changes, control }: TrialData): TestDifference[] {
  const reportsAllTests = control.checks.every(
    (check) => check.status === "passed" && (hasReport(check) || isLintCheck(check.command)),
  );
  if (!reportsAllTests || !control.checks.some(hasReport)) return [];
  const reportedNames = new Set(control.tests.flatMap(({ name, suites }) => [name, ...suites]));
  const edited = new Set(changes.changed.map(({ after }) => after));
  return changes.written
    .filter((definition) => !isFixtureFile(definition.path) && !hasGeneratedName(definition))
    .filter((after) => !edited.has(after) && !reportedNames.values().some((name) => isNameOf(after, name)))
    .map((after) => ({ ...createTestDifference("not-run", { after }, changes), needsRemovedDeclaration: true }));
}
