import { describe, expect, test } from "vitest";
import { runCheck } from "./run-check.ts";

const TEST_FILE = `const { test, describe } = require("node:test");
  describe("suite", () => {
    test("fails", () => { throw new Error("assertion <text>"); });
    test("passes", () => {});
    test.skip("skipped", () => {});
    test.todo("todo");
  });`;

describe("generic formats", { tags: ["posix"] }, () => {
  test.for([
    ["TAP", "--test-reporter=tap"],
    ["JUnit XML", "--test-reporter=junit --test-reporter-destination=report.xml"],
  ])("%s reports each status of a runner without a hook", async ([runner, options]) => {
    const check = await runCheck(`NODE_OPTIONS= node --test ${options}`, { "a.test.js": TEST_FILE });
    expect(check.runners).toEqual([runner]);
    expect(check.results.map(({ suites, name, status }) => [suites[0], name, status])).toEqual([
      ["suite", "fails", "failed"],
      ["suite", "passes", "passed"],
      ["suite", "skipped", "skipped"],
      ["suite", "todo", "expected-failure"],
    ]);
    expect(check.findResult("fails")?.message).toContain("assertion <text>");
  });

  test("TAP reports consecutive documents and a bailout", async () => {
    const check = await runCheck("cat output", {
      output: "ok 1 - a\n1..1\n1..2\nnot ok 1 - b\nBail out! no database\n",
    });
    expect(check.tests).toEqual(["passed - > a", "failed - > b"]);
    expect(check.loadFailures).toEqual([{ message: "Bail out! no database" }]);
  });

  test.for([
    ["\n1..5\n# tests 5\n# pass  3\n", "passed"],
    ["Error: uncaught\n", "failed"],
  ])("TAP reports the tests of tape instead of its assertions, ending with %j", async ([ending, lastStatus]) => {
    const check = await runCheck("cat output", {
      output:
        "TAP version 13\n# adds\nnot ok 1 should be equal\nok 2 should be equal\n# SKIP ignored\n" +
        `# TODO planned\nnot ok 3 (unnamed assert) # TODO\n# last\nok 4 should be truthy\nok 5 should be truthy\n${ending}`,
    });
    expect(check.tests).toEqual([
      "failed - > adds",
      "skipped - > ignored",
      `${lastStatus} - > last`,
      "expected-failure - > planned",
    ]);
  });

  test("JUnit XML reports a test that an attribute disables as skipped", async () => {
    const check = await runCheck("cp source report.xml", {
      source:
        '<testsuite><testcase name="a" status="run"/><testcase name="b" status="notrun"/><testcase name="c" status="disabled"/></testsuite>',
    });
    expect(check.tests).toEqual(["passed - > a", "skipped - > b", "skipped - > c"]);
  });

  test("JUnit XML ignores stale files, damaged files and node_modules", async () => {
    const createXml = (name: string) =>
      `<testsuite name="com.A"><testcase classname="com.A" name="${name}"><flakyFailure/></testcase></testsuite>`;
    const check = await runCheck(
      "mkdir node_modules; cp new report.xml; cp other node_modules/a.xml; head -c 60 other >damaged.xml",
      {
        "stale.xml": createXml("stale"),
        new: createXml("retried"),
        other: createXml("other"),
      },
    );
    expect(check.tests).toEqual(["passed - > com.A > retried"]);
  });

  test("damaged records are ignored", async () => {
    const records = 'null\n{"name":"a","status":"passed","suites":[]}\n{"name":"b","status":"passed"}\n{"name":"c';
    const check = await runCheck('cp records "../report directory/reports/jest/1"', { records });
    expect(check.tests).toEqual(["passed - > a"]);
  });

  test("a command without a runner yields no report", async () => {
    expect(await runCheck("node -p '\"ok\"'", {})).toMatchObject({ runners: [], results: [], output: "ok\n" });
  });
});
