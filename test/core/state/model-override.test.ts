import { expect, test } from "vitest";
import { applyUserModelSelection, selectPhaseModel } from "../../../src/core/state/model-override.ts";

const settings = { planModel: "acme/large:high", buildModel: "acme/quick" };
const USER_MODEL = "acme/small:off";
const PLAN_OVERRIDE = { phase: "planModel", model: "acme/large:high", own: USER_MODEL };

test.for([
  ["planning begins", { phase: "planModel", current: USER_MODEL }, "acme/large:high", USER_MODEL],
  [
    "building follows",
    { phase: "buildModel", current: PLAN_OVERRIDE.model, recorded: PLAN_OVERRIDE },
    "acme/quick",
    USER_MODEL,
  ],
  ["the branch has no plan", { current: PLAN_OVERRIDE.model, activeOverride: PLAN_OVERRIDE }, undefined, USER_MODEL],
  [
    "the user's selection is recorded",
    { phase: "planModel", current: USER_MODEL, recorded: { ...PLAN_OVERRIDE, model: USER_MODEL } },
    USER_MODEL,
    USER_MODEL,
  ],
  ["Pi was started with another model", { current: "zed/one:off", recorded: PLAN_OVERRIDE }, undefined, "zed/one:off"],
])("selects the target model and the user's model when %s", ([, input, target, own]) => {
  expect(selectPhaseModel({ settings, ...input })).toEqual({ target, own });
});

test("a selected model replaces the user's model, and a selected thinking level is applied to it", () => {
  expect(applyUserModelSelection(PLAN_OVERRIDE, PLAN_OVERRIDE.model)).toBe(PLAN_OVERRIDE);
  expect(applyUserModelSelection(PLAN_OVERRIDE, "zed/one:low")).toMatchObject({
    model: "zed/one:low",
    own: "zed/one:low",
  });
  expect(applyUserModelSelection(PLAN_OVERRIDE, "acme/large:low")).toMatchObject({
    model: "acme/large:low",
    own: "acme/small:low",
  });
});
