import { expect, test, vi } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { commitAll, runGit } from "./build-helpers.ts";
import { callBash, callPlanStep, callSubmitPlan, callWrite, TASK } from "./model-script.ts";
import { approveAndRun, approveInReview, openConfirm, openReview } from "./review-helpers.ts";

const findSummaries = (notices: string[]) => notices.filter((notice) => notice.includes("\nPlan finished"));

test("only plan_step updates progress, a failed step keeps the build open, and there is one summary", async () => {
  const fixture = await createE2eFixture();
  const { model } = fixture;
  const rpc = await approveAndRun(
    fixture,
    [callWrite(), callPlanStep(1, "done"), callPlanStep(2, "failed", "No README"), callPlanStep(3, "done")],
    "All steps are done! [DONE:2]",
  );
  expect(rpc.status).toBe("plan · building · 1/2 · 1 failed");
  expect(rpc.results).toContainEqual(
    expect.objectContaining({ isError: true, text: expect.stringContaining("no step 3") }),
  );
  expect(rpc.notices.at(-1)).toContain("stopped with 1 of 2 steps open");
  expect(model.requests).toHaveLength(3);

  model.script(callPlanStep(2, "skipped", "Not needed"));
  await rpc.runPrompt("Skip it");
  await rpc.runPrompt("Thanks");

  expect(findSummaries(rpc.notices)).toEqual([expect.stringMatching(/1\/2 · 1 skipped.*skipped: Not needed/s)]);
  expect(rpc.status).toBeUndefined();
});

test("/plan resume continues from the first open step after a crash, also in print mode", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  await (await approveAndRun(fixture, callPlanStep(1, "done"))).kill();

  const rpc = await pi.rpc("-c");
  expect(rpc.status).toContain("1/2");
  await rpc.runPrompt("/plan resume");
  expect(model.requests.at(-1)?.messages.at(-1)?.text).toContain("from step 2: Mention it");
  await rpc.close();

  model.script([callWrite("README.md"), callPlanStep(2, "done")]);
  expect(await pi.print("/plan resume", "-c")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/the plan has no checks.*Plan finished/s),
  });
  expect(project.listFiles()).toEqual(["README.md"]);
});

test("the widget shows step progress, and the summary replaces it", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture);
  fixture.model.script([callPlanStep(1, "done"), callPlanStep(2, "started")], "Pausing.", callPlanStep(2, "done"));

  await approveInReview(terminal);
  await terminal.waitForText("/plan resume");
  await terminal.waitForText(/✓ 1\. Write the greeting.*\n.*▸ 2\. Mention it/);
  terminal.submit("/plan resume");

  await terminal.waitForText("Plan finished: Greet the user");
  await terminal.waitForTextGone("2. Mention it");
  expect(terminal.screen).not.toContain("plan · building");
});

test("the widget is restored after a restart, and removed in a new session", async () => {
  const fixture = await createE2eFixture();
  await (await approveAndRun(fixture, callPlanStep(1, "done"))).close();

  const terminal = await fixture.pi.terminal({ args: ["-c"] });
  await terminal.waitForText("2. Mention it");
  terminal.submit("/new");

  await terminal.waitForTextGone("2. Mention it");
  await terminal.waitForTextGone("plan · building");
});

test("a plan without steps builds untracked", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();
  model.script(callSubmitPlan("Just write `hello.txt`."), [callWrite(), callPlanStep(1, "done")]);

  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(rpc.results.find(({ tool }) => tool === "plan_step")).toMatchObject({ isError: true });
  expect(rpc.status).toBeUndefined();
});

test("the summary compares the plan with the changed files, excluding pre-existing changes", async () => {
  const fixture = await createE2eFixture({ files: { "README.md": "", "old.txt": "", "dirty.txt": "" } });
  const { project } = fixture;
  commitAll(project);
  project.write("dirty.txt", "The user's own change");

  const rpc = await approveAndRun(fixture, [
    callWrite(),
    callBash("git mv old.txt new.txt && git -c user.name=A -c user.email=a@example.com commit -m Rename"),
    callPlanStep(1, "done"),
    callPlanStep(2, "done"),
  ]);
  await rpc.prompt("/plan status");

  const findings = "Changed but not planned: new.txt, old.txt\nPlanned but not changed: README.md";
  expect(rpc.notices.slice(-2)).toEqual([expect.stringContaining(findings), expect.stringContaining(findings)]);
});

test('scope "ask" asks once about each file outside the plan', async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "ask" } } });
  const { rpc, confirm } = await openConfirm(fixture);
  fixture.model.script(callWrite("./hello.txt"), callWrite("no.txt"), callWrite("yes.txt"), callWrite("yes.txt"));

  confirm.answer(true);
  (await rpc.waitForConfirm()).answer(false);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(fixture.project.listFiles()).toEqual(["hello.txt", "yes.txt"]);
  expect(rpc.getUiRequests("confirm")).toHaveLength(3);
});

test("a new plan blocks a write whose confirmation is still pending", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "ask" } } });
  const { rpc, confirm } = await openConfirm(fixture);
  fixture.model.script(callWrite("extra.txt"));
  confirm.answer(true);
  const question = await rpc.waitForConfirm();

  await rpc.prompt("/plan Think again");
  question.answer(true);
  await rpc.waitUntilSettled();

  expect(fixture.project.listFiles()).toEqual([]);
});

test('scope "off" lists the changed files, and does not compare them with the plan', async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "off" } } });

  const rpc = await approveAndRun(fixture, [callWrite("extra.txt"), callPlanStep(1, "done"), callPlanStep(2, "done")]);

  expect(findSummaries(rpc.notices)).toEqual([expect.stringContaining("1 file changed, +1 -0\n  extra.txt")]);
  expect(rpc.notices.join()).not.toMatch(/not planned|not changed/);
});

test("a build that a new plan replaces still reports what its commands changed", async () => {
  const fixture = await createE2eFixture();
  runGit(fixture.project, "init");
  const rpc = await approveAndRun(fixture, callBash("touch hello.txt stray.txt"));

  await rpc.runPrompt("/plan something else");

  await vi.waitFor(async () => {
    await rpc.prompt("/plan dashboard");
    expect(rpc.notices.at(-1)).toContain("Changed but not planned: `stray.txt`");
  }, 20_000);
});
