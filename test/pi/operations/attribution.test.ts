import { describe, expect, test } from "vitest";
import { getActiveSegments } from "../../../src/core/state/log.ts";
import { TIMESTAMP_LAG_MS, waitForFileClock } from "../../support/file-clock.ts";
import { BuildHarness, COMMIT, createPlanText, SIZES } from "./build-harness.ts";

const REPOSITORY = `git init -qb main; mkdir test; seq 30 > list.txt; echo draft > notes.md; echo t > test/a.js
  echo {} > package.json; echo {} > package-lock.json; ${COMMIT}`;
const PLAN = createPlanText("Add a\n   Files: `a.txt` (new), `list.txt`", "Add b\n   Files: `b.txt` (new)", "Tidy up");

describe.each(SIZES)("in %s", (_, limits) => {
  const startBuild = (script = "") => BuildHarness.createApproved(`${REPOSITORY}; ${script}`, { plan: PLAN, limits });

  test("attributes a command's change if the file is planned, already changed or in the write set", async () => {
    const harness = await startBuild();
    await harness.writeFile("extra.txt", "1\n");
    harness.runShell("echo mine > between.txt");
    await harness.runScript("echo a > a.txt; echo 2 >> extra.txt; echo generated > other.txt");
    await harness.runBash("cd test && sed -i s/t/u/ *.js; cat ../notes.md", "echo mine >> notes.md");
    await harness.runBash("sed -i s/{}/[]/ package.json", "echo [] > package-lock.json");

    expect(await harness.listChanges()).toEqual([
      "added a.txt +1 -0",
      "added extra.txt +2 -0",
      "modified package-lock.json +1 -1",
      "modified package.json +1 -1",
      "modified test/a.js +1 -1",
    ]);
    expect(await harness.listChanges("unsure")).toEqual(["modified notes.md", "added other.txt"]);
    const output = await harness.runCommand("undo");
    expect(output).toMatch(/a\.txt \+0 -1 \(changed during bash sh .*, which did not name it\)/);
    expect(output).toMatch(/notes\.md \(may not be the build's.*\/plan undo notes\.md to restore it/);
    expect(harness.runShell("git status --short")).toBe(" M notes.md\n?? between.txt\n?? other.txt\n");
    await harness.runCommand("undo other.txt");
    expect(harness.readFile("other.txt")).toBeUndefined();
  });

  test.each([
    ["a checkout", "git checkout -q dev"],
    ["a merge", "git merge -q dev"],
    ["a rebase", "git rebase -q dev"],
    ["a pull", "git pull -q . dev"],
  ])("excludes the changes of %s, and attributes the same command's own edits", async (_, command) => {
    const harness = await startBuild(
      `git checkout -qb dev; sed -i 1s/1/team/ list.txt; echo t > a.txt; ${COMMIT}; git checkout -q main`,
    );
    await harness.runBash(`${command} && echo built >> list.txt`);

    expect([await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
      ["modified list.txt +1 -0"],
      [],
    ]);
    expect(await harness.runCommand("undo")).not.toContain("made commits");
    expect(harness.runShell("git status --short")).toBe("");
  });

  test.each(["pop", "apply"])("a stash push and %s change no attribution", async (subcommand) => {
    const harness = await startBuild("sed -i 20s/20/mine/ list.txt; echo mine > b.txt");
    await harness.editFile("list.txt", "2\n", "built\n");
    await harness.runBash("git stash -uq");
    await harness.runBash(`git stash ${subcommand} -q`);

    expect([await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
      ["modified list.txt +1 -1"],
      [],
    ]);
    await harness.runCommand("undo");
    expect([harness.runShell("git diff --numstat"), harness.readFile("b.txt")]).toEqual(["1\t1\tlist.txt\n", "mine\n"]);
  });

  test.each(["git checkout -- list.txt", "git reset -q --hard"])(
    "`%s` is recorded as an ordinary call, so undo restores the user's changes",
    async (command) => {
      const harness = await startBuild("echo mine >> list.txt");
      await harness.runBash(command);
      await harness.runCommand("undo");
      expect(harness.readFile("list.txt")).toContain("mine");
    },
  );
});

const startBuild = () => BuildHarness.createApproved(REPOSITORY, { plan: PLAN });

test("widening the sparse checkout of a partial clone is not a change", async () => {
  const harness =
    await BuildHarness.createApproved(`git init -q ../origin; (cd ../origin; mkdir a b; echo 1 > a/x; echo 2 > b/y; ${COMMIT}
    git config uploadpack.allowFilter true); git clone -q --filter=blob:none --sparse "file://$PWD/../origin" .; git sparse-checkout set a`);
  await harness.runBash("git sparse-checkout add b; echo wren > a/x");
  expect([harness.readFile("b/y"), await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
    "2\n",
    ["modified a/x +1 -1"],
    [],
  ]);
});

test("a user's edit while a dialog delays a call is not attributed to the call", async () => {
  const harness = await startBuild();
  const [write, command] = [
    await harness.startCall("write", { path: "a.txt" }),
    await harness.startCall("bash", { command: "make" }),
  ];
  // The user's write must have a timestamp after the snapshot and before the calls start.
  await waitForFileClock();
  harness.runShell("echo mine | tee a.txt >> list.txt");
  await waitForFileClock(TIMESTAMP_LAG_MS);
  await write(() => harness.runShell("echo built >> a.txt"));
  await command(() => harness.runShell("echo built > b.txt"));

  await harness.runCommand("undo");
  expect([harness.readFile("a.txt"), harness.readFile("b.txt"), harness.readFile("list.txt")]).toEqual([
    "mine\n",
    undefined,
    expect.stringContaining("mine"),
  ]);
});

test("concurrent calls each log their own changes once", async () => {
  const harness = await startBuild();
  const calls = [
    ["bash", { command: "touch one" }],
    ["write", { path: "list.txt" }],
    ["bash", { command: "touch two" }],
  ];
  const [first, write, second] = await Promise.all(calls.map((call) => harness.startCall(...call)));
  await Promise.all([
    first(() => harness.runShell("touch one")),
    write(() => harness.runShell("echo x >> list.txt")),
    second(() => harness.runShell("touch two")),
  ]);

  expect(harness.plan.log.flatMap(({ changes }) => changes.map(({ path }) => path)).sort()).toEqual([
    "list.txt",
    "one",
    "two",
  ]);
});

test("after a delegating call, a planned file that changes between calls is unsure", async () => {
  const harness = await startBuild();
  await (await harness.startCall("subagent", { task: "do it" }))(() => {});
  harness.runShell("echo worker > a.txt; echo worker > b.txt; echo mine >> notes.md");
  await harness.writeFile("b.txt", "worker\nmodel\n");
  await harness.restart();

  expect([await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
    ["modified b.txt +1 -0"],
    ["added a.txt", "added b.txt"],
  ]);
  expect(await harness.runCommand("status")).not.toMatch(/not changed:.*a\.txt/);
});

test("assigns a change to the step that lists its file, or to the fixes after the last step", async () => {
  const harness = await startBuild();
  await harness.runBash("touch b.txt a.txt c.txt");
  for (const step of [1, 2, 3]) harness.reportStep(step);
  await harness.writeFile("fix.txt", "");

  const assignments = harness.plan.log.map(({ step, fix, changes }) => [
    fix ? "fix" : step,
    ...changes.map(({ path }) => path),
  ]);
  expect(assignments).toEqual([
    [1, "a.txt", "c.txt"],
    [2, "b.txt"],
    ["fix", "fix.txt"],
  ]);
  await harness.runCommand("undo 2");
  expect([harness.runShell("git status --short"), harness.stepStatuses]).toEqual([
    "?? a.txt\n?? c.txt\n",
    ["done", "open", "open"],
  ]);
});

test("a request joins the build only if it changes a build file before /plan exit", async () => {
  const harness = await startBuild();
  await harness.writeFile("a.txt", "heron\n");
  await harness.sendUserMessage("while you are stalled, write my report");
  await harness.writeFile("report.md", "report\n");
  await harness.sendUserMessage("go on");
  await harness.writeFile("tidy.txt", "");
  for (const step of [1, 2, 3]) harness.reportStep(step);
  await harness.sendUserMessage("also rename the bird");
  await harness.writeFile("crane.txt", "");
  await harness.writeFile("a.txt", "crane\n");
  await harness.endRun();
  expect(harness.notices.at(-1)).toContain("added to the build");
  await harness.runCommand("exit");
  await harness.sendUserMessage("and again");
  await harness.writeFile("b.txt", "mine\n");

  expect(getActiveSegments(harness.plan.log)).toMatchObject([{ step: 1 }, { text: "also rename the bird" }]);
  await harness.runCommand("undo");
  expect(harness.runShell("git status --short")).toBe("?? b.txt\n?? report.md\n");
});

test("two sessions in one project each undo only their own build", async () => {
  const first = await startBuild();
  const second = new BuildHarness("", { home: first.home });
  await second.enterPlanMode();
  await second.approvePlan(PLAN);
  await first.editFile("list.txt", "2\n", "first\n");
  await second.editFile("list.txt", "20\n", "second\n");

  await first.runCommand("undo");
  expect(first.readFile("list.txt")).toMatch(/^1\n2\n.*second/s);
  await second.runCommand("undo");
  expect(first.runShell("git status --short")).toBe("");
});
