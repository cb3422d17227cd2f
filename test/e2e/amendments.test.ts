import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  confirmRestore,
  createPlanText,
  findLastResult,
  readProjectContents,
  runCommand,
  startBuild,
  withChecks,
} from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callPlanStep, callSubmitPlan, countOccurrences, createDeferredReply, TASK } from "./model-script.ts";

const PLAN = withChecks(createPlanText("Feed the ibis", "Count the herons", "Ring the egrets"), "true");

test("an amendment survives a crash and a compaction, and the build continues with renumbered steps", async () => {
  const listener = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.events.on("pi-plan:state", ({ cause, gated, amendment }) =>
      amendment && fs.appendFileSync(process.env.HOME + "/heard", cause + " " + gated + "\\n"));`);
  const fixture = await createE2eFixture({ extensions: [listener], settings: { compaction: { keepRecentTokens: 1 } } });
  const { pi, model, project, home } = fixture;
  const amended = withChecks(
    createPlanText("Buy fish", "Feed the ibis", "Count the grey herons", "Ring the egrets"),
    "true",
  );
  const { rpc: first } = await startBuild(
    fixture,
    PLAN,
    [callWriteFile("ibis.txt", "fed"), callStepDone(1), callWriteFile("herons.txt", "7"), callStepDone(2)],
    [callPlanStep(3, "failed", "No rings"), callWriteFile("early.txt", ""), callSubmitPlan(amended)],
  );
  expect((await first.waitForConfirm()).title).toContain("amendment");
  await first.kill();
  project.write("mine.txt", "Written while the review was open");

  const rpc = await pi.rpc("-c");
  expect(rpc.status).toContain("read-only");
  await rpc.send({ type: "compact" });
  model.script(
    [callWriteFile("fish.txt", "3"), callStepDone(1)],
    [callWriteFile("herons.txt", "4"), callStepDone(3), callStepDone(4)],
  );
  await rpc.prompt("/plan review");
  const review = await rpc.waitForConfirm();
  expect(review.message).toMatch(/Feed the ibis \(done\)\n.*grey herons\n.*egrets \(failed\)/);
  expect(review.message).toMatch(/Changed since.*mine\.txt/);
  review.answer(true);
  await rpc.waitUntilSettled();

  expect(countOccurrences(model.context, "# Birds")).toBe(1);
  expect(model.context).toContain(TASK);
  expect(rpc.notices.at(-1)).toMatch(/Checks passed.*4\/4.*3 files changed/s);
  expect(home.read("heard")).toBe("submitted true\nrestored true\napproved false\n");

  const { question } = await confirmRestore(rpc, "/plan undo 3");
  expect(question).toContain("Steps 3, 4 will be reopened");
  expect(Object.keys(readProjectContents(project))).toEqual(["fish.txt", "ibis.txt", "mine.txt"]);
});

test("auto-submit does not approve changed checks, and /plan resume drops a rejected amendment", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { autoSubmitSeconds: 1 } } });
  const { pi, model, project } = fixture;
  const rpc = await pi.rpc();
  const revising = createDeferredReply();
  model.script(
    callSubmitPlan(PLAN),
    callStepDone(1),
    callRevisePlan("Ring", "Weigh"),
    callRevisePlan("true", "touch unapproved"),
    revising.turn,
  );

  await rpc.prompt(`/plan --auto-submit ${TASK}`);
  const confirms = [await rpc.waitForConfirm(), await rpc.waitForConfirm(), await rpc.waitForConfirm()];
  expect(confirms.map(({ title }) => title.includes("Auto-submit"))).toEqual([true, true, false]);
  confirms[2]?.answer(false);
  await rpc.waitUntil("the model to revise", revising.wasRequested);
  expect(rpc.status).toContain("read-only");
  expect(await runCommand(rpc, "/plan status")).toContain("/plan resume to discard the amendment");

  model.script([callWriteFile("herons.txt", "7"), callStepDone(2)]);
  await rpc.prompt("/plan resume");
  await rpc.waitUntil("the build to stop", () => rpc.notices.at(-1)?.includes("1 of 3 steps open"));
  expect(model.context).toContain("resumed the plan as it was approved");
  await rpc.close();

  model.script(callRevisePlan("Weigh", "Paint"), callStepDone(3));
  const { code, stderr } = await pi.print("/plan resume", "-c");
  expect(model.context).toContain("No user is available to approve an amendment");
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining("true: passed") });
  expect(project.listFiles()).toEqual(["herons.txt"]);
  expect(findLastResult(rpc, "write")?.isError).toBe(false);
});

test("a plan from a file does not replace an amendment", async () => {
  const fixture = await createE2eFixture({ files: { "other.md": "# Something else" } });
  const { rpc } = await startBuild(fixture, PLAN, callRevisePlan("Ring", "Weigh"));
  await rpc.waitForConfirm();

  expect(await runCommand(rpc, "/plan --from other.md")).toContain("a build is being amended");
  expect(rpc.status).toContain("v2 in review");
});
