import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createSessionCommandsExtension } from "./companion-extensions.ts";
import { callBash, callPlanStep, callSubmitPlan, callWrite, PLAN, REVISED_PLAN, TASK } from "./model-script.ts";
import { openConfirm } from "./review-helpers.ts";

test("a rejection leads to a revision and an approval to the build, in one turn with a stable prompt prefix", async () => {
  const fixture = await createE2eFixture();
  const { model, project, agent } = fixture;
  const { rpc, confirm } = await openConfirm(fixture);
  expect(confirm.message).toContain(PLAN);
  model.script(callSubmitPlan(REVISED_PLAN), [callWrite(), callPlanStep(1, "done")]);

  confirm.answer(false);
  const revision = await rpc.waitForConfirm();
  expect(rpc.status).toBe("plan · read-only · v2 in review");
  expect(model.context).toContain("ask what to change");
  revision.answer(true);
  await rpc.waitUntilSettled();
  await rpc.prompt("/plan exit");
  await rpc.runPrompt("Thanks");

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(model.requests).toHaveLength(5);
  const last = model.requests.at(-1);
  for (const { tools, messages } of model.requests) {
    expect(tools).toEqual(last?.tools);
    expect(messages).toEqual(last?.messages.slice(0, messages.length));
  }
  // Once for each of the two versions.
  const stored = agent
    .listFiles()
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap((file) => agent.read(file).split("\n"));
  expect(stored.filter((line) => line.includes('"pi-plan"') && line.includes("Nobody may wave back"))).toHaveLength(2);
});

test("only true approves, and /plan review reopens the dialog without a model request", async () => {
  const fixture = await createE2eFixture();
  const { rpc, confirm } = await openConfirm(fixture);
  confirm.answer("false");
  await rpc.waitUntilSettled();
  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).cancel();
  await rpc.prompt("/plan status");
  expect(rpc.status).toContain("read-only");
  expect(fixture.model.requests).toHaveLength(2);

  fixture.model.script(callWrite());
  await rpc.prompt("/plan review");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();

  expect(fixture.project.listFiles()).toEqual(["hello.txt"]);
});

test("resubmitting the rejected text opens no dialog and ends the turn, until the next user message", async () => {
  const fixture = await createE2eFixture();
  const { rpc, confirm } = await openConfirm(fixture);
  fixture.model.script([callTool("read", { path: "missing.txt" }), callSubmitPlan()], callSubmitPlan());

  confirm.answer(false);
  await rpc.waitUntilSettled();
  expect(rpc.getUiRequests("confirm")).toHaveLength(1);
  expect(fixture.model.requests).toHaveLength(2);

  await rpc.prompt("Show me that again");
  expect((await rpc.waitForConfirm()).message).toContain(PLAN);
});

test("auto-submit approves an unanswered confirm, and attributes the approval to the timer", async () => {
  const { pi, model, project } = await createE2eFixture({ settings: { plan: { autoSubmitSeconds: 0.2 } } });
  const rpc = await pi.rpc();
  model.script(callSubmitPlan(), callWrite());

  await rpc.runPrompt(`/plan --auto-submit ${TASK}`);
  await rpc.prompt("/plan dashboard");

  expect(project.listFiles()).toEqual(["hello.txt"]);
  expect(model.context).toContain("approved by the auto-submit timer");
  expect(rpc.notices.at(-1)).toContain("approved by the timer");
});

test("aborting the turn approves nothing, and /plan without arguments reopens the review", async () => {
  const fixture = await createE2eFixture();
  const { rpc, confirm } = await openConfirm(fixture);

  await rpc.send({ type: "abort" });
  confirm.answer(true);
  await rpc.prompt("/plan");

  expect((await rpc.waitForConfirm()).message).toContain(PLAN);
  expect(rpc.status).toContain("read-only");
});

test("a closed connection approves nothing, with or without auto-submit, and Pi exits cleanly", async () => {
  const fixture = await createE2eFixture({ env: { PI_PLAN_AUTO_SUBMIT: "1" } });
  const { rpc } = await openConfirm(fixture);
  fixture.model.script(callWrite());

  expect(await rpc.close()).toMatchObject({ code: 0, stderr: "" });
  expect(rpc.stdout).not.toContain("extension_error");
  expect(fixture.project.listFiles()).toEqual([]);
  expect((await fixture.pi.rpc("-c")).status).toContain("read-only");
});

test("a reload closes the confirm, approves nothing, and keeps the plan", async () => {
  const { pi } = await createE2eFixture({ files: { "plan.md": PLAN }, extensions: [createSessionCommandsExtension()] });
  const rpc = await pi.rpc();
  await rpc.prompt("/plan --from plan.md");
  const confirm = await rpc.waitForConfirm();

  await rpc.prompt("/restart");
  confirm.answer(true);
  await rpc.prompt("/plan review");

  expect((await rpc.waitForConfirm()).message).toContain(PLAN);
  expect(rpc.status).toContain("read-only");
  expect(rpc.stdout).not.toContain("extension_error");
});

test("a file counts as opened only if an executed call named it", async () => {
  const files = Object.fromEntries(["lib/index.js", "src/index.js", "a.js", "@types/b.d.ts"].map((file) => [file, ""]));
  const { pi, model } = await createE2eFixture({ files });
  const rpc = await pi.rpc();
  const plan = `1. Change them\n   Files : \`${Object.keys(files).join("`, `")}\``;
  model.script([callBash("cat ./lib/index.js; cd @types && cat b.d.ts"), callWrite("a.js")], callSubmitPlan(plan));

  await rpc.prompt(`/plan ${TASK}`);

  expect((await rpc.waitForConfirm()).message).toContain(
    "Files: lib/index.js, src/index.js (never opened by the model), a.js (never opened by the model), @types/b.d.ts",
  );
});
