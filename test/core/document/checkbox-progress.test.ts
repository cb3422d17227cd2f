import { expect, test } from "vitest";
import { applyStepProgress } from "../../../src/core/document/checkbox-progress.ts";
import { PlanDocument } from "../../../src/core/document/document.ts";

const parsePlan = (steps) => new PlanDocument(`# Birds\n\n## Steps\n\n${steps}\n`);

test.each([
  ["a numbered list", "1. Feed\n   Files: `a.txt`\n2. Count", "1. [x] Feed\n   Files: `a.txt`\n2. Count"],
  ["a task list", "- [ ] Feed\n- [ ] Count", "- [x] Feed\n- [ ] Count"],
  ["a list with a checked step that was undone", "- [ ] Feed\n- [X] Count", "- [x] Feed\n- [ ] Count"],
  ["CRLF line endings", "1. Feed\r\n2. Count", "1. [x] Feed\r\n2. Count"],
  ["headings", "### Step 1: Feed\n\n### Step 2: Count", "### Step 1: [x] Feed\n\n### Step 2: Count"],
  ["checked headings", "### 1. Feed\n\n### 2. [x] Count", "### 1. [x] Feed\n\n### 2. [ ] Count"],
  ["bold lines", "**Step 1: Feed**\n\n**Step 2: Count**", "**Step 1: [x] Feed**\n\n**Step 2: Count**"],
  ["a table", "| # | Do |\n|-|-|\n| 1 | Feed |\n| 2 | Count |", "| # | Do |\n|-|-|\n| 1 | [x] Feed |\n| 2 | Count |"],
])("progress round-trips through %s", (_name, before, after) => {
  const updated = applyStepProgress(parsePlan(before), [true, false]);
  expect(updated.text).toBe(parsePlan(after).text);
  expect(updated.steps.map(({ done }) => done)).toEqual([true, false]);
});

test("progress cannot be written to steps in front matter", () => {
  const document = new PlanDocument("---\ntodos:\n  - content: Feed\n  - content: Count\n---\n# Birds\n");
  expect([document.steps.length, applyStepProgress(document, [true, false])]).toEqual([2, undefined]);
});
