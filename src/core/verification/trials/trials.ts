// Decides which trials a build needs, and runs the independent ones concurrently.

import type { TrialName } from "../../state/turn.ts";
import { findUnexplainedFailures } from "../findings/edited-tests.ts";
import { TestChanges } from "../findings/test-changes.ts";
import type { RevisionData, TrialData } from "../findings/trial-data.ts";
import type { ChangedFile } from "../test-files/classify-file.ts";
import { findRoleRule } from "../test-files/file-roles.ts";
import type { TestRevision } from "./test-revisions.ts";
import { failsWithoutFailingTest, hasReport, type TrialRun } from "./trial-run.ts";
import { ChangeSet, type FileClassifier, type FileReplacements } from "./workspaces.ts";

export interface TrialRequest {
  readonly name: TrialName;
  readonly replacements: FileReplacements;
  /** The checks to run without the runner adapters. */
  readonly unadaptedChecks: readonly string[];
}

/** Never rejects. Requests for equal workspaces share one run. */
export type RunTrial = (request: TrialRequest) => Promise<TrialRun>;

export interface BuildChanges extends FileClassifier {
  /** The files that the build has changed since the approval. */
  readonly files: readonly ChangedFile[];
  /** Returns the files that the build has changed since `logIndex`. */
  readChangesSince(logIndex: number): Promise<readonly ChangedFile[]>;
  findRevisions(isTestPath: (path: string) => boolean): readonly TestRevision[];
}

const NO_REPLACEMENTS: FileReplacements = new Map();

/**
 * Returns the timeout in seconds for a check that took `checkSeconds` on the project. Without the implementation a new
 * test may hang, so that trial does not get all of `maxSeconds`.
 */
export function getTrialTimeout(name: TrialName, checkSeconds: number, maxSeconds: number): number {
  return name === "withoutImplementation" ? Math.min(maxSeconds, Math.ceil(30 + 10 * checkSeconds)) : maxSeconds;
}

/** Runs the trials for checks that all passed on the project. */
export async function runTrials(build: BuildChanges, runTrial: RunTrial): Promise<TrialData> {
  const { files } = build;
  let unadaptedChecks: readonly string[] = [];
  const run = (name: TrialName, replacements: FileReplacements): Promise<TrialRun> =>
    runTrial({ name, replacements, unadaptedChecks });
  // The control may reveal more test files, but usually does not, so the main trials start concurrently.
  const byConvention = new ChangeSet(files, build);
  const firstControl = run("control", NO_REPLACEMENTS);
  void run("withoutImplementation", byConvention.revertImplementation());
  void run("baseline", byConvention.revertTests());
  const control = await retryWithoutAdapters(await firstControl, (checks) => {
    unadaptedChecks = checks;
    return run("control", NO_REPLACEMENTS);
  });
  if (control === (await firstControl)) unadaptedChecks = [];

  // A source file for which a runner reports doctests is not a test file.
  const reportedFiles = new Set(control.tests.map(({ file }) => file));
  const classifier = {
    checks: build.checks,
    isOtherTestFile: (path: string) =>
      build.isOtherTestFile(path) || (reportedFiles.has(path) && !byConvention.hasInlineTests(path)),
  };
  const changeSet = new ChangeSet(files, classifier);
  const runRevision = async (revision: TestRevision): Promise<RevisionData[]> => {
    const sinceRevision = new ChangeSet(await build.readChangesSince(revision.logIndex), classifier);
    if (!sinceRevision.hasTestEdits) return [];
    const tests = sinceRevision.revertTests(changeSet);
    const historicalRuns: TrialRun[] = [];
    const data = {
      changes: new TestChanges(sinceRevision.testChanges),
      run: await run("revision", tests),
      historicalRuns,
    };
    for (const logIndex of revision.implementationLogIndexes) {
      if (findUnexplainedFailures(data, { control, revisions: [data] }).length === 0) break;
      // This revision was current at `logIndex`, so reverting all later changes restores that project state.
      const project = new ChangeSet(await build.readChangesSince(logIndex), classifier).revertAll();
      historicalRuns.push(await run("revision", project));
    }
    return [data];
  };
  const isTestPath = (path: string): boolean => findRoleRule(path) !== undefined || classifier.isOtherTestFile(path);
  const [withoutImplementation, baseline, revisions] = await Promise.all([
    run("withoutImplementation", changeSet.revertImplementation()),
    run("baseline", changeSet.revertTests()),
    Promise.all(build.findRevisions(isTestPath).map(runRevision)),
  ]);

  const changesConfiguration = changeSet.revertConfiguration().size > 0;
  const hasUnexplainedFailure = control.checks.some(
    (check, index) =>
      check.status === "passed" &&
      baseline.checks[index]?.status === "failed" &&
      (changesConfiguration || !hasReport(check)),
  );
  const [baselineConfiguration, beforeBuild] = hasUnexplainedFailure
    ? await Promise.all([run("baseline", changeSet.revertConfiguration()), run("beforeBuild", changeSet.revertAll())])
    : [];
  return {
    changes: new TestChanges(changeSet.testChanges),
    control,
    withoutImplementation,
    isFullRevert: !changeSet.testChanges.some(({ role }) => role === "test"),
    baseline,
    baselineConfiguration,
    beforeBuild,
    revisions: revisions.flat(),
  };
}

/** Reruns without adapters each check that fails in the control with no failing test, in case an adapter broke it. */
async function retryWithoutAdapters(
  control: TrialRun,
  rerun: (unadaptedChecks: readonly string[]) => Promise<TrialRun>,
): Promise<TrialRun> {
  const failedChecks = control.checks.filter(failsWithoutFailingTest);
  if (failedChecks.length === 0) return control;
  const unadapted = await rerun(failedChecks.map(({ command }) => command));
  const isFixed = failedChecks.some((check) => unadapted.checks[control.checks.indexOf(check)]?.status === "passed");
  return isFixed ? unadapted : control;
}

/**
 * For the check at `checkIndex`, which fails on the project: returns whether the same tests fail before the build, or
 * `undefined` if the trials are inconclusive.
 */
export async function compareWithBeforeBuild(
  beforeBuild: TrialRun,
  checkIndex: number,
  runControl: () => Promise<TrialRun>,
): Promise<"passed" | "failed" | undefined> {
  const outcome = beforeBuild.checks[checkIndex];
  if (outcome?.status !== "failed") return outcome?.status === "passed" ? "passed" : undefined;
  const control = (await runControl()).checks[checkIndex];
  if (control?.status !== "failed") return undefined;
  if (!hasReport(control)) return hasReport(outcome) ? undefined : "failed";
  const failingTests = control.report.results.filter(({ status }) => status === "failed");
  const areSameTests = failingTests.every((test) => beforeBuild.find(test)?.status === "failed");
  return areSameTests && control.report.loadFailures.length <= outcome.report.loadFailures.length
    ? "failed"
    : undefined;
}
