import { expect, test } from "vitest";
import { PlanDocument } from "../../../src/core/document/document.ts";

const VERIFY = "```sh verify\nnpm test\n```";
const createPlan = (details: string, verification = ""): PlanDocument =>
  new PlanDocument(
    `# Durations\n\n## Steps\n\n1. Parse durations.${details.replaceAll("\n", "\n   ")}\n2. Document them.\n\n` +
      `## Verification\n\n${VERIFY}\n\n${verification}`,
  );
const DECLARATIONS = {
  tests: [
    { name: "rejects a ttl", change: "new" },
    { name: "test/a.test.js", change: "changed" },
  ],
};
const FORMS = [
  "Tests: `rejects a ttl` (new), `test/a.test.js` (changed)",
  "**Tests:** `rejects a ttl` (New) and `test/a.test.js` *(changed: the default)*.",
  "**Tests**: `unmarked`, `rejects a ttl` (new); `other` (newer), `test/a.test.js` (changed)",
  "Tests: `rejects a ttl` (new),\n`test/a.test.js` (changed)",
  "Tests: `rejects a\nttl` (new)\nand `test/a.test.js`\n(changed)",
  "Tests:\n`rejects a ttl` (new)\n`test/a.test.js` (changed)",
  "Tests: `rejects a ttl` (new)\nTests: `test/a.test.js` (changed), `rejects a ttl` (new)",
  "Tests:\n- `rejects a ttl` (new)\n- `test/a.test.js` (changed)",
  "- Tests: `rejects a ttl` (new), `test/a.test.js` (changed)",
  "- **Tests:**\n  - `rejects a ttl` (new): no unit\n  - `test/a.test.js` (changed)",
];

test.for(FORMS)("a declaration under a step is neither step text nor a planned file: %j", (form) => {
  for (const filesLine of ["\nFiles: `src/a.js` (new)", ""]) {
    for (const details of [`${filesLine}\n${form}`, `\n${form}\n${filesLine}`]) {
      const { declarations, steps, files, stepDetails } = createPlan(details);
      expect(declarations).toEqual(DECLARATIONS);
      expect(steps.map(({ text }) => text)).toEqual(["Parse durations.", "Document them."]);
      expect(files.map(({ path }) => path)).toEqual(filesLine ? ["src/a.js"] : []);
      expect(stepDetails[0]).toContain("test/a.test.js");
    }
  }
});

test.for(FORMS)("a declaration beside the verify block is no manual check: %j", (form) => {
  const { declarations, manualChecks, steps } = createPlan("", `${form}\n\n- Open the page`);
  expect([declarations, manualChecks, steps.length]).toEqual([DECLARATIONS, ["Open the page"], 2]);
});

test.for([
  " Files: `src/a.js`. Tests: `rejects a ttl` (new), `test/a.test.js` (changed)",
  " Tests: `rejects a ttl` (new), `test/a.test.js` (changed). Files: `src/a.js`",
  "\nTests: `rejects a ttl` (new), `test/a.test.js` (changed),\nFiles: `src/a.js` (new)",
  "\n\nFiles:\n- `src/a.js` (new)\nTests:\n- `rejects a ttl` (new)\n- `test/a.test.js` (changed)",
])("adjacent files and tests stay separate: %j", (details) => {
  const { declarations, files } = createPlan(details);
  expect(declarations).toEqual(DECLARATIONS);
  expect(files.map(({ path }) => path)).toEqual(["src/a.js"]);
});

test.for([
  "```\nTests: `a` (new)\n```",
  "> Tests: `a` (new)",
  "<!--\nTests: `a` (new)\n-->",
  "Tests: a (new), `b`, `c` (renamed)",
  "Write `Tests: unchanged` in the plan.",
  "Tests: unchanged files are skipped",
])("declares nothing: %j", (text) => {
  expect(createPlan("", text).declarations).toEqual({ tests: [] });
});

test("`Tests: unchanged` declares a refactoring only if the plan has no other entry", () => {
  expect(createPlan("\nTests: unchanged.").declarations).toEqual({ tests: [], isRefactoring: true });
  expect(createPlan("\nTests: unchanged", "Tests: ``quotes `a` `` (removed)").declarations).toEqual({
    tests: [{ name: "quotes `a`", change: "removed" }],
  });
});

test("prose after a `Tests:` label remains step text or a manual check", () => {
  const { steps, manualChecks } = createPlan("\nTests: cover each unit.", "- Tests: run them on Windows");
  expect(steps[0]?.text).toBe("Parse durations.\nTests: cover each unit.");
  expect(manualChecks).toEqual(["Tests: run them on Windows"]);
});
