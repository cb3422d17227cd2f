import { expect, test } from "vitest";
import { WorkspaceTimeoutError } from "../../../src/core/verification/trials/workspace-access.ts";
import { TrialRunner } from "../../../src/pi/verification/trial-runner.ts";

const FAILED_TEST = { file: "queue.test.js", suites: [], name: "drains", status: "failed" };
const PARTIAL_REPORT = { runners: ["jest"], results: [FAILED_TEST], loadFailures: [] };

test.for([
  ["withoutImplementation", 50, [FAILED_TEST]],
  ["baseline", 600, []],
])("a check of 2 seconds that hangs in the trial %s", async ([name, expectedTimeout, expectedTests]) => {
  const timeouts = [];
  await using runner = new TrialRunner({
    checks: [{ command: "npm test", outcome: "passed", seconds: 2 }],
    openWorkspace: async () => ({
      async run(_script, { timeoutSeconds }) {
        timeouts.push(timeoutSeconds);
        throw new WorkspaceTimeoutError(timeoutSeconds, PARTIAL_REPORT);
      },
      async [Symbol.asyncDispose]() {},
    }),
    getScript: String,
    onProgress() {},
    concurrency: 1,
    timeoutSeconds: 600,
    foregroundDeadline: Number.POSITIVE_INFINITY,
    signal: new AbortController().signal,
  });
  const run = await runner.run({ name, replacements: new Map(), unadaptedChecks: [] });
  expect(timeouts).toEqual([expectedTimeout]);
  expect(run.tests).toEqual(expectedTests);
  expect(run.notRunReason).toBe("npm test timed out");
});
