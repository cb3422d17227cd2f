import { expect, test } from "vitest";
import { getPlanOptionsFromArguments, resolvePlanOptions } from "../../src/core/plan-options.ts";

test.each([
  [undefined, undefined, undefined, false],
  [undefined, undefined, "1", true],
  [undefined, undefined, "YES", true],
  [undefined, undefined, "On", true],
  [undefined, undefined, "0", false],
  [undefined, undefined, "enabled", false],
  [undefined, false, "true", false],
  [undefined, true, "0", true],
  [false, true, "1", false],
  [true, false, undefined, true],
])(
  "requested %s, toggled %s and environment value %s resolve to %s",
  (requested, toggled, environmentValue, expected) => {
    expect(
      resolvePlanOptions({ ultracode: requested }, { ultracode: toggled }, { PI_PLAN_ULTRACODE: environmentValue }),
    ).toEqual({
      nonInteractive: false,
      ultracode: expected,
      ultracodeSteps: false,
      autoSubmit: false,
    });
  },
);

test("no tool argument enables auto-submit", () => {
  expect(getPlanOptionsFromArguments({ task: "x", autoSubmit: true, ultracode: false, ultracodeSteps: "yes" })).toEqual(
    {
      ultracode: false,
    },
  );
});
