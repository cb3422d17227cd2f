import { expect, test } from "vitest";
import { createFileReport } from "../../../src/core/report/file-report.ts";
import { buildSession } from "../../../stories/session-builder.ts";

test("the report lists unplanned, unchanged and unsure files, and coverage warnings", () => {
  const { plan } = buildSession()
    .enter()
    .submit("1. Change `src/a.ts`\n2. Change `src/b.ts` and `docs/`")
    .approve()
    .summarize(
      ["src/a.ts", "docs/x.md", "yarn.lock"].map((path) => ({ path, kind: "modified" })),
      { unsure: [{ path: "notes.md", kind: "modified", call: "bash make" }], coverageWarnings: ["Too many files."] },
    );
  expect(createFileReport(plan, "/project")).toMatchObject({
    totals: "3 files changed",
    scopeWarnings: ["Changed but not planned: yarn.lock", "Planned but not changed: src/b.ts"],
    notes: ["Unsure, changed during bash make: notes.md", "Too many files."],
  });
});
