import { expect, test } from "vitest";
import { getCommitVerdictLabel } from "../../../src/core/report/commit-preview.ts";
import { buildFindingsSession, buildUntestedSession, buildVerifiedSession } from "../../../stories/stages.ts";

test.for([
  ["nothing after a complete verdict", buildVerifiedSession, /^✓ Verified[^·]*$/],
  ["the untested changes", buildUntestedSession, /^✓ Verified.* · \d untested changes?$/],
  ["the open manual checks", buildFindingsSession, /^! Checks passed.* · 1 open manual check$/],
])("the commit dialog's verdict lists %s", ([, buildStage, expected]) => {
  expect(getCommitVerdictLabel(buildStage().plan).text).toMatch(expected);
});
