// Runs the real trial logic on a simulated project, whose runner interprets one-line tests.
import { computeTrialResults } from "../../../../src/core/verification/findings/trial-results.ts";
import { findTestRevisions } from "../../../../src/core/verification/trials/test-revisions.ts";
import { EMPTY_REPORT, TrialRun } from "../../../../src/core/verification/trials/trial-run.ts";
import { runTrials } from "../../../../src/core/verification/trials/trials.ts";

/** `expected` may be `@PATH`, which reads a fixture. The key `network` always fails, as it would in the sandbox. */
export const createTest = (name, key, expected, modifier = "") =>
  `test${modifier}("${name}", () => check("${key}", "${expected}"));\n`;

export const createSource = (values) => JSON.stringify(values);

const TEST_LINE = /^test(\.skip|\.only)?\("(.*?)", \(\) => check\("(.*?)", "(.*?)"\)\);$/gm;

/** `lib.json` is the implementation. A test file with `import NAME` loads only if `lib.json` has that key. */
function runSuite(files) {
  const values = JSON.parse(files["lib.json"] ?? "{}");
  const [results, loadFailures] = [[], []];
  const testFiles = Object.entries(files).filter(
    ([file, text]) => text !== undefined && /\.(test|check)\.js$/.test(file),
  );
  const hasOnly = testFiles.some(([, text]) => text.includes("test.only"));
  for (const [file, text] of values.exitsEarly ? [] : testFiles) {
    const missingImport = [...text.matchAll(/^import (\w+)/gm)].find(([, name]) => !(name in values));
    if (missingImport) loadFailures.push({ file, message: `no export ${missingImport[1]}` });
    for (const [, modifier, name, key, expected] of missingImport ? [] : text.matchAll(TEST_LINE)) {
      if (files["jest.config.js"]?.includes(`exclude ${name}`) || (hasOnly && modifier !== ".only")) continue;
      const passes =
        key !== "network" && String(values[key]) === (expected.startsWith("@") ? files[expected.slice(1)] : expected);
      const status = modifier === ".skip" ? "skipped" : passes ? "passed" : "failed";
      results.push({ file, suites: [], name, status, message: status === "failed" ? `got ${values[key]}` : undefined });
    }
  }
  const isFailure = loadFailures.length > 0 || results.some(({ status }) => status === "failed");
  const forcesSuccess = testFiles.some(([, text]) => text.includes("process.exit(0)"));
  return { isFailure: isFailure && !forcesSuccess, report: { runners: ["simulated"], results, loadFailures } };
}

const encode = (text) => (text === undefined ? undefined : { bytes: Buffer.from(text), mode: 0o100644 });

/**
 * `edits` are applied in order. Each is an object of file contents, or "run" for a command of the model's. A check
 * named `npm test` has a report; `npm run lint` rejects a workspace that has `lint-error` in a file; any other check
 * runs the suite without a report.
 */
export async function simulateBuild(
  initialFiles,
  edits,
  { tests = [], isRefactoring, checks = ["npm test"], canRun = true } = {},
) {
  const [states, loggedChanges, commandIndexes] = [[initialFiles], [], []];
  for (const edit of edits) {
    const logIndex = states.length - 1;
    if (edit === "run") commandIndexes.push(logIndex);
    else {
      states.push({ ...states.at(-1), ...edit });
      loggedChanges.push(...Object.keys(edit).map((path) => ({ path, logIndex })));
    }
  }
  const current = states.at(-1);
  const getChangesSince = (logIndex) =>
    Object.keys(current)
      .filter((path) => current[path] !== states[logIndex][path])
      .map((path) => ({ path, current: encode(current[path]), earlier: encode(states[logIndex][path]) }));
  const runTrial = async ({ replacements }) => {
    const replaced = [...replacements].map(([path, file]) => [path, file && Buffer.from(file.bytes).toString()]);
    const files = { ...current, ...Object.fromEntries(replaced) };
    const outcomes = checks.map((command) => {
      if (!canRun) return { command, status: "not-run", output: "there is no sandbox", report: EMPTY_REPORT };
      const suite = runSuite(files);
      const hasLintError =
        Object.values(files).some((text) => text?.includes("lint-error")) && !files[".eslintrc"]?.includes("off");
      const isFailure = command === "npm run lint" ? hasLintError : suite.isFailure;
      return {
        command,
        status: isFailure ? "failed" : "passed",
        output: "",
        report: command === "npm test" ? suite.report : EMPTY_REPORT,
      };
    });
    return new TrialRun(outcomes);
  };
  const build = {
    checks,
    files: getChangesSince(0),
    isOtherTestFile: () => false,
    readChangesSince: async (logIndex) => getChangesSince(logIndex),
    findRevisions: (isTestPath) =>
      findTestRevisions(
        loggedChanges.filter(({ path }) => isTestPath(path)),
        commandIndexes,
        [],
      ),
  };
  const declarations = {
    isRefactoring,
    tests: tests.map((entry) => /^(?<name>.*) \((?<change>\w+)\)$/.exec(entry).groups),
  };
  return computeTrialResults(await runTrials(build, runTrial), declarations, String);
}
