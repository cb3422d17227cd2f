// Format 3 stored one exit status for each trial, and no test results. Such a build keeps its original verdict.
import type { Format3TrialResults } from "../state/evidence.ts";
import { formatTruncatedList } from "../text.ts";

/** Returns why `results` did not verify the build, or `undefined` if they did. */
export function getFormat3Gap(results: Format3TrialResults): string | undefined {
  const { withoutWork, earlierTests, earlierFiles, failedIn, skipsMore, amongCode } = results;
  if (earlierTests.outcome === "failed") {
    const files = formatTruncatedList(earlierFiles);
    if (failedIn === "failedTests") return `they failed until the change to ${files}`;
    return failedIn === "withoutNewTests" ? `they fail without ${files}` : `they fail with the earlier ${files}`;
  }
  if (skipsMore) return "they skip more tests than before";
  if (amongCode.length > 0) return `the changed tests in ${formatTruncatedList(amongCode)} were not compared`;
  if (withoutWork.outcome === "passed") return "they also pass without the implementation";
  const notRun = [withoutWork, earlierTests].find((trial) => trial.outcome === "not-made");
  return notRun && `a trial did not run: ${notRun.why}`;
}
