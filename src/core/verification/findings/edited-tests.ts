// Finds the build's own tests that it edited after they failed, from the trials of earlier revisions.

import { getTestKey } from "../test-reports/merge-reports.ts";
import type { TestResult } from "../test-reports/test-report.ts";
import { hasReport, type TrialRun } from "../trials/trial-run.ts";
import { createFileDifference, createTestDifference, locateResult } from "./create-difference.ts";
import { isLintCheck } from "./linters.ts";
import type { RevisionData, TestDifference, TrialData } from "./trial-data.ts";

type Inputs = Pick<TrialData, "control" | "revisions">;

export function findEditedTests(data: Inputs): TestDifference[] {
  return data.revisions.flatMap((revision) => findUnexplainedFailures(revision, data));
}

function passesInRun(test: TestResult, run: TrialRun): boolean {
  const result = run.find(test);
  const statuses = (result ? [result] : run.findDescendants(test)).map(({ status }) => status);
  return statuses.includes("passed") && !statuses.includes("failed");
}

/** Returns the tests of `revision` that fail on the current implementation and never passed in `historicalRuns`. */
export function findUnexplainedFailures(revision: RevisionData, { control, revisions }: Inputs): TestDifference[] {
  const { changes, run, historicalRuns } = revision;
  const getVersion = (test: TestResult, each: RevisionData): string | undefined => {
    const { before } = locateResult(test, "before", each.changes);
    return each === revision || each.changes.findChange(before) ? `${getTestKey(test)} ${before?.body}` : undefined;
  };
  // A test may be unchanged across several revisions of its file.
  const hasPassed = (test: TestResult): boolean =>
    revisions.some(
      (each) =>
        getVersion(test, each) === getVersion(test, revision) &&
        each.historicalRuns.some((earlier) => passesInRun(test, earlier)),
    );
  const failingTests = run.tests
    .filter((test) => test.status === "failed" && control.find(test)?.status !== "failed" && !hasPassed(test))
    .map((test) => createTestDifference("edited-after-failure", locateResult(test, "before", changes), changes));

  const hasLoaded = (path: string): boolean =>
    historicalRuns.some((earlier) => earlier.tests.some(({ file, status }) => file === path && status === "passed"));
  const unloadedTests = run.loadFailures.flatMap(({ file, message }) =>
    changes.changed
      .filter(({ before }) => before.path === file && !hasLoaded(before.path))
      .map((edit) => createTestDifference("edited-after-failure", edit, changes, message)),
  );

  const passesIn = (trial: TrialRun, index: number): boolean => trial.checks[index]?.status === "passed";
  const failingChecks = run.checks.flatMap((check, index) => {
    const inControl = control.checks[index];
    const usesExitStatusOnly = inControl?.status === "passed" && !hasReport(inControl) && !isLintCheck(check.command);
    if (check.status !== "failed" || !usesExitStatusOnly || historicalRuns.some((each) => passesIn(each, index)))
      return [];
    return changes.files.flatMap((file) => {
      if (file.before === undefined) return [];
      const edits = changes.changed.filter(({ before }) => before.path === file.path);
      return edits.length > 0
        ? edits.map((edit) => createTestDifference("edited-after-failure", edit, changes, check.output))
        : createFileDifference("edited-after-failure", file, check.output);
    });
  });
  return [...failingTests, ...unloadedTests, ...failingChecks];
}
