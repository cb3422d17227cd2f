import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PlanDocument } from "../../../../src/core/document/document.ts";
import { parseFormat1Plan } from "../../../../src/core/migrations/format-1/parser/index.ts";

const FIXTURE_DIRECTORY = path.join(import.meta.dirname, "../../../fixtures/sessions/format-1");

const versions = readdirSync(FIXTURE_DIRECTORY)
  .filter((name) => name.endsWith(".json"))
  .flatMap((name) =>
    JSON.parse(readFileSync(path.join(FIXTURE_DIRECTORY, name), "utf8")).plans.flatMap((plan) =>
      plan.versions.map((version) => ({ name, ...version })),
    ),
  );

test.for(versions)("version $number in $name parses to its recorded result", ({ text, steps, paths, comments }) => {
  const plan = parseFormat1Plan(text);

  expect(plan.steps).toEqual(steps);
  expect(plan.paths).toEqual(paths);
  expect(comments.map(({ block }) => plan.getBlockLine(block))).toEqual(comments.map(({ line }) => line));
});

const createNumberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index}`).join("\n");

test.for([
  ["nested items and block quotes", "\n- a\n  b\n  - c\n\n    d\n\n> e\n>\n> f", [2, 4, 6, 8, 10]],
  ["the rows of a table", "| a |\n|---|\n| b |\n| c |\n\nd", [1, 3, 4, 6]],
  ["the chunks of a long code block", `\`\`\`\n${createNumberedLines(130)}\n\`\`\`\na`, [1, 62, 122, 133]],
  ["blocks that are lexed separately", `${"a ".repeat(1200)}\n\n# b\r\n\r\nc`, [1, 3, 5]],
])("%s have the expected start lines", ([, text, lines]) => {
  const { getBlockLine } = parseFormat1Plan(text);
  expect(lines.map((_, index) => getBlockLine(index))).toEqual(lines);
});

test("an out-of-range block index maps to the last block", () => {
  expect([parseFormat1Plan("a\n\nb\n").getBlockLine(9), parseFormat1Plan("").getBlockLine(0)]).toEqual([3, 1]);
});

// The current parser cannot replace the frozen one, because its results differ for these sessions.
test.for(["collapsed-steps", "declared-files", "front-matter-todos"])(
  "the current parser differs from the format-1 parser on %s",
  (fixture) => {
    const { text, steps, paths, comments } = versions.find(({ name }) => name === `${fixture}.json`);
    const currentDocument = new PlanDocument(text);

    expect(currentDocument.steps.map((step) => step.text)).not.toEqual(steps.map((step) => step.text));
    expect(currentDocument.files.map((file) => file.path).sort()).not.toEqual(paths.toSorted());
    expect(comments.map(({ block }) => currentDocument.blocks[block]?.line)).not.toEqual(
      comments.map(({ line }) => line),
    );
  },
);
