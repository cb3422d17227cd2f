import fs from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PlanDocument } from "../../../src/core/document/document.ts";

const getStepTexts = (plan) => new PlanDocument(plan).steps.map((step) => step.text);
const readFixture = (name) => fs.readFileSync(new URL(`../../fixtures/plans/${name}.md`, import.meta.url), "utf8");

test.each(
  Object.entries({
    "rate-limit": [
      "**Add the limiter** in `src/middleware/rate-limit.ts`.",
      "`src/app.ts`: mount it before the routers.",
      "Cover it in `test/middleware/*.test.ts`.",
    ],
    phases: ["Schema", "Dual writes", "(optional): Remove Redis"],
    "numbered-sections": ["Define the tokens", "Add the switch"],
    spanish: ["Crear `src/informes/csv.py`", "**Añadir la ruta** en urls.py (línea 30)"],
    chinese: ["新增缓存层", "接入服务"],
    finnish: ["Korjaa tarkistus", "Lisää tapaus tiedostoon spec/auth_spec.rb"],
    checklist: ["Move the binary to `crates/cli`", "Update [the guide](docs/guide.md#install) and the Makefile"],
  }),
)("the steps in %s.md are extracted", (name, steps) => {
  expect(getStepTexts(readFixture(name))).toEqual(steps);
});

describe("the steps are Add and Wire in", () => {
  test.each(
    Object.entries({
      "a bare list": "1. Add\n2. Wire",
      "a list with brackets": "1) Add\n2) Wire",
      "a list with every item numbered 1": "## Steps\n1. Add\n1. Wire",
      "a zero-based list": "0. Add\n1. Wire",
      "a list interrupted by code and paragraphs": "1. Add\n\n```\n1. x\n```\n\nThen run:\n\n2. Wire",
      "a list that repeats its numbers": "1. **Step 1:** Add\n2. Step 2 - Wire",
      "numbered tasks": "- [ ] 1. Add\n- [x] 2. Wire",
      "tasks under several headings": "# T\n## Backend\n- [ ] Add\n## Frontend\n- [ ] Wire\n## Risks\n- [ ] x",
      "labelled bullets": "- **Step 1**: Add\n- **Step 2**: Wire",
      "plain bullets under Steps": "## Steps\n- Add\n- Wire\n## Risks\n1. x",
      "a table": "## Steps\n| # | What |\n|---|---|\n| 1 | Add |\n| 2 | Wire |",
      "step headings": "### Step 1: Add\n1. x\n2. y\n3. z\n### Step 2: Wire\n1. x",
      "bold step headings": "### **Step 1:** Add\n### ✅ Step 2. Wire",
      "headings with a gap": "## Step 1: Add\n## Step 3b: Wire",
      "lettered phases": "## Phase A: Add\n## Phase B: Wire",
      "roman phases": "## Phase IV – Add\n## Phase V – Wire",
      "bare numbered headings": "# Plan\n## 1. Add\n## 2. Wire\n## Risks\n1. x\n2. y\n3. z",
      "headings whose numbering continues into the risks": "## 1. Add\n## 2. Wire\n## 3. Risks",
      keycaps: "## 1️⃣ Add\n## 2️⃣ Wire",
      "bold lines with details": "**Step 1:** Add\n\n1. x\n2. y\n3. z\n\n**Step 2**\nWire\n\nRisks:\n1. x",
      "lines of one paragraph": "Steps:\nStep 1: Add\nStep 2: Wire",
      "phases with continuous numbering": "## Phase 1: A\n1. Add\n## Phase 2: B\n2. Wire",
      "phases with step headings": "## Phase 1\n### Step 1.1: Add\n## Phase 2\n### Step 2.1: Wire",
      "a single phase": "## Phase 1: MVP\n1. Add\n2. Wire",
      "subsections that restart the numbering": "## Steps\n### Backend\n1. Add\n### Tests\n1. Wire\n### Risks\n1. x",
      "subsections that share a word with asides":
        "## Steps\n### Add email verification\n1. Add\n### Migrate existing users\n1. Wire\n### How to verify\n1. x",
      "numbering that starts in a section misclassified as an aside":
        "## Steps\n### Email verification\n1. Add\n### UI\n2. Wire",
      "numbering that continues into a section misclassified as an aside":
        "## Steps\n### UI\n1. Add\n### Validate input\n2. Wire\n### Risks\n3. x",
      "subsections before asides":
        "## Steps\n### UI\n1. Add\n2. Wire\n### Open questions\n1. x\n### Known security risks\n1. y",
      "bold groups that restart the numbering": "## Steps\n**Backend**\n1. Add\n\n**Frontend**\n1. Wire",
      "steps before an unrelated list": "## Steps\n1. Add\n2. Wire\n\nKeep an eye on these things:\n1. x",
      "captions instead of headings": "**Risks**\n1. x\n2. y\n3. z\n\n**Steps**\n1. Add\n2. Wire",
      "risks that continue the numbering": "## Steps\n1. Add\n2. Wire\n## Risks\n3. x",
      "numbered risk headings": "## Risk 1: x\n## Risk 2: y\n## Risk 3: z\n## Do this\n1. Add\n2. Wire",
      "options before the plan": "## Option 1: x\n## Option 2: y\n## Plan\n1. Add\n2. Wire",
      "a bug report": "## Steps to reproduce\n1. x\n2. y\n3. z\n## Fix\n1. Add\n2. Wire\n## Next steps\n1. x",
      "a title about risks": "# Risk scoring\n1. Add\n2. Wire",
      "a section about risks": "## Goal\n1. x\n## Steps to add the risk score\n1. Add\n2. Wire",
      "steps next to an approach": "## Approach\n1. x\n2. y\n3. z\n## Steps and verification\n1. Add\n2. Wire",
      "steps after a block quote": "> 1. x\n> 2. y\n> 3. z\n\n1. Add\n2. Wire",
      "steps after a version": "## Vue 3\n## 2024 roadmap\n1. Add\n2. Wire",
      "short headings with details": "## 1. Add\n1. x\n2. y\n3. z\n## 2. Wire\n1. x",
      "bold phases with continuous numbering": "**Phase 1: Core**\n1. Add\n\n**Phase 2: UI**\n2. Wire",
      "captioned risks that continue the numbering": "1. Add\n2. Wire\n\nRisks:\n\n3. x",
      "a list after a list of files": "Files:\n- a.ts\n\n1. Add\n2. Wire",
      "subsections named like asides":
        "## Steps\n### Input validation\n1. Add\n### CLI options\n1. Wire\n### Notes\n1. x",
      "changes before later steps": "## Changes\n1. Add\n2. Wire\n### Edge cases\n1. x\n## Post-deployment steps\n1. y",
      "changes next to a verification list":
        "## What I will do\n1. Add\n2. Wire\n## Verification steps\n1. x\n2. y\n3. z",
      "changes next to scenarios":
        "## Changes\n### 1. Add\n### 2. Wire\n## Scenario 1: x\n## Scenario 2: y\n## Scenario 3: z",
      "changes next to steps for testing": "## Changes\n1. Add\n2. Wire\n## Testing\n### Steps\n1. x\n2. y\n3. z",
      "changes next to an outline": "## To write\n1. Add\n2. Wire\n## Structure of the guide\n1. x\n2. y\n3. z",
      "numbered parts of a document":
        "# T\n## 1. Problem statement\n## 2. Design\n## 3. Implementation\n1. Add\n2. Wire\n## 4. Testing",
      "phases with lettered parts": "## Phase 1: Add\n### 1a. x\n### 1b. y\n## Phase 2: Wire\n### 2a. z",
      "task numbers that continue across headings": "## Error tests\n- [ ] 1. Add\n## Setup phase\n- [ ] 2. Wire",
      "dotted task numbers": "## 1. Core\n- [ ] 1.1 Add\n## 2. Verification\n- [ ] 2.1 Wire",
      "files to modify": "## Context\n1. x\n## Files to modify\n### 1. Add\n### 2. Wire\n## Verification\n1. x",
      "changes next to a longer list of files":
        "## Changes\n### 1. Add\n### 2. Wire\n## Files\n1. a.ts\n2. b.ts\n3. c.ts",
      "changes in two sections": "# T\n## Server changes\n### 1. Add\n## Client changes\n### 1. Wire",
      "a log of progress": "# T\n## Plan of work\nProse.\n## Progress\n- [x] Add\n- [ ] Wire",
      "front matter": "---\ntodos:\n  - id: a\n    content: Add\n  - Wire\n---\n# T\n1. x\n2. y\n3. z",
      tags: "<task>\n  <name>Task 1: Add</name>\n  <action>\n1. x\n  </action>\n</task>\n<task>\n  <name>Task 2: Wire</name>\n</task>",
      "Markdown inside tags": "<plan>\n1. Add\n2. Wire\n</plan>",
      "a list with Files lines, under any title":
        "## Steps\n1. x\n## Notes\n1. Add\n   Files: `a.ts`,\n   `b.ts` (new)\n2. Wire",
      "lists with Files lines": "## A\n1. Add\n   Files: `a.ts`\n## Tests\n1. Wire\n\n   Files: `b.ts`\n## Then\n1. x",
      "a list around a wide table": `1. Add\n\n   ${"|a".repeat(40)}|\n   ${"|-".repeat(40)}|\n2. Wire`,
      "a list around a long comment": `1. Add\n\n<!--\n${"1. x\n\n## Steps\n\n".repeat(900)}-->\n\n2. Wire`,
      "a list around an unterminated comment": "1. Add\n\n<!-- x\n\n2. Wire",
      "a list around code that is not indented": "1. Add\n   ```sh\n# x\n1. y\n   ```\n2. Wire",
      "a list around an unterminated fence": "1. Add\n   ```sh\n   x\n2. Wire\n   ```sh\n   y\n   ```",
      "a list whose details are indented too little": "1. Add\n  1. x\n  2. y\n2. Wire",
      "headings around an example with fences":
        "## Step 1: Add\n```md\n```sh\nx\n```\n## Step 9: y\n```\n## Step 2: Wire",
      "tasks with captioned details": "## Units\n- [ ] Add\n\n**Verification:**\n- x\n\n- [ ] Wire",
      "tables of tasks": "## Steps\n### A\n|#|What|\n|-|-|\n|TASK-001|Add|\n### B\n|#|What|\n|-|-|\n|TASK-002|Wire|",
      German: "## Risiken\n1. x\n2. y\n3. z\n## Umsetzungsschritte\n1. Add\n2. Wire",
      French: "## Étape 1 : Add\n## Étape 2 : Wire\n## Risques\n1. x",
      Russian: "## Риски\n1. x\n2. y\n3. z\n## Шаги\n1. Add\n2. Wire",
      Japanese: "## リスク\n1. x\n2. y\n3. z\n## 実装手順\n１．Add\n２．Wire",
      Korean: "## 1단계: Add\n## 2단계: Wire\n## 위험 요소\n1. x\n2. y\n3. z",
      Arabic: "## المخاطر\n1. x\n2. y\n3. z\n## الخطوات\n1. Add\n2. Wire",
      "unknown labels": "## Vaihe 1: Add\n## Vaihe 2: Wire\n## Uhat\n1. x\n2. y\n3. z",
      "unknown numbered sections": "## 1. Tavoite\n## 2. Vaiheet\n1. Add\n2. Wire\n## 3. Uhat\n1. x",
      "unknown subsections": "# T\n## Vaiheet\n### A\n1. Add\n### B\n1. Wire\n## Uhat\n1. x",
      "unknown questions": "## Avoimet\n1. x?\n2. y?\n3. z?\n## Vaiheet\n1. Add\n2. Wire",
    }),
  )("%s", (_, plan) => {
    expect(getStepTexts(plan)).toEqual(["Add", "Wire"]);
  });
});

test.each([
  "",
  "Just rename the function.",
  "- one thing\n- another",
  "## Risks\n1. x\n2. y",
  "# Plan\n## Goals\n1. x\n## Notes\n- [ ] y",
  "## Steps\n```\n1. x\n2. y\n```",
  "## 1. Goal\n## 2. Approach\n## 3. Risks",
  "Step 2 depends on the release.",
  "# T\n## Steps\n### Backend\n- x\n- y\n### Frontend\n- z",
  "# Spike\n## Two ways\n### Path A: x\n### Path B: y",
])("%j has no steps", (plan) => {
  expect(getStepTexts(plan)).toEqual([]);
});

test.each([
  ["1. Python 3: upgrade\n2. 3.12 is next", ["Python 3: upgrade", "3.12 is next"]],
  ["## Phase 1\n## Phase 2", ["Phase 1", "Phase 2"]],
  ["## Step 1: Assess the risks\n## Step 2: Verify", ["Assess the risks", "Verify"]],
  ["## 1. Add the model\n## 2. Tests\n## 3. Verify", ["Add the model", "Tests", "Verify"]],
  ["## Steps\n1. ```sh\n   npm ci\n   ```\n2. Wire", ["npm ci", "Wire"]],
])("the step text of %j is preserved", (plan, steps) => {
  expect(getStepTexts(plan)).toEqual(steps);
});

test("a step that spans several chunks retains its full text", () => {
  const longText = "word ".repeat(2000).trim();
  expect(getStepTexts(`1. ${longText}\n2. Wire`)).toEqual([longText, "Wire"]);
  expect(getStepTexts(`## Steps\n| # | What |\n|---|---|\n| 1 | ${longText} |\n| 2 | Wire |`)).toEqual([
    longText,
    "Wire",
  ]);
});

test.each([
  "- [x] Add\n- [ ] Wire",
  "1. [X] Add\n2. Wire",
  "---\ntodos:\n- content: Add\n  status: completed\n- content: Wire\n---",
])("the first step of %j is done", (plan) => {
  expect(new PlanDocument(plan).steps.map(({ done }) => done)).toEqual([true, false]);
});

test("for any plan, steps are ordered and reference their blocks", async () => {
  const lines = ["## Steps", "## Risks", "### Step 1: a", "### Step 2: b", "# 1. c", "1. d", "2. e", "   1. f"];
  const moreLines = ["- [ ] g", "**1.** h", "**2.** i", "**Backend**", "Notes:", "", "> 1. j", "- k"];
  const plans = fc.array(fc.constantFrom(...lines, ...moreLines), { maxLength: 30, size: "max" });
  const assertOrdered = (plan) => {
    const { blocks, steps } = new PlanDocument(plan.join("\n"));
    const indexes = steps.map((step) => step.block);
    expect(indexes).toEqual(indexes.toSorted((a, b) => a - b));
    for (const { block, text } of steps) expect(blocks[block].text).toContain(text);
  };
  await fc.assert(fc.property(plans, assertOrdered), { seed: 1, numRuns: 300 });
});

test.each(["1. Change `src/a.ts` a little\n", "## Step 1: change it\n\n1. x\n\n", "## Osa\n\n1. Muuta `src/a.ts`\n\n"])(
  "a 1 MiB plan of %j is parsed completely",
  (unit) => {
    const stepCount = Math.floor(2 ** 20 / unit.length);
    expect(getStepTexts(unit.repeat(stepCount))).toHaveLength(stepCount);
  },
);
