// Findings are the differences between the plan's test declarations and the build's test changes.
import type { Finding, TestDeclaration, TestDeclarations } from "../../state/trial-results.ts";
import type { TestDefinition } from "../test-files/test-definitions.ts";
import { hasReport } from "../trials/trial-run.ts";
import { findChangedTests } from "./changed-tests.ts";
import { findFilteredTests, findNoLongerRunTests, findSkippedTests } from "./disabled-tests.ts";
import { findEditedTests } from "./edited-tests.ts";
import { isLintCheck } from "./linters.ts";
import { hasGeneratedName, isNameOf, matchesEntry, mentionsEntry } from "./test-names.ts";
import type { TestDifference, TrialData } from "./trial-data.ts";

/** Findings beyond this count are stored without excerpts and messages. */
const MAX_DETAILED_FINDINGS = 50;
const MAX_MESSAGE_LENGTH = 1500;
/** A JavaScript stack frame in a dependency, in Node or in the engine. */
const LIBRARY_STACK_FRAME = /\n[ \t]+at [^\n]*(?:node_modules[\\/]|\bnode:|\(<anonymous>\))[^\n]*/g;

/** Returns at most one difference for each test, declared or not. */
export function findDifferences(data: TrialData): TestDifference[] {
  const missingTests = findNoLongerRunTests(data);
  const differences = [
    ...findSkippedTests(data),
    ...missingTests.filter(({ kind, needsRemovedDeclaration }) => kind === "not-run" && needsRemovedDeclaration),
    ...findChangedTests(data),
    ...missingTests,
    ...findEditedTests(data),
    ...findFilteredTests(data),
  ];
  // Reported cases of one definition share a subject. A case that needs the stricter declaration comes first.
  return [...Map.groupBy(differences, ({ subject }) => subject).values()].flatMap(([first]) => first ?? []);
}

export function computeFindings(
  differences: readonly TestDifference[],
  declarations: TestDeclarations,
  data: TrialData,
  hash: (text: string) => string,
): Finding[] {
  const undeclared = differences.filter((difference) => !isDeclared(difference, declarations.tests));
  const missing = declarations.tests
    .filter(({ name, change }) => change === "new" && !isWritten(name, data))
    .filter(({ name }) => !undeclared.some(({ names }) => names.some((test) => matchesEntry(name, test))))
    .map(({ name }): Finding => ({ id: hash(`missing ${name}`), kind: "missing", test: name, excerpts: [] }));
  const findings = undeclared.map(
    ({ kind, test, file, line, isDeleted, causes, message, excerpts, fingerprint }, index) => {
      const details =
        index < MAX_DETAILED_FINDINGS
          ? { message: message?.replace(LIBRARY_STACK_FRAME, "").slice(0, MAX_MESSAGE_LENGTH), excerpts }
          : { excerpts: [] };
      return {
        id: hash(JSON.stringify([test, file, fingerprint])),
        kind,
        test,
        file,
        line,
        isDeleted,
        causes,
        ...details,
      };
    },
  );
  return [...missing, ...findings];
}

function isDeclared(difference: TestDifference, declarations: readonly TestDeclaration[]): boolean {
  const { names, causes, needsRemovedDeclaration } = difference;
  const entries = declarations.filter(
    ({ change }) => change === "removed" || (change === "changed" && !needsRemovedDeclaration),
  );
  const isNamed = (test: TestDifference["names"][number]): boolean =>
    entries.some(({ name }) => matchesEntry(name, test));
  return names.some(isNamed) || causes?.every((file) => isNamed({ file })) === true;
}

/** Returns whether the `(new)` `entry` names a passing test, or a test written by the build with no trial result. */
function isWritten(entry: string, { changes, control }: TrialData): boolean {
  const results = control.tests.filter((test) => matchesEntry(entry, test));
  if (results.some(({ status }) => status === "passed")) return true;
  // `entry` may use the name in the source code, while the runner may add parameter values or a prefix.
  const passesUnderOtherName = (definition: TestDefinition): boolean =>
    control.tests.some(
      (test) =>
        test.status === "passed" &&
        isNameOf(definition, test.name) &&
        changes.findDefinition(test, "after") === definition,
    );
  const definitions = changes.written.filter(({ path: file, name }) => matchesEntry(entry, { file, name }));
  if (definitions.some((each) => passesUnderOtherName(each) || (results.length === 0 && hasGeneratedName(each))))
    return true;
  const hasAllResults = control.checks.every(
    (check) => check.status === "passed" && (hasReport(check) || isLintCheck(check.command)),
  );
  return changes.files.some(({ path, before = "", after }) => {
    if (after === undefined) return false;
    // A fixture or a configuration file has no result.
    const hasTests = changes.after.some((definition) => definition.path === path);
    if (matchesEntry(entry, { file: path })) return !hasAllResults || !hasTests;
    const earlierLines = new Set(before.split("\n"));
    return !hasAllResults && after.split("\n").some((line) => !earlierLines.has(line) && mentionsEntry(entry, line));
  });
}
