// Runners report a test under names that differ from its definition's, and from run to run.
import { expect, test } from "vitest";
import { TestChanges } from "../../../../src/core/verification/findings/test-changes.ts";
import { computeTrialResults } from "../../../../src/core/verification/findings/trial-results.ts";
import { TrialRun } from "../../../../src/core/verification/trials/trial-run.ts";

const FILE = "a.test.js";

/** `title` is the suites and the name, joined by " > ". */
function createResult(status, title, location = { file: FILE }) {
  const suites = title.split(" > ");
  return { ...location, name: suites.pop(), suites, status };
}

function createRun(results) {
  const status = results.some((result) => result.status === "failed") ? "failed" : "passed";
  return new TrialRun([
    { command: "npm test", status, output: "", report: { runners: ["runner"], results, loadFailures: [] } },
  ]);
}

function computeFindings({
  files = [],
  control,
  withoutImplementation = control,
  baseline = control,
  tests = [],
  revisions = [],
}) {
  const data = {
    changes: new TestChanges(files.map((file) => ({ role: "test", ...file }))),
    control: createRun(control),
    withoutImplementation: createRun(withoutImplementation),
    baseline: createRun(baseline),
    isFullRevert: false,
    revisions,
  };
  return computeTrialResults(data, { tests }, String).findings;
}

const getFindings = (build) => computeFindings(build).map(({ kind, test }) => `${kind} ${test}`);

const PASSING_CHILD = [createResult("passed", "suite > child")];
const FAILING_SUITE = [createResult("failed", "suite")];
const HOOK_EDIT = { path: FILE, before: "before(() => open(1));\n", after: "before(() => open(2));\n" };

test("a suite whose hook fails without the implementation has not stopped running", () => {
  expect(getFindings({ control: PASSING_CHILD, withoutImplementation: FAILING_SUITE })).toEqual([]);
});

test("a suite whose baseline hook fails is a changed test, which the plan can declare", () => {
  const build = { files: [HOOK_EDIT], control: PASSING_CHILD, baseline: FAILING_SUITE };
  expect(getFindings(build)).toEqual(["changed-failing suite"]);
  expect(getFindings({ ...build, tests: [{ name: "suite", change: "changed" }] })).toEqual([]);
});

test("the tests of a suite whose hook fails in the control have not stopped running", () => {
  expect(getFindings({ control: FAILING_SUITE, baseline: PASSING_CHILD })).toEqual([]);
});

test.for([
  [PASSING_CHILD, []],
  [FAILING_SUITE, ["edited-after-failure suite"]],
])("an earlier revision of a hook is judged by its results at that time: %j", ([historicalResults, expected]) => {
  const revision = {
    changes: new TestChanges([{ ...HOOK_EDIT, role: "test" }]),
    run: createRun(FAILING_SUITE),
    historicalRuns: [createRun(historicalResults)],
  };
  expect(getFindings({ control: PASSING_CHILD, revisions: [revision] })).toEqual(expected);
});

test.for([
  [3, []],
  [9, ["not-run listens on 4001"]],
])("a name that differs in each run identifies a test by its line: %i", ([line, expected]) => {
  const control = [createResult("passed", "listens on 4002", { file: FILE, line })];
  const baseline = [createResult("passed", "listens on 4001", { file: FILE, line: 3 })];
  expect(getFindings({ control, baseline })).toEqual(expected);
});

test.for([
  ["a.test.js", 'it.each([1])("adds %d", () => {});', "adds %d", "adds 1"],
  ["a.test.js", 'it("adds " + value, () => {});', undefined, "adds 1"],
  ["a.test.js", 'test("adds", () => {});', "adds", "math › adds"],
  ["a_spec.rb", 'it "is valid" do\nend', "is valid", "User is valid"],
  ["ATest.java", "@ParameterizedTest\nvoid adds(int value) {\n}", "adds", "[1] 5"],
  ["ATest.java", '@Test\n@DisplayName("Sums values")\nvoid adds() {\n}', "adds", "Sums values"],
  ["ATest.java", "@Test\nvoid adds(Info info) {\n}", "adds", "adds(Info)[1]"],
  ["ATests.cs", "[Fact]\npublic void Adds() {\n}", "Adds", "Shop.ATests.Adds"],
])("the new test in %s, %j, is neither missing nor filtered out", ([path, after, entry, reportedName]) => {
  const control = [createResult("passed", reportedName, { file: undefined })];
  const tests = entry ? [{ name: entry, change: "new" }] : [];
  expect(getFindings({ files: [{ path, after }], control, tests })).toEqual([]);
});

test.for([
  ["test_a.py", "@pytest.fixture(\n    scope='module',\n)\ndef test_client():\n    pass\n", []],
  ["test_a.py", "def create_app():\n    app = App()\n    def test_route():\n        pass\n", []],
  [
    "test_a.py",
    "class TestA:\n    def helper(self):\n        pass\n    def test_a(self):\n        pass\n",
    ["not-run test_a"],
  ],
  ["test_a.py", "def test_a():\n    @pytest.fixture\n    def inner(): pass\n", ["not-run test_a"]],
  ["a_test.go", "func ExampleRun() {\n\tRun()\n}\n", []],
  ["a_test.go", "func ExampleRun() {\n\tRun()\n\t// Output: 1\n}\n", ["not-run ExampleRun"]],
  ["test/fixtures/app/a.test.js", 'test("sample", () => {});\n', []],
  ["a.test.js", 'test.before("connects", () => {});\ntest.override("port", 1);\n', []],
])("only a real test must run: %s, %j", ([path, after, expected]) => {
  expect(getFindings({ files: [{ path, after }], control: PASSING_CHILD })).toEqual(expected);
});

test("a finding's message keeps only the project's stack frames", () => {
  const projectLines = ["AssertionError: expected 1 to be 2", "    at a.test.js:3:9"];
  const libraryFrames = ["node_modules/vitest/run.js:1:2", "run (node:internal/test:4:5)", "new Promise (<anonymous>)"];
  const message = [...projectLines, ...libraryFrames.map((frame) => `    at ${frame}`)].join("\n");
  const baseline = [{ ...FAILING_SUITE[0], message }];
  expect(computeFindings({ files: [HOOK_EDIT], control: PASSING_CHILD, baseline })).toMatchObject([
    { message: projectLines.join("\n") },
  ]);
});
