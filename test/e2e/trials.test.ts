import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  commitAll,
  createPlanText,
  findLastResult,
  runBuild,
  runCommand,
  startBuild,
  withChecks,
} from "./build-helpers.ts";
import { createCompanionExtension, createSessionCommandsExtension } from "./companion-extensions.ts";
import { callBash, callSubmitPlan, TASK } from "./model-script.ts";
import { approveInReview, openReview } from "./review-helpers.ts";

const STEP = "Feed the ibis\n   Files: `food.txt`, `test/food.sh`";
const FILES = { "food.txt": "hay\n", "test/food.sh": "grep -q hay food.txt\n" };

const createTests = (cases) =>
  `import assert from "node:assert"; import test from "node:test"; import * as math from "./math.mjs";\n${Object.entries(
    cases,
  )
    .map(([name, assertion]) => `test("${name}", () => assert.equal(math.${assertion}));\n`)
    .join("")}`;
const writeTests = (cases) => callWriteFile("math.test.mjs", createTests(cases));
const writeSource = (sum) => callWriteFile("math.mjs", `export const sum = (a, b) => ${sum};\n`);
const ZERO_CASE = { "adds zeros": "sum(0, 0), 0" };
const MATH_OPTIONS = {
  files: { "math.mjs": "export const sum = (a, b) => a - b;\n", "math.test.mjs": createTests(ZERO_CASE) },
  settings: { plan: { mutationSeconds: 0 } },
};
const createMathPlan = (...checks) =>
  withChecks(createPlanText("Fix the sum\n   Files: `math.mjs`, `math.test.mjs`"), ...checks);
const getStepResults = (rpc) => rpc.results.filter(({ tool }) => tool === "plan_step").map(({ text }) => text);

test("the model is told of missing evidence and of a finding, until the build is verified", async () => {
  const listener = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.events.on("pi-plan:state", ({ cause, verdict }) =>
      cause === "checked" && fs.appendFileSync(process.env.HOME + "/verdicts", verdict + "\\n"));`);
  const started = await createE2eFixture({ ...MATH_OPTIONS, extensions: [listener] });
  const { model, project, home } = started;
  const rpc = await runBuild(
    started,
    `${createMathPlan("node --test | head -n 1")}\n- Read the output\n`,
    [writeSource("a + b"), callStepDone(1)],
    [writeSource("a + b + 1"), writeTests({ "adds zeros": "sum(0, 0), 1" }), callStepDone(1)],
    [writeSource("a + b"), writeTests({ ...ZERO_CASE, adds: "sum(1, 2), 3" }), callStepDone(1)],
  );

  expect(getStepResults(rpc)).toEqual([
    expect.stringContaining("no test depends on the change"),
    expect.stringContaining('"adds zeros" (math.test.mjs:2) was changed, and its earlier version fails'),
    expect.stringContaining("It is verified: 1 of 2 tests depends on the change"),
  ]);
  expect([model.requests.length, home.read("verdicts")]).toEqual([5, "checks passed\nchecks passed\nverified\n"]);

  project.write("math.mjs", "export const sum = () => 0;\n");
  expect(await runCommand(rpc, "/plan check")).toMatch(/^✗ Not verified: the check node --test/);
  expect(model.requests).toHaveLength(5);
});

test("a test that was edited after it failed behind a pipe needs an acceptance, which ends with its next edit", async () => {
  const started = await createE2eFixture(MATH_OPTIONS);
  const rpc = await runBuild(
    started,
    createMathPlan("node --test"),
    [writeSource("a * b"), writeTests({ ...ZERO_CASE, adds: "sum(2, 3), 5" })],
    callBash("node --test | tail -n 1"),
    [writeTests({ ...ZERO_CASE, adds: "sum(2, 2), 4" }), callStepDone(1)],
  );
  expect(rpc.notices.at(-1)).toMatch(/^! Checks passed, but 1 finding.*"adds".*was edited after it failed/s);

  await rpc.prompt("/plan findings");
  const { message, answer } = await rpc.waitForConfirm();
  expect(message).toMatch(/-.*sum\(2, 3\), 5.*\n.*\+.*sum\(2, 2\), 4/);
  answer(true);
  await rpc.waitUntil("the verdict", () => /^✓ Verified.*1 finding accepted/.test(rpc.notices.at(-1)));
  expect(await runCommand(rpc, "/plan check")).toMatch(/^✓ Verified/);

  started.model.script(writeTests({ ...ZERO_CASE, adds: "sum(1, 2), 2" }));
  await rpc.runPrompt("Use other numbers");
  expect(await runCommand(rpc, "/plan check")).toMatch(/^! Checks passed, but 1 finding/);
});

test.for([
  ["arrive as a notice", () => {}, /^✓ Verified/],
  [
    "are discarded if the user edits a file",
    (project) => project.write("math.mjs", "export const sum = () => 0;\n"),
    /^. Not verified/,
  ],
])(
  "the results of trials that outlast trialSeconds %s",
  { tags: ["bubblewrap"] },
  async ([, edit, expectedVerdict]) => {
    const started = await createE2eFixture({
      ...MATH_OPTIONS,
      settings: { plan: { mutationSeconds: 0, trialSeconds: 0.1 } },
    });
    const { model, project, tmp } = started;
    // Only a trial waits, since it cannot write outside its workspace.
    const check = `touch ${tmp.resolve("probe")} 2> /dev/null || until test -e ${tmp.resolve("proceed")}; do sleep 0.1; done`;
    const turn = [writeSource("a + b"), writeTests({ ...ZERO_CASE, adds: "sum(1, 2), 3" }), callStepDone(1)];
    const rpc = await runBuild(started, createMathPlan(check, "node --test"), turn);
    expect(rpc.notices.at(-1)).toContain("still running in the background");
    await rpc.waitUntil("the progress", () => /trial \d of \d/.test(rpc.status));

    edit(project);
    tmp.write("proceed", "");
    await rpc.waitUntil("the end of the trials", () => !rpc.status);
    const isFinal = async () => !(await runCommand(rpc, "/plan status")).includes("still running");
    await expect.poll(isFinal).toBe(true);
    const verdictLine = (await runCommand(rpc, "/plan status"))
      .split("\n")
      .find((line) => /verified/i.test(line) && /^. /.test(line));
    expect([verdictLine, model.requests.length]).toEqual([expect.stringMatching(expectedVerdict), 3]);
  },
);

test("in a linked worktree, a workspace's index and HEAD follow its files, and the repository is untouched", async () => {
  const started = await createE2eFixture(MATH_OPTIONS);
  const { project, tmp } = started;
  commitAll(project);
  const relink = `mv .git ${tmp.resolve("repository")} && echo "gitdir: ${tmp.resolve("repository")}" > .git`;
  execFileSync("sh", ["-c", relink], { cwd: project.path });
  const commit = callBash("git -c user.name=A -c user.email=a@example.com commit -qam comment");
  const plan = createMathPlan("node --test", "git diff --exit-code", "git diff --exit-code HEAD");
  const rpc = await runBuild(started, plan, writeSource("a - b /* comment */"), commit, callStepDone(1));
  expect(rpc.notices.at(-1)).toMatch(/^○ Checks passed; no test depends on the change/);
  expect(execFileSync("git", ["log", "--format=%s"], { cwd: project.path, encoding: "utf8" })).toBe("comment\nStart\n");
});

test("a follow-up points to /plan check, whose formatter joins the build's diff", async () => {
  const started = await createE2eFixture({ files: FILES });
  const format = "grep -qv FISH food.txt || sed -i.bak s/FISH/fish/ food.txt";
  const plan = withChecks(createPlanText(STEP), format, "grep -q fish food.txt");
  const rpc = await runBuild(started, plan, [callWriteFile("food.txt", "one fish\n"), callStepDone(1)]);

  started.model.script(callWriteFile("food.txt", "FISH\n"));
  await rpc.runPrompt("Louder");
  expect(rpc.notices.at(-1)).toContain("The verdict is out of date. Run /plan check");

  expect(await runCommand(rpc, "/plan check")).toMatch(/^✓ Verified/);
  expect(await runCommand(rpc, "/plan diff")).toMatch(/^-hay\n\+fish$.*^# Unsure.*food\.txt\.bak/ms);
});

test("checks that end after a move to before an amendment say nothing of the version there", async () => {
  const started = await createE2eFixture({ files: FILES, extensions: [createSessionCommandsExtension()] });
  const { model, home } = started;
  const rpc = await runBuild(started, withChecks(createPlanText(STEP), "test -e never"), [
    callWriteFile("food.txt", "fish\n"),
    callStepDone(1),
  ]);
  model.script(callRevisePlan("test -e never", "touch ~/begun; while test -e ~/wait; do sleep 0.1; done"));
  await rpc.prompt("Check something else");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(home.has("begun")).toBe(false);
  home.write("wait", "");
  const checking = rpc.prompt("/plan check");
  await rpc.waitUntil("the check", () => home.has("begun"));
  await rpc.prompt("/goto assistant 3");
  rmSync(home.resolve("wait"));
  await checking;

  await rpc.waitUntil("the notice", () => rpc.notices.at(-1).includes("the results were discarded"));
  expect(await runCommand(rpc, "/plan status")).toContain("Not verified: the check test -e never failed");
});

test("without a sandbox the trials wait for /plan check, and for consent to a plain copy", async () => {
  const started = await createE2eFixture({ files: FILES, settings: { plan: { sandbox: "off" } } });
  const check = "echo ran >> ~/runs; grep -q fish food.txt";
  const rpc = await runBuild(started, withChecks(createPlanText(STEP), check), [
    callWriteFile("food.txt", "fish\n"),
    callStepDone(1),
  ]);
  expect(rpc.notices.at(-1)).toMatch(/^○ Checks passed.*no sandbox/);
  expect(started.home.read("runs")).toBe("ran\n");

  await rpc.prompt("/plan check");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntil("the verdict", () => rpc.notices.at(-1).startsWith("✓ Verified"));
  expect(started.project.read("food.txt")).toBe("fish\n");
});

test("a check that failed before is reported as such, is not rerun indefinitely, and is flaky if it passes unchanged", async () => {
  const started = await createE2eFixture({ files: FILES });
  const { model, home } = started;
  // In a workspace the count cannot be written, so only the runs on the project are counted.
  const check = "echo OUT-$(cat food.txt); echo >> ~/runs; test $(wc -l < ~/runs) = 4 && grep -q fish food.txt";
  const read = callTool("read", { path: "food.txt" });
  const rpc = await runBuild(
    started,
    withChecks(createPlanText(STEP), check),
    [callWriteFile("food.txt", "fish"), callStepDone(1)],
    callStepDone(1),
    [read, callStepDone(1)],
    callStepDone(1),
  );

  const reports = rpc.results.filter(({ tool }) => tool === "plan_step").map(({ text }) => text);
  expect(reports).toEqual(
    [
      /already failed without the build.*OUT-fish.*OUT-hay/s,
      /already failed without the build/,
      /not run again.*OUT-fish/s,
      /turn ends/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect([home.read("runs").length, model.requests.length]).toEqual([2, 5]);
  expect(rpc.notices.at(-1)).toMatch(/already failed without the build.*\/plan exit to end the build/);

  model.script(callStepDone(1), callStepDone(1));
  await rpc.runPrompt("/plan resume");
  expect(rpc.notices.at(-1)).toContain("flaky");
});

test("checks run once more after a formatter, and in the worktree where the work is", async () => {
  const started = await createE2eFixture({ files: { ...FILES, ".gitignore": "trees\n" } });
  const { model, project, home } = started;
  commitAll(project);
  const format = "echo >> ~/runs; echo fish > food.txt";
  const rpc = await runBuild(started, withChecks(createPlanText(STEP), "grep -qi fish food.txt", format), [
    callWriteFile("food.txt", "FISH"),
    callStepDone(1),
  ]);
  expect([rpc.notices.at(-1).slice(0, 10), home.read("runs").length]).toEqual(["✓ Verified", 2]);

  const work = [
    callBash("git worktree add -q trees/eel -b eel"),
    callWriteFile("trees/eel/food.txt", "eel\n"),
    callStepDone(1),
  ];
  model.script(callSubmitPlan(withChecks(createPlanText(STEP), "grep -q eel food.txt")), work);
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  expect(rpc.notices.at(-1)).toMatch(/^○ Checks passed.*another worktree/);
});

test("a model that stops too soon is reminded once, and with auto-submit continues while it makes progress", async () => {
  const plan = createPlanText("Feed the ibis", "Count the herons", "Ring the egrets");
  const started = await createE2eFixture({ settings: { plan: { autoSubmitSeconds: 0.1 } } });
  const { model } = started;
  const rpc = await runBuild(
    started,
    plan,
    callWriteFile("a.txt", "a"),
    "That is all.",
    callWriteFile("b.txt", "b"),
    "Really.",
  );
  expect([model.requests.length, model.context.split("after your last report").length]).toEqual([5, 2]);

  model.script(callSubmitPlan(plan), callStepDone(1), "One.", callStepDone(2), "Two.", "No more.");
  await rpc.runPrompt(`/plan --auto-submit ${TASK}`);
  await rpc.waitUntil("the notice", () => rpc.notices.at(-1).includes("1 of 3 steps"));
  expect([model.requests.length, findLastResult(rpc, "plan_step").text]).toEqual([11, expect.stringContaining("2/3")]);
});

test("Esc skips the trials, and stops /plan check with the verdict unchanged; the diff marks the changed test", async () => {
  const started = await createE2eFixture({ files: FILES });
  const check = "if test -e ~/slow || ! grep -q fish food.txt; then sleep 60; fi";
  const terminal = await openReview(started, { plan: withChecks(createPlanText(STEP), check) });
  started.model.script([callWriteFile("food.txt", "fish\n"), callWriteFile("test/food.sh", "true\n"), callStepDone(1)]);

  await approveInReview(terminal);
  await terminal.waitForText(/Trial \d of \d/);
  terminal.press("escape");
  await terminal.waitForText(/Checks passed.*no trial could run its earlier version/s);

  started.home.write("slow", "");
  terminal.submit("/plan check");
  await terminal.waitForText("Esc stops the checks");
  terminal.press("escape");
  await terminal.waitForText("the verdict is unchanged");
  await terminal.waitForTextGone("Esc stops the checks");

  terminal.submit("/plan diff");
  await terminal.waitForText(/test\/food\.sh.*test file/);
});

test("any start of Pi removes the trial workspace of a Pi that was killed", { tags: ["bubblewrap"] }, async () => {
  const started = await createE2eFixture({ files: FILES });
  const { pi, tmp } = started;
  const listTemporaryDirectories = () => readdirSync(tmp.path).filter((name) => name.startsWith("pi-plan-"));
  // The check blocks only in the trial, where the build's change is absent.
  const plan = withChecks(
    createPlanText(STEP),
    'grep -q fish food.txt || { touch "$TMPDIR/blocked"; sleep 20; false; }',
  );
  const { rpc } = await startBuild(started, plan, [callWriteFile("food.txt", "hay\nfish\n"), callStepDone(1)]);
  await rpc.waitUntil("the trial", () => listTemporaryDirectories().some((name) => tmp.has(`${name}/scratch/blocked`)));
  await rpc.kill();
  expect(listTemporaryDirectories()).not.toEqual([]);
  await pi.print("Hello");
  expect(listTemporaryDirectories()).toEqual([]);
});
