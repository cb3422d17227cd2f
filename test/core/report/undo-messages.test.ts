import { expect, test } from "vitest";
import { formatRestoreReport, formatUndoConfirmation } from "../../../src/core/report/undo-messages.ts";

test.each([
  [["a", "new"], "1 file restored, 1 file deleted."],
  [["new"], "1 file deleted."],
  [[], "0 files restored."],
])("the report for %j counts restored and deleted files separately", (restored, expectedCounts) => {
  const written = restored.map((path) => ({ path, after: { kind: path === "new" ? "absent" : "content" } }));
  expect(formatRestoreReport(written, [], [], "Next")).toBe(`${expectedCounts} Next`);
});

test("the confirmation names the command that restores a deselected file, unless that would overwrite changes", () => {
  const after = { kind: "content" };
  const candidates = [
    { path: "my notes.md", after, deselectedReason: "unsure" },
    { path: "a.txt", after, deselectedReason: "conflict", overwrites: true },
  ];
  expect(formatUndoConfirmation({ candidates, skippedFiles: [], steps: [] }).split("\n")).toEqual([
    "Skip:",
    '  my notes.md (unsure; run /plan undo "my notes.md" to restore it)',
    "  a.txt (conflict)",
  ]);
});
