// Race conditions between the user and the model.
import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callEnterPlanMode,
  callSubmitPlan,
  callWrite,
  createDeferredReply,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import {
  approveAndRun,
  approveInReview,
  openConfirm,
  openReview,
  REVIEW_HINT,
  typeInTextBox,
} from "./review-helpers.ts";
import { readSession } from "./session-file.ts";

/** Sends `prompt`, waits for the model request, and returns its deferred reply. */
async function startPendingTurn({ model }, rpc, prompt) {
  const reply = createDeferredReply();
  model.script(reply.turn);
  await rpc.prompt(prompt);
  await rpc.waitUntil("the request", reply.wasRequested);
  return reply;
}

const findLastGateNotification = ({ context }) => context.match(/plan mode is (on|off)|left plan mode/gi).at(-1);

test("a plan submitted while a message is queued is not shown, and the model reads the message first", async () => {
  const fixture = await createE2eFixture();
  const { pi, model } = fixture;
  const rpc = await pi.rpc();

  for (const [prompt, behaviour] of [
    [`/plan ${TASK}`, "steer"],
    ["Go on", "followUp"],
  ]) {
    const reply = await startPendingTurn(fixture, rpc, prompt);
    await rpc.prompt(`Mind the ${behaviour}`, behaviour);
    reply.resolve(callSubmitPlan());
    await rpc.waitUntilSettled();
    expect(rpc.results.at(-1)).toMatchObject({ details: { status: "stale" } });
    expect(model.requests.at(-1).messages.at(-1).text).toBe(`Mind the ${behaviour}`);
  }

  expect(rpc.getUiRequests("confirm")).toEqual([]);
  expect(model.requests).toHaveLength(4);
});

test("a message sent during the countdown suspends auto-submit until the model has read it", async () => {
  const fixture = await createE2eFixture({
    env: { PI_PLAN_AUTO_SUBMIT: "1" },
    settings: { plan: { autoSubmitSeconds: 2 } },
  });
  const { model, project } = fixture;
  const { rpc } = await openConfirm(fixture);
  model.script(callSubmitPlan(REVISED_PLAN), callWrite());

  await rpc.prompt("Make it warm", "followUp");
  await rpc.waitUntilSettled();

  expect(rpc.results.map(({ details }) => details?.status)).toEqual(["stale", "approved", undefined]);
  expect(model.requests[1].messages.at(-1).text).toBe("Make it warm");
  expect(project.listFiles()).toEqual(["hello.txt"]);
});

test("a stale notification does not misinform the model about the current state", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const { rpc } = await openConfirm(fixture);
  await rpc.send({ type: "abort" });

  // The approval stays in Pi's queue during an abort and the start of another plan.
  await startPendingTurn(fixture, rpc, "Think again");
  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntil("the build", () => rpc.status?.includes("0/2"));
  await rpc.send({ type: "abort" });
  await rpc.runPrompt("/plan Add a farewell");
  expect(findLastGateNotification(model)).toBe("Plan mode is on");

  // Pi defers the exit notification until the model has re-entered plan mode.
  await rpc.prompt("/plan exit");
  const reply = await startPendingTurn(fixture, rpc, "/plan resume");
  await rpc.prompt("/plan exit");
  model.script(callWrite());
  reply.resolve(callEnterPlanMode());
  await rpc.waitUntilSettled();
  expect(findLastGateNotification(model)).toBe("Plan mode is on");
  expect(project.listFiles()).toEqual([]);
});

test("after a crash in an amendment's review, the model is notified that the gate is disabled", async () => {
  const fixture = await createE2eFixture();
  const crashed = await approveAndRun(fixture);
  fixture.model.script(callSubmitPlan(REVISED_PLAN));
  await crashed.prompt("Amend it");
  await crashed.waitForConfirm();
  await crashed.kill();

  await (await fixture.pi.rpc("-c")).runPrompt("Go on");

  expect(fixture.model.context).toMatch(/Plan mode is off.*Plan mode is on.*is paused for an amendment/s);
});

test("a comment added during a revision stays pending, and is sent with the approval", async () => {
  const fixture = await createE2eFixture();
  const { model } = fixture;
  const terminal = await openReview(fixture);
  const revising = createDeferredReply();
  model.script(revising.turn);
  await typeInTextBox(terminal, "n", "Too cold");
  terminal.press("enter");
  await terminal.waitUntil("the request", revising.wasRequested);
  await terminal.waitForText("revising v1");

  terminal.submit("/plan review");
  await terminal.waitForText(REVIEW_HINT);
  await typeInTextBox(terminal, "c", "Keep it short");
  terminal.press("enter");
  await terminal.waitForText(REVIEW_HINT);
  revising.resolve(callSubmitPlan(REVISED_PLAN));
  await terminal.waitForText("a warm greeting");

  expect(terminal.screen).toContain("Too cold");
  expect(terminal.screen).not.toMatch(/changed +Keep it short/);
  await approveInReview(terminal);
  await terminal.waitForText("Done.");
  expect(model.context).toMatch(/approved by the user.*Comment: Keep it short/s);
});

test("a question is queued behind the dashboard, and trailing keystrokes do not answer it", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "ask" } } });
  const { model, project } = fixture;
  const terminal = await openReview(fixture);
  const building = createDeferredReply();
  model.script(building.turn);
  await approveInReview(terminal);
  await terminal.waitUntil("the request", building.wasRequested);
  terminal.submit("/plan dashboard");
  await terminal.waitForText("q close");

  building.resolve(callWrite("unplanned.txt"));
  await terminal.waitUntil("the call", () => readSession(fixture).includes("unplanned.txt"));
  await terminal.pressUntil("enter", "v1 approved by you");
  await terminal.pressUntil("q", "Change a file outside the plan?");
  terminal.submit("你好");
  await terminal.waitForText("Enter was ignored because you were typing");
  expect(project.listFiles()).toEqual([]);

  await terminal.pressUntil("escape", "Done.");
  expect(project.listFiles()).toEqual([]);
});
