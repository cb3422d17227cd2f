import type { LoadFailure, TestResult } from "./test-report.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Set for a runner's child processes, so that a nested runner is not reported. */
export const NESTED_VARIABLE = "PI_PLAN_INSIDE_TEST_RUNNER";

/** The results of one runner process. Paths are absolute, or relative to the check's working directory. */
export interface RunnerReport {
  readonly results: readonly TestResult[];
  readonly loadFailures: readonly LoadFailure[];
  /** For a generic format, the name of the adapter whose runner emitted it, if that is known. */
  readonly emittedBy?: string;
}

export interface RunnerAdapter {
  readonly name: string;
  /** Report files of this adapter are under `<reportDirectory>/reports/<id>/`. */
  readonly id: string;
  /** A format that other adapters' runners can also emit. Duplicates of those adapters' reports are discarded. */
  readonly isGenericFormat?: boolean;
  /** A block of the Node.js preload script; see `buildNodePreload`. */
  readonly nodeHook?: string;
  /** A block of `sitecustomize.py`; see `buildSiteCustomize`. */
  readonly pythonHook?: string;
  /** Executable files by path relative to the report directory. A file in `*bin/` wraps the program of that name. */
  readonly scripts?: Readonly<Record<string, string>>;
  getVariables?(reportDirectory: string, environment: Environment): Record<string, string>;
  /** `relativePath` is the report file's path under the adapter's directory. */
  parseFile?(text: string, relativePath: string): RunnerReport;
  /** Parses the check's output. `hasFiles` is whether the adapter also has report files. */
  parseOutput?(output: string, hasFiles: boolean): RunnerReport[];
}

/** Joins the non-empty `values` of a variable that holds a list. */
export function joinValues(separator: string, ...values: (string | undefined)[]): string {
  return values.filter(Boolean).join(separator);
}

export function quoteShellArgument(argument: string): string {
  return `'${argument.replaceAll("'", "'\\''")}'`;
}
