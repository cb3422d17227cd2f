import { expect, test } from "vitest";
import { PlanDocument } from "../../../src/core/document/document.ts";

const BLOCK = "```bash verify\nnpm test\n```";
const STEPS = "# Birds\n\n## Steps\n\n1. Feed the ibis\n   - With fish\n";

test.for([
  [
    `${STEPS}\n## Verification\n\n- Look\n\n${BLOCK}\n\nBy hand:\n\n1. Listen\n\n## Risks\n\n- Rain`,
    ["Look", "Listen"],
  ],
  [`${STEPS}\nVerification:\n\n${BLOCK}\n\n- [ ] Look`, ["Look"]],
  [`${STEPS}\n${BLOCK}`, []],
  [`${STEPS}\n${BLOCK.replace(/^/gm, "   ")}`, []],
])("list items in the section of a verify block are manual checks: %j", ([text, manualChecks]) => {
  const document = new PlanDocument(text);
  expect([document.checks, document.manualChecks]).toEqual([["npm test"], manualChecks]);
});
