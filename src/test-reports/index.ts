export { getReportCollectionScript, prepareReporting } from "./prepare-reporting.ts";
export { type ReadTestReportOptions, readTestReport } from "./read-test-report.ts";
