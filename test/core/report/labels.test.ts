import { expect, test } from "vitest";
import { getStatusLabels, joinLabels } from "../../../src/core/report/labels.ts";
import { buildFailedStepSession } from "../../../stories/samples.ts";
import { buildSession } from "../../../stories/session-builder.ts";

const formatStatusLine = ({ plans }) => joinLabels(getStatusLabels(plans.getState()));

test("the status line shows each phase, and is empty without an active plan", () => {
  const session = buildSession();
  expect(formatStatusLine(session)).toBe("");
  expect(formatStatusLine(session.enter("x", { ultracodeSteps: true }))).toBe(
    "plan · read-only · drafting v1 · ultracode-steps",
  );
  expect(formatStatusLine(session.submit("1. a\n2. b"))).toBe("plan · read-only · v1 in review · ultracode-steps");
  expect(formatStatusLine(session.approve().step(1, "done"))).toBe("plan · building · 1/2");
  expect(formatStatusLine(session.step(2, "skipped"))).toBe("");
});

test("a failed or skipped step is never counted as done", () => {
  expect(formatStatusLine(buildFailedStepSession())).toBe("plan · building · 1/5 · 1 failed · 1 skipped");
});
