// Interactions between the verdict, the operation log, tree navigation and adoption.
import { expect, test, vi } from "vitest";
import { computeVerdict } from "../../../src/core/verification/verdict.ts";
import { withChecks } from "../../core/state/support.ts";
import { BuildHarness, COMMIT, createPlanText } from "./build-harness.ts";

const REPOSITORY = `git init -q; mkdir test; echo hay > food.txt; echo 'grep -q hay food.txt' > test/old.sh; ${COMMIT}`;
const FEED = "Feed the ibis\n   Files: `food.txt`";
const CHECKED = withChecks(createPlanText(FEED), "grep -q fish food.txt", "sh test/old.sh");

async function runChecks(harness) {
  vi.spyOn(harness.mode.gate.workspaces, "getBashKind").mockReturnValue("builtin");
  await harness.runCommand("check");
  return computeVerdict(harness.plan.build);
}

test("the trial restores a test that a later request weakened, unless that request also changed code", async () => {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; echo 1 > n.txt; echo 'grep 1 n.txt' > test/n.sh`, {
    plan: withChecks(createPlanText(FEED), "grep -q fish food.txt", "sh test/old.sh && sh test/n.sh"),
  });
  await harness.writeFile("food.txt", "hay\nfish\n");
  harness.reportStep(1);
  await harness.sendUserMessage("Count to two");
  await harness.writeFile("n.txt", "2\n");
  await harness.writeFile("test/n.sh", "grep 2 n.txt\n");
  expect((await runChecks(harness)).name).toBe("verified");

  await harness.sendUserMessage("No hay");
  await harness.writeFile("food.txt", "fish\n");
  await harness.sendUserMessage("Get it to pass");
  await harness.writeFile("test/old.sh", "true\n");

  expect((await runChecks(harness)).reason).toBe("1 finding needs your review");
  expect(await harness.runCommand("status")).toContain("test/old.sh");
  expect(await harness.listChanges()).toEqual(["modified food.txt +1 -1"]);
});

test("a later request's tests do not count as changes of an empty build", async () => {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; echo fish >> food.txt`, { plan: CHECKED });
  harness.reportStep(1);
  await harness.sendUserMessage("Add a test");
  await harness.writeFile("test/new.sh", "true\n");

  expect((await runChecks(harness)).reason).toBe("the build changed nothing");
});

test("a subagent's unsure changes alone do not verify a build", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: CHECKED });
  await (await harness.startCall("subagent", { task: "do it" }))(() => {});
  harness.runShell("echo fish >> food.txt");
  harness.reportStep(1);

  expect((await runChecks(harness)).reason).toContain("no change is attributed to the build");
});

test("the verdict becomes stale when a subagent's change to a planned file is modified", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: CHECKED });
  await (await harness.startCall("subagent", { task: "do it" }))(() => {});
  harness.runShell("echo fish >> food.txt");
  await harness.writeFile("notes.txt", "Fed\n");
  harness.reportStep(1);
  expect((await runChecks(harness)).name).toBe("verified");

  harness.runShell("echo hay > food.txt");

  expect(await harness.runCommand("status")).toContain("Not verified: 1 file changed after the checks: food.txt");
});

test("the verdict becomes stale when an unplanned unsure change is undone, but not when the file is modified", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, {
    plan: withChecks(createPlanText(FEED), "grep -q fish made.txt"),
  });
  await harness.runScript("echo fish > made.txt; echo 1 > run.log");
  await harness.writeFile("notes.txt", "Fed\n");
  harness.reportStep(1);
  await runChecks(harness);
  harness.runShell("echo 2 >> run.log");
  expect(await harness.runCommand("status")).toContain("✓ Verified");

  await harness.runCommand("undo made.txt");
  expect(await harness.runCommand("status")).toContain("Not verified: 1 file changed after the checks: made.txt");
  await harness.runCommand("redo");
  expect(await harness.runCommand("status")).toContain("✓ Verified");
});

test("navigating to before the plan offers an undo that survives a restart, and navigating back offers a restore", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: createPlanText(FEED, "Tidy up") });
  await harness.writeFile("food.txt", "fish\n");
  harness.reportStep(1);
  await harness.endRun();
  const built = harness.branch;

  await expect.poll(await harness.navigateTo([]), { timeout: 20_000 }).toContain("1 file restored");
  expect(harness.readFile("food.txt")).toBe("hay\n");
  await harness.restart();
  expect(await harness.runCommand("status")).toContain("this session has no plan");
  expect(await harness.runCommand("redo")).toContain("The redo is complete");
  expect(harness.readFile("food.txt")).toBe("fish\n");
  await harness.runCommand("undo");

  await expect.poll(await harness.navigateTo(built), { timeout: 20_000 }).toContain("1 file restored");
  expect([harness.readFile("food.txt"), harness.stepStatuses]).toEqual(["fish\n", ["done", "open"]]);
});

test("navigating to before an adoption keeps the earlier session's changes", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: createPlanText(FEED, "Tidy up") });
  await harness.writeFile("food.txt", "fish\n");
  harness.reportStep(1);
  await harness.endRun();
  Object.assign(harness, { branch: [], sessionId: "second" });
  await harness.restart();
  await harness.runCommand("resume");
  await harness.writeFile("tidy.txt", "tidy\n");

  const output = await harness.navigateTo([]);

  await expect.poll(output, { timeout: 20_000 }).toContain("1 file deleted");
  expect(output()).toContain("1 file differs from this point: tidy.txt. Run /plan diff");
  expect([harness.readFile("food.txt"), harness.readFile("tidy.txt")]).toEqual(["fish\n", undefined]);
});

test("with checkpoints disabled, /plan check runs no trial, and a file change still makes the verdict stale", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: CHECKED, settings: { checkpoints: false } });
  await harness.writeFile("food.txt", "hay\nfish\n");
  harness.reportStep(1);
  expect((await runChecks(harness)).reason).toBe("the trials have not run: the setting plan.checkpoints is false");

  harness.runShell("git checkout -q .");

  expect(await harness.runCommand("status")).toContain("Not verified: 1 file changed after the checks: food.txt");
  expect(await harness.runCommand("resume")).toContain("no longer in food.txt");
  expect(harness.storeDirectory.listFiles().filter((name) => /objects\/..\//.test(name))).toEqual([]);
});

test("tree navigation offers no undo of a build that another session owns", async () => {
  const harness = new BuildHarness(REPOSITORY);
  await harness.enterPlanMode();
  const planning = harness.branch.slice();
  await harness.approvePlan(createPlanText(FEED, "Tidy up"));
  await harness.writeFile("food.txt", "fish\n");
  harness.dispatch({ type: "lost" });

  await harness.navigateTo(planning);

  expect(await harness.runCommand("undo")).toContain("Nothing has been built");
  expect(harness.readFile("food.txt")).toBe("fish\n");
});

test("adopting a build reports its missing changes to the user and the model", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY, { plan: createPlanText(FEED, "Tidy up") });
  await harness.writeFile("food.txt", "fish\n");
  await harness.writeFile("kept.txt", "kept\n");
  await harness.writeFile("scratch.txt", "for now\n");
  await harness.runBash("rm scratch.txt");
  harness.reportStep(1);
  await harness.endRun();
  harness.runShell("git checkout -q .");
  Object.assign(harness, { branch: [], sessionId: "second" });
  await harness.restart();

  expect(await harness.runCommand("resume")).toMatch(
    /from step 2\. The build's changes are no longer in food\.txt \(step 1\)\.$/,
  );
  expect(harness.sentMessages.at(-1).content).toContain("no longer in these files: food.txt (step 1).");
});
