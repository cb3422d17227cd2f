// Each fixture is a real session with its snapshots and project, plus the output that the format 2 release produced.
import { hash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openPlan } from "../../../src/storage/saved-plans.ts";
import { BuildHarness, readFileTree } from "./build-harness.ts";

const FIXTURE_DIRECTORY = path.resolve("test/fixtures/sessions/format-2");
const readFixture = (file) => readFileSync(path.join(FIXTURE_DIRECTORY, file), "utf8");
const readExpected = (name) => JSON.parse(readFixture(`${name}.json`));
const BUILDS = readdirSync(FIXTURE_DIRECTORY)
  .flatMap((file) => (file.endsWith(".tar.gz") ? file.replace(".tar.gz", "") : []))
  .filter((name) => !["in-review", "saved-plan"].includes(name));

/** Extracts the fixture `name` to a new path, so every test also covers a moved project. */
async function openFixture(name, afterUnpacking = "") {
  const { cwd, settings } = readExpected(name);
  const harness = new BuildHarness(
    `tar -xmzf ${FIXTURE_DIRECTORY}/${name}.tar.gz --no-same-owner -C ..; ${afterUnpacking}`,
    {
      cwd,
      settings,
    },
  );
  harness.branch = readFixture(`${name}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  await harness.restart();
  return harness;
}

function readContents(harness) {
  const files = readFileTree(harness.project.path, (name) => !/(^|\/)(\.git|filler)\//.test(name));
  return Object.fromEntries(Object.keys(files).map((name) => [name, harness.readFile(name)]));
}

const findProgressLines = (status) =>
  status.match(/(?<=^|^. )(Steps done|Not verified|Verified|\d+ files? changed).*/gm);

test.each(BUILDS)("%s keeps its progress, verdict and diff", async (name) => {
  const expected = readExpected(name);
  const harness = await openFixture(name);
  // The fixture has the message's format 2 wording.
  const expectedDiff = expected.diff.replace("are kept.", "are stored. Enable it to use diff and undo.");
  const restoreOriginalPath = (text) => text.replaceAll(harness.project.path, expected.madeIn);

  expect(harness.statusLine ?? null).toBe(expected.statusLine);
  expect(findProgressLines(await harness.runCommand("status"))).toEqual(findProgressLines(expected.status));
  expect(restoreOriginalPath(await harness.runCommand("diff"))).toBe(expectedDiff);
});

test.each(
  BUILDS.flatMap((name) =>
    readExpected(name).sequences.map((steps) => [name, steps.map(({ command }) => command).join(", "), steps]),
  ),
)("in %s, %s produce the same files and step statuses as format 2", async (name, _, steps) => {
  const harness = await openFixture(name);
  for (const { command, files, statusLine } of steps) {
    const output = await harness.runCommand(command.replace("/plan ", ""));
    expect(readContents(harness), output).toEqual(files);
    // A full undo now clears the status.
    if (command !== "/plan undo") expect(harness.statusLine ?? null).toBe(statusLine);
    await harness.restart();
  }
});

test("a build continues in format 3, and one undo reverts the changes of both formats", async () => {
  const harness = await openFixture("half-built");
  const atApproval = readExpected("half-built")
    .sequences.flat()
    .find(({ command }) => command === "/plan undo").files;
  await harness.sendUserMessage("go on");
  await harness.writeFile("later.txt", "");
  harness.reportStep(3);
  await harness.restart();
  await harness.runCommand("undo");
  expect(readContents(harness)).toEqual(atApproval);
});

test("a format 2 build is persisted when opened, and a new session can undo it", async () => {
  const harness = await openFixture("half-built");
  const atApproval = readExpected("half-built")
    .sequences.flat()
    .find(({ command }) => command === "/plan undo").files;
  Object.assign(harness, { branch: [], sessionId: "second" });
  await harness.restart();
  await harness.runCommand("resume");
  expect(harness.statusLine).toBe(readExpected("half-built").statusLine);
  await harness.runCommand("undo");
  expect(readContents(harness)).toEqual(atApproval);
});

test("a saved plan keeps its unsent comment, and detects its changed files", async () => {
  const harness = await openFixture("saved-plan");
  const { madeIn, files, sequences } = readExpected("saved-plan");
  const [file] = Object.keys(files);
  // A record is named after the plan's real path, which differs here.
  const getRecordPath = (project) =>
    harness.home.resolve(`agent/pi-plan/saved/${hash("sha256", `${project}/${file}\0${files[file]}`)}.json`);
  renameSync(getRecordPath(madeIn), getRecordPath(realpathSync(harness.project.path)));
  harness.branch = [];
  await harness.restart();

  expect(await harness.runCommand("list")).toContain(`Make the change (${file})`);
  const { name, comments, outdated } = await openPlan(file, harness.cwd, harness.home.resolve("agent"));
  expect([name, outdated]).toEqual([file, ["list.txt"]]);
  expect(comments.map(({ text }) => text)).toEqual([sequences[0][1].confirm.split(": ").at(-1)]);
});

test("a plan in review keeps its baseline snapshot, and unsent diff comments remain", async () => {
  const { files } = await (await openFixture("in-review")).readWorkspaceChanges();
  expect(files.map(({ path }) => path)).toEqual(["notes.txt"]);
  expect((await openFixture("diff-comments")).plan.lineComments).toHaveLength(2);
});

test("after its snapshots are deleted, a build keeps its verdict and file list", async () => {
  const harness = await openFixture("verified", "rm -r ../agent/pi-plan");
  expect(findProgressLines(await harness.runCommand("status"))).toEqual(
    findProgressLines(readExpected("verified").status),
  );
  expect(await harness.runCommand("undo")).toMatch(/nothing to undo.*stored no copy/s);
});
