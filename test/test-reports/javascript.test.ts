import { describe, expect, test } from "vitest";
import { NODE_MODULES, runCheck } from "./run-check.ts";

const PASSING_FILE = 'require("node:test")("passes", () => {});';
const BROKEN_FILE = 'throw new Error("import error");';
const createManifest = (script: string, name = "project") => JSON.stringify({ name, scripts: { test: script } });

describe("node:test", { tags: ["posix"] }, () => {
  test("reports each status behind npm test with redirected output", async () => {
    const check = await runCheck("npm test >/dev/null", {
      "package.json": createManifest("node --test"),
      "a.test.js": `const { test, describe, after } = require("node:test");
        describe("suite", () => {
          test("passes", () => {});
          test("passes", () => {});
          test("fails", () => { throw new Error("\\x1b[31massertion text"); });
          test.skip("skipped", () => {});
          test.todo("todo");
          test("expected", { expectFailure: true }, () => { throw new Error(); });
          test("timeout", { timeout: 1 }, (t) => new Promise(() => { const timer = setInterval(() => {}, 10); t.after(() => clearInterval(timer)); }));
        });
        describe.skip("skipped suite", () => test("child", () => {}));
        test("parent", async (t) => { await t.test("child", () => {}); throw new Error(); });`,
      "broken.test.js": BROKEN_FILE,
      "exits.test.js": `process.exit(0); ${PASSING_FILE}`,
    });
    expect(check.tests).toEqual([
      "passed a.test.js > parent > child",
      "expected-failure a.test.js > suite > expected",
      "failed a.test.js > suite > fails",
      "passed a.test.js > suite > passes #2",
      "passed a.test.js > suite > passes",
      "skipped a.test.js > suite > skipped",
      "failed a.test.js > suite > timeout",
      "expected-failure a.test.js > suite > todo",
      "failed a.test.js > parent",
      "skipped a.test.js > skipped suite",
    ]);
    expect(check.findResult("fails")).toMatchObject({
      line: 5,
      message: expect.stringMatching(/^Error: assertion text/),
    });
    expect(check.loadFailures).toEqual([{ file: "broken.test.js", message: expect.stringContaining("import error") }]);
  });

  test("keeps the command's reporters and the user's NODE_OPTIONS, for several processes behind make", {
    tags: ["make"],
  }, async () => {
    const check = await runCheck(
      "make test",
      {
        Makefile:
          "test:\n\tnode --test --test-reporter=tap a.js\n\tnode --test-reporter=junit b.js >b.xml\n\tnode -p process.title",
        "a.js": PASSING_FILE,
        "b.js": PASSING_FILE,
      },
      { variables: { NODE_OPTIONS: "--title=custom-title" } },
    );
    expect(check).toMatchObject({ runners: ["node:test"], tests: ["passed a.js > passes", "passed b.js > passes"] });
    expect(check.output).toMatch(/^ok 1 - passes$.*^custom-title$/ms);
  });

  test.for(["tap", "junit"])("a file that exits early has no results with the %s reporter", async (reporter) => {
    const check = await runCheck(`node --test --test-reporter=${reporter} | tee report.xml`, {
      "a.test.js": "process.exit(0);",
    });
    expect(check).toMatchObject({ runners: ["node:test"], results: [] });
  });

  test("does not report a nested runner or change a child's output", async () => {
    const check = await runCheck("node a.js", {
      "nested.js": PASSING_FILE,
      "a.js": `require("node:test")("spawns", (t) => {
        const run = (...args) => require("node:child_process").spawnSync("node", args, { encoding: "utf8" });
        t.assert.equal(run("--test", "nested.js").status, 0);
        t.assert.deepEqual(run("--permission", "-p", "1").output, [null, "1\\n", ""]);
      });`,
    });
    expect(check.tests).toEqual(["passed a.js > spawns"]);
  });
});

describe("vitest, jest and mocha", { tags: ["posix"] }, () => {
  const createSuite = (extraTests: string) => `describe("suite", () => {
    it("passes", () => {});
    it("fails", () => { throw new Error("assertion text"); });
    it.skip("skipped", () => {});
    let attemptCount = 0;
    const failOnce = () => { if (!attemptCount++) throw new Error(); };
    ${extraTests}
  });`;
  const COMMON_TESTS = [
    "failed a.test.js > suite > fails",
    "passed a.test.js > suite > passes",
    "passed a.test.js > suite > retried",
    "skipped a.test.js > suite > skipped",
  ];

  test.for([
    [
      "vitest",
      "vitest run --globals --bail 1",
      'it.fails("xfail", () => { throw 1; }); it("retried", { retry: 1 }, failOnce);',
    ],
    [
      "jest",
      "jest --bail -i --json --outputFile=own.json",
      'it.failing("xfail", () => { throw 1; }); it("retried", failOnce); jest.retryTimes(1);',
    ],
  ] as const)("%s reports each status", async ([runner, command, extraTests]) => {
    const check = await runCheck(command, {
      "package.json": "{}",
      "a.test.js": createSuite(`${extraTests} it.todo("todo");`),
      "broken.test.js": BROKEN_FILE,
    });
    expect(check).toMatchObject({ runners: [runner], failedLoads: ["broken.test.js"], exitCode: 1 });
    expect(check.tests).toEqual([
      ...COMMON_TESTS,
      "expected-failure a.test.js > suite > todo",
      "expected-failure a.test.js > suite > xfail",
    ]);
    expect(check.findResult("fails")).toMatchObject({ line: 3, message: expect.stringContaining("assertion text") });
    expect(check.output).toContain("assertion text");
  });

  test("vitest keeps the command's reporter", async () => {
    const check = await runCheck("vitest run --globals --reporter junit --outputFile=own.xml && cat own.xml", {
      "a.test.js": 'describe("suite", () => it("passes", () => {}));',
    });
    expect(check).toMatchObject({ runners: ["vitest"], tests: ["passed a.test.js > suite > passes"], exitCode: 0 });
  });

  test.for(["", "--no-deprecation"])("mocha %s continues after a load failure and a hook failure", async (option) => {
    const check = await runCheck(`mocha ${option} --bail --reporter tap *.test.js`, {
      "0.test.js": `describe("broken", () => { ${BROKEN_FILE} });`,
      "a.test.js": createSuite('it("retried", failOnce).retries(1);'),
      "b.test.js": 'describe("hook", () => { before(() => { throw new Error(); }); it("blocked", () => {}); });',
    });
    expect(check).toMatchObject({ runners: ["mocha"], failedLoads: ["0.test.js"] });
    expect(check.tests).toEqual([...COMMON_TESTS, "failed b.test.js > hook > blocked", "failed b.test.js > hook"]);
    expect(check.output).toMatch(/^not ok \d+ .*suite fails/m);
    expect(check.exitCode).not.toBe(0);
  });

  test("mocha reports parallel workers once", async () => {
    const file = 'describe("suite", () => { it("passes", () => {}); });';
    const check = await runCheck("mocha --parallel --jobs 2 a.js b.js", { "a.js": file, "b.js": file });
    expect(check.tests).toEqual(["passed a.js > suite > passes", "passed b.js > suite > passes"]);
  });

  test("each runner is reported with zero tests", async () => {
    const check = await runCheck("node --test; vitest run; jest; mocha empty.js", {
      "package.json": "{}",
      "empty.js": "",
    });
    expect(check).toMatchObject({ runners: ["node:test", "vitest", "jest", "mocha"], results: [], loadFailures: [] });
  });
});

describe("workspaces", { tags: ["posix"] }, async () => {
  const { version } = (await import(`${NODE_MODULES}/pnpm/package.json`, { with: { type: "json" } })).default;
  const files = {
    "package.json": JSON.stringify({ name: "root", packageManager: `pnpm@${version}` }),
    "pnpm-workspace.yaml": "packages: [packages/*]\npmOnFail: ignore\nverifyDepsBeforeRun: false\n",
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters:\n  .: {}\n  packages/a: {}\n  packages/b: {}\n",
    "turbo.json": JSON.stringify({ envMode: "strict", tasks: { test: {} } }),
    "packages/a/package.json": createManifest("node --test", "a"),
    "packages/a/a.test.js": PASSING_FILE,
    "packages/b/package.json": createManifest("mocha b.js", "b"),
    "packages/b/b.js": 'it("passes", () => {});',
  };

  test("Turborepo passes the variables through and replays no cached result", async () => {
    const check = await runCheck("env -u TURBO_FORCE -u NODE_OPTIONS turbo run test && turbo run test", files);
    expect(check.tests, check.output).toEqual([
      "passed packages/a/a.test.js > passes",
      "passed packages/b/b.js > passes",
    ]);
  });

  test("pnpm continues after a package fails", async () => {
    const check = await runCheck("pnpm -r --workspace-concurrency=1 test", {
      ...files,
      "packages/a/a.test.js": BROKEN_FILE,
    });
    expect(check, check.output).toMatchObject({ tests: ["passed packages/b/b.js > passes"], exitCode: 1 });
  });
});
