// Each fixture is a format-1 session (.jsonl) and the state that format-1 code derived (.json). Never regenerate them.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findCommentBlockIndex } from "../../../../src/core/document/comments.ts";
import { replayJournal } from "../../../../src/core/persistence/replay.ts";
import { computeRevision } from "../../../../src/core/state/revision.ts";
import { getAllPlans, isAwaitingDecision, isGated } from "../../../../src/core/state/state.ts";

const FIXTURE_DIRECTORY = "test/fixtures/sessions/format-1";
const SESSIONS = readdirSync(FIXTURE_DIRECTORY).flatMap((file) =>
  file.endsWith(".jsonl") ? file.replace(".jsonl", "") : [],
);

const readEntries = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const replayFixture = (name) => replayJournal(readEntries(`${FIXTURE_DIRECTORY}/${name}.jsonl`));
const roundTripJson = (value) => JSON.parse(JSON.stringify(value));

/** Returns the fields of `plan` that format 1 also had, in the shape of format 1. */
function toFormat1Shape(plan) {
  const { id, task, phase, posture, submissions, rejections, blocked, build } = plan;
  return {
    ...{ id, task, phase, posture, submissions, rejections, blocked },
    awaitsDecision: isAwaitingDecision(plan),
    versions: plan.versions.map(({ number, author, document, comments, outcome }) => ({
      ...{ number, author, outcome },
      text: document.text,
      comments: comments.map(({ line, passage, text }) => ({ line, passage, text })),
    })),
    build: build && { steps: build.steps.map(({ reportedAt: _, ...step }) => step) },
  };
}

test.each(SESSIONS)("%s migrates to its recorded state", async (name) => {
  const expected = JSON.parse(readFileSync(`${FIXTURE_DIRECTORY}/${name}.json`, "utf8"));
  const { state, unreadable } = await replayFixture(name);

  expect([unreadable, isGated(state), state.modelOverride]).toEqual([undefined, expected.gated, expected.loan]);
  expect(expected.plans).toMatchObject(roundTripJson(getAllPlans(state).map(toFormat1Shape)));
  for (const [index, { build, versions }] of getAllPlans(state).entries()) {
    const expectedPlan = expected.plans[index];
    expect(versions.map(({ outcome }) => outcome?.kind)).toEqual(
      expectedPlan.versions.map(({ outcome }) => outcome?.kind),
    );
    expect(build?.files.map(({ path }) => path)).toEqual(expectedPlan.build && expectedPlan.versions.at(-1).paths);
    const changed = new Set([...(expectedPlan.build?.written ?? []), ...(expectedPlan.build?.survey?.files ?? [])]);
    expect(new Set(build?.unlogged?.map(({ path }) => path))).toEqual(changed);
    expect(build?.steps.map(({ note }) => note)).toEqual(expectedPlan.build?.steps.map(({ note }) => note));
    expect(build?.checks).toEqual(expectedPlan.build && []);
    for (const { comments, document } of versions) {
      const lines = comments.map((comment) => document.blocks[findCommentBlockIndex(comment, document.blocks)].line);
      expect(comments.filter(({ line }, commentIndex) => lines[commentIndex] > line)).toEqual([]);
    }
  }
});

test("comments sent with a rejection become change requests", async () => {
  const { plan } = (await replayFixture("revised")).state;
  expect(computeRevision(plan, plan.versions[1]).requests).toMatchObject({
    reason: "Do not reveal expired links",
    comments: [
      { text: "Allow weeks too", changeStatus: "untouched" },
      { text: "Prefer 404", changeStatus: "changed" },
    ],
  });
});

test("every format-1 event type is migrated", async () => {
  const { state, unreadable } = await replayJournal(readEntries("test/fixtures/sessions/format-1.jsonl"));

  expect(unreadable).toBeUndefined();
  expect(getAllPlans(state)).toMatchObject([
    {
      phase: "closed",
      task: "Add a greeting",
      blocked: ["write hello.txt"],
      versions: [
        { author: "model", feedback: { reason: "Be brief", comments: [{ line: 6, text: "Which line?" }] } },
        { author: "model" },
        { author: "editor", comments: [{ line: 6 }], outcome: { kind: "approved", by: "timer" } },
      ],
      build: {
        steps: [
          { text: "Create `hello.txt`", status: "done" },
          { text: "Link it from `README.md`", status: "skipped", note: "Already there" },
        ],
        unlogged: [{ path: "hello.txt" }, { path: "notes.txt" }],
      },
    },
    { phase: "left", damaged: true, versions: [{ author: "file", outcome: { kind: "delivered" } }] },
  ]);
  expect(state.modelOverride).toEqual({ phase: "planModel", model: "acme/large:high", own: "acme/small:off" });
});
