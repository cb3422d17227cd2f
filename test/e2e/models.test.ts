import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import type { ScriptedModel } from "../support/scripted-model.ts";
import { createSessionCommandsExtension } from "./companion-extensions.ts";
import { callEnterPlanMode, callPlanStep, callSubmitPlan, TASK } from "./model-script.ts";
import { approveAndRun } from "./review-helpers.ts";

const PLAN_MODEL = { settings: { plan: { planModel: "scripted/other" } } };
const BUILD_MODEL = { settings: { plan: { buildModel: "scripted/other:low" } } };

const getRequestedModels = ({ requests }: ScriptedModel) => requests.map(({ model }) => model);

test("planModel is used from entry to approval, within one turn, and the saved default is unchanged", async () => {
  const { pi, model, agent } = await createE2eFixture(PLAN_MODEL);
  const rpc = await pi.rpc();
  const saved = agent.read("settings.json");
  model.script(callEnterPlanMode(), callSubmitPlan());

  await rpc.prompt(TASK);
  const confirm = await rpc.waitForConfirm();
  expect(agent.read("settings.json")).toBe(saved);
  confirm.answer(true);
  await rpc.waitUntilSettled();

  expect(getRequestedModels(model)).toEqual(["main", "other", "main"]);
});

test("planModel is used for the first request of a plan-only run", async () => {
  const { pi, model } = await createE2eFixture(PLAN_MODEL);
  model.script(callSubmitPlan());

  await pi.print(TASK, "--plan");

  expect(getRequestedModels(model)).toEqual(["other"]);
});

test("buildModel is used for the build, across a restart, and then the user's model is restored", async () => {
  const fixture = await createE2eFixture(BUILD_MODEL);
  const { pi, model } = fixture;
  await (await approveAndRun(fixture)).kill();

  const rpc = await pi.rpc("-c");
  model.script([callPlanStep(1, "done"), callPlanStep(2, "done")]);
  await rpc.runPrompt("/plan resume");
  await rpc.runPrompt("Thanks");

  expect(getRequestedModels(model)).toEqual(["main", "other", "other", "other", "main"]);
});

test("the selected model follows tree navigation", async () => {
  const fixture = await createE2eFixture({ ...BUILD_MODEL, extensions: [createSessionCommandsExtension()] });
  const rpc = await approveAndRun(fixture);

  await rpc.prompt("/goto assistant 1");
  await rpc.runPrompt("Plan on");
  await rpc.prompt("/goto assistant 2");
  await rpc.runPrompt("Build on");
  await rpc.prompt("/plan exit");
  await rpc.runPrompt("Thanks");

  expect(getRequestedModels(fixture.model)).toEqual(["main", "other", "main", "other", "main"]);
});

test("a reload and a clone keep planModel, and a new session uses the user's model", async () => {
  const { pi, model } = await createE2eFixture({ ...PLAN_MODEL, extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc("--model", "scripted/main");

  await rpc.runPrompt(`/plan ${TASK}`);
  await rpc.prompt("/restart");
  await rpc.runPrompt("Plan on");
  await rpc.send({ type: "clone" });
  await rpc.runPrompt("Plan on");
  await rpc.send({ type: "new_session" });
  await rpc.runPrompt("Hello");

  expect(getRequestedModels(model)).toEqual(["other", "other", "other", "main"]);
});

test("a model that the user selects while planning stays selected, also after a restart", async () => {
  const { pi, model } = await createE2eFixture(PLAN_MODEL);
  const rpc = await pi.rpc();
  await rpc.runPrompt(`/plan ${TASK}`);

  await rpc.send({ type: "set_model", provider: "scripted", modelId: "main" });
  await rpc.runPrompt("Plan on");
  await rpc.close();
  await (await pi.rpc("-c")).runPrompt("Plan on");

  expect(getRequestedModels(model)).toEqual(["other", "main", "main"]);
});

test("an unknown model causes a notice, and the plan continues", async () => {
  const fixture = await createE2eFixture({
    settings: { plan: { planModel: "scripted/other", buildModel: "scripted/typo" } },
  });

  const rpc = await approveAndRun(fixture);

  expect(rpc.notices).toContainEqual(expect.stringMatching(/buildModel is scripted\/typo.*Continuing with main/));
  expect(getRequestedModels(fixture.model)).toEqual(["other", "main"]);
});
