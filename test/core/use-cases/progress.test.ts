import { expect, test } from "vitest";
import { formatStepResult } from "../../../src/core/prompts/building.ts";
import { formatContinuePrompt } from "../../../src/core/prompts/checks.ts";
import { formatBuildStoppedNotice } from "../../../src/core/report/build-summary.ts";
import { INITIAL_TURN_STATE } from "../../../src/core/state/turn.ts";
import { evaluateStepReport } from "../../../src/core/use-cases/progress.ts";
import { computeVerdict } from "../../../src/core/verification/verdict.ts";
import {
  createBuildHistory,
  createPlanText,
  createReplyEvent,
  reduceTurnEvents,
  STEPS,
  withChecks,
} from "../state/support.ts";

const createCheckedBuild = () => createBuildHistory(withChecks(createPlanText(STEPS[0], STEPS[1]), "lint", "test"));
const createCompletedBuild = () => createCheckedBuild().step(1, "done").step(2, "done");
const createCheckedEvent = (...outcomes) => ({
  type: "checked",
  results: outcomes.map((outcome, index) => ({ command: ["lint", "test"][index], outcome })),
});

test("a failed write in the same message rejects only the status done", () => {
  const createFailedCall = (name) => ({ type: "call-ended", name, isError: true });
  const evaluateReport = (status, ...events) =>
    evaluateStepReport({ step: 1, status }, createBuildHistory().plan, reduceTurnEvents(...events));
  expect(evaluateReport("done", createFailedCall("edit"))).toContain("not marked done");
  expect(evaluateReport("failed", createFailedCall("edit"))).toMatchObject({ status: "failed" });
  expect(evaluateReport("done", createFailedCall("bash"))).toMatchObject({ status: "done" });
  expect(evaluateReport("done", createFailedCall("write"), { type: "request-started", gated: false })).toMatchObject({
    status: "done",
  });
});

test("a step can be reported in the same message as an amendment, unless that would run checks while gated", () => {
  const turn = reduceTurnEvents(createReplyEvent("", "plan_step", "submit_plan"));
  expect(evaluateStepReport({ step: 1, status: "done" }, createCheckedBuild().plan, turn)).toMatchObject({
    status: "done",
  });
  const { plan } = createCheckedBuild().step(1, "done");
  expect(evaluateStepReport({ step: 2, status: "failed" }, plan, turn)).toMatchObject({ status: "failed" });
  expect(evaluateStepReport({ step: 2, status: "done" }, plan, turn)).toContain(
    "Plan mode applies to the whole message",
  );
});

test("a step report is rejected while an amendment is pending", () => {
  const { plan } = createBuildHistory().submit(createPlanText("Other"));
  expect(evaluateStepReport({ step: 1, status: "done" }, plan, INITIAL_TURN_STATE)).toContain("amendment");
});

test.each(["failed", "timed-out", "refused", "stopped"])("a check that ends as %s keeps the build open", (outcome) => {
  const session = createCompletedBuild().add(createCheckedEvent("passed", outcome));
  expect(session.plan.phase).toBe("building");
  expect(computeVerdict(session.plan.build).reason).toContain("the check test");
  expect(session.step(2, "done").add(createCheckedEvent("passed", "passed")).plan.phase).toBe("finished");
});

test("passed checks are cleared by the next report and made stale by the next write", () => {
  const createPassedBuild = () => createCompletedBuild().add(createCheckedEvent("passed", "passed"));
  expect(computeVerdict(createPassedBuild().plan.build).name).toBe("checks passed");
  expect(createPassedBuild().step(1, "done").plan.phase).toBe("building");
  expect(computeVerdict(createPassedBuild().write("a.js").plan.build).reason).toContain("a.js");
});

test("the stop notice suggests /plan check if files changed after a check failed", () => {
  const createFailedBuild = () => createCompletedBuild().add(createCheckedEvent("passed", "failed"));
  expect(formatBuildStoppedNotice(createFailedBuild().plan.build)).not.toContain("/plan check");
  expect(formatBuildStoppedNotice(createFailedBuild().write("a.js").plan.build)).toContain(
    "Files changed after the checks ran. Run /plan check",
  );
  expect(computeVerdict(createFailedBuild().plan.build).reason).toBe("the check test failed");
  expect(computeVerdict(createFailedBuild().write("a.js").plan.build).reason).toBe(
    "the check test failed; files have changed since",
  );
});

test("the result of an out-of-order report lists the earlier unreported steps", () => {
  const reportLastStep = (session) => formatStepResult(3, "done", session.step(3, "done").plan.build);
  expect(reportLastStep(createBuildHistory())).toMatch(
    /^Step 3 done\. 1\/3 done\. Steps 1, 2 are still open\. Report each step separately/,
  );
  expect(reportLastStep(createBuildHistory().step(1, "failed"))).toContain("done. Step 2 is still open.");
  expect(formatStepResult(1, "done", createBuildHistory().step(1, "done").plan.build)).toBe("Step 1 done. 1/3 done.");
});

test("a reminder names every open step, since the work may cover several", () => {
  const formatReminder = (session) => formatContinuePrompt("remind", session.plan.build);
  expect(formatReminder(createBuildHistory().step(1, "done"))).toContain(
    "Steps 2, 3 are still open. Report each finished step",
  );
  expect(formatReminder(createCheckedBuild().step(1, "done"))).toContain("Step 2 is still open. If the work is done");
});

test("passing checks do not finish a build with an open step", () => {
  const { phase, build } = createCheckedBuild().add(createCheckedEvent("passed", "passed")).plan;
  expect([phase, computeVerdict(build)]).toEqual([
    "building",
    { name: "not verified", reason: "2 steps are still open" },
  ]);
});
