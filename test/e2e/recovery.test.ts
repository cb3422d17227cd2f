import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import type { Rpc } from "../support/rpc.ts";
import { createCompanionExtension, createSessionCommandsExtension } from "./companion-extensions.ts";
import { callPlanStep, callSubmitPlan, callWrite, countOccurrences, INSTRUCTIONS, PLAN, TASK } from "./model-script.ts";
import { approveAndRun, openConfirm } from "./review-helpers.ts";
import { corruptSessionLine, readSession, writeSession } from "./session-file.ts";

async function forkAtLastPrompt(rpc: Rpc) {
  const { messages } = (await rpc.send({ type: "get_fork_messages" })) as { messages: { entryId: string }[] };
  await rpc.send({ type: "fork", entryId: messages.at(-1)?.entryId ?? "" });
}

test("after a crash in the review, the gate is enabled and the plan can be approved", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  await (await openConfirm(fixture)).rpc.kill();

  const rpc = await pi.rpc("-c");
  expect(rpc.status).toContain("read-only");
  model.script(callWrite());
  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(model.context).toContain(PLAN);
});

test("the gate persists across a reload, a clone and a fork, but not into a new session", async () => {
  const { pi, model, project } = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc();
  await rpc.runPrompt(`/plan ${TASK}`);
  const tryToWrite = (file: string) => {
    model.script(callWrite(file));
    return rpc.runPrompt(`Write ${file}`);
  };

  await rpc.prompt("/restart");
  await tryToWrite("reloaded.txt");
  await rpc.send({ type: "clone" });
  await tryToWrite("cloned.txt");
  await forkAtLastPrompt(rpc);
  await tryToWrite("forked.txt");
  expect(rpc.status).toContain("read-only");
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);

  await rpc.send({ type: "new_session" });
  await tryToWrite("new.txt");
  expect(rpc.status).toBeUndefined();
  expect(project.listFiles()).toEqual(["new.txt"]);
});

test("navigating to before the approval enables the gate, and navigating back disables it", async () => {
  const fixture = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const { model, project } = fixture;
  const rpc = await approveAndRun(fixture, callPlanStep(1, "done"));

  await rpc.prompt("/goto assistant 1");
  model.script(callWrite("early.txt"));
  await rpc.runPrompt("Go on");
  expect(rpc.status).toContain("read-only");
  expect(model.context).not.toContain("approved by");

  await rpc.prompt("/goto assistant 3");
  model.script(callWrite("late.txt"));
  await rpc.runPrompt("Go on");
  expect(rpc.status).toContain("1/2");
  expect(project.listFiles()).toEqual(["late.txt"]);
});

test("returning to the task's message, by the tree or a fork, plans the edited task", async () => {
  const { pi, model } = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc();
  await rpc.runPrompt(`/plan ${TASK}`);

  await rpc.prompt("/goto user 1");
  await rpc.runPrompt("Add a farewell");
  await rpc.prompt("/plan status");
  expect(rpc.notices.at(-1)).toContain("Task: Add a farewell");

  await forkAtLastPrompt(rpc);
  await rpc.runPrompt("/plan Add a wave");
  await rpc.prompt("/plan status");
  expect(rpc.notices.at(-1)).toContain("Task: Add a wave");
  expect(model.context).not.toMatch(/Add a (greeting|farewell)/);
});

test("plan mode works with no session file", async () => {
  const fixture = await createE2eFixture();
  const { rpc, confirm } = await openConfirm(fixture, "--no-session");
  fixture.model.script(callWrite());

  confirm.answer(true);
  await rpc.waitUntilSettled();

  expect(fixture.project.listFiles()).toEqual(["hello.txt"]);
  expect(fixture.agent.listFiles().filter((file) => file.endsWith(".jsonl"))).toEqual([]);
});

test.for([
  ["a truncated line", (line: string) => line.slice(0, 60), "could not be read"],
  ["a newer format", (line: string) => line.replace(/"v":\d+/, '"v":99'), "newer pi-plan"],
] as const)("%s in the session file arms the gate until /plan exit", async ([, change, cause]) => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  await (await approveAndRun(fixture)).close();
  corruptSessionLine(fixture, '"type":"approved"', change);

  const corrupted = await pi.rpc("-c");
  expect(corrupted.notices).toContainEqual(expect.stringMatching(`${cause}.*/plan exit`));
  model.script(callWrite());
  await corrupted.runPrompt("Go on");
  expect(project.listFiles()).toEqual([]);
  expect(model.context.lastIndexOf(INSTRUCTIONS)).toBeGreaterThan(model.context.lastIndexOf("approved by"));
  await corrupted.prompt("/plan exit");
  await corrupted.close();

  const repaired = await pi.rpc("-c");
  expect({ status: repaired.status, notices: repaired.notices }).toEqual({ status: undefined, notices: [] });
});

test("a plan whose only event is corrupt keeps the gate enabled", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const planning = await pi.rpc();
  await planning.runPrompt(`/plan ${TASK}`);
  await planning.close();
  const whole = readSession(fixture);

  for (const change of [(line) => line.slice(0, 90), (line) => line.replace('"task"', '"tusk"'), () => ""]) {
    writeSession(fixture, whole);
    corruptSessionLine(fixture, '"type":"entered"', change);
    model.script(callWrite());
    expect(await pi.print("Go on", "-c")).toMatchObject({ code: 1, stderr: expect.stringContaining("/plan exit") });
  }

  expect(project.listFiles()).toEqual([]);
});

test("a session of pandi-plan continues in the same phase", async () => {
  const snapshot = { planId: "old", task: TASK, active: true, status: "planning", submissions: 1, rejections: 0 };
  const pandi = createCompanionExtension(`
    pi.registerCommand("pandi", { handler: async (data) => pi.appendEntry("plan-state", JSON.parse(data)) });`);
  const { pi, model, project } = await createE2eFixture({ extensions: [pandi] });
  const old = await pi.rpc();
  await old.runPrompt("Hello");
  await old.prompt(`/pandi ${JSON.stringify({ ...snapshot, submissions: 0 })}`);
  await old.prompt(`/pandi ${JSON.stringify({ ...snapshot, lastPlan: PLAN, ultracode: true })}`);
  await old.close();

  const rpc = await pi.rpc("-c");
  expect(rpc.status).toBe("plan · read-only · v1 in review · ultracode");
  model.script(callWrite());
  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(countOccurrences(model.context, PLAN)).toBe(1);
  await rpc.close();
  expect((await pi.rpc("-c")).status).toContain("0/2");
});

test("other extensions can read the state from pi.events and from pandi-plan's guard", async () => {
  const listener = createCompanionExtension(`
    const heard = [];
    pi.events.on("pi-plan:state", ({ cause, gated }) => {
      heard.push([cause, gated, globalThis[Symbol.for("pandi-plan.plan-mode.guard")].isActive()]);
    });
    pi.registerCommand("heard", { handler: async (_, { ui }) => ui.notify(JSON.stringify(heard)) });`);
  const { pi, model } = await createE2eFixture({ extensions: [listener] });
  const rpc = await pi.rpc();
  await rpc.send({ type: "new_session" });
  model.script(callSubmitPlan());

  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  await rpc.prompt("/heard");

  expect(JSON.parse(rpc.notices.at(-1) ?? "").slice(-4)).toEqual([
    ["restored", false, false],
    ["entered", true, true],
    ["submitted", true, true],
    ["approved", false, false],
  ]);
});

test("selecting the planning instructions in the tree does not copy them to the editor", async () => {
  const instructions = createCompanionExtension(`
    pi.registerCommand("goto", {
      handler: (_, ctx) => ctx.navigateTree(ctx.sessionManager.getEntries().find(({ type }) => type === "custom_message").id),
    });`);
  const { pi, model } = await createE2eFixture({ extensions: [instructions] });
  const terminal = await pi.terminal();
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText("Done.");

  terminal.submit("/goto");
  await terminal.waitForText("Navigated");
  await terminal.waitForTextGone("Available in plan mode");
  terminal.submit("Add a farewell");
  await terminal.waitForText("Done.");

  expect(model.requests.at(-1)?.messages.map(({ text }) => text)).toContain("Add a farewell");
});
