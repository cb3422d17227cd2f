import { expect, test } from "vitest";
import { findExecutedScripts } from "../../../../src/core/document/checks/scripts.ts";

test.for([
  ["sh check.sh a.txt | tail", ["check.sh"]],
  ["cd api; ./run.sh && timeout 5 python3 -u tools/probe.py data.csv", ["./run.sh", "tools/probe.py"]],
  ["grep -q x src/app.js", []],
  ["npm test", ["prepare.mjs", "scripts/unit.sh"]],
])("%j runs %j", ([check, paths]) => {
  const scripts = {
    pretest: "node prepare.mjs",
    test: "npm run unit",
    unit: "bash scripts/unit.sh || npm test",
    start: "node app.js",
  };
  expect(findExecutedScripts(check, scripts)).toEqual(paths);
});
