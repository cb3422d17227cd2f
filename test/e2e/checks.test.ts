import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callStepDone,
  callWriteFile,
  createPlanText,
  findLastResult,
  runBuild,
  runCommand,
  startBuild,
  withChecks,
} from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callBash, callPlanStep, callSubmitPlan, countOccurrences, TASK } from "./model-script.ts";
import { approveInReview, openReview } from "./review-helpers.ts";

const FEED = createPlanText("Feed the ibis\n   Files: `food.txt` (new)");

test("checks that fail, time out or are refused keep the build open until all pass", async () => {
  const guard = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.on("tool_call", ({ input }) =>
      input.command === "echo audited" && !fs.existsSync("permit") ? { block: true, reason: "No permit." } : undefined);
    pi.events.on("pi-plan:state", ({ cause, checks }) =>
      cause === "checked" && fs.appendFileSync(process.env.HOME + "/heard", checks.map((c) => c.outcome) + "\\n"));`);
  const fixture = await createE2eFixture({
    extensions: [guard],
    settings: { plan: { checks: ["echo audited"], checkSeconds: 2 } },
  });
  const { model, project, home } = fixture;
  const checks = ["grep -q fish food.txt || { seq 500; exit 3; }", "test -f awake || sleep 60"];

  const { rpc, review } = await startBuild(fixture, withChecks(FEED, ...checks), [
    callWriteFile("food.txt", "hay"),
    callStepDone(1),
  ]);
  await rpc.waitUntilSettled();

  expect(review).toContain("echo audited");
  const report = findLastResult(rpc, "plan_step")?.text;
  expect(report).toMatch(/exit status 3.*\n500\n.*timed out.*was refused.*No permit/s);
  expect(report).not.toContain("\n1\n");
  expect(rpc.notices.at(-1)).toMatch(/not verified.*grep -q fish/);
  expect(model.requests).toHaveLength(3);

  project.write("permit", "");
  model.script([callWriteFile("food.txt", "fish\n"), callBash("touch awake"), callStepDone(1)]);
  await rpc.runPrompt("/plan resume");

  expect(rpc.notices.at(-1)).toMatch(/^✓ Verified.*echo audited: passed.*food\.txt +\+1 -0/s);
  expect(rpc.notices.at(-1)).not.toContain("permit");
  expect(rpc.status).toBeUndefined();
  expect(home.read("heard")).toBe("failed,timed-out,refused\npassed,passed,passed\n");
});

test("Esc aborts a check, the next one does not start, and nothing is verified", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const terminal = await openReview(fixture, {
    plan: withChecks(FEED, "echo check-$((1 + 1)); sleep 60", "touch ran"),
  });
  model.script(callStepDone(1));

  await approveInReview(terminal);
  await terminal.waitForText("check-2");
  terminal.press("escape");

  await terminal.waitForText(/not verified.*was stopped/s);
  expect(project.listFiles()).toEqual([]);
  expect(terminal.screen).toContain("plan · building");
});

test("a check's own writes are verified, and a later command's changes are not", async () => {
  const fixture = await createE2eFixture();
  const plan = withChecks("# Tidy up\n\nWrite the notes.\n", "test -f notes.txt && echo tidy > notes.txt");

  const rpc = await runBuild(
    fixture,
    plan,
    [callWriteFile("notes.txt", "rough"), callStepDone(1)],
    callBash("cat notes.txt"),
  );
  expect(rpc.notices.at(-1)).toMatch(/^✓ Verified.*1\/1/s);

  fixture.model.script(
    callSubmitPlan(plan),
    [callWriteFile("more.txt", ""), callStepDone(1)],
    callBash("echo untidy > notes.txt"),
  );
  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  expect(rpc.notices.at(-1)).toContain("Not verified: 1 file changed after the checks: notes.txt");
});

test("a plan with all checkboxes checked needs a report, a failed edit blocks it, and one reminder is sent", async () => {
  const fixture = await createE2eFixture({ files: { "food.txt": "hay" } });
  const { model } = fixture;
  const rpc = await runBuild(fixture, withChecks(createPlanText("[x] Feed the ibis", "[x] Count the herons"), "true"));
  expect(await runCommand(rpc, "/plan status")).toContain(
    "Building: no step is open, and the checks have not passed yet",
  );

  const reads = Array.from({ length: 30 }, () => callTool("read", { path: "food.txt" }));
  const badEdit = callTool("edit", { path: "food.txt", edits: [{ oldText: "fish", newText: "eel" }] });
  model.script(callPlanStep(2, "started"), reads, [badEdit, callStepDone(2)]);
  await rpc.runPrompt("Count again");

  const reminded = rpc.results.filter(({ tool }) => tool === "read").map(({ text }) => text.includes("step is 2"));
  expect([reminded.filter(Boolean).length, countOccurrences(model.context, "current step is")]).toEqual([1, 1]);
  expect(findLastResult(rpc, "plan_step")).toMatchObject({
    isError: true,
    text: expect.stringContaining("not marked done"),
  });

  model.script(callStepDone(2));
  await rpc.runPrompt("Never mind the edit");
  expect(rpc.notices.at(-1)).toMatch(/Not verified: the build changed nothing.*true: passed.*Plan finished/s);
});
