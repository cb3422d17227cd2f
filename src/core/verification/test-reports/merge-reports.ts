import type { RunnerAdapter, RunnerReport } from "./runner-adapter.ts";
import type { LoadFailure, TestReport, TestResult, TestStatus } from "./test-report.ts";

export interface AdapterReport extends RunnerReport {
  readonly adapter: RunnerAdapter;
}

/** If several processes report the same test, the status that is earliest in this list applies. */
export const STATUS_PRECEDENCE: readonly TestStatus[] = ["failed", "passed", "expected-failure", "skipped"];

export function getTestKey({ file, suites, name }: Pick<TestResult, "file" | "suites" | "name">): string {
  return JSON.stringify([file, suites, name]);
}

/** Returns whether most tests of `report` are in `knownNames`. Generic formats often prefix a name with its suites. */
function isDuplicateReport({ results }: RunnerReport, knownNames: ReadonlySet<string>): boolean {
  const isKnown = ({ name }: TestResult) =>
    [...name.matchAll(/^|(?<=[ .:/])/g)].some(({ index }) => knownNames.has(name.slice(index)));
  return results.filter(isKnown).length * 2 >= results.length;
}

/** Merges `reports` into one, sorted by test key. Tests that share a key within one report get a `#2`, `#3` suffix. */
export function mergeReports(reports: readonly AdapterReport[]): TestReport {
  const specificReports = reports.filter(({ adapter }) => !adapter.isGenericFormat);
  const knownNames = new Set(specificReports.flatMap(({ results }) => results.map(({ name }) => name)));
  const distinctReports = reports.filter((report) => {
    if (!report.adapter.isGenericFormat || specificReports.length === 0) return true;
    if (specificReports.some(({ adapter }) => adapter.name === report.emittedBy)) return false;
    return !isDuplicateReport(report, knownNames);
  });
  const results = new Map<string, TestResult>();
  const loadFailures = new Map<string, LoadFailure>();
  for (const report of distinctReports) {
    const occurrenceCounts = new Map<string, number>();
    for (const reported of report.results) {
      const occurrence = (occurrenceCounts.get(getTestKey(reported)) ?? 0) + 1;
      occurrenceCounts.set(getTestKey(reported), occurrence);
      const result = occurrence > 1 ? { ...reported, name: `${reported.name} #${occurrence}` } : reported;
      const previous = results.get(getTestKey(result));
      if (!previous || STATUS_PRECEDENCE.indexOf(result.status) < STATUS_PRECEDENCE.indexOf(previous.status))
        results.set(getTestKey(result), result);
    }
    for (const failure of report.loadFailures) loadFailures.set(JSON.stringify(failure), failure);
  }
  const sortByKey = <Value>(map: Map<string, Value>) =>
    [...map].sort(([first], [second]) => (first < second ? -1 : 1)).map(([, value]) => value);
  return {
    runners: [...new Set(distinctReports.map(({ adapter }) => adapter.name))],
    results: sortByKey(results),
    loadFailures: sortByKey(loadFailures),
  };
}
