import { expect, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createUsageChunk } from "../support/model-server.ts";
import {
  callStepDone,
  callWriteFile,
  commitAll,
  confirmRestore,
  createPlanText,
  runBuild,
  runCommand,
  withChecks,
} from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callSubmitPlan, callWrite, createDeferredReply, TASK } from "./model-script.ts";
import { approveInReview, openReview, REVIEW_HINT } from "./review-helpers.ts";

const TWO_STEPS = createPlanText("Feed the ibis", "Count the herons");

test.each([true, false])(
  "with notify %s, only a review or a finish after ten idle seconds notifies",
  async (notify) => {
    // Each model request advances Pi's monotonic clock, once the file exists.
    const signals = createTestDirectory();
    const clock = createCompanionExtension(`
    const { existsSync } = await import("node:fs");
    const getTime = performance.now.bind(performance);
    let offset = 0;
    performance.now = () => getTime() + offset;
    pi.on("message_end", () => void (existsSync(${JSON.stringify(signals.resolve("idle"))}) && (offset += 10_000)));`);
    const fixture = await createE2eFixture({ extensions: [clock], settings: { plan: { notify } } });
    const terminal = await openReview(fixture, { plan: createPlanText("Feed the ibis") });
    const received: string[] = [];
    terminal.emulator.onBell(() => received.push("bell"));
    terminal.emulator.parser.registerOscHandler(777, (text) => received.push(text) > 0);
    await terminal.pressUntil("escape", () => !terminal.hasText(REVIEW_HINT));
    terminal.press("ctrl+u");
    terminal.submit("/plan review");
    await terminal.waitForText(REVIEW_HINT);
    await terminal.pressUntil("escape", () => !terminal.hasText(REVIEW_HINT));
    expect(received).toEqual([]);

    signals.write("idle", "");
    fixture.model.script(callSubmitPlan(createPlanText("Feed the egret")), [
      callWriteFile("egret.txt", "fed\n"),
      callStepDone(1),
    ]);
    terminal.submit("The egret instead");
    await terminal.waitForText(REVIEW_HINT);
    await approveInReview(terminal);
    await terminal.waitForText("/plan undo");
    const expected = [
      "bell",
      expect.stringMatching(/^notify;pi-plan;.*plan/),
      "bell",
      expect.stringMatching(/^notify;pi-plan;Build “.*”: Not verified/),
    ];
    expect(received).toEqual(notify ? expected : []);
  },
);

test("tokens and cost are counted by phase, and only while a plan is active", async () => {
  const { pi, model, agent } = await createE2eFixture();
  const models = JSON.parse(agent.read("models.json"));
  models.providers.scripted.models[0].cost = { input: 10, output: 100, cacheRead: 0, cacheWrite: 0 };
  agent.write("models.json", JSON.stringify(models));
  const rpc = await pi.rpc();
  model.script(
    [callTool("plan_research", { questions: ["Where is the ibis?"] }), createUsageChunk(1000, 100)],
    ["In the pond.", createUsageChunk(5000, 0)],
    [callSubmitPlan(createPlanText("Feed the ibis")), createUsageChunk(2000, 100)],
    [callWrite(), callStepDone(1), createUsageChunk(10_000, 1000)],
    ["Fed.", createUsageChunk(20_000, 0)],
    ["Unrelated.", createUsageChunk(90_000, 0)],
  );
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  const expected = "39k tokens, $0.50 (planning 3.2k $0.05, subagents 5k $0.05, building 31k $0.40)";
  expect(rpc.notices.at(-1)).toContain(expected);
  await rpc.prompt("Something else");
  await rpc.waitUntilSettled();
  await rpc.close();

  const continued = await pi.rpc("-c");
  expect(await runCommand(continued, "/plan status")).toContain(expected);
  expect(await runCommand(continued, "/plan dashboard")).toContain(expected);
});

test("startInPlanMode gates each new interactive session, and no other", async () => {
  const fixture = await createE2eFixture({
    settings: { plan: { startInPlanMode: true, instructions: "Add a Rollback section." } },
  });
  const { pi, model, project } = fixture;
  model.script(callWrite("print.txt"));
  await pi.print("Write it");
  expect(model.context).not.toContain("Rollback");

  const rpc = await pi.rpc("-c");
  expect(await runCommand(rpc, "/plan status")).toContain("Plan mode is off");
  await rpc.send({ type: "new_session" });
  model.script(callWrite("gated.txt"));
  await rpc.prompt("Write it");
  await rpc.waitUntilSettled();
  expect(model.context).toContain("Add a Rollback section.");
  expect(project.listFiles()).toEqual(["print.txt"]);
});

test("with startInPlanMode, /plan resume in a new session continues the unfinished build", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { startInPlanMode: true } } });
  await (await runBuild(fixture, TWO_STEPS, [callWriteFile("ibis.txt", "fed\n"), callStepDone(1)])).close();
  const rpc = await fixture.pi.rpc();
  await rpc.waitUntil("the notice", () => rpc.notices.some((notice) => notice.includes("Unfinished build")));
  fixture.model.script([callWriteFile("herons.txt", "3\n"), callStepDone(2)]);
  await rpc.prompt("/plan resume");
  await rpc.waitUntilSettled();
  expect(fixture.project.listFiles()).toEqual(["herons.txt", "ibis.txt"]);
});

test.each([undefined, "Mine"])(
  "approval and finished steps are labelled in a session with the name %s",
  async (name) => {
    const { pi, model, agent } = await createE2eFixture();
    const rpc = await pi.rpc(...(name ? ["--name", name] : []));
    model.script(callSubmitPlan("# Birds\n\n## Steps\n\n1. Feed\n2. Count\n"), [
      callWrite(),
      callStepDone(1),
      callWrite("b.txt"),
      callStepDone(2),
    ]);
    await rpc.prompt(`/plan ${TASK}`);
    (await rpc.waitForConfirm()).answer(true);
    await rpc.waitUntilSettled();

    const file = agent.listFiles().find((path) => path.startsWith("sessions/")) ?? "";
    const entries = agent
      .read(file)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const getTargetText = (targetId: string) => entries.find(({ id }) => id === targetId).message.content[0].text;
    expect(
      entries.flatMap(({ type, label, targetId }) => (type === "label" ? [[label, getTargetText(targetId)]] : [])),
    ).toEqual([
      ["plan v1 approved", expect.stringContaining("approved")],
      ["step 1 done", expect.stringContaining("Step 1 done")],
      ["step 2 done", expect.stringContaining("Step 2 done")],
    ]);
    expect(entries.flatMap((entry) => (entry.type === "session_info" ? entry.name : []))).toEqual([name ?? "Birds"]);
  },
);

test("reverts are queued while the model runs, and applied before its next request unless their lines changed", async () => {
  const birds = Array.from({ length: 30 }, (_, index) => `bird ${index + 1}\n`).join("");
  const fixture = await createE2eFixture({ files: { "birds.txt": birds } });
  const { model, project } = fixture;
  const terminal = await openReview(fixture, { plan: TWO_STEPS, rows: 50 });
  const built = birds.replace("bird 2\n", "heron\n").replace("bird 15", "crane");
  const [second, third] = [createDeferredReply(), createDeferredReply()];
  model.script(
    [callWriteFile("birds.txt", built), callWriteFile("hay.txt", "hay\n"), callStepDone(1)],
    second.turn,
    third.turn,
  );
  await approveInReview(terminal);
  await terminal.waitUntil("the second request", second.wasRequested);
  terminal.submit("/plan diff");
  await terminal.waitForText("+ heron");
  await terminal.pressUntil("z", "Stop it before you undo.");
  await terminal.pressUntil("r", "revert is queued");
  await terminal.pressUntil("z", "Cancelled the queued revert.");
  expect(terminal.screen).not.toContain("revert is queued");
  await terminal.pressUntil("r", "revert is queued");
  terminal.press("G");
  await terminal.pressUntil("R", /revert is queued.*revert is queued/s);
  expect(project.read("birds.txt")).toBe(built);

  second.resolve([
    callWriteFile("birds.txt", built.replace("bird 29", "egret")),
    callWriteFile("hay.txt", "more hay\n"),
  ]);
  await terminal.waitUntil("the third request", third.wasRequested);
  expect(project.read("birds.txt")).toBe(birds.replace("bird 15", "crane").replace("bird 29", "egret"));
  expect(project.read("hay.txt")).toBe("more hay\n");
  expect(model.context).toContain("the user reverted the hunk at line 2 of birds.txt");
  await terminal.waitForText(/\+ egret.*Could not change hay\.txt/s);
  expect(terminal.screen).not.toMatch(/heron$|revert is queued/m);
});

test("a saved plan is no change, undo names a later follow-up, and the status follows", async () => {
  const fixture = await createE2eFixture({ files: { "README.md": "Birds\n" } });
  const { model, pi, project } = fixture;
  commitAll(project);
  const rpc = await runBuild(fixture, withChecks(TWO_STEPS, "test -f herons.txt"), [
    callWriteFile("ibis.txt", "fed\n"),
    callStepDone(1),
    callWriteFile("herons.txt", "3\n"),
    callStepDone(2),
  ]);
  expect(await runCommand(rpc, "/plan save")).toContain(".pi/plans/");
  project.write("mine.txt", "mine\n");
  expect(await runCommand(rpc, "/plan status")).toMatch(/not by the build: mine\.txt$/m);

  await rpc.prompt("/plan");
  await rpc.prompt("/plan exit");
  const verdict = /Latest build “.*”: (Verified|Checks passed)/;
  expect(await runCommand(rpc, "/plan status")).toMatch(verdict);
  expect(await runCommand(await pi.rpc(), "/plan status")).toMatch(verdict);

  model.script(callWriteFile("herons.txt", "4\n"));
  await rpc.prompt("Count again");
  await rpc.waitUntilSettled();
  expect((await confirmRestore(rpc, "/plan undo 2")).question).toContain(
    'This also undoes the follow-up "Count again".',
  );
  await confirmRestore(rpc, "/plan undo");
  expect(await runCommand(rpc, "/plan status")).toMatch(/Latest build “.*”: undone\./);
});
