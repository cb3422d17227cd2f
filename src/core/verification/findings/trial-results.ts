// Reduces the runs of all trials to what is stored: the findings, and the evidence that the tests depend on the change.
import type { TestDeclarations, TrialResults } from "../../state/trial-results.ts";
import { formatSingleLine } from "../../text.ts";
import type { TestResult } from "../test-reports/test-report.ts";
import { hasReport } from "../trials/trial-run.ts";
import { computeFindings, findDifferences } from "./findings.ts";
import { isLintCheck } from "./linters.ts";
import type { TestChanges } from "./test-changes.ts";
import type { TrialData } from "./trial-data.ts";

const MAX_TEST_CHANGES = 200;

export function computeTrialResults(
  data: TrialData,
  declarations: TestDeclarations,
  hash: (text: string) => string,
): TrialResults {
  const { control, withoutImplementation, baseline, revisions, isFullRevert } = data;
  const differences = findDifferences(data);
  const passedTests = control.tests.filter(({ status }) => status === "passed");
  const dependentCount = passedTests.filter((test) => dependsOnImplementation(test, data)).length;
  const exitStatusChecks = control.checks.filter((check) => check.status === "passed" && !hasReport(check));
  const dependentChecks = exitStatusChecks.filter(
    (check) =>
      withoutImplementation.checks[control.checks.indexOf(check)]?.status === "failed" &&
      (isFullRevert || !isLintCheck(check.command)),
  );
  const failsInControl = control.checks.find(({ status }) => status === "failed");
  const reasonsWithoutEvidence = [
    withoutImplementation.notRunReason,
    failsInControl && `${formatSingleLine(failsInControl.command, 60)} fails in an unchanged workspace too`,
  ];
  const preservesTests =
    passedTests.some((test) => baseline.find(test)?.status === "passed") &&
    !differences.some(({ kind }) => kind.startsWith("changed") || kind === "not-compared");
  const hasEvidence = dependentCount + dependentChecks.length > 0 || (declarations.isRefactoring && preservesTests);
  const reasons = [
    ...[control, baseline, ...revisions.map(({ run }) => run)].map(({ notRunReason }) => notRunReason),
    ...(hasEvidence ? [] : reasonsWithoutEvidence),
  ];
  return {
    findings: computeFindings(differences, declarations, data, hash),
    passedCount: passedTests.length,
    dependentCount,
    dependentChecks: dependentChecks.map(({ command }) => command),
    exitStatusChecks: exitStatusChecks.map(({ command }) => command),
    preservesTests,
    testChanges: listTestChanges(data.changes).slice(0, MAX_TEST_CHANGES),
    incompleteReason: reasons.find((reason) => reason !== undefined),
  };
}

/** `test` passes in the control. A load failure without the implementation counts only if the build wrote `test`. */
function dependsOnImplementation(test: TestResult, { changes, control, withoutImplementation }: TrialData): boolean {
  const result = withoutImplementation.find(test);
  if (result) return result.status === "failed";
  const definition = changes.findDefinition(test, "after");
  const file = changes.files.find(({ path }) => path === (definition?.path ?? test.file));
  const isWritten = definition ? changes.written.includes(definition) : file?.role === "test";
  const checkIndex = control.checks.findIndex(({ report }) => report.results.includes(test));
  // Reverting a new source file also removes its inline tests.
  const isInNewSource = file?.isInSource === true && file.before === undefined;
  return isWritten && (withoutImplementation.checks[checkIndex]?.status === "failed" || isInNewSource);
}

function listTestChanges({ changed, written }: TestChanges): TrialResults["testChanges"] {
  const edited = new Set(changed.map(({ after }) => after));
  return [
    ...written.map((each) => ({ change: edited.has(each) ? "changed" : "new", definition: each }) as const),
    ...changed.flatMap(({ before, after }) => (after ? [] : ({ change: "removed", definition: before } as const))),
  ].map(({ change, definition: { name, path, line } }) => ({ change, test: name, file: path, line }));
}
