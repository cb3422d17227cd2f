/**
 * Compares the current code with what the release of format 3 did with its own sessions. No message text is compared.
 * @module-tag posix
 */
// Must load before any module that imports build-harness.ts, because it mocks the UI loader.
import "./diff-driver.ts";
import { expect, test } from "vitest";
import { replayJournal } from "../../../src/core/persistence/replay.ts";
import { createStateEventPayload } from "../../../src/core/use-cases/state-event.ts";
import { openPlan } from "../../../src/storage/saved-plans.ts";
import {
  extractDiffLines,
  extractFixture,
  FIXTURE_NAMES,
  readExpected,
  readProjectFiles,
  readSession,
} from "../../support/format-3.ts";
import { BuildHarness } from "./build-harness.ts";
import { runInDiff } from "./diff-driver.ts";

const EVENT_TYPE_COUNT = 39;

/** Opens the fixture `name` in a temporary directory, so every test also covers a moved project. */
async function openFixture(name: string, { isNewSession = false } = {}) {
  const harness = new BuildHarness("", { settings: readExpected(name).settings });
  extractFixture(name, harness.home);
  if (!isNewSession) {
    const { branch, sessionId } = readSession(name);
    Object.assign(harness, { branch, sessionId });
  }
  await harness.restart();
  return harness;
}

const formatChange = ({ kind, path, from, lines }) =>
  [kind, from && `${from} ->`, path, lines && `+${lines.added} -${lines.removed}`].filter(Boolean).join(" ");

function describeState(state) {
  const { gated, phase, version, verdict } = createStateEventPayload(undefined, state, state);
  const { build, log } = state.plan ?? {};
  return {
    gated,
    phase,
    version,
    verdict,
    steps: build?.steps.map(({ status }) => status),
    checks: build?.verification?.results.map(({ outcome }) => outcome),
    operations: log?.map(({ kind }) => kind),
    changedFiles: build?.summary?.files.map(formatChange),
    unsureFiles: build?.summary?.unsure?.map(formatChange),
  };
}

async function observeHarness(harness: BuildHarness) {
  await harness.runCommand("status");
  const diff = extractDiffLines(await harness.runCommand("diff"));
  return { state: describeState(harness.state), diff, files: readProjectFiles(harness.project) };
}

/** Runs each command of `sequence`, and restarts between them so that the appended events are replayed too. */
async function expectSequence(harness: BuildHarness, sequence) {
  for (const { command, ...expected } of sequence) {
    const output = await harness.runCommand(command);
    expect(await observeHarness(harness), `/plan ${command}: ${output}`).toEqual(expected);
    await harness.restart();
  }
}

test("the fixtures contain every event type, operation kind and file state of the release", () => {
  const events = FIXTURE_NAMES.flatMap((name) => readSession(name).entries)
    .filter(({ customType }) => customType === "pi-plan")
    .map(({ data }) => data);
  const operations = events.flatMap(({ operations, operation }) => operations ?? operation ?? []);
  const fileStates = operations.flatMap(({ changes }) => changes).flatMap(({ before, after }) => [before, after]);
  const collectKinds = (values) => new Set(values.map(({ kind }) => kind));

  expect(new Set(events.map(({ v }) => v))).toEqual(new Set([3]));
  expect(new Set(events.map(({ type }) => type)).size).toBe(EVENT_TYPE_COUNT);
  expect(collectKinds(operations)).toEqual(new Set(["model", "unsure", "undo", "redo", "revert"]));
  expect(collectKinds(fileStates)).toEqual(new Set(["content", "absent", "uncopied", "unseen"]));
});

test.each(FIXTURE_NAMES)("%s replays to its stored progress and verdict", async (name) => {
  const { state, unreadable } = await replayJournal(readSession(name).branch);
  expect(unreadable).toBeUndefined();
  expect(describeState(state)).toEqual(readExpected(name).stored);
});

test.each(FIXTURE_NAMES)("%s opens with the same state, changed files and diff", async (name) => {
  expect(await observeHarness(await openFixture(name))).toEqual(readExpected(name).opened);
});

test.each(
  FIXTURE_NAMES.flatMap((name) =>
    readExpected(name).sequences.map((sequence) => [name, sequence.map(({ command }) => command).join(", "), sequence]),
  ),
)("%s has the same files and state after %s", async (name, _, sequence) => {
  await expectSequence(await openFixture(name), sequence);
});

test.each(FIXTURE_NAMES.filter((name) => readExpected(name).newSession))(
  "/plan resume in a new session has the same result for the persisted build of %s",
  async (name) => {
    await expectSequence(await openFixture(name, { isNewSession: true }), readExpected(name).newSession);
  },
);

test.each([
  ["passes-without-change", { withoutWork: { outcome: "passed" } }],
  ["baseline-test-fails", { failedIn: "earlierTests", earlierFiles: ["test/list.sh"] }],
  ["test-edited-after-failure", { failedIn: "failedTests", earlierFiles: ["test/new.sh"] }],
  ["more-tests-skipped", { skipsMore: true }],
  ["no-sandbox", { withoutWork: { outcome: "not-made" } }],
])("%s keeps the trial results behind its verdict", async (name, expected) => {
  const { plan } = await openFixture(name);
  expect(plan.build.verification.findings).toMatchObject(expected);
});

test("reviewed marks still match their files, and unsent diff comments remain", async () => {
  expect.assertions(2);
  await runInDiff(await openFixture("diff-comments"), async ({ sections, reviewed, comments }) => {
    const { files } = await sections[0].load();
    expect(files.filter(({ diffHash }) => reviewed.includes(diffHash)).map(({ path }) => path)).toEqual(["a.txt"]);
    expect(comments).toEqual([
      { path: "b.txt", line: 1, side: "new", quote: "beta", text: "Why this file?" },
      { path: "list.txt", line: 0, side: "new", quote: "", text: "Use capitals" },
    ]);
  });
});

test("z restores a hunk that the release reverted", async () => {
  const harness = await openFixture("reverted");
  const countChangedLines = () => harness.readFile("list.txt").match(/^(first|last)$/gm).length;
  expect(countChangedLines()).toBe(1);
  await runInDiff(harness, async ({ sections, takeBack }) => {
    await sections[0].load();
    await takeBack(sections[0]);
  });
  expect(countChangedLines()).toBe(2);
});

test("planning keeps its task, answers, grants, replies and model override", async () => {
  const { state } = await replayJournal(readSession("planning").branch);
  expect(state.modelOverride).toMatchObject({ phase: "planModel", model: expect.stringContaining("scripted/other") });
  expect(state.plan).toMatchObject({
    task: "make the change",
    answers: [{ question: "Which case?", chosen: ["Lower"] }],
    allowed: [
      { scope: "plan", grants: [{ command: "sh test/list.sh" }] },
      { scope: "once", grants: [] },
    ],
    silenced: true,
    blockedCount: 2,
    versions: [
      { outcome: { kind: "rejected", how: "revise", reason: "Say what is tested" } },
      { replies: [{ to: 1, text: "Step 3 now says what it tests." }] },
    ],
  });
});

test("a plan in review keeps its question, its comment and the snapshot from the start of planning", async () => {
  const harness = await openFixture("in-review");
  expect(harness.state.plan.versions).toMatchObject([
    {
      questions: [{ text: "Why this way?", answer: "It is the shortest way." }],
      comments: [{ text: "Rename the plan" }],
    },
  ]);
  const { files } = await harness.readWorkspaceChanges();
  expect(files.map(({ path }) => path)).toContain("list.txt");
});

test("a saved plan keeps its comment, and detects the file that changed after saving", async () => {
  const harness = await openFixture("in-review", { isNewSession: true });
  const file = harness.project.listFiles().find((file) => file.startsWith(".pi/plans/"));
  expect(await openPlan(file, harness.cwd, harness.home.resolve("agent"))).toMatchObject({
    comments: [{ text: "Rename the plan" }],
    outdated: ["list.txt"],
  });
});
