import { describe, expect, test } from "vitest";
import { applyStepProgress } from "../../../src/core/document/checkbox-progress.ts";
import { PlanDocument } from "../../../src/core/document/document.ts";

const parsePlan = (body) => new PlanDocument(`# Importer\n\n${body}\n`);
const getStepTexts = (document) => document.steps.map(({ text }) => text);
const getDoneFlags = (document) => document.steps.map(({ done }) => done);

describe.each(
  Object.entries({
    "an unchecked subtask": "- [x] Add\n  - [x] a\n- [x] Wire\n  - [x] b\n    - [ ] c",
    "an unchecked task with checked subtasks": "- [X] Add\n- [ ] Wire\n  - [x] b",
    "subtasks of numbered items": "1. Add\n   - [x] a\n2. Wire\n   - [x] b\n   - [/] c",
    "an optional subtask": "- [x] 1. Add\n- [x] 2. Wire\n  - [ ]* 2.1 b",
    "an emphasized subtask": "- [x] Add\n- [x] Wire\n  - **[ ] b**",
    "tasks in sections": "## 1. Add\n- [x] a\n- [x] b\n## 2. Wire\n- [x] c\n### Checks\n- [ ] d",
    "a section without tasks": "## Step 1: Add\n- [x] a\n## Step 2: Wire\nProse.\n## Notes\n- [x] b",
    "a checked heading with an unchecked task": "## Step 1: [x] Add\n## Step 2: [x] Wire\n- [ ] a",
    "checkboxes before heading numbers": "### [x] Task 1: Add\n### [~] Task 2: Wire",
    "checkboxes in unnumbered headings": "## Work\n### [x] Add\n- a\n### [ ] Wire",
    "tasks below bold lines": "**Step 1:** Add\n\n- [x] a\n\n**Step 2:** Wire\n\n- [ ] b",
    "lines of one paragraph": "Step 1: [x] Add\nStep 2: Wire",
    "HTML tags": "<task>\n<name>Task 1: [x] Add</name>\n</task>\n<task>\n<name>Task 2: Wire</name>\n</task>",
    "a status table": "## 1. Add\n|a|b|\n|-|-|\n|c|[x]|\n|d|[]|\n## 2. Wire\n|a|b|\n|-|-|\n|c|[ ]|\n\n- [x] e",
    "one checked bullet among plain ones": "## Steps\n- [x] Add\n- Wire",
    "one checked bullet among labelled ones": "- [x] Step 1: Add\n- Step 2: Wire",
    "brackets that are not checkboxes":
      "1. [x] Add\n   - [1] a\n   - [b](c) and [ ] d\n   ```md\n   - [ ] e\n   ```\n   <!--\n   - [ ] f\n   -->\n2. Wire",
    "CRLF line endings": "- [x] Add\r\n- [x] Wire\r\n  - [ ] a\r",
    "no-break spaces": "-\u00a0[x]\u00a0Add\n- [x] Wire\n  - [\u00a0] a",
  }),
)("a plan with %s", (_name, body) => {
  test("has one finished and one open step", () => {
    const document = parsePlan(body);
    expect([getStepTexts(document), getDoneFlags(document)]).toEqual([
      ["Add", "Wire"],
      [true, false],
    ]);
  });

  test("round-trips every state", () => {
    for (const expected of [
      [true, true],
      [false, true],
      [false, false],
    ]) {
      expect(getDoneFlags(applyStepProgress(parsePlan(body), expected))).toEqual(expected);
    }
    expect(applyStepProgress(parsePlan(body), [true, false]).text).toBe(parsePlan(body).text);
  });
});

test.each(["~", "/", "-", "?", "!", ">", "o", "✓", "🚧", "⚠️", "", "  ", "!!", "WIP"])(
  "[%s] is an open step",
  (mark) => {
    const document = parsePlan(`- [x] Add\n- [${mark}] Wire\n- [x] Test\n  - [${mark}] a`);
    expect([getStepTexts(document), getDoneFlags(document)]).toEqual([
      ["Add", "Wire", "Test"],
      [true, false, false],
    ]);
    expect(applyStepProgress(document, [true, true, false]).text).toContain(`- [x] Wire\n- [x] Test\n  - [${mark}] a`);
  },
);

test.each(["[api] Add", "[1] Add", "[a](b.md) Add"])("%s keeps its brackets", (text) => {
  expect(applyStepProgress(parsePlan(`1. ${text}`), [true]).text).toContain(`1. [x] ${text}`);
});

describe.each(["Validation", "Success criteria", "Testing", "Notes", "Risks", "Context", "Out of scope"])(
  "below the heading %s",
  (title) => {
    test.each(["Task", "Step", "Phase"])("%s headings are the steps", (label) => {
      const document = parsePlan(
        `## ${title}\n- [ ] a\n### ${label} 1: Add\n1. b\n2. c\n### ${label} 2: Wire\n- [ ] d`,
      );
      expect(getStepTexts(document)).toEqual(["Add", "Wire"]);
    });
  },
);

test.each([
  "## Approach\n1. a\n2. b\n3. c\n## Validation\n### Task 1: Add\n### Task 2: Wire",
  "## Files\n1. a.ts\n2. b.ts\n## Validation\n### Step 1: Add\n### Step 2: Wire",
  "## Tasks\n### Task 1: Add\n## Risks\n- a\n### Task 2: Wire",
  "## Success criteria\n- a\n### 1. Add\n### 2. Wire",
  "## Tasks\n### Task 1: Add\n### Task 2: Wire\n## Out of scope\n### Task 3: Remove",
  "## Changes\n1. Add\n2. Wire\n## Rollback\n### Step 1: Remove\n### Step 2: Drop",
  "1. Add\n2. Wire\n## Verification\n### Step 1: Run\n### Step 2: Observe",
  "## Plan\n1. Add\n2. Wire\n## Option 2: Rewrite\n### Task 1: a\n### Task 2: b",
])("the steps of %j are Add and Wire", (body) => {
  expect(getStepTexts(parsePlan(body))).toEqual(["Add", "Wire"]);
});

test.each(["Task", "Step"])("%s headings below a validation section keep their files", (label) => {
  const document = parsePlan(`## Validation\n- Run it\n### ${label} 1: Schema\n- [ ] \`db/schema.sql\`: one table`);
  expect(document.files).toMatchObject([{ path: "db/schema.sql", mentioned: false }]);
});

test("steps in a paragraph that spans several blocks round-trip", () => {
  const expected = Array.from({ length: 150 }, (_, index) => index % 2 === 0);
  const document = parsePlan(expected.map((_, index) => `Step ${index + 1}: Add\nwith details`).join("\n"));
  expect(getDoneFlags(applyStepProgress(document, expected))).toEqual(expected);
});

test("tasks below a verify block are not manual checks", () => {
  const document = parsePlan("## Validation\n```sh verify\nmake\n```\n- Open the page\n### Task 1: Add\n- [ ] a");
  expect(document.manualChecks).toEqual(["Open the page"]);
});
