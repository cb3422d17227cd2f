// Selects the checks that run on a mutant, and reads their outcomes.
import { isLintCheck } from "../findings/linters.ts";
import { type CheckOutcome, hasReport, TrialRun } from "../trials/trial-run.ts";
import type { MutantOutcome } from "./test-mutants.ts";

export interface MutantCheck {
  /** The check's outcome in the control. */
  readonly control: CheckOutcome;
  /** Whether the check only produces the files that a later check tests. */
  readonly isBuildStep: boolean;
}

/** Resolves to `undefined` if the check hangs. */
export type RunCheck = (control: CheckOutcome) => Promise<Pick<CheckOutcome, "status" | "report"> | undefined>;

const BUILD_COMMAND = /(?<![\w-])(?:build|compile|bundle|generate|install|c?make|javac|gcc|cc|tsc(?!.*--noEmit))\b/;

const getPassedTests = ({ report }: Pick<CheckOutcome, "report">) =>
  report.results.filter(({ status }) => status === "passed");

/** Returns the checks that report tests, or all passing checks if none reports tests. */
export function selectMutantChecks({ checks }: TrialRun): MutantCheck[] {
  const lastIndex = checks.findLastIndex((check) => getPassedTests(check).length > 0);
  if (lastIndex < 0) {
    const passed = checks.filter((check) => check.status === "passed" && !hasReport(check));
    return passed.map((control) => ({ control, isBuildStep: false }));
  }
  return checks.slice(0, lastIndex + 1).flatMap((control) => {
    if (getPassedTests(control).length > 0) return { control, isBuildStep: false };
    // Without its build step, a test would run the project's unmutated output, and every mutant would survive.
    const isBuildStep =
      control.status === "passed" && BUILD_COMMAND.test(control.command) && !isLintCheck(control.command);
    return isBuildStep ? { control, isBuildStep } : [];
  });
}

/** Runs `checks` in order until one decides the outcome. */
export async function runMutantChecks(checks: readonly MutantCheck[], runCheck: RunCheck): Promise<MutantOutcome> {
  for (const { control, isBuildStep } of checks) {
    const outcome = await runCheck(control);
    if (!outcome) return isBuildStep ? "inconclusive" : "detected";
    const expectedTests = getPassedTests(control);
    const run = new TrialRun([{ ...control, ...outcome }]);
    if (expectedTests.some((test) => run.find(test)?.status === "failed")) return "detected";
    if (outcome.status === "passed") continue;
    if (expectedTests.length === 0) return isBuildStep || isLintCheck(control.command) ? "inconclusive" : "detected";
    // A check can fail after all of its tests passed, as on a coverage threshold.
    if (getPassedTests(outcome).length < expectedTests.length) return "inconclusive";
  }
  return "survived";
}
