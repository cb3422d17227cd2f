import { parseRecords } from "../hooks.ts";
import type { RunnerAdapter } from "../runner-adapter.ts";

const nodeHook = String.raw`
  if (!/\/vitest\/(vitest\.mjs|dist\/cli\.m?js)$/.test(entryPoint)) return;
  const argv = process.argv;
  if (["list", "bench", "init", "complete"].includes(argv[2])) return;
  let write;
  const formatErrors = (errors) => (errors || []).map(formatError).join("\n");

  function writeTask(task, file, suites, setupError) {
    const result = task.result || {};
    const ownError = result.state === "fail" ? formatErrors(result.errors) : "";
    const record = { file, suites, name: task.name, line: (task.location || {}).line };
    if (task.tasks) {
      const isFile = Boolean(task.filepath);
      if (ownError) write(isFile ? { file, message: ownError } : { ...record, status: "failed", message: ownError });
      else if (!isFile && !task.tasks.length && task.mode !== "run") write({ ...record, status: "skipped" });
      for (const child of task.tasks) writeTask(child, file, isFile ? [] : [...suites, task.name], ownError || setupError);
    } else if (task.mode === "todo") write({ ...record, status: "expected-failure" });
    else if (result.state === "pass") write({ ...record, status: task.fails ? "expected-failure" : "passed" });
    else if (result.state !== "fail" && !setupError && (task.mode === "skip" || result.state === "skip"))
      write({ ...record, status: "skipped" });
    else write({ ...record, status: "failed", message: ownError || setupError || "The test did not finish." });
  }

  globalThis[Symbol.for("pi-plan.vitest-reporter")] = class {
    onInit(vitest) {
      this.vitest = vitest;
      write = write || startReport("vitest");
      for (const { config } of [vitest, ...(vitest.projects || [])])
        Object.assign(config, { bail: 0, includeTaskLocation: true });
    }
    onTestRunEnd() {
      if (this.hasReported) return;
      this.hasReported = true;
      // Sorted, so that a file in several projects has the same duplicate suffixes in every run.
      const files = [...this.vitest.state.getFiles()];
      files.sort((first, second) => String(first.projectName).localeCompare(String(second.projectName)));
      for (const file of files) writeTask(file, file.filepath, []);
    }
    onFinished() { this.onTestRunEnd(); } // Vitest 2 and earlier
  };
  const options = ["--reporter=" + path.join(__dirname, "vitest-reporter.mjs")];
  if (!argv.some((argument) => /^--reporter(=|$)/.test(argument))) options.push("--reporter=default");
  argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...options);
`;

export const vitestAdapter: RunnerAdapter = {
  name: "vitest",
  id: "vitest",
  nodeHook,
  scripts: { "vitest-reporter.mjs": 'export default globalThis[Symbol.for("pi-plan.vitest-reporter")];\n' },
  parseFile: parseRecords,
};
