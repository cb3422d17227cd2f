import { expect, test } from "vitest";
import { findCompletedGoals, getCheckRetryAction, getContinuationKind } from "../../../src/core/state/retry-policy.ts";
import { buildCheckingSession, buildFailedCheckSession } from "../../../stories/stages.ts";
import { createBuildHistory, reduceTurnEvents } from "./support.ts";

const wrapPlanEvent = (event) => ({ type: "plan-changed", event });
const WROTE = wrapPlanEvent({ type: "logged", operations: [{ kind: "model" }] });
const WROTE_ELSEWHERE = wrapPlanEvent({ type: "logged", operations: [{ kind: "model", request: { id: "r" } }] });
const FAILED = wrapPlanEvent({ type: "checked", results: [{ outcome: "failed" }] });
const USER_MESSAGE = { type: "request-delivered", text: "Go on", hasOpenWork: true };
const createReport = (status) => wrapPlanEvent({ type: "stepped", status });
const createGoals = (...goals) => ({ type: "goals-completed", goals });
const createContinuation = (continuation) => ({ type: "continued", continuation });

test.for([
  ["work with no report", [WROTE], "remind", "remind"],
  ["no work", [], undefined, undefined],
  ["unrelated work", [WROTE_ELSEWHERE], undefined, undefined],
  ["work that was reported", [WROTE, createReport("done"), createGoals("step 1")], undefined, "auto-continue"],
  ["more unreported work after a reminder", [WROTE, createContinuation("remind"), WROTE], undefined, undefined],
  [
    "more unreported work after a reminder and a user message",
    [WROTE, createContinuation("remind"), USER_MESSAGE, WROTE],
    "remind",
    "remind",
  ],
  [
    "a continuation without progress",
    [createGoals("step 1"), createContinuation("auto-continue")],
    undefined,
    undefined,
  ],
  [
    "the same progress again",
    [createGoals("check a"), createContinuation("auto-continue"), createGoals("check a")],
    undefined,
    undefined,
  ],
  [
    "further progress",
    [createGoals("step 1"), createContinuation("auto-continue"), createGoals("step 2")],
    undefined,
    "auto-continue",
  ],
  ["a step that failed", [createGoals("step 1"), createReport("failed"), WROTE], undefined, undefined],
])("the continuation for a model that stops after %s", ([, events, expectedInteractive, expectedHeadless]) => {
  const kinds = [false, true].map((isHeadless) =>
    getContinuationKind(createBuildHistory().plan.build, reduceTurnEvents(...events).retryState, isHeadless),
  );
  expect(kinds).toEqual([expectedInteractive, expectedHeadless]);
});

test("the completed goals are the newly completed steps and the newly fixed checks", () => {
  const { build } = buildFailedCheckSession().plan;
  const results = build.checks.map((command) => ({ command, outcome: "passed" }));
  expect(
    findCompletedGoals(
      createBuildHistory().step(1, "done").plan.build,
      createBuildHistory().step(1, "done").step(2, "skipped").plan.build,
    ),
  ).toEqual(["step 2"]);
  expect(findCompletedGoals(build, buildCheckingSession().add({ type: "checked", results }).plan.build)).toEqual([
    "check npm test",
  ]);
  expect(findCompletedGoals(build, build)).toEqual([]);
});

test("a failing check is rerun once, then its result is reused, then the turn ends; any action resets this", () => {
  const getAction = (...events) => getCheckRetryAction(reduceTurnEvents(...events).retryState);
  expect([0, 1, 2, 3].map((runCount) => getAction(...Array(runCount).fill(FAILED)))).toEqual([
    "run",
    "again",
    "recorded",
    "end-turn",
  ]);
  expect([getAction(FAILED, FAILED, { type: "acted" }), getAction(FAILED, FAILED, USER_MESSAGE)]).toEqual([
    "run",
    "run",
  ]);
});
