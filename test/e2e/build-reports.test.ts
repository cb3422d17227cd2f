// Tests promise 5 in its edge cases: reports after a crash, a partial undo, or a write that no snapshot records.
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  commitAll,
  confirmRestore,
  createPlanText,
  findLastResult,
  readProjectContents,
  runBuild,
  runCommand,
  runGit,
  startBuild,
  withChecks,
} from "./build-helpers.ts";
import { createSessionCommandsExtension } from "./companion-extensions.ts";
import { callBash, callPlanStep, callSubmitPlan, createDeferredReply, TASK } from "./model-script.ts";
import { approveInReview, openReview } from "./review-helpers.ts";

const FEED = withChecks(createPlanText("Feed the ibis\n   Files: `food.txt`"), "grep -q fish food.txt");
const FED = [callWriteFile("food.txt", "fish\n"), callStepDone(1)];

test("a change after the checks invalidates the verdict, during a turn and after a crash", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const closing = createDeferredReply();
  const { rpc: first } = await startBuild(fixture, FEED, FED, callBash("echo hay > food.txt"), closing.turn);
  await first.waitUntil("the last request", closing.wasRequested);
  expect(await runCommand(first, "/plan status")).toContain("Not verified: 1 file changed after the checks: food.txt");
  await first.kill();

  const rpc = await pi.rpc("-c");
  expect(await runCommand(rpc, "/plan status")).toContain("finished, not verified");
  model.script(callWriteFile("later.txt", "Another task"));
  await rpc.runPrompt("Something else");
  await confirmRestore(rpc, "/plan undo");
  expect(project.listFiles()).toEqual(["later.txt"]);
});

test("a build that ended unverified offers /plan check, and /plan resume also reruns the checks", async () => {
  const fixture = await createE2eFixture();
  const rpc = await runBuild(fixture, FEED, FED, callWriteFile("food.txt", "more fish\n"));
  expect(rpc.notices.at(-1)).toMatch(/Not verified: 1 file changed after.*\/plan check to rerun the checks/s);
  fixture.model.script(callStepDone(1));

  await rpc.runPrompt("/plan resume");

  expect(fixture.model.context).toContain("report the last step as done");
  expect(rpc.notices.at(-1)).toContain("✓ Verified");
  expect(await runCommand(rpc, "/plan resume")).toContain("nothing to resume");
});

test("without snapshot manifests, a build still lists its changes, and undo reports the missing data", async () => {
  const fixture = await createE2eFixture({ files: { "food.txt": "hay\n", "water.txt": "dew\n" } });
  const plan = createPlanText("Feed the ibis\n   Files: `food.txt`, `water.txt`", "Rest");
  await (await runBuild(fixture, plan, [callBash("echo rain > water.txt"), ...FED])).close();
  rmSync(fixture.agent.resolve("pi-plan/checkpoints"), { recursive: true });

  const rpc = await fixture.pi.rpc("-c");
  const status = await runCommand(rpc, "/plan status");

  expect(status).toMatch(/2 files changed, all in the plan\n +food\.txt\n +water\.txt/);
  expect(await runCommand(rpc, "/plan diff")).toMatch(
    /food\.txt\n# Its stored copy is missing.*water\.txt\n# Its stored copy is missing/s,
  );
  expect(await runCommand(rpc, "/plan undo")).toMatch(/nothing to undo.*food\.txt \(its stored copy is missing/s);
});

test.skipIf(process.platform !== "linux")(
  "a diff that skipped a file does not claim that no file changed (Linux)",
  async () => {
    const rpc = await runBuild(await createE2eFixture(), createPlanText("Feed the ibis"), [
      callBash("touch $(printf 'caf\\351')"),
      callStepDone(1),
    ]);

    expect(await runCommand(rpc, "/plan diff")).toMatch(
      /^Changes to caf. could not be detected.*\nNo other change was detected.$/,
    );
  },
);

test("checks that passed before a dropped amendment no longer count", async () => {
  const fixture = await createE2eFixture();
  const { rpc } = await startBuild(fixture, FEED, FED, callBash("echo hay > food.txt"), callRevisePlan("Feed", "Wash"));
  (await rpc.waitForConfirm()).answer(false);
  await rpc.waitUntilSettled();

  await rpc.runPrompt("/plan resume");

  expect(await runCommand(rpc, "/plan status")).not.toContain("Verified");
  expect(rpc.status).toContain("not checked yet");
});

test("the status shows the user's later edit, and the model is notified of the results of an undo and a redo", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const rpc = await runBuild(fixture, FEED, [callWriteFile("a.txt", ""), callWriteFile("b.txt", ""), ...FED]);
  project.write("food.txt", "mine\n");
  expect(await runCommand(rpc, "/plan status")).toMatch(/Not verified: 1 file changed after the checks: food\.txt/);

  const { question } = await confirmRestore(rpc, "/plan undo", () => project.write("b.txt", "mine"));
  await confirmRestore(rpc, "/plan redo");
  await rpc.runPrompt("Where are we?");

  expect(question).toContain("food.txt (the build created it, and it has changed since)");
  expect(model.context).toMatch(/were skipped: food\.txt.*b\.txt \(it changed after the preview was computed/s);
  expect(model.context).toMatch(/reversed their last undo.*no step to report/s);
  expect(await runCommand(rpc, "/plan status")).toContain("finished, not verified");
});

test("a check that failed is named even if the model then reports the step as failed", async () => {
  const rpc = await runBuild(
    await createE2eFixture(),
    FEED,
    [callWriteFile("food.txt", "hay"), callStepDone(1)],
    callPlanStep(1, "failed", "No fish"),
  );

  expect(rpc.notices.at(-1)).toMatch(/not verified: grep -q fish food\.txt failed/);
});

test("a failed edit inside a script blocks the step report in the same message", async () => {
  const fixture = await createE2eFixture({ settings: { defaultTools: ["codemode", "edit"] } });
  const script = `await tools.edit({ path: "absent.txt", edits: [{ oldText: "a", newText: "b" }] }).catch(() => {});`;

  const rpc = await runBuild(fixture, FEED, [callTool("codemode", { code: script }), callStepDone(1)]);

  expect(findLastResult(rpc, "plan_step")?.text).toContain("not marked done");
});

test("a git-ignored planned file is tracked and undone, whichever tool changes it", async () => {
  const fixture = await createE2eFixture({ files: { ".gitignore": ".env\n", ".env": "COLOUR=grey\n" } });
  commitAll(fixture.project);
  const rpc = await runBuild(fixture, createPlanText("Whiten it\n   Files: `.env`"), [
    callBash("echo COLOUR=white > .env"),
    callStepDone(1),
  ]);
  expect(rpc.notices.at(-1)).toMatch(/1 file changed, \+1 -1, all in the plan/);

  await confirmRestore(rpc, "/plan undo");

  expect(fixture.project.read(".env")).toBe("COLOUR=grey\n");
});

test("writes into .git and into a sibling worktree are listed as not undoable", async () => {
  const fixture = await createE2eFixture({ files: { "food.txt": "hay\n" } });
  commitAll(fixture.project);
  runGit(fixture.project, "worktree", "add", "../beside");
  const writes = [
    callWriteFile(".git/hooks/pre-commit", ""),
    callWriteFile("../beside/food.txt", "fish\n"),
    callWriteFile("a.txt", ""),
  ];
  const rpc = await runBuild(fixture, createPlanText("Feed the ibis\n   Files: `food.txt`"), [
    ...writes,
    callStepDone(1),
  ]);
  const summary = rpc.notices.at(-1);

  const { question } = await confirmRestore(rpc, "/plan undo");

  expect(summary).toMatch(/3 files changed.*Not covered by diff and undo: \.git\/hooks\/pre-commit, .*beside\/food/s);
  expect(summary).not.toMatch(/Planned but not changed/);
  expect(question).toMatch(/Skip:.*pre-commit.*beside\/food\.txt \(it is outside the recorded directory\)/s);
});

test("navigating to before two builds names the files of the first, although the second was undone", async () => {
  const fixture = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const rpc = await runBuild(fixture, FEED, FED);
  fixture.model.script(callSubmitPlan(createPlanText("Count the herons")), [
    callWriteFile("herons.txt", "7"),
    callStepDone(1),
  ]);
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  await confirmRestore(rpc, "/plan undo");

  expect(await runCommand(rpc, "/goto user 1")).toContain("1 file differs from this point: food.txt");
});

test("navigating to before the model entered plan mode offers an undo, and the conversation continues from there", async () => {
  const { pi, model, project } = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc();
  model.script(callTool("enter_plan_mode", { task: TASK }), callSubmitPlan(FEED), FED);
  await rpc.prompt(TASK);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  const { report } = await confirmRestore(rpc, "/goto user 1");
  model.script(callWriteFile("other.txt", ""));
  await rpc.runPrompt("Try it another way");

  expect(report).toContain("1 file deleted");
  expect(project.listFiles()).toEqual(["other.txt"]);
  expect(await runCommand(rpc, "/plan dashboard")).toContain(TASK);
});

test("on a small terminal the verdict and undo options stay visible, and the navigation notice survives the redraw", async () => {
  const fixture = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const terminal = await openReview(fixture, { plan: FEED, columns: 80, rows: 24 });
  fixture.model.script([callBash("touch {1,2,3}{0,1,2,3,4,5,6,7,8,9}.txt"), ...FED]);
  await approveInReview(terminal);
  await terminal.waitForText(/Verified.*and \d+ more.*Next: \/plan diff, \/plan undo/s);

  terminal.submit("/plan undo");
  await terminal.waitForText(/Undo the whole build\?.*31 of 31 files selected.*\[x\] 10\.txt.*y confirm/s);
  await terminal.pressUntil("escape", () => !terminal.hasText("Undo the whole build?"));
  terminal.submit("/goto assistant 1");
  await terminal.waitForText(/to this point in the session\?.*31 of 31 files selected/s);
  await terminal.pressUntil("escape", () => !terminal.hasText("y confirm"));

  await terminal.waitForText(/Navigated.*Navigating the session tree restored no file/s);
  expect(Object.keys(readProjectContents(fixture.project))).toHaveLength(31);
});

test("a verified build that is undone and redone from a later plan is verified again", async () => {
  const rpc = await runBuild(await createE2eFixture(), FEED, FED);
  await rpc.runPrompt("/plan Something else");
  await rpc.prompt("/plan exit");

  await confirmRestore(rpc, "/plan undo");
  await confirmRestore(rpc, "/plan redo");

  expect(await runCommand(rpc, "/plan dashboard")).toContain("finished, verified");
  expect(await runCommand(rpc, "/plan resume")).toContain("nothing to resume");
});
