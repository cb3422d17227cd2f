import { readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { formatStateSummary } from "../../../src/core/prompts/state-summary.ts";
import { pruneStores } from "../../../src/snapshots/prune.ts";
import { pruneBuilds } from "../../../src/storage/prune-builds.ts";
import { BuildHarness, COMMIT } from "./build-harness.ts";
import { runInDiff } from "./diff-driver.ts";

const REPOSITORY = `git init -qb main; seq 100 140 > list.txt; echo old > old.txt; ${COMMIT}`;

async function buildFirstStep() {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  await harness.editFile("list.txt", "102\n", "first\nsecond\nthird\n");
  harness.reportStep(1);
  return harness;
}

async function openNewSession(harness, sessionId) {
  await harness.endRun();
  Object.assign(harness, { branch: [], sessionId });
  await harness.restart();
}

/** Runs `/plan resume`, and returns the notices and the messages sent to the model. */
async function resumeBuild(harness) {
  harness.sentMessages = [];
  const notices = await harness.runCommand("resume");
  return { notices, messages: harness.sentMessages.map(({ content }) => content).join("\n") };
}

function ageRecords(harness, dayCount) {
  const directory = harness.home.createSubdirectory("agent/pi-plan");
  for (const name of readdirSync(directory.path, { recursive: true })) {
    const time = new Date(statSync(directory.resolve(name)).mtimeMs - dayCount * 86_400_000);
    utimesSync(directory.resolve(name), time, time);
  }
}

test.each([
  ["a diff", (harness) => harness.runCommand("diff"), 1],
  ["opening the session", (harness) => harness.restart(), 1],
  ["nothing", () => {}, 0],
])(
  "after 35 days, with %s on day 20, the store and the build are retained or pruned together",
  async (_, use, expectedCount) => {
    const harness = await buildFirstStep();
    // A second diff then logs no event, so it only reads.
    await harness.runCommand("diff");
    ageRecords(harness, 20);
    await use(harness);
    ageRecords(harness, 15);
    await Promise.all([pruneStores, pruneBuilds].map((prune) => prune(harness.home.resolve("agent"))));
    const counts = ["checkpoints", "builds"].map(
      (name) => readdirSync(harness.home.resolve(`agent/pi-plan/${name}`)).length,
    );
    expect(counts).toEqual([expectedCount, expectedCount]);
  },
);

test("a build follows its moved project, and not the directory that reuses the old path", async () => {
  const harness = await buildFirstStep();
  renameSync(harness.project.path, harness.home.resolve("moved"));
  harness.home.write("project/list.txt", "unrelated\n");
  harness.cwd = harness.home.resolve("moved");
  await openNewSession(harness, "second");
  await harness.runCommand("resume");
  await harness.runCommand("undo 1");
  expect([harness.home.read("moved/list.txt").slice(0, 12), harness.readFile("list.txt")]).toEqual([
    "100\n101\n102\n",
    "unrelated\n",
  ]);

  harness.cwd = harness.project.path;
  await openNewSession(harness, "third");
  expect(await harness.runCommand("resume")).toContain("no unfinished build");
});

test.each([
  [
    "a diverged branch",
    "git checkout -q main; echo upstream >> list.txt",
    "list.txt (step 1); new.txt, old.txt (step 2)",
  ],
  ["a branch with only step 1", "git checkout -q HEAD~", "new.txt, old.txt (step 2)"],
  ["a conflicting version", "git show main:list.txt | sed s/102/upstream/ > list.txt", "list.txt (step 1)"],
  ["a diverged file that a step deleted", "echo old > old.txt; echo more >> old.txt", "old.txt (step 2)"],
  ["an edit of one added line", "sed -i s/second/mine/ list.txt", undefined],
  ["reformatting", "sed -i 's/.*/  &;/' list.txt new.txt", undefined],
])("resume names the missing steps and files after %s", { tags: ["linux"] }, async (_, script, expected) => {
  const harness = await buildFirstStep();
  harness.runShell(`git checkout -qb feature; ${COMMIT}`);
  await harness.runScript("echo new > new.txt; rm old.txt");
  harness.reportStep(2);
  harness.runShell(`${COMMIT}; ${script}`);
  const outputs = [await resumeBuild(harness)];
  await openNewSession(harness, "second");
  outputs.push(await resumeBuild(harness));
  for (const text of outputs.flatMap(Object.values))
    expect(/no longer in (?:these files: )?(.*\))\./.exec(text)?.[1]).toBe(expected);
});

test("lines that a later step replaced are not missing", async () => {
  const harness = await buildFirstStep();
  await harness.editFile("list.txt", "first\nsecond\nthird\n", "102\nfourth\n");
  harness.reportStep(2);
  harness.runShell("echo mine >> list.txt");
  expect((await resumeBuild(harness)).notices).toBe("Resuming the build from step 3.");
});

test("a later session and a state summary list the active undos and reverts", async () => {
  const harness = await buildFirstStep();
  await harness.editFile("list.txt", "139", "last");
  await harness.writeFile("new.txt", "new\n");
  harness.reportStep(2);
  await runInDiff(harness, async ({ sections, revert }) => {
    const file = (await sections[0].load()).files.find(({ path }) => path === "list.txt");
    await revert(sections[0], file, file.hunks[0]);
  });
  await harness.runCommand("undo new.txt");
  await openNewSession(harness, "second");
  const expected = "- Reverted the hunk at line 3 of list.txt\n- Undid the changes in new.txt\n";
  expect((await resumeBuild(harness)).messages).toContain(expected);

  await harness.runCommand("exit");
  const getStateSummary = () => formatStateSummary(harness.state, undefined, () => false);
  expect(await getStateSummary()).toContain(expected);
  await harness.runCommand("redo");
  expect(await getStateSummary()).toMatch(/of list\.txt\nRead .*\n.*redo restored the build's changes in new\.txt/);
});
