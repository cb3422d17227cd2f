import { parseRecords } from "../hooks.ts";
import type { RunnerAdapter } from "../runner-adapter.ts";

// Wraps runCLI of @jest/core, which leaves the reporters unchanged and also covers react-scripts and Nx.
const nodeHook = `
  function writeFileResult(write, { testFilePath: file, testResults, testExecError, failureMessage }) {
    if (testExecError) write({ file, message: failureMessage || formatError(testExecError) });
    for (const test of testResults) {
      const statuses = { passed: test.failing ? "expected-failure" : "passed", failed: "failed", todo: "expected-failure" };
      const status = statuses[test.status] || "skipped";
      const message = test.failureMessages.join(require("os").EOL);
      write({ file, suites: test.ancestorTitles, name: test.title, status, line: (test.location || {}).line, message });
    }
  }

  const wrapRunCli = (runCLI) => async (argv, projects) => {
    if (isNested() || argv.listTests || argv.showConfig || argv.clearCache) return runCLI(argv, projects);
    const write = startReport("jest");
    const run = await runCLI({ ...argv, bail: 0, testLocationInResults: true }, projects).catch((error) => {
      write({ message: formatError(error) });
      throw error;
    });
    try { for (const fileResult of run.results.testResults) writeFileResult(write, fileResult); } catch (_) {}
    return run;
  };

  const Module = require("module");
  const load = Module._load;
  Module._load = function (request) {
    const exported = load.apply(this, arguments);
    if (request !== "@jest/core") return exported;
    return Object.create(exported, { runCLI: { value: wrapRunCli(exported.runCLI), enumerable: true } });
  };
`;

export const jestAdapter: RunnerAdapter = { name: "jest", id: "jest", nodeHook, parseFile: parseRecords };
