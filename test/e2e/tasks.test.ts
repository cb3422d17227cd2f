// Tests task delivery: the model receives a task together with the planning instructions, or not at all.
import { expect, inject, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { createProviderError } from "../support/model-server.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callPlanStep, callWrite, countOccurrences, createDeferredReply, INSTRUCTIONS, TASK } from "./model-script.ts";
import { approveAndRun } from "./review-helpers.ts";

async function createSkillFixture(options) {
  const fixture = await createE2eFixture(options);
  fixture.agent.write("skills/polite/SKILL.md", "---\nname: polite\ndescription: Manners\n---\nAlways say please.\n");
  fixture.agent.write("prompts/greet.md", "Think of a greeting for $1.\n");
  return fixture;
}

/** Starts a turn that runs until it is aborted. */
async function startPendingTurn({ model }, program, sendPrompt) {
  const reply = createDeferredReply();
  model.script(reply.turn);
  await sendPrompt("Take your time");
  await program.waitUntil("the request", reply.wasRequested);
  return reply;
}

test("a skill or a template that starts a task is expanded, and another extension's command is not run", async () => {
  const other = createCompanionExtension(
    `pi.registerCommand("ship", { handler: async (_, { ui }) => ui.notify("Shipped") });`,
  );
  const { pi, model } = await createSkillFixture({ extensions: [other] });
  const rpc = await pi.rpc();
  const plan = async (task) => {
    await rpc.runPrompt(`/plan ${task}`);
    await rpc.prompt("/plan exit");
    return model.requests.at(-1).messages.at(-1).text;
  };

  expect(await plan("/skill:polite to guests")).toMatch(/Always say please.*to guests$/s);
  expect(await plan("--uc /greet sailors")).toContain("Think of a greeting for sailors.");
  expect(await plan("/ship it")).toBe("/ship it");
  expect(await plan("/etc/motd needs /greet")).toBe("/etc/motd needs /greet");
  expect(rpc.notices).not.toContain("Shipped");
});

test("over RPC, exiting withdraws a queued task: text, a skill or the message after /plan without arguments", async () => {
  const fixture = await createSkillFixture();
  const { pi, model } = fixture;
  const rpc = await pi.rpc();

  for (const prompts of [[`/plan ${TASK}`], ["/plan /skill:polite to guests"], ["/plan", "/greet sailors"]]) {
    await startPendingTurn(fixture, rpc, rpc.prompt.bind(rpc));
    for (const prompt of prompts) await rpc.prompt(prompt, "followUp");
    await rpc.prompt("/plan exit");
    await rpc.runPrompt("/greet pilots");
    expect(model.context).not.toMatch(/Add a greeting|say please|sailors/);
  }

  expect(countOccurrences(model.context, "a greeting for pilots")).toBe(3);
});

test("in the terminal, exiting withdraws a queued task, and the user can still send the same text", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const terminal = await pi.terminal();
  await startPendingTurn(fixture, terminal, (text) => terminal.submit(text));
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText(`Steering: ${TASK}`);

  terminal.submit("/plan exit");
  await terminal.waitForText("Left plan mode");
  terminal.press("ctrl+u");
  terminal.submit("What time is it?");
  await terminal.waitForText("Done.");
  expect(model.context).not.toContain(TASK);

  model.script(callWrite());
  terminal.submit(TASK);
  await terminal.waitUntil("the file", () => project.has("hello.txt"));
  expect(model.context).toContain(TASK);
});

test.for(["before", "after"])("a task pending in an extension loaded %s pi-plan is also withdrawn", async (order) => {
  const slow = createCompanionExtension(`
    pi.on("input", async ({ text, source }, { ui }) => {
      if (source !== "extension") return undefined;
      await ui.confirm("Send it?", text);
      return { action: "transform", text: text + " (checked)" };
    });`);
  const extensions = order === "before" ? [slow, inject("extension")] : [inject("extension"), slow];
  const { pi, model } = await createSkillFixture({ extensions, loadPlan: false });
  const rpc = await pi.rpc();

  for (const [task, between] of [[TASK], ["/skill:polite to guests", "Hello"]]) {
    await rpc.prompt(`/plan ${task}`);
    const waiting = await rpc.waitForConfirm();
    await rpc.prompt("/plan exit");
    if (between) await rpc.runPrompt(between);
    const countRuns = () => rpc.events.filter(({ type }) => type === "agent_settled").length;
    const runsBefore = countRuns();
    waiting.answer(true);
    await rpc.waitUntil("the task to have come and gone", () => countRuns() > runsBefore);
  }
  await rpc.runPrompt("What time is it?");

  expect(JSON.stringify(model.requests)).not.toMatch(/Add a greeting|say please/);
});

test("a task entered during Pi's retry delay is sent with the retry, with one copy of the instructions", async () => {
  const { pi, model, project } = await createE2eFixture({ settings: { retry: { baseDelayMs: 2000 } } });
  const rpc = await pi.rpc();
  model.script(createProviderError("503 overloaded"), callWrite());
  await rpc.prompt("Hello");
  await rpc.waitUntil("the wait", () => rpc.events.some(({ type }) => type === "auto_retry_start"));

  await rpc.runPrompt(`/plan ${TASK}`);

  expect(JSON.stringify(model.requests[1].messages)).toMatch(/Research first.*Add a greeting/);
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
  expect(project.listFiles()).toEqual([]);
});

test("plans started by mistake pause a build, which /plan resume continues, also after a restart", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const first = await approveAndRun(fixture, [callWrite(), callPlanStep(1, "done")]);
  model.script(callWrite("early.txt"));
  await first.runPrompt("/plan how far are we");
  await first.prompt("/plan exit");
  await first.prompt("/plan");
  await first.prompt("/plan exit");
  expect(first.notices.at(-1)).toContain("/plan resume to continue the build of “Greet the user”");
  await first.close();

  const rpc = await pi.rpc("-c");
  model.script([callWrite("README.md"), callPlanStep(2, "done")]);
  await rpc.runPrompt("/plan resume");

  expect(project.listFiles()).toEqual(["README.md", "hello.txt"]);
  expect(model.context).toMatch(/left plan mode.*resumed the plan.*Nobody may wave back/s);
  expect(rpc.notices.at(-1)).toMatch(/2\/2/);
});
