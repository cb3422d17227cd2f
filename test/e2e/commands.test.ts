import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import {
  callEnterPlanMode,
  callSubmitPlan,
  callWrite,
  countOccurrences,
  createDeferredReply,
  INSTRUCTIONS,
  TASK,
} from "./model-script.ts";
import { approveAndRun, openConfirm, REVIEW_HINT } from "./review-helpers.ts";

test("/plan sends the task verbatim, with the instructions and the options of its flags", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();
  const task = '--keep "quotes", $HOME and $&\n\n  an indented line --uc';

  await rpc.runPrompt(`/plan --uc-steps -- ${task}`);

  expect(model.requests).toHaveLength(1);
  expect(model.requests[0]?.messages.map(({ text }) => text)).toContain(task);
  expect(model.context).toContain(INSTRUCTIONS);
  expect(model.context).toContain("Ultracode-steps is on");
  expect(rpc.status).toBe("plan · read-only · drafting v1 · ultracode-steps");
});

test("/plan without arguments uses the next message as the task, and then shows the status", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();

  await rpc.prompt("/plan");
  expect(rpc.status).toContain("read-only");
  model.script(callWrite());
  await rpc.runPrompt(TASK);
  await rpc.prompt("/plan");

  expect(project.listFiles()).toEqual([]);
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
  expect(rpc.notices.at(-1)).toMatch(/Task: Add a greeting.*1 blocked call/s);
});

test("/plan followed by a newline is still the command", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();
  model.script(callWrite());

  await rpc.runPrompt(`/plan\n${TASK}`);
  expect(project.listFiles()).toEqual([]);
  expect(model.context).not.toContain("/plan");

  await rpc.prompt("/plan\nexit");
  expect(rpc.status).toBeUndefined();
});

test("mistyped commands show an error and start nothing", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();

  for (const argument of ["stauts", "--fast go", "--non-interactive go", "ultracode maybe"]) {
    await rpc.prompt(`/plan ${argument}`);
  }

  expect(rpc.notices).toEqual(Array(4).fill(expect.stringContaining("Usage: /plan")));
  expect(rpc.status).toBeUndefined();
  expect(model.requests).toEqual([]);
});

test("/plan help describes each subcommand, common ones first, without a model request", async () => {
  const { pi, model } = await createE2eFixture();

  const { code, stdout } = await pi.print("/plan help");

  const rows = stdout
    .trim()
    .split("\n")
    .map((line) => line.split(/ {2,}/));
  expect(rows.filter((row) => row.length !== 2)).toEqual([]);
  expect(rows[0][0]).toBe("/plan [<task>]");
  expect(rows.map(([form]) => form)).toEqual(
    expect.arrayContaining(["/plan undo [N|PATH], redo", "/plan --from <file>"]),
  );
  expect([code, model.requests]).toEqual([0, []]);
});

test("a second task during planning is returned to the editor", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();
  await rpc.runPrompt(`/plan ${TASK}`);

  await rpc.prompt("/plan Add a farewell");

  expect(rpc.notices.at(-1)).toContain("Already planning");
  expect(rpc.getUiRequests("set_editor_text")).toMatchObject([{ text: "Add a farewell" }]);
  expect(model.requests).toHaveLength(1);
});

test("/plan during a turn blocks that turn's write, and its task precedes queued messages", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();
  const reply = createDeferredReply();
  model.script(reply.turn);
  await rpc.prompt("Just do it");
  await rpc.waitUntil("the request", reply.wasRequested);
  await rpc.prompt("And hurry", "steer");

  await rpc.prompt(`/plan ${TASK}`);
  reply.resolve(callWrite());
  await rpc.waitUntilSettled();

  expect(project.listFiles()).toEqual([]);
  expect(JSON.stringify(model.requests[1]?.messages)).toMatch(/Research first.*Add a greeting/);
});

test("/plan during a build starts a new plan", async () => {
  const fixture = await createE2eFixture();
  const rpc = await approveAndRun(fixture);
  fixture.model.script(callWrite());

  await rpc.runPrompt("/plan Add a farewell");
  await rpc.prompt("/plan dashboard");

  expect(fixture.project.listFiles()).toEqual([]);
  expect(rpc.notices.at(-1)).toContain("2 plans · 1 approved");
});

test("/plan exit aborts the running turn before it disables the gate, and notifies the model once", async () => {
  const { pi, model, project } = await createE2eFixture();
  const rpc = await pi.rpc();
  const reply = createDeferredReply();
  model.script(reply.turn, callWrite("later.txt"));
  await rpc.prompt(`/plan ${TASK}`);
  await rpc.waitUntil("the request", reply.wasRequested);

  await rpc.prompt("/plan EXIT");
  reply.resolve(callWrite("from-the-stopped-turn.txt"));
  expect(rpc.status).toBeUndefined();
  await rpc.runPrompt("Write later.txt");

  expect(project.listFiles()).toEqual(["later.txt"]);
  expect(countOccurrences(model.context, "left plan mode")).toBe(1);
});

test("a task queued behind a compaction is not sent after plan mode exits", async () => {
  const slowCompaction = createCompanionExtension(`
    pi.on("session_before_compact", async ({ signal }, { ui }) => {
      await ui.confirm("Compact?", "", { signal });
      return { cancel: true };
    });`);
  const { pi, model } = await createE2eFixture({
    extensions: [slowCompaction],
    settings: { compaction: { keepRecentTokens: 1 } },
  });
  const rpc = await pi.rpc();
  await rpc.runPrompt("Hello");
  await rpc.runPrompt("Hello again");
  const compacting = rpc.send({ type: "compact" });
  await rpc.waitForConfirm();
  const planning = rpc.prompt(`/plan ${TASK}`);
  await rpc.waitUntil("the gate", () => rpc.status);

  await Promise.allSettled([rpc.prompt("/plan exit"), planning, compacting]);

  expect(rpc.getUiRequests("set_editor_text")).toMatchObject([{ text: TASK }]);
  expect(model.requests).toHaveLength(2);
});

test("/plan cancel during a review makes a later approval stale", async () => {
  const fixture = await createE2eFixture();
  const { rpc, confirm } = await openConfirm(fixture);

  await rpc.prompt("/plan cancel");
  confirm.answer(true);
  await rpc.prompt("/plan status");

  expect(rpc.results).toMatchObject([{ details: { status: "stale" } }]);
  expect(rpc.notices.at(-1)).toContain("no decision");
  expect(fixture.model.requests).toHaveLength(1);
});

test("no plan starts if submit_plan is not an active tool", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc("--tools", "read,enter_plan_mode");

  await rpc.prompt(`/plan ${TASK}`);
  expect(rpc.notices).toEqual([expect.stringContaining("submit_plan is not an active tool")]);
  model.script(callEnterPlanMode());
  await rpc.runPrompt(TASK);

  expect(rpc.results).toMatchObject([{ details: { entered: false, reason: "cannot-submit" } }]);
  expect(rpc.status).toBeUndefined();
});

test("without plan_step, the review warns that its checks will not run", async () => {
  const { pi, model } = await createE2eFixture({ settings: { plan: { checks: ["npm test"] } } });
  const rpc = await pi.rpc("--tools", "read,submit_plan");
  model.script(callSubmitPlan());

  await rpc.prompt(`/plan ${TASK}`);

  expect((await rpc.waitForConfirm()).message).toContain("npm test (skipped while plan_step is inactive)");
});

test("a parameter overrides a toggle, a toggle overrides a variable, and a new session resets the toggles", async () => {
  const { pi, model } = await createE2eFixture({ env: { PI_PLAN_ULTRACODE: "Yes", PI_PLAN_NONINTERACTIVE: "1" } });
  const rpc = await pi.rpc();
  for (const toggle of ["ultracode off", "steps-ultracode on", "auto-submit on"]) await rpc.prompt(`/plan ${toggle}`);

  model.script(callEnterPlanMode({ ultracodeSteps: false }));
  await rpc.runPrompt(TASK);
  expect(rpc.status).toBe("plan · read-only · drafting v1 · auto-submit");

  await rpc.send({ type: "new_session" });
  expect(rpc.status).toBeUndefined();
  model.script(callTool("enter_plan_mode", { task: TASK, autoSubmit: true }));
  await rpc.runPrompt(TASK);
  expect(rpc.status).toBe("plan · read-only · drafting v1 · ultracode");
});

test("subcommands autocomplete, and a complete one runs on the first Enter", async () => {
  const { pi } = await createE2eFixture();
  const terminal = await pi.terminal();

  terminal.type("/plan ");
  await terminal.waitForText(/^ ?\/plan/m);
  terminal.type("sta");
  await terminal.waitForText("Show the state of the plan");
  terminal.type("tus");
  await terminal.waitForTextGone("Show the state of the plan");
  terminal.press("enter");

  await terminal.waitForText("this session has no plan");
});

test("the shortcut toggles plan mode, and confirms before it aborts a turn", async () => {
  const { pi, model } = await createE2eFixture();
  const terminal = await pi.terminal();
  const reply = createDeferredReply();
  model.script(reply.turn);

  terminal.press("ctrl+alt+p");
  await terminal.waitForText("plan · read-only");
  terminal.press("ctrl+alt+p");
  await terminal.waitForTextGone("plan · read-only");

  terminal.submit(`/plan ${TASK}`);
  await terminal.waitUntil("the request", reply.wasRequested);
  terminal.press("ctrl+alt+p");
  await terminal.waitForText("The running turn will be stopped");
  terminal.press("escape");
  await terminal.waitForTextGone("Leave plan mode?");
  expect(terminal.screen).toContain("plan · read-only");

  terminal.press("ctrl+alt+p");
  await terminal.waitForText("Leave plan mode?");
  await terminal.pressUntil("enter", () => !terminal.hasText("plan · read-only"));
});

test("a configured shortcut confirms before it discards a plan under review", async () => {
  const { pi, model } = await createE2eFixture({ settings: { plan: { shortcut: "ctrl+alt+o" } } });
  const terminal = await pi.terminal();
  model.script(callSubmitPlan());

  terminal.press("ctrl+alt+o");
  await terminal.waitForText("plan · read-only");
  terminal.submit(TASK);
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("escape", "v1 not approved");
  terminal.press("ctrl+alt+o");

  await terminal.waitForText("A plan awaits your decision");
});
