import { expect, test } from "vitest";
import { formatMutationNotice } from "../../../../src/core/report/untested-changes.ts";
import { runMutantChecks, selectMutantChecks } from "../../../../src/core/verification/mutants/mutant-checks.ts";
import { selectImplementationFiles, toSourceChange } from "../../../../src/core/verification/mutants/source-changes.ts";
import { testMutants } from "../../../../src/core/verification/mutants/test-mutants.ts";
import { TrialRun } from "../../../../src/core/verification/trials/trial-run.ts";

const createMutant = (line, endLine = line, path = "a.js") => ({
  path,
  line,
  endLine,
  description: `without \`f${line}\``,
});

const readText = () => "f1\r\nf2\n";

function createOutcome(command, status, tests = undefined) {
  const results = Object.entries(tests ?? {}).map(([name, status]) => ({ file: "check.js", suites: [], name, status }));
  return { command, status, output: "", report: { runners: tests ? ["node:test"] : [], results, loadFailures: [] } };
}

const CONTROL = createOutcome("npm test", "failed", { a: "passed", b: "passed", online: "failed" });

test("at most 20 mutants are tried, and none after the time limit", async () => {
  const mutants = Array.from({ length: 30 }, (_, index) => createMutant(index + 1));
  const stopAfterThree = async (_mutant, triedCount) => (triedCount < 3 ? "inconclusive" : undefined);

  expect(await testMutants(mutants, readText, async () => "detected")).toMatchObject({
    mutantCount: 30,
    triedCount: 20,
  });
  expect(await testMutants(mutants, readText, stopAfterThree)).toMatchObject({ triedCount: 3, inconclusiveCount: 3 });
});

test("lines that already have a survivor get no more mutants, and adjacent survivors make one note", async () => {
  const mutants = [createMutant(1, 3), createMutant(2), createMutant(6), createMutant(4), createMutant(2, 2, "b.js")];

  expect(formatMutationNotice(await testMutants(mutants, readText, async () => "survived")).split("\n")).toEqual([
    "• Mutation testing: 3 untested changes (4 of 4 mutants tried)",
    "  ◇ a.js:1-4: the tests still pass without `f1` (and 1 more)",
    "  ◇ a.js:6: the tests still pass without `f6`",
    "  ◇ b.js:2: the tests still pass without `f2`",
    expect.stringContaining("/plan findings"),
  ]);
});

test("a file in which every mutant survives yields to the other files", async () => {
  const mutants = [...Array.from({ length: 30 }, (_, index) => createMutant(index + 1)), createMutant(1, 1, "b.js")];
  const { survivors } = await testMutants(mutants, readText, async () => "survived");

  expect(survivors.slice(1, 3)).toMatchObject([
    { path: "a.js", lines: ["f2"] },
    { path: "b.js", lines: ["f1"] },
  ]);
});

test.each([
  ["detected", "no survivors (1 of 1 mutant tried)"],
  ["inconclusive", "no result (1 of 1 mutant tried, 1 inconclusive)"],
])("a %s mutant takes one line", async (outcome, expected) => {
  const results = await testMutants([createMutant(1)], readText, async () => outcome);

  expect(formatMutationNotice(results)).toBe(`• Mutation testing: ${expected}`);
});

test("the checks that report tests run after their build steps, or all checks if none reports any", () => {
  const others = ["npm run lint", "npx tsc --noEmit", "npm run build"].map((command) =>
    createOutcome(command, "passed"),
  );
  const select = (...checks) => selectMutantChecks(new TrialRun(checks)).map(({ control }) => control.command);

  expect(select(...others, CONTROL, createOutcome("make", "passed"))).toEqual(["npm run build", "npm test"]);
  expect(select(...others, createOutcome("curl", "failed"))).toEqual(others.map(({ command }) => command));
});

test.each([
  ["fails a test", { a: "failed" }, "detected"],
  ["fails only the test that fails in the control", { a: "passed", b: "passed", online: "failed" }, "survived"],
  ["does not load one test", { a: "passed" }, "inconclusive"],
  ["stops before the runner starts", undefined, "inconclusive"],
])("a mutant that %s", async (_name, tests, expected) => {
  const checks = selectMutantChecks(new TrialRun([CONTROL]));

  expect(await runMutantChecks(checks, async () => createOutcome("npm test", "failed", tests))).toBe(expected);
});

test.each([
  [[createOutcome("sh check.sh", "passed")], "detected"],
  [[createOutcome("npm run lint", "passed")], "inconclusive"],
  [[createOutcome("make", "passed"), CONTROL], "inconclusive"],
])("a failure without a report (%#)", async (controls, expected) => {
  const checks = selectMutantChecks(new TrialRun(controls));

  expect(await runMutantChecks(checks, async ({ command }) => createOutcome(command, "failed"))).toBe(expected);
});

test("tests, configuration, links and binary files are not mutated", () => {
  const paths = ["a.js", "src/lib.rs", "a.test.js", "check.js", "run.sh", "Makefile"];
  const changes = { files: paths.map((path) => ({ path })), isOtherTestFile: (path) => path === "run.sh" };
  const decode = (mode, ...bytes) =>
    toSourceChange({ path: "a", current: { mode, bytes: Uint8Array.from(bytes) } })?.after;

  expect(selectImplementationFiles(changes, new TrialRun([CONTROL]))).toEqual([
    { path: "a.js" },
    { path: "src/lib.rs" },
  ]);
  expect(decode(0o100644, 0xef, 0xbb, 0xbf, 97)).toBe("\uFEFFa");
  expect([decode(0o120000, 97), decode(0o100644, 0), decode(0o100644, 0xe9)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
