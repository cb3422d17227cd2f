import { describe, expect, test } from "vitest";
import { BuildHarness, COMMIT, createPlanText, LARGE } from "./build-harness.ts";

const PLAN = createPlanText("First\n   Files: `list.txt`", "Second");
/** Branch `dev` changes line 15. */
const DEV_BRANCH = `git checkout -qb dev; sed -i s/15/upstream/ list.txt; ${COMMIT}; git checkout -q main`;
const SEQUENCE = Array.from({ length: 20 }, (_, index) => `${index + 1}\n`).join("");

const getText = (replacements) => SEQUENCE.replace(/\d+/g, (line) => replacements[line] ?? line);
const getAllChanges = async (harness) => [await harness.listChanges(), await harness.listChanges("unsure")];

describe.each([
  ["a small SHA-1 repository", "sha1", {}],
  ["a large SHA-1 repository", "sha1", LARGE],
  ["a SHA-256 repository", "sha256", {}],
])("in %s", (_, format, limits) => {
  const startBuild = (script) =>
    BuildHarness.createApproved(
      `git init -qb main --object-format=${format}; seq 20 | tee list.txt > other.txt; ${COMMIT}; ${DEV_BRANCH}; ${script}`,
      { plan: PLAN, limits },
    );

  test("undo restores a line that a call discarded before it moved HEAD, and keeps the incoming line", async () => {
    const harness = await startBuild("sed -i s/^2$/mine/ list.txt");
    await harness.runBash("git reset -q --hard && git pull -q . dev");
    await harness.runCommand("undo");
    expect(harness.readFile("list.txt")).toBe(getText({ 2: "mine", 15: "upstream" }));
  });

  test.each([
    ["one call", ["git reset -q --hard && git pull -q . dev"]],
    ["two calls", ["git reset -q --hard", "git pull -q . dev"]],
  ])("only undo PATH overwrites an incoming line with the one that was discarded for it in %s", async (_, commands) => {
    const harness = await startBuild("sed -i s/15/mine/ list.txt");
    for (const command of commands) await harness.runBash(command);
    expect(await harness.runCommand("undo")).toContain("list.txt");
    expect(harness.readFile("list.txt")).toBe(getText({ 15: "upstream" }));
    await harness.runCommand("undo list.txt");
    expect(harness.readFile("list.txt")).toBe(getText({ 15: "mine" }));
    await harness.runCommand("redo");
    expect(harness.readFile("list.txt")).toBe(getText({ 15: "upstream" }));
  });

  test.each([
    ["a stash pop", "sed -i s/15/mine/ list.txt", ["git stash -q && git merge -q dev", "git stash pop"]],
    ["an autostash", "sed -i s/15/mine/ list.txt", ["git rebase --autostash dev"]],
    ["a merge", `sed -i s/15/mine/ list.txt; ${COMMIT}`, ["git merge dev"]],
    ["a rebase", `sed -i s/15/mine/ list.txt; ${COMMIT}`, ["git rebase dev"]],
  ])("the conflict of %s is not the build's change", async (_, script, commands) => {
    const harness = await startBuild(script);
    for (const command of commands) await harness.runBash(command);
    expect(harness.readFile("list.txt")).toContain("<<<<<<<");
    expect(await getAllChanges(harness)).toEqual([[], []]);
  });

  test.each(["merge", "rebase"])("an aborted %s is not the build's change", async (command) => {
    const harness = await startBuild(`sed -i s/15/mine/ list.txt; ${COMMIT}`);
    await harness.runBash(`git ${command} dev`);
    await harness.runBash(`git ${command} --abort`);
    expect(await getAllChanges(harness)).toEqual([[], []]);
  });

  test("undo inserts no line from a stash entry that the call did not apply", async () => {
    const harness = await startBuild("sed -i s/18/abandoned/ list.txt; git stash -q; sed -i s/^2$/mine/ list.txt");
    await harness.runBash("git stash -q");
    await harness.runBash("git stash apply -q && git stash drop -q stash@{1} && sed -i s/10/built/ list.txt");
    await harness.runCommand("undo");
    expect(harness.readFile("list.txt")).toBe(getText({ 2: "mine" }));
  });

  test("undo PATH restores what one call stashed and another dropped", async () => {
    const harness = await startBuild("sed -i s/^2$/mine/ list.txt; echo draft > untracked.txt");
    await harness.runBash("git stash -uq");
    await harness.restart();
    await harness.sendUserMessage("continue");
    await harness.runBash("git stash clear && git gc -q --prune=now");
    expect(await harness.listChanges("unsure")).toEqual(["modified list.txt", "deleted untracked.txt"]);
    for (const path of ["list.txt", "untracked.txt"]) await harness.runCommand(`undo ${path}`);
    expect([harness.readFile("list.txt"), harness.readFile("untracked.txt")]).toEqual([
      getText({ 2: "mine" }),
      "draft\n",
    ]);
  });

  test.each(["git stash -q", "git reset -q --hard"])(
    "undo keeps a line of the user's that `%s` removed and the build wrote again",
    async (command) => {
      const harness = await startBuild("sed -i s/^2$/mine/ other.txt");
      await harness.runBash(command);
      await harness.writeFile("other.txt", getText({ 2: "mine", 10: "built" }));
      await harness.runBash("git stash clear");
      expect(await harness.runCommand("undo")).toContain("other.txt");
      expect(harness.readFile("other.txt")).toContain("mine");
    },
  );

  test("a change that a call commits on a branch and merges back is the build's", async () => {
    const harness = await startBuild("true");
    await harness.runBash(
      `git checkout -qb topic; sed -i s/10/built/ list.txt; ${COMMIT}; git checkout -q main; git merge -q topic`,
    );
    expect(await getAllChanges(harness)).toEqual([["modified list.txt +1 -1"], []]);
  });

  test("undo keeps the line endings of a converted file that a merge and the build both changed", async () => {
    const harness = await startBuild("git config core.autocrlf true; rm list.txt; git checkout -q list.txt");
    await harness.runBash("git merge -q dev && sed -i s/10/built/ list.txt");
    await harness.runCommand("undo");
    expect(harness.readFile("list.txt")).toBe(getText({ 15: "upstream" }).replaceAll("\n", "\r\n"));
  });
});

test("a stash entry that a script applies is unsure, and undo keeps its lines", async () => {
  const script = `git init -q; seq 20 > list.txt; ${COMMIT}; sed -i s/^2$/mine/ list.txt; git stash -q`;
  const harness = await BuildHarness.createApproved(script, { plan: PLAN });
  await harness.runScript("git stash apply -q");
  expect(await getAllChanges(harness)).toEqual([[], ["modified list.txt"]]);
});

test("undo PATH does not overwrite an uncommitted conflicting line unless the user selects the file", async () => {
  const harness = await BuildHarness.createApproved(`git init -q; seq 20 > list.txt; ${COMMIT}`, { plan: PLAN });
  await harness.editFile("list.txt", "15", "built");
  harness.runShell("sed -i s/built/mine/ list.txt");
  await harness.runCommand("undo list.txt");
  expect(harness.readFile("list.txt")).toBe(getText({ 15: "mine" }));
});
