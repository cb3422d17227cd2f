import { expect, test } from "vitest";
import {
  computeLogMismatch,
  findOperationsToAdopt,
  findUndoTargetForEntry,
} from "../../../src/core/operations/tree-navigation.ts";
import { getUndoScope } from "../../../src/core/operations/undo-scope.ts";
import { findLastUndo, getActiveBuildChanges } from "../../../src/core/state/log.ts";
import { findResumablePlan } from "../../../src/core/state/reducer.ts";
import { createBuildHistory, createPlanText, getStepStatuses, STEPS } from "../state/support.ts";

const [FEED, COUNT, RING] = STEPS;
/** Each step writes one file, named after the step's number at that time. */
const finishStep = (session, step, status = "done") =>
  session.step(step, "started").write(`${step}`).step(step, status);
const buildSteps = (...steps) => steps.reduce((session, step) => finishStep(session, step), createBuildHistory());
const amend = (session, ...steps) => session.submit(createPlanText(...steps)).approve();
const getUndoTarget = (step) => (step ? { kind: "from-step", step } : { kind: "build" });

function describeUndo({ plan }, step) {
  const { operations, steps } = getUndoScope(plan, getUndoTarget(step));
  return { files: [...operations].map(({ changes }) => changes[0].path).join(), steps };
}

function restore(session, kind, plan, reverted, more) {
  const changes = reverted.flatMap(({ id, changes }) => changes.map((change) => ({ ...change, takesBack: [id] })));
  const operation = {
    id: `${kind} ${plan.log.length}`,
    kind,
    changes,
    reverses: kind === "redo" ? reverted[0].id : undefined,
  };
  session.add({ type: "restoring", operation, steps: [], ...more }, plan.id);
  return session.add({ type: kind === "undo" ? "undone" : "redone", failed: [], files: [], kept: [] }, plan.id);
}

function undo(session, step, plan = session.plan) {
  const { operations, steps } = getUndoScope(plan, getUndoTarget(step));
  const activeOperations = getActiveBuildChanges(plan.log).own.flatMap(({ operation }) =>
    operations.has(operation) ? operation : [],
  );
  return restore(session, "undo", plan, activeOperations, { steps, whole: !step });
}

const redo = (session) => restore(session, "redo", session.plan, [findLastUndo(session.plan.log)]);

test("an undo reopens the step, all later steps and the step in progress", () => {
  const session = buildSteps(1, 2).step(3, "started").write("3");
  expect([undefined, 2, 3].map((step) => describeUndo(session, step))).toEqual([
    { files: "1,2,3", steps: [1, 2, 3] },
    { files: "2,3", steps: [2, 3] },
    { files: "3", steps: [3] },
  ]);
});

test("steps that were built out of order are undone in the order in which they were built", () => {
  expect([1, 2].map((step) => describeUndo(buildSteps(2, 1, 3), step))).toEqual([
    { files: "1,3", steps: [1, 3] },
    { files: "2,1,3", steps: [1, 2, 3] },
  ]);
});

test("an earlier failed step stays failed, unless the undone changes fixed it", () => {
  const session = finishStep(finishStep(buildSteps(), 1, "failed"), 2);
  expect(describeUndo(session, 2)).toEqual({ files: "2", steps: [2] });
  expect(describeUndo(finishStep(session, 1), 2)).toEqual({ files: "2,1", steps: [1, 2] });
});

test("after an amendment a step is undone by its new number, including unreported changes", () => {
  const session = amend(buildSteps(1).write("2"), "Buy fish", FEED, COUNT, RING);
  expect([1, 3].map((step) => describeUndo(session, step).files)).toEqual(["", "2"]);
});

test("the changes of a reworded step belong to its new wording, not to the next step", () => {
  const session = finishStep(amend(buildSteps(1, 2), "Feed the ibis twice", COUNT, RING), 1);
  expect(describeUndo(session, 1)).toEqual({ files: "1,2,1", steps: [1, 2] });
});

test("the changes of a removed step are undone only with earlier steps, across amendments", () => {
  const session = amend(amend(buildSteps(1, 2, 3), FEED, RING), FEED, RING, "Rest");
  expect([2, 1].map((step) => describeUndo(session, step).files)).toEqual(["3", "1,2,3"]);
});

test("redo reverses undos one at a time, until the build is closed again", () => {
  const session = undo(undo(buildSteps(1, 2, 3).add({ type: "closed" }), 3));
  expect([session.plan.phase, ...getStepStatuses(session)]).toEqual(["left", "open", "open", "open"]);
  expect([redo(session).plan.phase, ...getStepStatuses(session)]).toEqual(["building", "done", "done", "open"]);
  expect(redo(session).plan.phase).toBe("closed");
});

test("after an amendment a redo restores the status of unchanged steps", () => {
  const session = amend(undo(buildSteps(1, 2), 1), "Wake up", "Feed the ibis twice", COUNT, RING);
  expect(getStepStatuses(redo(session))).toEqual(["open", "open", "done", "open"]);
});

test("neither an undo nor a redo disables the gate", () => {
  const session = undo(buildSteps(1, 2), 2).submit(createPlanText("Other"));
  expect([redo(session).plan.phase, undo(session).plan.phase]).toEqual(["planning", "planning"]);
});

test("undoing a closed build after a newer plan makes it resumable", () => {
  const session = buildSteps(1, 2, 3).add({ type: "closed" });
  const { plan } = session;
  undo(session.enter().add({ type: "left" }), 3, plan);
  expect(findResumablePlan(session.plans.getState())).toMatchObject({ id: "plan-1", phase: "left" });
});

test.each([
  ["the approval", () => buildSteps(), () => buildSteps(1, 2), { kind: "build" }],
  ["the end of a step", () => buildSteps(1), () => buildSteps(1, 2, 3), getUndoTarget(2)],
  ["before an undo", () => buildSteps(1, 2), () => undo(buildSteps(1, 2), 1), undefined],
  ["before steps of which one was undone", () => buildSteps(1), () => undo(buildSteps(1, 2, 3), 3), getUndoTarget(2)],
  [
    "work that was undone and built again",
    () => buildSteps(1),
    () => finishStep(undo(buildSteps(1, 2), 1), 1),
    undefined,
  ],
  ["after the last step", () => buildSteps(1, 2, 3), () => buildSteps(1, 2, 3).write("fix"), undefined],
])(
  "navigating to %s suggests an undo only if it restores that entry",
  (_, createCurrent, createPrevious, expectedTarget) => {
    const session = createCurrent();
    const { log } = session.plan;
    session.add({ type: "logged", operations: findOperationsToAdopt(session.plan, createPrevious().plan) });
    expect(findUndoTargetForEntry(session.plan, computeLogMismatch(log, session.plan.log))).toEqual(expectedTarget);
  },
);
