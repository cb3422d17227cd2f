import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Directory } from "../../support/directory.ts";
import { BuildHarness, COMMIT, createPlanText } from "./build-harness.ts";

const REPOSITORY = `git init -q; echo a > a.txt; echo b > b.txt; ${COMMIT}`;

/** Simulates a crash between the first and the second file of an undo. */
async function interruptUndo() {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  const atApproval = harness.readFiles();
  await harness.runScript("echo built | tee a.txt > b.txt");
  harness.reportStep(1);
  const atEnd = harness.readFiles();
  await harness.runCommand("undo 1");
  harness.branch.length = harness.branch.findIndex(({ data }) => data.type === "restoring") + 1;
  harness.runShell("echo built > b.txt; echo half > .pi-plan-draft-1");
  await harness.restart();
  expect(harness.notices.at(-1)).toContain("was interrupted");
  return { harness, atApproval, atEnd };
}

test("an interrupted undo can be completed", async () => {
  const { harness, atApproval } = await interruptUndo();
  await harness.runCommand("undo 1");
  expect([harness.readFiles(), harness.stepStatuses[0]]).toEqual([atApproval, "open"]);
});

test("an interrupted undo can be reversed by a redo", async () => {
  const { harness, atEnd } = await interruptUndo();
  await harness.runCommand("redo");
  expect([harness.readFiles(), harness.stepStatuses[0]]).toEqual([atEnd, "done"]);
});

test("resuming after an interrupted undo names the files that it did not restore", async () => {
  const { harness } = await interruptUndo();
  await harness.runCommand("resume");
  expect(harness.notices.at(-1)).toContain("The undo did not finish: b.txt kept the build's changes.");
  expect(harness.sentMessages.at(-1).content).toContain("still contain changes of the reopened steps: b.txt.");
});

/** Mounts a small disk at `name`, or skips the test. Returns functions that fill and unmount it. */
function mountSmallDisk(home, name, skip) {
  const directory = home.createSubdirectory(name);
  const mounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", directory.path]).status === 0;
  if (!mounted) home.remove();
  skip(!mounted, "mounting a small disk needs root");
  return {
    fill: () => expect(() => writeFileSync(directory.resolve("filler"), Buffer.alloc(2 ** 21))).toThrow(/ENOSPC/),
    unmount: () => spawnSync("umount", ["--lazy", directory.path]),
  };
}

test("on a full disk an undo reports the error, leaves files intact, and can be retried", async ({ skip }) => {
  const home = Directory.createTemporary();
  const disk = mountSmallDisk(home, "project", skip);
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; echo filler > .gitignore; seq 9000 > a.txt`, {
    home,
  });
  onTestFinished(disk.unmount);
  const atApproval = harness.readFiles();
  await harness.runScript("echo built > a.txt");
  const atEnd = harness.readFiles();
  disk.fill();
  expect(await harness.runCommand("undo")).toContain("a.txt (the disk is full)");
  harness.runShell("rm filler");
  expect(harness.readFiles()).toEqual(atEnd);
  await harness.runCommand("undo");
  expect(harness.readFiles()).toEqual(atApproval);
});

test("when the store's disk is full, changes are still reported, and no irreversible undo runs", async ({ skip }) => {
  const home = Directory.createTemporary();
  const disk = mountSmallDisk(home, "agent", skip);
  const harness = await BuildHarness.createApproved(REPOSITORY, {
    home,
    plan: createPlanText("Change them\n   Files: `a.txt`, `b.txt`"),
  });
  onTestFinished(disk.unmount);
  disk.fill();
  await harness.runScript("echo built > a.txt");
  await harness.writeFile("b.txt", "written\n");
  expect(await harness.runCommand("status")).toMatch(/2 files changed.*all in the plan/);
  expect(await harness.runCommand("undo")).toMatch(/nothing to undo.*would be irreversible/s);
  harness.runShell("rm ../agent/filler");
  await harness.runCommand("undo");
  expect(harness.runShell("git status --short")).toBe("");
});

test("unsaved changes are reported, and are saved once the session is writable", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  harness.isSessionDiskFull = true;
  await harness.writeFile("a.txt", "built\n");
  expect(await harness.runCommand("status")).toContain("1 file changed");
  await harness.runCommand("undo");
  expect(harness.readFile("a.txt")).toBe("built\n");
  harness.isSessionDiskFull = false;
  await harness.runCommand("status");
  await harness.restart();
  await harness.runCommand("undo");
  expect(harness.readFile("a.txt")).toBe("a\n");
});

test("an ordinary event fails while the backlog is unsaved, and is saved after it", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  const entryCount = harness.branch.length;
  harness.isSessionDiskFull = true;
  await harness.writeFile("a.txt", "built\n");
  expect([harness.plan.log.length, harness.reportStep(1), harness.stepStatuses[0]]).toEqual([1, "unsaved", "open"]);

  harness.isSessionDiskFull = false;

  expect(harness.reportStep(1)).toBe("applied");
  expect(harness.branch.slice(entryCount).map(({ data }) => data.type)).toEqual(["logged", "stepped"]);
});

test("tree navigation copies an unsaved change to the new branch once", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  const branchAtApproval = harness.branch.slice();
  harness.onConfirm = () => false;
  harness.isSessionDiskFull = true;
  await harness.writeFile("a.txt", "built\n");
  await harness.endRun();
  harness.isSessionDiskFull = false;

  await harness.navigateTo(branchAtApproval);
  await harness.runCommand("status");
  await harness.restart();

  expect(harness.plan.log).toHaveLength(1);
});

function corruptStoreFiles(harness, pattern) {
  for (const file of harness.storeDirectory.listFiles().filter((name) => pattern.test(name))) {
    const bytes = readFileSync(harness.storeDirectory.resolve(file));
    chmodSync(harness.storeDirectory.resolve(file), 0o600);
    writeFileSync(harness.storeDirectory.resolve(file), bytes.fill(7, 10, 16));
  }
}

test("undo reports a corrupt blob and restores the other files", async () => {
  const harness = await BuildHarness.createApproved("echo a > a.txt");
  corruptStoreFiles(harness, /objects/);
  harness.runShell("echo b > b.txt");
  await harness.runScript("echo built | tee a.txt > b.txt");
  expect(await harness.runCommand("undo")).toContain("a.txt (its stored copy is missing or damaged)");
  expect([harness.readFile("a.txt"), harness.readFile("b.txt")]).toEqual(["built\n", "b\n"]);
});

test("the workspace report warns of a corrupt baseline snapshot", async () => {
  const harness = new BuildHarness(REPOSITORY);
  await harness.enterPlanMode();
  corruptStoreFiles(harness, /records/);
  await harness.restart();
  expect((await harness.readWorkspaceChanges()).coverageWarnings).toEqual([expect.stringContaining("damaged")]);
});

const PRUNE = "git commit -qa --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now";

test("the status reports a base commit that one command replaced and pruned", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { limits: { maxFullCopyFiles: -1 } });
  await harness.runScript(`echo built > a.txt; ${PRUNE}`);
  expect(await harness.runCommand("status")).toMatch(
    /known to have changed.*the base commit of a snapshot no longer exists/s,
  );
});

test.each([PRUNE, "rm -rf .git"])("a small repository's snapshots survive `%s`", async (script) => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  await harness.runScript(`echo built > a.txt; ${script}`);
  await harness.runCommand("undo");
  expect(harness.readFile("a.txt")).toBe("a\n");
});
