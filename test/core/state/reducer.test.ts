import { describe, expect, test } from "vitest";
import { buildSession } from "../../../stories/session-builder.ts";

const PLAN = "1. First\n2. Second";
const createApproval = (version) => ({ type: "approved", version, by: "person", fresh: false, steps: [], checks: [] });

describe("a stale event does not change the state", () => {
  test.each([
    ["an approval of a replaced version", (session) => session.submit("Other"), createApproval(1)],
    ["an approval after an exit", (session) => session.add({ type: "left" }), createApproval(1)],
    [
      "an approval of another plan's version",
      (session) => session.add({ type: "left" }).enter().submit(PLAN),
      createApproval(1),
    ],
    [
      "a rejection after approval",
      (session) => session.approve(),
      { type: "rejected", version: 1, how: "closed", sent: [] },
    ],
    ["a step before approval", (session) => session, { type: "stepped", step: 1, status: "done" }],
    ["step 0", (session) => session.approve(), { type: "stepped", step: 0, status: "done" }],
    ["a step past the last", (session) => session.approve(), { type: "stepped", step: 3, status: "done" }],
    ["closing with a step open", (session) => session.approve().step(1, "done"), { type: "closed" }],
    ["entering twice", (session) => session, { type: "entered", task: "again", posture: {} }],
  ])("%s", (_name, prepare, event) => {
    const { plans } = prepare(buildSession().enter().submit(PLAN));
    const before = plans.getState();
    expect(plans.dispatch({ ...event, planId: "plan-1" })).toBe(false);
    expect(plans.getState()).toBe(before);
  });
});

test("a failed step keeps the build open, until it is done or skipped", () => {
  const session = buildSession().enter().submit(PLAN).approve().step(1, "done");
  expect(session.step(2, "failed").plan.phase).toBe("building");
  expect(session.step(2, "skipped").plan.phase).toBe("finished");
});

test("a new plan ends the tracking of a build, and keeps its progress", () => {
  const { plans } = buildSession().enter().submit(PLAN).approve().step(1, "done").enter();
  expect(plans.getState().earlier).toMatchObject([
    { phase: "left", build: { steps: [{ status: "done" }, { status: "open" }] } },
  ]);
});
