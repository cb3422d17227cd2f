import { expect, test } from "vitest";
import { callTool, createE2eFixture, getToolResults } from "../support/e2e-fixture.ts";
import type { PiEvent } from "../support/events.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import {
  callEnterPlanMode,
  callSubmitPlan,
  callWrite,
  INSTRUCTIONS,
  PLAN,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import { approveAndRun, openConfirm, REVIEW_HINT } from "./review-helpers.ts";

const PLAN_ONLY = { env: { PI_PLAN_NONINTERACTIVE: "1" }, settings: { plan: { sandbox: "off" } } };

const findLastAnswer = (events: PiEvent[]) =>
  events
    .flatMap((event) => (event.type === "message_end" && event.message.role === "assistant" ? [event.message] : []))
    .at(-1)
    ?.content.flatMap((part) => (part.type === "text" ? part.text : []));

test("print mode prints exactly the plan, regardless of auto-submit and the model's options", async () => {
  const { pi, model, project } = await createE2eFixture({
    ...PLAN_ONLY,
    env: { ...PLAN_ONLY.env, PI_PLAN_AUTO_SUBMIT: "1" },
  });
  model.script(
    callWrite(),
    callEnterPlanMode({ nonInteractive: false }),
    ["Here it is.", callSubmitPlan()],
    callWrite(),
  );

  expect(await pi.print(TASK)).toEqual({ code: 0, stdout: PLAN, stderr: "" });
  expect(JSON.stringify(model.requests[0])).toContain(INSTRUCTIONS);
  expect(model.requests).toHaveLength(3);
  expect(project.listFiles()).toEqual([]);
});

test("a plan of 1 MiB is not truncated by a pipe", async () => {
  const { pi, model } = await createE2eFixture(PLAN_ONLY);
  const plan = "A line of 16 B.\n".repeat(2 ** 16);
  model.script(callSubmitPlan(plan));

  const { code, stdout } = await pi.print(TASK);

  expect({ code, isWhole: stdout === plan }).toEqual({ code: 0, isWhole: true });
});

test("in JSON mode the last assistant message is the plan", async () => {
  const { pi, model } = await createE2eFixture();
  model.script(callEnterPlanMode({ nonInteractive: true }), ["Here it is.", callSubmitPlan()]);

  const { code, events } = await pi.json(TASK);

  expect(code).toBe(0);
  expect(getToolResults(events).at(-1)).toMatchObject({ details: { status: "plan-only" } });
  expect(findLastAnswer(events)).toEqual([PLAN]);
});

test("calls in the same message as submit_plan change neither the result nor the request count", async () => {
  const { pi, model, project } = await createE2eFixture(PLAN_ONLY);
  model.script([callSubmitPlan(), callWrite()], [callTool("read", { path: "a.txt" }), callSubmitPlan()]);

  expect(await pi.print(TASK)).toEqual({ code: 0, stdout: PLAN, stderr: "" });
  const { code, events } = await pi.json(TASK);

  expect({ code, answer: findLastAnswer(events) }).toEqual({ code: 0, answer: [PLAN] });
  expect(model.requests).toHaveLength(2);
  expect(project.listFiles()).toEqual([]);
});

test("a run that submits no plan reports an error and fails", async () => {
  const { pi } = await createE2eFixture(PLAN_ONLY);
  const failure = { code: 1, stderr: expect.stringContaining("submitted no plan") };

  expect(await pi.print(TASK)).toMatchObject(failure);
  expect(await pi.json(TASK)).toMatchObject(failure);
});

test("without the plan-only option, print mode refuses to plan and works as usual", async () => {
  const { pi, model, project } = await createE2eFixture();
  model.script(callEnterPlanMode(), callWrite());

  const { code, events } = await pi.json(TASK);

  expect(code).toBe(0);
  expect(getToolResults(events)[0]).toMatchObject({ details: { entered: false } });
  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(await pi.print(`/plan ${TASK}`)).toMatchObject({ code: 2, stderr: expect.stringContaining("--plan") });
});

test("continuing a gated conversation with -p is plan-only, and its dashboard goes to stdout", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  await (await openConfirm(fixture)).rpc.close();
  model.script(callWrite(), callSubmitPlan(REVISED_PLAN));

  expect(await pi.print("Make it warmer", "-c")).toMatchObject({ code: 0, stdout: REVISED_PLAN });
  expect(project.listFiles()).toEqual([]);
  expect(await pi.print("/plan dashboard", "-c")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^# Plans.*\*\*v2\*\* delivered/s),
  });
});

test("a plan-only run builds nothing, by /plan resume or by a turn that another extension starts", async () => {
  const turnStarterExtension = createCompanionExtension(`
    pi.registerCommand("nudge", {
      handler: () => new Promise((settled) => {
        pi.on("agent_settled", () => settled());
        pi.sendMessage({ customType: "nudge", content: "Go on" }, { triggerTurn: true });
      }),
    });`);
  const fixture = await createE2eFixture({ ...PLAN_ONLY, extensions: [turnStarterExtension] });
  const { pi, model, project } = fixture;
  await (await approveAndRun(fixture)).close();
  model.script(callWrite());

  expect(await pi.print("/plan resume", "-c")).toMatchObject({ stderr: expect.stringContaining("Nothing was built") });
  const { events } = await pi.json("/nudge", "-c");

  expect(getToolResults(events)).toMatchObject([{ tool: "write", isError: true }]);
  expect(project.listFiles()).toEqual([]);
});

test("in JSON mode the dashboard is a message, which the model never sees", async () => {
  const { pi, model } = await createE2eFixture();

  const { events } = await pi.json("/plan dashboard", "Hello");

  const dashboard = expect.objectContaining({ role: "custom", content: expect.stringContaining("# Plans") });
  expect(events).toContainEqual({ type: "message_end", message: dashboard });
  expect(model.requests).toHaveLength(1);
  expect(model.context).not.toContain("# Plans");
});

test("a plan-only conversation can be reviewed and built in the terminal", async () => {
  const { pi, model, project } = await createE2eFixture(PLAN_ONLY);
  model.script(callSubmitPlan(), callWrite());
  await pi.print(TASK);

  const terminal = await pi.terminal({ args: ["-c"] });
  await terminal.waitForText("v1 delivered");
  terminal.submit("/plan review");
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("y", () => project.has("hello.txt"));

  expect(model.context).toMatch(/A user is available.*approved by the user/s);
});

test("the review of a plan-only conversation lists what has changed since its run began", async () => {
  const { pi, model, project } = await createE2eFixture();
  model.script(callSubmitPlan());
  await pi.print(TASK, "--plan");
  project.write("meanwhile.txt", "Mine");

  const rpc = await pi.rpc("-c");
  await rpc.prompt("/plan review");

  expect((await rpc.waitForConfirm()).message).toContain("Changed since planning began: meanwhile.txt");
});
