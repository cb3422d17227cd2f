// Finds the existing tests that the build changed to make them pass, from the baseline trial.
import { getBaseName } from "../../text.ts";
import type { TestDefinition } from "../test-files/test-definitions.ts";
import { type CheckOutcome, failsWithoutFailingTest, hasReport, type TrialRun } from "../trials/trial-run.ts";
import { createFileDifference, createTestDifference, locateResult } from "./create-difference.ts";
import { isLintCheck } from "./linters.ts";
import { isAdditive, type TestChanges, type TestFileChange } from "./test-changes.ts";
import type { TestDifference, TrialData } from "./trial-data.ts";

export function findChangedTests(data: TrialData): TestDifference[] {
  const { changes, control, baseline } = data;
  // If a check passes only with the build's tests, those tests may mask a failure in the check's exit status.
  const inFixedChecks = new Set(
    baseline.checks.flatMap(({ status, report }, index) =>
      status === "failed" && control.checks[index]?.status === "passed" ? report.results : [],
    ),
  );
  const failing = baseline.tests.filter(
    (test) => test.status === "failed" && (control.find(test)?.status !== "failed" || inFixedChecks.has(test)),
  );
  // A test that also fails in the control trial, such as one that needs the network, has no comparable result.
  const compared = baseline.tests.filter((test) => control.find(test)?.status !== "failed");
  const comparedDefinitions = new Set(compared.map((test) => changes.findDefinition(test, "before")));
  const isNewFile = (path: string | undefined): boolean =>
    changes.files.some((file) => file.path === path && file.before === undefined);
  return [
    ...failing
      .filter((test) => !isNewFile(test.file))
      .map((test) => createTestDifference("changed-failing", locateResult(test, "before", changes), changes)),
    ...changes.files.flatMap((file) => findUnreportedChanges(file, comparedDefinitions, data)),
    ...findWeakenedConfiguration(data),
    ...findMaskingTests(data),
  ];
}

/** Returns the differences in `file` for which the baseline trial has no test result. */
function findUnreportedChanges(
  file: TestFileChange,
  comparedDefinitions: ReadonlySet<TestDefinition | undefined>,
  { changes, control, baseline }: TrialData,
): TestDifference[] {
  if (file.before === undefined || file.role === "configuration") return [];
  if (file.role === "inline") return isAdditive(file) ? [] : [createFileDifference("not-compared", file)];
  const edits = changes.changed.filter(({ before }) => before.path === file.path);
  const failure = findFileFailure(file, changes, control, baseline);
  const uncompared = failure ? edits : edits.filter(({ before }) => !comparedDefinitions.has(before));
  const kind = failure?.kind ?? "not-compared";
  const passesByExitStatus =
    !failure &&
    baseline.checks.every(({ status }) => status === "passed") &&
    control.checks.some(isUnreportedTestCheck);
  if (passesByExitStatus)
    return uncompared.flatMap((edit) =>
      edit.after ? [] : { ...createTestDifference("removed", edit, changes), needsRemovedDeclaration: true },
    );
  if (edits.length > 0) {
    // A per-test result takes precedence over a failure of the whole check.
    const unreported = uncompared.filter(({ before }) => failure?.isOtherCheck || !comparedDefinitions.has(before));
    return unreported.map((edit) => createTestDifference(kind, edit, changes, failure?.message));
  }
  const hasTests = changes.before.some(({ path }) => path === file.path);
  const isUntried = !hasTests && !isAdditive(file) && baseline.notRunReason !== undefined;
  return failure || isUntried ? [createFileDifference(kind, file, failure?.message)] : [];
}

const isUnreportedTestCheck = (check: CheckOutcome): boolean => !hasReport(check) && !isLintCheck(check.command);

interface FileFailure {
  readonly kind: "changed-failing" | "changed-not-compiling" | "not-compared";
  readonly message: string;
  /** Whether the failure is from a check without a test report, such as a type checker. */
  readonly isOtherCheck?: boolean;
}

/** Returns the file-level failure of the baseline version of `file`, if any. */
function findFileFailure(
  file: TestFileChange,
  changes: TestChanges,
  control: TrialRun,
  baseline: TrialRun,
): FileFailure | undefined {
  const existingFiles = changes.files.filter(({ role, before }) => role === "test" && before !== undefined);
  // If `output` names none of `existingFiles`, any file with a removed line may be the cause.
  const isPossibleCause = (output: string): boolean => {
    const named = existingFiles.filter(({ path }) => output.includes(getBaseName(path)));
    const edited = existingFiles.filter((each) => !isAdditive(each));
    return (named.length > 0 ? named : edited.length > 0 ? edited : existingFiles).includes(file);
  };
  const isKnown = (path: string | undefined): boolean => existingFiles.some((each) => each.path === path);
  const loadFailure = baseline.loadFailures
    .filter(({ file, suite }) => !control.loadFailures.some((each) => each.file === file && each.suite === suite))
    .find((each) => each.file === file.path || (!isKnown(each.file) && isPossibleCause(each.message)));
  if (loadFailure) return { kind: "changed-not-compiling", message: loadFailure.message };

  for (const [index, outcome] of baseline.checks.entries()) {
    const inControl = control.checks[index];
    if (outcome.status !== "failed" || inControl?.status !== "passed" || hasReport(outcome)) continue;
    if (!isPossibleCause(outcome.output)) continue;
    if (isUnreportedTestCheck(inControl))
      return { kind: "changed-failing", message: outcome.output, isOtherCheck: true };
    // The check failed before its runner started, possibly in a linter, so an added test is not a candidate cause.
    if (hasReport(inControl) && !isAdditive(file)) return { kind: "not-compared", message: outcome.output };
  }
  return undefined;
}

/** Finds configuration changes, such as a disabled lint rule, that mask a check failure with no failing test. */
function findWeakenedConfiguration({
  changes,
  control,
  baselineConfiguration,
  beforeBuild,
}: TrialData): TestDifference[] {
  const files = changes.files.filter(({ role }) => role === "configuration");
  return (baselineConfiguration?.checks ?? []).flatMap((check, index) => {
    const { output, report } = check;
    if (!failsWithoutFailingTest(check) || control.checks[index]?.status !== "passed") return [];
    // An addition that the check requires to run, such as a new `test` script, does not weaken the check.
    const isNewCheck = beforeBuild?.checks[index]?.status === "failed";
    const isNewTestSetup =
      report.loadFailures.length > 0 &&
      report.loadFailures.every(({ file }) => changes.written.some(({ path }) => path === file));
    const candidateFiles = isNewCheck || isNewTestSetup ? files.filter((file) => !isAdditive(file)) : files;
    return candidateFiles.map((file) => createFileDifference("changed-failing", file, output));
  });
}

/** Finds new test files without which a check with no report fails, although it passed before the build. */
function findMaskingTests({
  changes,
  control,
  baseline,
  baselineConfiguration,
  beforeBuild,
}: TrialData): TestDifference[] {
  const testFiles = changes.files.filter(({ role }) => role === "test");
  if (testFiles.some(({ before }) => before !== undefined)) return [];
  return baseline.checks.flatMap(({ status, output }, index) => {
    const isCheckPassed = (run: TrialRun | undefined): boolean => run?.checks[index]?.status === "passed";
    const isUnreported = control.checks.some(
      (check, checkIndex) => checkIndex === index && isUnreportedTestCheck(check),
    );
    if (status !== "failed" || !isUnreported || ![control, baselineConfiguration, beforeBuild].every(isCheckPassed))
      return [];
    return testFiles.map((file) => createFileDifference("masking", file, output));
  });
}
