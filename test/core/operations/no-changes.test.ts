import { expect, test } from "vitest";
import { getNoChangesReason } from "../../../src/core/verification/no-changes.ts";
import { NOT_VERIFIED_REASONS } from "../../../src/core/verification/verdict.ts";
import { createBuildHistory } from "../state/support.ts";

const PLAN = "---\ntodos:\n  - content: Feed\n    status: pending\n---\n# Birds\n\n- [ ] Feed\n\n1. Count\n";

const getReason = (texts, hasUnattributedChanges = false, session = createBuildHistory(PLAN)) =>
  getNoChangesReason(session.plan, {
    attributedPaths: Object.keys(texts).filter((path) => !path.startsWith("/")),
    hasUnattributedChanges,
    readPlanText: async (path) => texts[path],
  });

test.for([
  ["[ ] Feed", "[x] Feed"],
  ["1. Count", "1. [~] Count"],
  ["Count", "Count ✅"],
  ["pending", "completed"],
])("changing %j to %j in the plan's file is no work", async ([before, after]) => {
  const planFile = { "plan.md": PLAN.replace(before, after) };
  expect(await getReason(planFile)).toBe(NOT_VERIFIED_REASONS.noChanges);
  expect(await getReason({ ...planFile, "a.js": "" })).toBeUndefined();
});

test("another edit to the plan's file, a checkmark in another file and a deleted document are work", async () => {
  for (const texts of [{ "plan.md": `${PLAN}2. Weigh\n` }, { "TODO.md": "- [x] Feed\n" }, { "old.md": undefined }])
    expect(await getReason(texts)).toBeUndefined();
});

test("a checkmark in a plan's file outside the project is no work", async () => {
  const files = [{ path: "/plans/next.md", kind: "modified" }];
  const session = createBuildHistory(PLAN).add({ type: "unlogged", files, why: "outside" });
  expect(await getReason({ "/plans/next.md": PLAN.replace("[ ]", "[x]") }, false, session)).toBe(
    NOT_VERIFIED_REASONS.noChanges,
  );
});

test("unattributed changes alone are no work, but unrecorded changes may be", async () => {
  expect(await getReason({}, true)).toBe(NOT_VERIFIED_REASONS.unattributedOnly);
  expect(
    await getReason({}, false, createBuildHistory(PLAN).add({ type: "missed", why: "git failed" })),
  ).toBeUndefined();
});
