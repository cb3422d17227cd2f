import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { callPlanStep, callSubmitPlan, callWrite, countOccurrences, INSTRUCTIONS, PLAN, TASK } from "./model-script.ts";
import { approveAndRun, openReview } from "./review-helpers.ts";

const createCompactionOptions = (keepRecentTokens: number) => ({ settings: { compaction: { keepRecentTokens } } });

test("after compaction the task and the instructions are resent, and the gate stays enabled", async () => {
  const { pi, model, project } = await createE2eFixture(createCompactionOptions(1));
  const rpc = await pi.rpc();
  await rpc.runPrompt(`/plan ${TASK}`);
  await rpc.runPrompt("Look further");

  await rpc.send({ type: "compact" });
  model.script(callWrite());
  await rpc.runPrompt("Go on");

  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
  expect(countOccurrences(model.context, TASK)).toBe(1);
  expect(project.listFiles()).toEqual([]);
});

test("the approved plan is resent once after compaction, in a prefix that progress and a restart do not change", async () => {
  const fixture = await createE2eFixture(createCompactionOptions(1));
  const { pi, model } = fixture;
  const rpc = await approveAndRun(fixture, callPlanStep(1, "done"));

  await rpc.send({ type: "compact" });
  await rpc.runPrompt("Go on");
  const prefix = model.requests.at(-1)?.messages ?? [];
  expect(model.context).toContain("The first open step is 2");
  model.script(callPlanStep(2, "started"));
  await rpc.runPrompt("And on");
  await rpc.close();
  await (await pi.rpc("-c")).runPrompt("And on again");

  expect(model.requests.at(-1)?.messages.slice(0, prefix.length)).toEqual(prefix);
  expect(countOccurrences(model.context, PLAN)).toBe(1);
});

test("a plan that compaction keeps is not repeated", async () => {
  const { pi, model } = await createE2eFixture(createCompactionOptions(2000));
  const rpc = await pi.rpc();
  model.script("Old talk. ".repeat(2000), "More old talk. ".repeat(2000), callSubmitPlan());
  await rpc.runPrompt("Talk");
  await rpc.runPrompt("Talk more");
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  await rpc.send({ type: "compact" });
  await rpc.runPrompt("Go on");

  expect(model.context).not.toContain("Old talk");
  expect(countOccurrences(model.context, PLAN)).toBe(1);
});

test("a plan that compaction removed before its approval is resent for the build", async () => {
  const { pi, model } = await createE2eFixture(createCompactionOptions(1));
  const rpc = await pi.rpc();
  model.script(callSubmitPlan());
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(false);
  await rpc.waitUntilSettled();
  await rpc.send({ type: "compact" });

  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(countOccurrences(model.context, PLAN)).toBe(1);
  expect(model.context).toMatch(/Nobody may wave back.*approved by the user/s);
});

test("research dropped for a fresh context does not reappear in a compaction summary", async () => {
  const fixture = await createE2eFixture({
    ...createCompactionOptions(1),
    files: { "note.txt": "Findings of the research" },
  });
  const { pi, model } = fixture;
  model.script(callTool("read", { path: "note.txt" }));
  const terminal = await openReview(fixture);
  await terminal.pressUntil("f", "/plan resume");
  await terminal.kill();

  const rpc = await pi.rpc("-c");
  await rpc.runPrompt("Go on");
  await rpc.send({ type: "compact" });
  await rpc.runPrompt("And on");

  expect(JSON.stringify(model.requests.slice(2))).not.toContain("Findings");
  expect(countOccurrences(model.context, PLAN)).toBe(1);
});
