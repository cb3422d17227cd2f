import { expect, test } from "vitest";
import { formatDashboardMarkdown } from "../../../src/core/report/dashboard.ts";
import { buildMultiPlanSession } from "../../../stories/samples.ts";

test("the Markdown dashboard lists every plan with its history", async () => {
  await expect(formatDashboardMarkdown(buildMultiPlanSession().plans.getState(), "/project")).toMatchFileSnapshot(
    "../../fixtures/dashboard.md",
  );
});
