export type TestStatus = "passed" | "failed" | "skipped" | "expected-failure";

/**
 * One test case, or a suite that is skipped or fails on its own, as in a hook. `file`, `suites` and `name` identify it:
 * they are unique in a report and stable across runs.
 */
export interface TestResult {
  /** POSIX path relative to the workspace root; `undefined` if the runner does not report one inside the root. */
  readonly file: string | undefined;
  /** Outermost first. Go: package, then parent tests. Rust: target, then modules. Python: class. */
  readonly suites: readonly string[];
  readonly name: string;
  readonly status: TestStatus;
  readonly line?: number;
  /** Failure text, truncated and without ANSI sequences. */
  readonly message?: string;
}

/** An import error, compile error or crash that prevented tests from being reported. */
export interface LoadFailure {
  readonly file?: string;
  /** The Go package or Rust target. */
  readonly suite?: string;
  readonly message: string;
}

export interface TestReport {
  /** The runners that started, even with zero tests. Empty if the check yields no report. */
  readonly runners: readonly string[];
  readonly results: readonly TestResult[];
  readonly loadFailures: readonly LoadFailure[];
}
