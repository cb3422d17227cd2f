import { expect, test } from "vitest";
import { formatStatusReport } from "../../../src/core/report/status.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { buildVerifiedSession } from "../../../stories/stages.ts";

test("a closed review is not a change request", () => {
  const session = buildSession().enter().submit("# A").reject(undefined, "closed").reject("Shorter");
  expect(formatStatusReport(session.plans.getState(), "/project")).toContain("1 change request ");
});

test("the status of a large build fits the terminal, and counts the files that it omits", () => {
  const files = Array.from({ length: 40 }, (_, index) => ({ path: `${index}.ts`, kind: "added" as const }));
  const session = buildVerifiedSession().add({ type: "summarized", summary: { files, coverageWarnings: [] } });
  const report = formatStatusReport(session.plans.getState(), "/project", { size: { columns: 400, rows: 17 } });
  expect(report.split("\n").length).toBeLessThanOrEqual(17);
  const listedCount = report.match(/^ {2}\d+\.ts/gm)?.length ?? 0;
  expect(report).toContain(`  ${40 - listedCount} more in /plan dashboard`);
});
