import { readdir, readFile, realpath, stat } from "node:fs/promises";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { RUNNER_ADAPTERS } from "../core/verification/test-reports/adapters.ts";
import { type AdapterReport, mergeReports } from "../core/verification/test-reports/merge-reports.ts";
import type { RunnerAdapter, RunnerReport } from "../core/verification/test-reports/runner-adapter.ts";
import type { TestReport } from "../core/verification/test-reports/test-report.ts";
import { getRelativePathInside } from "../fs/paths.ts";
import { tapAdapter } from "./tap.ts";

const MAX_MESSAGE_LENGTH = 4000;
/** File timestamps come from a coarser clock than `Date.now()`. */
const CLOCK_TOLERANCE_MS = 20;

export interface ReadTestReportOptions {
  readonly reportDirectory: string;
  /** The check's complete stdout and stderr. */
  readonly output: string;
  /** The absolute path of the workspace root, in the check's environment. */
  readonly root: string;
  /** The check's working directory, absolute or relative to `root`. */
  readonly cwd: string;
  /** `Date.now()` at the start of the check. Older JUnit XML files are ignored. */
  readonly startedAt: number;
}

const cleanText = (text: string) => stripVTControlCharacters(text).replaceAll("\r\n", "\n");

async function readAdapterReports(adapter: RunnerAdapter, options: ReadTestReportOptions): Promise<RunnerReport[]> {
  const directory = path.join(options.reportDirectory, "reports", adapter.id);
  const entries = await readdir(directory, { recursive: true, withFileTypes: true }).catch(() => []);
  const reports: RunnerReport[] = [];
  // A corrupt report is ignored, so that the other reports remain usable.
  for (const entry of entries.filter((entry) => entry.isFile())) {
    try {
      const file = path.join(entry.parentPath, entry.name);
      if (adapter.isGenericFormat && (await stat(file)).mtimeMs < options.startedAt - CLOCK_TOLERANCE_MS) continue;
      const relativePath = path.relative(directory, file).replaceAll(path.sep, "/");
      const report = adapter.parseFile?.(cleanText(await readFile(file, "utf8")), relativePath);
      if (report) reports.push(report);
    } catch {}
  }
  try {
    return reports.concat(adapter.parseOutput?.(options.output, reports.length > 0) ?? []);
  } catch {
    return reports;
  }
}

/** Collects the results of a check that ran with the variables of `prepareReporting`. Never rejects. */
export async function readTestReport(options: ReadTestReportOptions): Promise<TestReport> {
  const roots = [await realpath(options.root).catch(() => options.root), options.root];
  const removeRoot = (text: string) =>
    roots.reduce((rest, root) => rest.replaceAll(`file://${root}/`, "").replaceAll(root + path.sep, ""), text);
  const formatMessage = (text: string) => removeRoot(cleanText(text)).trim().slice(0, MAX_MESSAGE_LENGTH);
  function getRelativeFile(file: string | undefined): string | undefined {
    if (!file) return undefined;
    return roots
      .map((root) => getRelativePathInside(root, path.resolve(options.root, options.cwd, file)))
      .find(Boolean);
  }

  const cleanOptions = { ...options, output: cleanText(options.output) };
  const reports: AdapterReport[] = [];
  for (const adapter of [...RUNNER_ADAPTERS, tapAdapter]) {
    for (const report of await readAdapterReports(adapter, cleanOptions)) {
      const results = report.results.map(({ file, suites, name, status, line, message }) => ({
        file: getRelativeFile(file),
        suites: suites.map(removeRoot),
        name: removeRoot(name),
        status,
        ...(line ? { line } : {}),
        ...(status === "failed" && message ? { message: formatMessage(message) } : {}),
      }));
      const loadFailures = report.loadFailures.map(({ file, suite, message }) => ({
        file: getRelativeFile(file),
        suite,
        message: formatMessage(message),
      }));
      reports.push({ ...report, adapter, results, loadFailures });
    }
  }
  return mergeReports(reports);
}
