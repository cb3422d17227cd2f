import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callPlanStep,
  callSubmitPlan,
  callWrite,
  createDeferredReply,
  INSTRUCTIONS,
  PLAN,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import { approveAndRun } from "./review-helpers.ts";
import { runWithFullDisk } from "./session-file.ts";

/** Runs `action` on a full disk, and expects a notice and an unchanged status. */
async function expectSaveFailure(fixture, rpc, action) {
  const [status, notices] = [rpc.status, rpc.notices.length];
  await runWithFullDisk(fixture, async () => {
    await action();
    await rpc.waitUntil("a notice", () => rpc.notices.slice(notices).some((text) => text.includes("could not save")));
  });
  expect(rpc.status).toBe(status);
}

/** Like `expectSaveFailure`, for an `action` during a turn. */
const expectSaveFailureInTurn = (fixture, rpc, action) =>
  expectSaveFailure(fixture, rpc, () => {
    action();
    return rpc.waitUntilSettled();
  });

/** Makes the model call `write`, and returns whether the file was written. */
async function canWrite({ model, project }, rpc) {
  const file = `${model.requests.length}.txt`;
  model.script(callWrite(file));
  await rpc.runPrompt("Write a file");
  return project.has(file);
}

test("on a full disk a plan is not started, cancelled, rejected or approved, and each works afterwards", async () => {
  const fixture = await createE2eFixture();
  const { pi, model } = fixture;
  const rpc = await pi.rpc();
  await rpc.runPrompt("Hello");

  await expectSaveFailure(fixture, rpc, () => rpc.prompt(`/plan ${TASK}`));
  expect(rpc.getUiRequests("set_editor_text")).toMatchObject([{ text: TASK }]);
  expect(await canWrite(fixture, rpc)).toBe(true);
  expect(model.context).not.toMatch(new RegExp(`${TASK}|${INSTRUCTIONS}`));

  await rpc.runPrompt(`/plan ${TASK}`);
  await expectSaveFailure(fixture, rpc, () => rpc.prompt("/plan exit"));

  model.script(callSubmitPlan());
  await rpc.prompt("Submit it");
  const first = await rpc.waitForConfirm();
  await expectSaveFailureInTurn(fixture, rpc, () => first.answer(true));
  for (const answer of [false, true]) {
    await rpc.prompt("/plan review");
    const again = await rpc.waitForConfirm();
    await expectSaveFailure(fixture, rpc, () => again.answer(answer));
  }
  expect(await canWrite(fixture, rpc)).toBe(false);
  expect(model.context).not.toMatch(/approved by|left plan mode/);
  await rpc.kill();

  const restarted = await pi.rpc("-c");
  expect({ status: restarted.status, notices: restarted.notices }).toEqual({ status: rpc.status, notices: [] });
  await restarted.prompt("/plan review");
  (await restarted.waitForConfirm()).answer(true);
  await restarted.waitUntilSettled();
  expect(await canWrite(fixture, restarted)).toBe(true);
});

test("on a full disk a build is not advanced, amended, undone, dropped or resumed", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const rpc = await approveAndRun(fixture, [callWrite(), callPlanStep(1, "done")]);

  const reply = createDeferredReply();
  model.script(reply.turn);
  await rpc.prompt("Go on");
  await rpc.waitUntil("the request", reply.wasRequested);
  await runWithFullDisk(fixture, () => {
    reply.resolve(callPlanStep(2, "done"));
    return rpc.waitUntilSettled();
  });
  await rpc.prompt("/plan undo");
  const undo = await rpc.waitForConfirm();
  await expectSaveFailure(fixture, rpc, () => undo.answer(true));
  await expectSaveFailure(fixture, rpc, () => rpc.prompt("/plan exit"));
  await expectSaveFailure(fixture, rpc, () => rpc.prompt("/plan Add a farewell"));
  expect([rpc.status, project.has("hello.txt")]).toEqual([expect.stringContaining("1/2"), true]);

  model.script(callSubmitPlan(REVISED_PLAN));
  await rpc.prompt("Amend it");
  const amendment = await rpc.waitForConfirm();
  await expectSaveFailureInTurn(fixture, rpc, () => amendment.answer(true));
  await expectSaveFailure(fixture, rpc, () => rpc.prompt("/plan resume"));
  expect(await canWrite(fixture, rpc)).toBe(false);
  expect(model.context.lastIndexOf("Plan mode is on")).toBeGreaterThan(model.context.lastIndexOf("Plan mode is off"));
  await rpc.kill();

  const restarted = await pi.rpc("-c");
  await restarted.runPrompt("/plan resume");
  expect(restarted.status).toContain("1/2");
});

test("a plan-only run that cannot write its plan reports an error and fails", async () => {
  const { pi, model } = await createE2eFixture();
  model.script(callSubmitPlan(PLAN));
  const program = pi.start("--plan", "-p", TASK);

  program.closeOutput();

  expect(await program.close()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could not be written to standard output"),
  });
});
