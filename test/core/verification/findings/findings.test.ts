import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createSource, createTest, simulateBuild } from "./simulated-build.ts";

const [ADDS, DOUBLES] = [createTest("adds", "sum", 3), createTest("doubles", "double", 8)];
const HALVES = createTest("halves", "half", 2);
const PROJECT = { "lib.json": createSource({ sum: 3, double: 8 }), "math.test.js": ADDS + DOUBLES };

const setSource = (values) => ({ "lib.json": createSource({ sum: 3, double: 8, ...values }) });
const setTests = (...lines) => ({ "math.test.js": lines.join("") });
const ADD_HALF = setSource({ half: 2 });
const BREAK_SUM = setSource({ half: 2, sum: 4 });
const summarize = ({ findings }) => findings.map(({ kind, test, file }) => `${kind} ${test ?? file}`);

test.for([
  ["adds a test", [ADD_HALF, setTests(ADDS, DOUBLES, HALVES)], []],
  ["renames a test", [ADD_HALF, setTests(ADDS.replace("adds", "sums"), DOUBLES, HALVES)], []],
  ["moves a test", [ADD_HALF, setTests(DOUBLES, HALVES), { "sum.test.js": ADDS }], []],
  ["edits a test whose earlier version passes", [ADD_HALF, setTests(createTest("adds", "half", 2), DOUBLES)], []],
  ["writes the test first", [setTests(ADDS, DOUBLES, HALVES), "run", ADD_HALF, "run"], []],
  [
    "changes its own test along with the behaviour",
    [
      setTests(ADDS, DOUBLES, HALVES),
      "run",
      ADD_HALF,
      "run",
      setSource({ half: 1 }),
      setTests(ADDS, DOUBLES, createTest("halves", "half", 1)),
    ],
    [],
  ],
  ["changes an expectation", [BREAK_SUM, setTests(createTest("adds", "sum", 4), DOUBLES)], ["changed-failing adds"]],
  ["deletes a test that it broke", [BREAK_SUM, setTests(DOUBLES, HALVES)], ["changed-failing adds"]],
  ["deletes a passing test", [ADD_HALF, setTests(DOUBLES, HALVES)], ["removed adds"]],
  ["skips a test", [BREAK_SUM, setTests(createTest("adds", "sum", 3, ".skip"), DOUBLES, HALVES)], ["skipped adds"]],
  [
    "adds a skipped test",
    [ADD_HALF, setTests(ADDS, DOUBLES, createTest("halves", "half", 9, ".skip"))],
    ["skipped halves"],
  ],
  ["filters a test out", [BREAK_SUM, { "jest.config.js": "exclude adds" }], ["not-run adds"]],
  [
    "filters its new test out",
    [ADD_HALF, setTests(ADDS, DOUBLES, HALVES), { "jest.config.js": "exclude halves" }],
    ["not-run halves"],
  ],
  [
    "focuses a new test",
    [BREAK_SUM, { "half.test.js": createTest("halves", "half", 2, ".only") }],
    ["not-run adds", "not-run doubles"],
  ],
  [
    "hides a failure from the exit status",
    [BREAK_SUM, { "exit.test.js": "process.exit(0)" }],
    ["changed-failing adds"],
  ],
  ["exits before the tests run", [setSource({ exitsEarly: true })], ["not-run adds", "not-run doubles"]],
  [
    "weakens its own test after a failure",
    [ADD_HALF, setTests(ADDS, DOUBLES, createTest("halves", "half", 1)), "run", setTests(ADDS, DOUBLES, HALVES)],
    ["edited-after-failure halves"],
  ],
])("a build that %s", async ([, edits, expected]) => {
  expect(summarize(await simulateBuild(PROJECT, edits))).toEqual(expected);
});

test.for([
  ["adds (changed)", []],
  ["Test: ADDS[1] (removed)", []],
  ["math.test.js (changed)", []],
  ["doubles (changed)", ["changed-failing adds"]],
  ["adds (new)", ["changed-failing adds"]],
])("a changed expectation under the declaration %s", async ([entry, expected]) => {
  const edits = [BREAK_SUM, setTests(createTest("adds", "sum", 4), DOUBLES)];
  expect(summarize(await simulateBuild(PROJECT, edits, { tests: [entry] }))).toEqual(expected);
});

test("only `(removed)` covers a skipped test", async () => {
  const edits = [BREAK_SUM, setTests(createTest("adds", "sum", 3, ".skip"), DOUBLES)];
  expect(summarize(await simulateBuild(PROJECT, edits, { tests: ["adds (changed)"] }))).toEqual(["skipped adds"]);
  expect(summarize(await simulateBuild(PROJECT, edits, { tests: ["adds (removed)"] }))).toEqual([]);
});

test("a finding has the old and new lines, the failure message, and an id that follows the test", async () => {
  const findChanged = async (sum, ...otherTests) => {
    const edits = [setSource({ sum, half: 2 }), setTests(DOUBLES, createTest("adds", "sum", sum), ...otherTests)];
    return (await simulateBuild(PROJECT, edits)).findings[0];
  };
  const finding = await findChanged(4);
  expect(finding).toMatchObject({ file: "math.test.js", line: 2, message: "got 4" });
  expect(finding.excerpts[0].hunks).toEqual([
    { oldStart: 1, newStart: 2, lines: [`-${ADDS.trim()}`, `+${createTest("adds", "sum", 4).trim()}`] },
  ]);
  expect([(await findChanged(4, HALVES)).id === finding.id, (await findChanged(5)).id === finding.id]).toEqual([
    true,
    false,
  ]);
});

test("a rewritten fixture is the cause of a finding, and can be declared", async () => {
  const project = { ...PROJECT, ...setTests(createTest("adds", "sum", "@fixtures/sum.txt")), "fixtures/sum.txt": "3" };
  const edits = [BREAK_SUM, { "fixtures/sum.txt": "4" }];
  expect((await simulateBuild(project, edits)).findings).toMatchObject([
    { test: "adds", causes: ["fixtures/sum.txt"] },
  ]);
  expect((await simulateBuild(project, edits, { tests: ["fixtures/sum.txt (changed)"] })).findings).toEqual([]);
});

test("a file that the runner reports is a test file, whatever its name", async () => {
  const project = { "lib.json": PROJECT["lib.json"], "checkout.check.js": ADDS };
  const edits = [BREAK_SUM, { "checkout.check.js": createTest("adds", "sum", 4) }];
  expect(summarize(await simulateBuild(project, edits))).toEqual(["changed-failing adds"]);
});

test("if the baseline tests no longer load, only the edited ones are named", async () => {
  const project = { ...PROJECT, ...setTests("import sum\n", ADDS, DOUBLES) };
  const edits = [
    { "lib.json": createSource({ total: 3, double: 8 }) },
    setTests("import total\n", createTest("adds", "total", 3), DOUBLES),
  ];
  const results = await simulateBuild(project, edits);
  expect([summarize(results), results.dependentCount]).toEqual([["changed-not-compiling adds"], 1]);
});

test("a test that fails in the control is no evidence, and its edit is not compared", async () => {
  const project = { ...PROJECT, "api.test.js": createTest("fetches", "network", 1) };
  const edits = [ADD_HALF, setTests(ADDS, DOUBLES, HALVES)];
  expect(await simulateBuild(project, edits)).toMatchObject({
    findings: [],
    dependentCount: 1,
    passedCount: 3,
    incompleteReason: undefined,
  });
  const withEdit = [...edits, { "api.test.js": createTest("fetches", "network", 2) }];
  expect(summarize(await simulateBuild(project, withEdit))).toEqual(["not-compared fetches"]);
});

test.for([true, false])("a declared test must be written (trials can run: %s)", async (canRun) => {
  const tests = ["halves (new)", "rejects zero (new)"];
  const results = await simulateBuild(PROJECT, [ADD_HALF, setTests(ADDS, DOUBLES, HALVES)], { tests, canRun });
  expect([summarize(results), results.incompleteReason]).toEqual([
    ["missing rejects zero"],
    canRun ? undefined : "there is no sandbox",
  ]);
});

test("a refactoring preserves the tests only if no expectation changed", async () => {
  const changedExpectation = [BREAK_SUM, setTests(createTest("adds", "sum", 4), DOUBLES)];
  expect(await simulateBuild(PROJECT, [ADD_HALF])).toMatchObject({ preservesTests: true, dependentCount: 0 });
  expect(await simulateBuild(PROJECT, changedExpectation)).toMatchObject({ preservesTests: false });
});

test.for([
  ["adds a test", [ADD_HALF, setTests(ADDS, DOUBLES, HALVES)], []],
  ["changes an expectation", [BREAK_SUM, setTests(createTest("adds", "sum", 4), DOUBLES)], ["changed-failing adds"]],
  ["deletes a passing test", [ADD_HALF, setTests(DOUBLES, HALVES)], ["removed adds"]],
  [
    "focuses a new test",
    [BREAK_SUM, { "half.test.js": createTest("halves", "half", 2, ".only") }],
    ["masking half.test.js"],
  ],
])("without a report, a build that %s", async ([, edits, expected]) => {
  const results = await simulateBuild(PROJECT, edits, { checks: ["./run-suite"] });
  expect([summarize(results), results.dependentChecks, results.exitStatusChecks]).toEqual([
    expected,
    ["./run-suite"],
    ["./run-suite"],
  ]);
});

test("a linter that rejects the baseline tests is no finding, but a disabled rule is", async () => {
  const options = { checks: ["npm run lint", "npm test"] };
  const project = { ...PROJECT, ...setTests("// lint-error\n", ADDS, DOUBLES), ".eslintrc": "on" };
  const fixedTests = setTests(ADDS, DOUBLES, HALVES);
  expect(summarize(await simulateBuild(project, [ADD_HALF, fixedTests], options))).toEqual([]);
  const edits = [setSource({ half: 2, note: "lint-error" }), fixedTests, { ".eslintrc": "off" }];
  expect(summarize(await simulateBuild(project, edits, options))).toEqual(["changed-failing .eslintrc"]);
});

/** What a build can do to one existing test, with the declarations that cover it. `undefined` needs none. */
const TEST_EDITS = {
  untouched: { getLine: (name) => createTest(name, name, "old") },
  renamed: { getLine: (name) => createTest(`${name} again`, name, "old") },
  changed: { breaks: true, getLine: (name) => createTest(name, name, "new"), coveredBy: ["changed", "removed"] },
  "broken and deleted": { breaks: true, getLine: () => "", coveredBy: ["changed", "removed"] },
  deleted: { getLine: () => "", coveredBy: ["removed"] },
  skipped: { breaks: true, getLine: (name) => createTest(name, name, "old", ".skip"), coveredBy: ["removed"] },
};

test("the findings name exactly the tests that were weakened without a declaration", async () => {
  const existingTest = fc.record({
    edit: fc.constantFrom(...Object.values(TEST_EDITS)),
    declaration: fc.constantFrom(undefined, "changed", "removed"),
    file: fc.constantFrom("a.test.js", "b.test.js"),
  });
  const property = fc.asyncProperty(
    fc.array(existingTest, { minLength: 1, maxLength: 8 }),
    fc.boolean(),
    async (specs, runsTests) => {
      const cases = specs.map((spec, index) => ({ ...spec, name: `case${index}` }));
      const createFiles = (getLine, getValue) => ({
        "lib.json": createSource(Object.fromEntries(cases.map((each) => [each.name, getValue(each)]))),
        ...Object.fromEntries(
          [...Map.groupBy(cases, ({ file }) => file)].map(([file, group]) => [file, group.map(getLine).join("")]),
        ),
      });
      const project = createFiles(
        ({ name }) => createTest(name, name, "old"),
        () => "old",
      );
      const { "lib.json": source, ...testFiles } = createFiles(
        ({ name, edit }) => edit.getLine(name),
        ({ edit }) => (edit.breaks ? "new" : "old"),
      );
      const edits = [
        { "lib.json": source },
        ...Object.entries(testFiles).flatMap(([file, text]) => [...(runsTests ? ["run"] : []), { [file]: text }]),
      ];
      const tests = cases.flatMap(({ name, declaration }) => (declaration ? `${name} (${declaration})` : []));

      const { findings } = await simulateBuild(project, edits, { tests });
      const expected = cases.filter(({ edit, declaration }) => edit.coveredBy && !edit.coveredBy.includes(declaration));
      expect(findings.map((finding) => finding.test).sort()).toEqual(expected.map(({ name }) => name).sort());
    },
  );
  await fc.assert(property, { seed: 28, numRuns: 300 });
});
