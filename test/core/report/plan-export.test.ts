import { expect, test } from "vitest";
import { formatPlanMarkdown, getCommentsToSave } from "../../../src/core/report/plan-export.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { buildFailedCheckSession } from "../../../stories/stages.ts";

const PLAN = "# Birds\n\n1. Feed\n2. Count\n3. Weigh\n";
const createCommentedSession = () => buildSession().enter().submit(PLAN).comment("Count", "Twice");
const formatMarkdown = ({ plan, version }) => formatPlanMarkdown(plan, version);

test("an unapproved plan is exported unchanged, with its unsent comments", () => {
  const session = createCommentedSession().reject().comment("Feed", "Sprats");
  expect(formatMarkdown(session)).toBe(PLAN);
  expect(getCommentsToSave(session.plan, session.version, true)).toMatchObject([{ text: "Sprats" }]);
});

test("an approved plan has only its done steps checked, and keeps the approval's comments", () => {
  const session = createCommentedSession().approve().step(1, "done").step(2, "skipped");
  expect(formatMarkdown(session)).toBe(PLAN.replace("Feed", "[x] Feed"));
  expect(getCommentsToSave(session.plan, session.version, true)).toEqual([
    { line: 4, passage: "2. Count", text: "Twice" },
  ]);
});

test("a closed build gives a pull request description without step notes", () => {
  const session = createCommentedSession()
    .approve()
    .step(1, "done")
    .step(2, "done")
    .step(3, "skipped", "TOKEN=1 weigh");
  const description = formatMarkdown(session.add({ type: "closed" }));
  expect(description).toMatch(
    /^# Birds\n\n## Changes\n\n1\. Feed\n2\. Count\n3\. Weigh \*\*\(skipped\).*<\/details>\n$/s,
  );
  expect(description).not.toMatch(/TOKEN|\/plan/);
});

test("the description of a build that was ended with a failing check includes the failure", () => {
  expect(formatMarkdown(buildFailedCheckSession().add({ type: "left" }))).toMatch(
    /\*\*Not verified:.*- `npm test` failed/s,
  );
});

test("the description names who accepted a finding, and quotes none of its lines", () => {
  const createFinding = (id) => ({ id, kind: "removed", test: id, file: "a.test.ts", message: "SECRET", excerpts: [] });
  const trials = {
    findings: ["feeds", "counts"].map(createFinding),
    testChanges: [{ change: "new", test: "weighs", file: "a.test.ts" }],
    ...{ passedCount: 1, dependentCount: 1, dependentChecks: [], exitStatusChecks: [], preservesTests: false },
  };
  const session = buildSession()
    .enter()
    .submit("# Birds\n\n1. Feed\n\n```sh verify\nnpm test\n```\n")
    .approve()
    .step(1, "done");
  session
    .add({ type: "checked", results: [{ command: "npm test", outcome: "passed" }], trials })
    .add({ type: "closed" })
    .add({ type: "accepted", ids: ["feeds"], isAccepted: true, by: "Ada" });
  expect(formatMarkdown(session).split("<details>")[0]).toMatchInlineSnapshot(`
    "# Birds

    ## Changes

    1. Feed

    ## Checks

    **Checks passed**, with 1 open finding.

    - \`npm test\` passed

    ## Tests

    - Added \`weighs\` in \`a.test.ts\`

    ## Findings

    - **Accepted by Ada:** \`feeds\` in \`a.test.ts\` was removed.
    - **Open:** \`counts\` in \`a.test.ts\` was removed.

    "
  `);
});
