import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatEventNotification } from "../../../src/core/prompts/event-notifications.ts";
import { computeVerdict } from "../../../src/core/verification/verdict.ts";
import { withChecks } from "../../core/state/support.ts";
import { BuildHarness, COMMIT, createPlanText } from "./build-harness.ts";
import { runInDiff } from "./diff-driver.ts";

const REPOSITORY = `git init -q; seq -f 'line %g' 40 > a.txt; echo b > b.txt; ${COMMIT}`;
const editAsUser = (harness, from, to) => harness.project.write("a.txt", harness.readFile("a.txt").replace(from, to));
/** Returns the lines of a.txt that differ from the commit. */
const getChangedLines = (harness) => harness.readFile("a.txt").match(/^(?!line \d+$).+/gm) ?? [];
const getAddedLines = ({ files }) =>
  files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines)).filter((line) => line[0] === "+");

/** Step 1 changes lines 2 and 30, and step 2 lines 4 and 15. The first hunk contains changes of both steps. */
async function buildTwoSteps(script = "") {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; ${script}`, {
    plan: createPlanText("First", "Second", "Third"),
  });
  await harness.editFile("a.txt", "line 2\n", "heron\n");
  await harness.editFile("a.txt", "line 30\n", "egret\n");
  harness.reportStep(1);
  await harness.editFile("a.txt", "line 4\n", "ibis\n");
  await harness.editFile("a.txt", "line 15\n", "stork\n");
  harness.reportStep(2);
  return harness;
}

/** Reverts a hunk of the first file, or the whole file. `meanwhile` runs after the diff is loaded. */
async function revertInDiff(harness, hunk, { section = 0, meanwhile = () => {} } = {}) {
  let edited = {};
  const output = await runInDiff(harness, async (diff) => {
    const [file] = (await diff.sections[section].load()).files;
    await meanwhile();
    edited = await diff.revert(diff.sections[section], file, file.hunks[hunk]);
  });
  return { ...edited, output };
}

async function undoRevert(harness) {
  let edited = {};
  await runInDiff(harness, async (diff) => {
    await diff.sections[0].load();
    edited = await diff.takeBack(diff.sections[0]);
  });
  return edited.note.text;
}

test("a hunk revert preserves the user's lines, including later edits, and z reverses it after a restart", async () => {
  const harness = await buildTwoSteps("sed -i 's/^line 1$/mine before/' a.txt");
  editAsUser(harness, "line 3\n", "mine after\n");
  const { note, diff } = await revertInDiff(harness, 0, {
    meanwhile: () => editAsUser(harness, "line 5\n", "mine\nmeanwhile\n"),
  });
  expect(note.text).toBe("Reverted the hunk at a.txt:2.");
  expect(getChangedLines(harness)).toEqual(["mine before", "mine after", "mine", "meanwhile", "stork", "egret"]);
  expect([getAddedLines(diff), await harness.listChanges()]).toEqual([["+stork", "+egret"], ["modified a.txt +2 -2"]]);

  await harness.restart();
  expect(await harness.runCommand("redo")).toContain("To undo the last revert, press z");
  expect(await undoRevert(harness)).toBe("Restored the hunk at a.txt:2.");
  expect(await harness.listChanges()).toEqual(["modified a.txt +4 -4"]);
  expect(await undoRevert(harness)).toBe("There is no revert to undo.");
});

test("a hunk revert applies to each step's lines, so no undo restores a reverted line", async () => {
  const harness = await buildTwoSteps();
  await revertInDiff(harness, 0);
  await runInDiff(harness, async ({ sections }) => {
    expect([getAddedLines(await sections[1].load()), getAddedLines(await sections[2].load())]).toEqual([
      ["+egret"],
      ["+stork"],
    ]);
  });
  await harness.runCommand("undo 2");
  expect(getChangedLines(harness)).toEqual(["egret"]);
  expect(await undoRevert(harness)).toContain("/plan redo");
  await harness.runCommand("redo");
  expect(getChangedLines(harness)).toEqual(["stork", "egret"]);
  await undoRevert(harness);
  expect(getChangedLines(harness)).toEqual(["heron", "ibis", "stork", "egret"]);
});

test("after the user edits a reverted line, the remaining changes can be viewed and undone", async () => {
  const harness = await buildTwoSteps();
  editAsUser(harness, "line 22\n", "mine\n");
  await revertInDiff(harness, 2);
  editAsUser(harness, "line 30\n", "my way\n");
  expect(await undoRevert(harness)).toMatch(/in the same lines.*No file was modified/);
  expect(await harness.listChanges()).toEqual(["modified a.txt +3 -3"]);
  await harness.runCommand("undo");
  expect(getChangedLines(harness)).toEqual(["mine", "my way"]);
});

test("a revert in a step's diff affects only that step's lines", async () => {
  const harness = await buildTwoSteps();
  await revertInDiff(harness, 0, { section: 1 });
  expect(getChangedLines(harness)).toEqual(["ibis", "stork", "egret"]);
  await revertInDiff(harness, undefined, { section: 2 });
  expect([getChangedLines(harness), harness.stepStatuses]).toEqual([["egret"], ["done", "done", "open"]]);
});

test.each([
  ["the user has changed its lines", (harness) => editAsUser(harness, "heron", "my heron"), "in the same lines"],
  [
    "the user has already reverted its lines",
    (harness) => editAsUser(harness, /heron(.*)ibis/s, "line 2$1line 4"),
    "no longer in the file",
  ],
  ["the file was deleted", (harness) => harness.runShell("rm a.txt"), "deleted or moved since"],
  [
    "the model has edited the file again",
    (harness) => harness.editFile("a.txt", "stork", "crane").then(() => harness.endRun()),
    "after the diff was loaded",
  ],
  [
    "the session cannot be saved",
    (harness) => Object.assign(harness, { isSessionDiskFull: true }),
    "could not be saved",
  ],
])("a revert changes no file when %s", async (_, interfere, reason) => {
  const harness = await buildTwoSteps();
  let files = {};
  const { note } = await revertInDiff(harness, 0, {
    async meanwhile() {
      await interfere(harness);
      files = harness.readFiles();
    },
  });
  expect(note.text).toMatch(new RegExp(`${reason}.*No file was modified`));
  expect(harness.readFiles()).toEqual(files);
  expect(harness.plan.log.map(({ kind }) => kind)).not.toContain("revert");
});

test("a revert changes no file if it is unconfirmed or in the unsure section", async () => {
  const harness = await buildTwoSteps();
  await harness.runBash("make", "echo mine > notes.txt");
  const files = harness.readFiles();
  await runInDiff(harness, async ({ sections, revert }) => {
    const [file] = (await sections[0].load()).files;
    expect(await sections[0].edit({ kind: "revert", file }, Promise.resolve(false))).toBeUndefined();
    const [unsure] = (await sections.at(-1).load()).files;
    expect((await revert(sections.at(-1), unsure)).note.text).toContain("may not be the build's");
  });
  expect(harness.readFiles()).toEqual(files);
});

test("reverts added, deleted, renamed and binary files, and z reverses each revert in turn", async () => {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; printf '\\0a' > c.bin`);
  const atApproval = harness.readFiles();
  await harness.runScript(
    "mv a.txt moved.txt; sed -i 's/^line 9$/nine/' moved.txt; rm b.txt; printf '\\0b' > c.bin; echo n > new.txt",
  );
  const atEnd = harness.readFiles();
  await runInDiff(harness, async ({ sections: [whole], revert, takeBack }) => {
    let { files } = await whole.load();
    let reverts = 0;
    for (; files.length > 0 && reverts < 9; reverts++)
      ({ files } = (await revert(whole, files[0], files[0].hunks[0])).diff);
    // The rename needs a second revert, after its hunk.
    expect([reverts, harness.readFiles()]).toEqual([5, atApproval]);
    while (reverts-- > 0) ({ files } = (await takeBack(whole)).diff);
    expect(files.map(({ kind }) => kind)).toEqual(["deleted", "modified", "renamed", "added"]);
  });
  expect(harness.readFiles()).toEqual(atEnd);
});

test("a revert preserves invalid UTF-8, CRLF and a missing final newline", async () => {
  const harness = await BuildHarness.createApproved(
    `git init -q; (printf 'caf\\xe9\\r\\n'; seq 20; printf end) > a.txt; ${COMMIT}`,
  );
  const original = readFileSync(harness.project.resolve("a.txt"), "latin1");
  await harness.runScript("LC_ALL=C sed -i -e '1s/.*/tea/' -e 's/^10$/ten/' a.txt; echo >> a.txt");
  await revertInDiff(harness, 2);
  await revertInDiff(harness, 0);
  expect(readFileSync(harness.project.resolve("a.txt"), "latin1")).toBe(original.replace("10\n", "ten\n"));
});

test("reverts each hunk of a large file that also has the user's edits", async () => {
  const harness = await buildTwoSteps("seq -f 'line 9%g' 20000 >> a.txt");
  editAsUser(harness, "line 22\n", "mine\n");
  await runInDiff(harness, async ({ sections: [whole], revert }) => {
    let { files } = await whole.load();
    for (const _ of [1, 2, 3]) ({ files } = (await revert(whole, files[0], files[0].hunks[0])).diff);
  });
  expect(getChangedLines(harness)).toEqual(["mine"]);
});

test("a revert makes the verdict stale immediately, and the model is notified of it and of its reversal", async () => {
  const harness = new BuildHarness(REPOSITORY);
  await harness.enterPlanMode();
  await harness.approvePlan(withChecks(createPlanText("Change it"), "true"));
  await harness.editFile("a.txt", /line 2\n(.*)line 30/s, "heron\n$1egret");
  harness.reportStep(1);
  harness.dispatch({ type: "checked", results: [{ command: "true", outcome: "passed" }] });
  expect(computeVerdict(harness.plan.build).name).toBe("checks passed");
  const formatNotification = (type) => formatEventNotification({ type, files: ["a.txt"], kept: [] }, harness.plan, {});

  const output = await runInDiff(harness, async ({ sections: [whole], revert }) => {
    const [file] = (await whole.load()).files;
    await revert(whole, file, file.hunks[1]);
    expect(computeVerdict(harness.plan.build).reason).toBe("1 file changed after the checks: a.txt");
  });
  expect(output).toMatch(/1 revert applied.*out of date\. Run \/plan check/);
  expect(await formatNotification("undone")).toContain("reverted the hunk at line 30 of a.txt");
  await undoRevert(harness);
  expect(await formatNotification("redone")).toContain("restored the hunk at line 30 of a.txt");
});

test("a reviewed mark survives a restart and expires when the file changes, also in a step's diff", async () => {
  const harness = await buildTwoSteps();
  const readOrSetMarks = async (mark) => {
    let found = [];
    await runInDiff(harness, async (diff) => {
      const files = await Promise.all(diff.sections.slice(0, 2).map(async (each) => (await each.load()).files[0]));
      found = files.map(({ diffHash }) =>
        mark === undefined ? diff.reviewed.includes(diffHash) : diff.setReviewed(diffHash, mark),
      );
    });
    return found;
  };
  await readOrSetMarks(true);
  await harness.restart();
  expect(await readOrSetMarks()).toEqual([true, true]);
  editAsUser(harness, "line 22", "mine");
  expect(await readOrSetMarks()).toEqual([false, false]);
  await readOrSetMarks(true);
  await readOrSetMarks(false);
  expect(await readOrSetMarks()).toEqual([false, false]);
});

test("u undoes only the displayed step, and declining reopens that step's diff", async () => {
  const harness = await buildTwoSteps();
  const [initialSections, titles] = [[], []];
  await runInDiff(
    harness,
    ({ initialSectionIndex }) => initialSections.push(initialSectionIndex) && { action: "undo", section: 1 },
    ({ title }) => (titles.push(title) > 1 ? new Set(["a.txt"]) : undefined),
  );
  expect([initialSections, titles[0]]).toEqual([[0, 1], "Undo only step 1?"]);
  expect([getChangedLines(harness), harness.stepStatuses]).toEqual([
    ["ibis", "stork"],
    ["open", "done", "open"],
  ]);
});

test("in the terminal an unsure file starts deselected, and is restored if selected", async () => {
  const harness = await buildTwoSteps();
  await harness.runBash("make", "echo mine > notes.txt");
  await runInDiff(
    harness,
    ({ sections }) => ({ action: "undo", section: sections.length - 1 }),
    ({ preview }) => {
      expect(preview.candidates).toMatchObject([
        { path: "notes.txt", deselectedReason: expect.stringContaining("make") },
      ]);
      return new Set(["notes.txt"]);
    },
  );
  expect([harness.readFile("notes.txt"), getChangedLines(harness).length]).toEqual([undefined, 4]);
});

test("tree navigation offers the selected entry's files, across reverts and undos, in both directions", async () => {
  const harness = await buildTwoSteps();
  const entries = [[harness.branch.slice(), getChangedLines(harness)]];
  const recordEntry = () => entries.push([harness.branch.slice(), getChangedLines(harness)]);
  await revertInDiff(harness, 0);
  recordEntry();
  await harness.runCommand("undo 2");
  await harness.sendUserMessage("go on");
  await harness.editFile("a.txt", "line 38\n", "crane\n");
  await harness.endRun();
  recordEntry();
  editAsUser(harness, "line 22\n", "mine\n");

  for (const index of [0, 2, 1, 0]) {
    await expect.poll(await harness.navigateTo(entries[index][0]), { timeout: 20_000 }).toContain("1 file restored");
    expect(getChangedLines(harness).sort()).toEqual([...entries[index][1], "mine"].sort());
    expect(await harness.listChanges()).toEqual([
      `modified a.txt +${entries[index][1].length} -${entries[index][1].length}`,
    ]);
  }
});
