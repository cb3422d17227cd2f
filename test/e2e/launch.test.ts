import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { createCompanionExtension, createSessionCommandsExtension } from "./companion-extensions.ts";
import { callSubmitPlan, callWrite, countOccurrences, INSTRUCTIONS, PLAN, TASK } from "./model-script.ts";
import { approveAndRun, REVIEW_HINT } from "./review-helpers.ts";

test('pi --plan "a task" plans that task in the terminal', async () => {
  const { pi, model } = await createE2eFixture();
  model.script(callSubmitPlan());

  const terminal = await pi.terminal({ args: ["--plan", TASK] });
  await terminal.waitForText(REVIEW_HINT);

  expect(model.context).toContain(INSTRUCTIONS);
  expect(countOccurrences(model.context, TASK)).toBe(1);
});

test('pi --plan "a task" @file plans the task with the file', async () => {
  const { pi, model } = await createE2eFixture({ files: { "notes.txt": "Greet in French." } });
  model.script(callSubmitPlan());

  const terminal = await pi.terminal({ args: ["--plan", TASK, "@notes.txt"] });
  await terminal.waitForText(REVIEW_HINT);

  expect(model.context).toContain(TASK);
  expect(model.context).toContain("Greet in French.");
});

test('pi --plan "a task" plans over RPC, and neither a reload nor a new session starts it again', async () => {
  const { pi, model, project } = await createE2eFixture({ extensions: [createSessionCommandsExtension()] });
  model.script(callWrite());

  const rpc = await pi.rpc("--plan", TASK);
  await rpc.waitUntilSettled();
  expect(project.listFiles()).toEqual([]);
  expect(model.context).toContain(TASK);

  await rpc.prompt("/plan exit");
  await rpc.prompt("/restart");
  expect(rpc.status).toBeUndefined();
  await rpc.send({ type: "new_session" });
  expect(rpc.status).toBeUndefined();
});

test('pi -p --plan "a task" prints the plan', async () => {
  const { pi, model } = await createE2eFixture();
  model.script(callSubmitPlan());

  expect(await pi.print("--plan", TASK)).toMatchObject({ code: 0, stdout: PLAN });
  expect(model.context).toContain(TASK);
});

test('pi -p --plan "a task" @file makes one plan, from both', async () => {
  const { pi, model } = await createE2eFixture({ files: { "notes.txt": "Greet in French." } });
  model.script(callSubmitPlan());

  expect(await pi.print("--plan", TASK, "@notes.txt")).toMatchObject({ code: 0, stdout: PLAN });
  expect(model.requests).toHaveLength(1);
  expect(model.context).toContain(TASK);
  expect(model.context).toContain("Greet in French.");
});

test("when pi --plan cannot start a plan, its task is returned to the user and not executed", async () => {
  const fixture = await createE2eFixture();
  const { pi, model } = fixture;
  await (await approveAndRun(fixture, "An earlier plan does not count.")).close();

  const terminal = await pi.terminal({ args: ["-c", "--plan", "--tools", "read,write", TASK] });
  await terminal.waitForText(/submit_plan is not an active tool.*Add a greeting/s);
  terminal.submit(", after all");
  await terminal.waitForText("Done.");

  expect(model.requests).toHaveLength(3);
  expect(model.context).toContain(`${TASK}, after all`);
});

test("piped text and the task after --plan form one prompt, and an empty pipe does not change the task", async () => {
  const { pi, model } = await createE2eFixture();
  model.script(callSubmitPlan(), callSubmitPlan());

  expect(await pi.start("-p", "--plan", TASK).close("Greet in French.\n")).toMatchObject({ code: 0, stdout: PLAN });
  expect(await pi.start("-p", "--plan", TASK).close("\n")).toMatchObject({ code: 0, stdout: PLAN });

  const prompts = model.requests.map(({ messages }) => messages.find(({ text }) => text.startsWith(TASK))?.text);
  expect(prompts).toEqual([`${TASK}\n\nGreet in French.`, TASK]);
});

test("with flag: false, --plan belongs to another extension, and /plan still works", async () => {
  const other = createCompanionExtension(`
    pi.registerFlag("plan", { type: "boolean" });
    pi.on("session_start", (_, { ui }) => ui.notify("The other's flag is " + pi.getFlag("plan")));`);
  const { pi, model, project } = await createE2eFixture({ extensions: [other], settings: { plan: { flag: false } } });
  model.script(callWrite("printed.txt"), "Done.", callWrite("planned.txt"));

  expect(await pi.print(TASK, "--plan")).toMatchObject({ code: 0, stdout: "Done.\n" });
  const rpc = await pi.rpc("--plan");
  expect([rpc.status, rpc.notices]).toEqual([undefined, ["The other's flag is true"]]);
  await rpc.runPrompt(`/plan ${TASK}`);

  expect(project.listFiles()).toEqual(["printed.txt"]);
});
