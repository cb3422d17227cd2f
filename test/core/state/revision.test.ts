import { expect, test } from "vitest";
import { findCommentBlockIndex } from "../../../src/core/document/comments.ts";
import { computeRevision } from "../../../src/core/state/revision.ts";
import { buildSession } from "../../../stories/session-builder.ts";

const formatPlan = (title, ...steps) =>
  `# ${title}\n\n## Steps\n\n${steps.map((step, index) => `${index + 1}. ${step}`).join("\n")}\n`;
const [CACHE, TESTS, DOCS] = ["Cache the user lookup in memory", "Write tests for the login form", "Update the README"];
const createCommentedSession = (text = "Cache") =>
  buildSession()
    .enter()
    .submit(formatPlan("Speed", CACHE, TESTS, DOCS))
    .comment(text, "Why?");
const getFeedback = ({ plan, version }) => computeRevision(plan, version).requests;
const getCommentedBlocks = ({ version }) =>
  version.comments.map(
    (comment) => version.document.blocks[findCommentBlockIndex(comment, version.document.blocks)].text,
  );

test.each([
  ["renumbered, under a new title", formatPlan("Other", "First", CACHE, TESTS, DOCS), "untouched"],
  ["moved", formatPlan("Speed", TESTS, DOCS, CACHE), "untouched"],
  ["reworded", formatPlan("Speed", "Cache the user lookup in Redis", TESTS, DOCS), "changed"],
  ["moved and reworded", formatPlan("Speed", TESTS, DOCS, "Cache the user lookup in Redis"), "changed"],
  ["rewritten in place", formatPlan("Speed", "Add an index", TESTS, DOCS), "changed"],
  ["given a detail", formatPlan("Speed", `${CACHE}\n   - for a minute`, TESTS, DOCS), "changed"],
  ["dropped", formatPlan("Speed", TESTS, DOCS), "removed"],
])("a commented step that is %s", (_name, revised, changeStatus) => {
  expect(getFeedback(createCommentedSession().reject("Slow").submit(revised))).toMatchObject({
    reason: "Slow",
    comments: [{ text: "Why?", changeStatus }],
  });
});

test("a comment on a heading covers its section", () => {
  expect(
    getFeedback(
      createCommentedSession("Steps")
        .reject()
        .submit(formatPlan("Speed", CACHE, DOCS)),
    ).comments[0].changeStatus,
  ).toBe("changed-below");
});

test("after a reviewer's edit, the comparison shows that edit and the feedback is still the one sent to the model", () => {
  const session = createCommentedSession()
    .reject()
    .submit(formatPlan("Speed", TESTS, DOCS))
    .submit(formatPlan("Speed", TESTS), "editor");
  expect(computeRevision(session.plan, session.version)).toMatchObject({
    since: 2,
    requests: { comments: [{ changeStatus: "removed" }] },
  });
});

test("a comment follows its block through an edit", () => {
  const session = createCommentedSession().submit(
    formatPlan("New title", DOCS, TESTS, "Cache each user lookup in memory"),
    "editor",
  );
  expect(getCommentedBlocks(session)).toEqual(["Cache each user lookup in memory"]);
});

test("an edit that removes commented blocks loses no comment", () => {
  const { comments } = createCommentedSession()
    .comment("tests", "Which?")
    .submit(formatPlan("Speed", DOCS), "editor").version;
  expect(comments).toEqual([{ line: 3, passage: `1. ${CACHE}`, text: `Why? (And on “2. ${TESTS}”: Which?)` }]);
});

test("unsent comments carry over to the model's next version, and sent ones do not", () => {
  expect(getCommentedBlocks(createCommentedSession().submit(formatPlan("Speed", DOCS, CACHE)))).toEqual([CACHE]);
  expect(
    getCommentedBlocks(
      createCommentedSession()
        .reject()
        .submit(formatPlan("Speed", DOCS, CACHE)),
    ),
  ).toEqual([]);
});

test("a resubmitted text is stored only once", () => {
  const { events, version } = buildSession()
    .enter()
    .submit("ONE")
    .reject()
    .submit("TWO")
    .reject()
    .submit("ONE")
    .approve();
  expect(version).toMatchObject({ number: 3, document: { text: "ONE" } });
  expect(JSON.stringify(events).match(/ONE/g)).toHaveLength(1);
});

test.each([
  [formatPlan("Quickness", CACHE, TESTS, DOCS), "changed"],
  [formatPlan("Speed", CACHE, TESTS), "changed-below"],
])("a comment on the title distinguishes a changed title from a change below it: %#", (revised, changeStatus) => {
  expect(getFeedback(createCommentedSession("Speed").reject().submit(revised)).comments).toMatchObject([
    { changeStatus },
  ]);
});
