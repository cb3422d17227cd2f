// The outcome of the checks in one trial workspace.
import { getTestKey, STATUS_PRECEDENCE } from "../test-reports/merge-reports.ts";
import type { LoadFailure, TestReport, TestResult } from "../test-reports/test-report.ts";

export interface CheckOutcome {
  readonly command: string;
  readonly status: "passed" | "failed" | "not-run";
  /** The end of the check's output or, for `not-run`, the reason. */
  readonly output: string;
  readonly report: TestReport;
  readonly seconds?: number;
}

export const EMPTY_REPORT: TestReport = { runners: [], results: [], loadFailures: [] };

export const hasReport = ({ report }: CheckOutcome): boolean => report.runners.length > 0;

export const failsWithoutFailingTest = ({ status, report }: CheckOutcome): boolean =>
  status === "failed" && !report.results.some((test) => test.status === "failed");

export const hasRun = (test: TestResult | undefined): boolean => test?.status === "passed" || test?.status === "failed";

export class TrialRun {
  /** One for each check of the plan, in order. */
  readonly checks: readonly CheckOutcome[];
  readonly #results = new Map<string, TestResult>();

  constructor(checks: readonly CheckOutcome[]) {
    this.checks = checks;
    const getRank = ({ status }: TestResult): number => STATUS_PRECEDENCE.indexOf(status);
    for (const test of checks.flatMap(({ report }) => report.results)) {
      if (getRank(test) <= getRank(this.find(test) ?? test)) this.#results.set(getTestKey(test), test);
    }
  }

  get tests(): TestResult[] {
    return [...this.#results.values()];
  }

  get loadFailures(): LoadFailure[] {
    return this.checks.flatMap(({ report }) => report.loadFailures);
  }

  /** The reason that a check did not complete, or `undefined`. */
  get notRunReason(): string | undefined {
    return this.checks.find(({ status }) => status === "not-run")?.output;
  }

  /** Returns this run's result for a test of any run. */
  find(test: TestResult): TestResult | undefined {
    return this.#results.get(getTestKey(test));
  }

  /** Returns this run's results inside `parent`, a suite or a test with subtests, which has no result if it passes. */
  findDescendants(parent: TestResult): TestResult[] {
    const path = [...parent.suites, parent.name];
    return this.tests.filter(
      ({ file, suites }) => file === parent.file && path.every((name, index) => suites[index] === name),
    );
  }
}
