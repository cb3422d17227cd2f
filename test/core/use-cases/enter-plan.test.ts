import { expect, test } from "vitest";
import {
  createAdjustedEvent,
  createEnteredEvent,
  getEntryDenialReason,
} from "../../../src/core/use-cases/enter-plan.ts";
import { PLANNING } from "../state/states.ts";

const INTERACTIVE = { isInteractive: true, toggles: {}, env: {}, canSubmit: true, modelCanEnter: true };

test("a plan is plan-only exactly if the session is not interactive, which also disables auto-submit", () => {
  const getOptions = (isInteractive, nonInteractive) =>
    createEnteredEvent("a", "Greet", { nonInteractive, autoSubmit: true }, { ...INTERACTIVE, isInteractive }).posture;

  expect(getOptions(true, true)).toMatchObject({ nonInteractive: false, autoSubmit: true });
  expect(getOptions(false, false)).toMatchObject({ nonInteractive: true, autoSubmit: false });
});

test("a plan is adjusted only if a plan option changes", () => {
  expect(createAdjustedEvent(PLANNING.plan, { ultracode: false, nonInteractive: true }, true)).toBeUndefined();
  expect(createAdjustedEvent(PLANNING.plan, { ultracode: true }, true).posture).toMatchObject({ ultracode: true });
  expect(createAdjustedEvent(PLANNING.plan, { nonInteractive: false }, false).posture).toMatchObject({
    nonInteractive: true,
  });
});

test.for([
  [{}, {}, undefined],
  [{}, { modelCanEnter: false }, "left-to-the-user"],
  [{}, { canSubmit: false }, "cannot-submit"],
  [{}, { isInteractive: false }, "nobody-to-approve"],
  [{ nonInteractive: true }, { isInteractive: false }, undefined],
  [{}, { isInteractive: false, env: { PI_PLAN_NONINTERACTIVE: "yes" } }, undefined],
])("the denial reason for options %j in context %j is %s", ([requested, context, expectedReason]) => {
  expect(getEntryDenialReason(requested, { ...INTERACTIVE, ...context })).toBe(expectedReason);
});
