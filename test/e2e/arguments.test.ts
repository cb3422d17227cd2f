import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { callEnterPlanMode, callPlanStep, callSubmitPlan, PLAN } from "./model-script.ts";

test("lossy argument coercion is an error, and lossless coercion is accepted", async () => {
  const { pi, model } = await createE2eFixture();
  const rpc = await pi.rpc();
  const getOutcomes = () => rpc.results.map(({ isError }) => (isError ? "error" : "ok"));
  model.script(
    [callEnterPlanMode({ task: null }), callEnterPlanMode({ task: 7 }), callEnterPlanMode({ ultracode: 1 })],
    callEnterPlanMode({ ultracode: "false" }),
  );
  model.script(
    [callSubmitPlan(null), callSubmitPlan(42), callSubmitPlan(true), callSubmitPlan(["1. Wave"])],
    callSubmitPlan(),
  );

  await rpc.prompt("Plan a greeting");
  const confirm = await rpc.waitForConfirm();
  expect(getOutcomes()).toEqual(["error", "error", "error", "ok", "error", "error", "error", "error"]);
  expect(confirm.title).toContain("v1");

  model.script(
    [2.1, "2.1", true, null, ""].map((number) => callPlanStep(number, "done")),
    callPlanStep("1", "done", null),
  );
  confirm.answer(true);
  await rpc.waitUntilSettled();
  expect(getOutcomes().slice(9)).toEqual(["error", "error", "error", "error", "error", "ok"]);
  expect(rpc.status).toContain("1/2");
});

test("a model that must send every parameter can leave the user's plan options unchanged", async () => {
  const { pi, model } = await createE2eFixture({ env: { PI_PLAN_ULTRACODE: "1" } });
  const rpc = await pi.rpc();
  await rpc.prompt("/plan steps-ultracode on");
  model.script(({ tools }) => {
    const { properties } = tools.find(({ name }) => name === "enter_plan_mode").parameters;
    const planOptions = Object.entries(properties).filter(([name]) => name !== "task");
    return callEnterPlanMode(
      Object.fromEntries(planOptions.map(([name, { type }]) => [name, type.includes("null") ? null : false])),
    );
  });
  model.script(callTool("submit_plan", { plan: PLAN, edits: [], replies: [] }), callPlanStep(1, "done", ""));

  await rpc.prompt("Plan a greeting");
  const confirm = await rpc.waitForConfirm();
  expect(rpc.status).toMatch(/ultracode · ultracode-steps/);
  confirm.answer(true);
  await rpc.waitUntilSettled();

  expect(rpc.status).toContain("1/2");
});
