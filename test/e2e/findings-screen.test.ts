import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, createPlanText, withChecks } from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { acceptFinding, approveInReview, openReview } from "./review-helpers.ts";

const createTestFile = (expectations: Record<string, string>): string =>
  [
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport { limit } from "./limit.mjs";',
    ...Object.entries(expectations).map(([name, condition]) => `test("${name}", () => {\n  assert(${condition});\n});`),
  ].join("\n");

test("a finding is sent to the model with a comment, then accepted, which verifies the build", async () => {
  const listener = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.events.on("pi-plan:state", ({ cause, verdict }) =>
      cause === "accepted" && fs.writeFileSync(process.env.HOME + "/verdict", verdict));`);
  const files = {
    "limit.mjs": "export const limit = 1;\n",
    "limit.test.mjs": createTestFile({ "is small": "limit < 2" }),
  };
  const fixture = await createE2eFixture({ files, extensions: [listener] });
  const { model, home } = fixture;
  const step = "Raise the limit\n   Files: `limit.mjs`, `limit.test.mjs`\n   Tests: `is five` (new)";
  const terminal = await openReview(fixture, { plan: withChecks(createPlanText(step), "node --test") });
  await terminal.waitForText(/Tests +is five \(new\)/);
  model.script(
    [
      callWriteFile("limit.mjs", "export const limit = 5;\n"),
      callWriteFile("limit.test.mjs", createTestFile({ "is small": "limit < 9", "is five": "limit === 5" })),
      callStepDone(1),
    ],
    "Built.",
  );
  await approveInReview(terminal);
  await terminal.waitForText("→ Run /plan findings");

  terminal.submit("/plan findings");
  await terminal.waitForText(/"is small".*- +assert\(limit < 2\).*\+ +assert\(limit < 9\).*The failure in the trial/s);
  await terminal.pressUntil("c", "Enter save");
  terminal.press("ctrl+u");
  terminal.type("Why nine?");
  terminal.press("enter");
  await terminal.waitForText("✎ Why nine?");
  model.script("Any bound above five is correct.");
  await terminal.pressUntil("n", "Any bound above five");
  expect(model.context).toMatch(/Finding: "is small" \(limit\.test\.mjs:4\) was changed.*\nComment: Why nine\?/);

  terminal.press("ctrl+u");
  terminal.submit("/plan diff");
  await terminal.waitForText(/Findings.*"is small".*Enter open/s);
  await terminal.pressUntil("enter", "a accept");
  await acceptFinding(terminal);
  await terminal.pressUntil("q", () => !terminal.hasText("a withdraw"));
  await terminal.waitForText(/✓ Verified: .*1 finding accepted/);
  expect(home.read("verdict")).toBe("verified");
});
