// The three invariants of undo in docs/checkpoints.md, as the oracle for random sequences of edits and git commands.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BuildHarness, COMMIT, createPlanText, LARGE } from "./build-harness.ts";

const RUN_COUNT = Number(process.env.UNDO_RUNS ?? 8);
const SEED = Number(process.env.UNDO_SEED ?? 15);

/** The plan names the first file, so a command's changes to the second one are unsure. */
const FILES = ["planned.txt", "unplanned.txt"];
const LINE_COUNT = 8;
const CONFLICT_MARKER = /^[<=>|]{7}/;

/** Commands whose changes count as the call's own, so that undo removes the committed lines which they bring back. */
const DISCARDING_COMMANDS = [
  "git reset --hard",
  "git reset --hard HEAD~",
  "git checkout -- planned.txt",
  "git stash drop",
  "git merge --abort",
];
const GIT_COMMANDS = [
  "git stash",
  "git stash",
  "git stash pop",
  "git stash pop",
  "git stash apply",
  "git stash apply stash@{1}",
  "git checkout topic",
  "git checkout main",
  "git merge --no-edit upstream",
  "git merge --no-edit --autostash upstream",
  "git rebase upstream",
  "git rebase --autostash upstream",
  "git add -A; GIT_EDITOR=true git rebase --continue",
  "git rebase --abort",
  "git reset --soft upstream",
  "git commit -am work",
  "cd ../second; git stash pop; git reset --hard",
  ...DISCARDING_COMMANDS,
];

const edit = fc.record({ file: fc.constantFrom(...FILES), index: fc.nat(LINE_COUNT - 1), replaces: fc.boolean() });
const command = fc.oneof(
  { weight: 6, arbitrary: fc.record({ git: fc.constantFrom(...GIT_COMMANDS) }) },
  { weight: 2, arbitrary: fc.record({ edit }) },
  { weight: 1, arbitrary: fc.record({ secondWorktreeStash: edit }) },
);
const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ call: fc.array(command, { minLength: 1, maxLength: 3 }) }) },
  { weight: 3, arbitrary: fc.record({ user: command }) },
  { weight: 2, arbitrary: fc.record({ user: fc.record({ edit }) }) },
  { weight: 2, arbitrary: fc.record({ write: edit }) },
  { weight: 1, arbitrary: fc.record({ reportsStep: fc.constant(true) }) },
);
const scenario = fc.record({
  topicEdit: edit,
  upstreamEdit: edit,
  uncommittedEdits: fc.array(edit, { minLength: 1, maxLength: 2 }),
  actions: fc.array(action, { minLength: 4, maxLength: 10 }),
  undoArgument: fc.constantFrom("", "", "2"),
});

/** Runs a scenario, and tracks lines by their text, which is unique in the project. */
class Simulation {
  everOnDisk = new Set();
  /** Lines that were on disk before a call, and that the user has not removed since. */
  mustBeRestorable = new Set();
  /** Lines that were written during a call, or that a discarding command brought back. */
  undoMayRemove = new Set();
  #editCount = 0;

  constructor(harness) {
    this.harness = harness;
  }

  readLines() {
    const lines = FILES.flatMap((file) => this.harness.readFile(file).split("\n"));
    return new Set(lines.filter((line) => line && !CONFLICT_MARKER.test(line)));
  }

  /** Returns the lines that any commit of a branch or a reflog, a stash entry or an autostash holds. */
  readLinesInGit() {
    const autostashes = "$(cat .git/MERGE_AUTOSTASH .git/rebase-merge/autostash 2>/dev/null || true)";
    return new Set(this.harness.runShell(`git grep -h . $(git rev-list --all --reflog ${autostashes})`).split("\n"));
  }

  async readLinesInLog() {
    const states = this.harness.plan.log.flatMap(({ changes }) => changes.map(({ before }) => before));
    const store = this.harness.storeDirectory.resolve(this.harness.plan.records.store);
    const ids = states.flatMap(({ id }) => id ?? []).join(" ");
    return new Set(
      this.harness.runShell(`for id in ${ids}; do git --git-dir=${store} cat-file blob $id; done`).split("\n"),
    );
  }

  getEditedText({ file, index, replaces }, author, directory = ".") {
    const lines = this.harness.readFile(`${directory}/${file}`).split("\n");
    return lines.toSpliced(index, Number(replaces), `${author} ${++this.#editCount}`).join("\n");
  }

  run({ git, edit, secondWorktreeStash }, author) {
    const { harness } = this;
    if (git) harness.runShell(`(${git}) || true`);
    if (edit) harness.project.write(edit.file, this.getEditedText(edit, author));
    if (secondWorktreeStash) {
      harness.home.write(
        `second/${secondWorktreeStash.file}`,
        this.getEditedText(secondWorktreeStash, "second", "../second"),
      );
      harness.runShell("cd ../second; git stash");
    }
    this.everOnDisk = this.everOnDisk.union(this.readLines());
  }

  async play({ call, user, write, reportsStep }) {
    const { harness } = this;
    const [linesBefore, linesInGitBefore] = [this.readLines(), this.readLinesInGit()];
    if (user) {
      const heldBefore = linesBefore.union(linesInGitBefore);
      this.run(user, "user");
      const removedByUser = heldBefore.difference(this.readLines().union(this.readLinesInGit()));
      this.mustBeRestorable = this.mustBeRestorable.difference(removedByUser);
    }
    if (call || write) this.mustBeRestorable = this.mustBeRestorable.union(linesBefore);
    if (write) await harness.writeFile(write.file, this.getEditedText(write, "model"));
    if (call) {
      const text = call.map(({ git = "true" }) => `(${git})`).join("; ");
      const runCall = await harness.startCall("bash", { command: `${text}; make` });
      await runCall(() => {
        for (const each of call) this.run(each, "model");
      });
      const newLines = this.readLines().difference(linesBefore);
      this.undoMayRemove = this.undoMayRemove.union(newLines.difference(linesInGitBefore));
      // An edit can replace uncommitted lines before a stash takes them, which discards them too.
      const editsAndStashes = call.some(({ edit }) => edit) && call.some(({ git }) => /stash$|autostash/.test(git));
      if (editsAndStashes || call.some(({ git }) => DISCARDING_COMMANDS.includes(git)))
        this.undoMayRemove = this.undoMayRemove.union(newLines.intersection(this.readLinesInGit()));
    }
    if (reportsStep && harness.stepStatuses[0] === "open") harness.reportStep(1);
    this.everOnDisk = this.everOnDisk.union(this.readLines());
  }
}

async function checkInvariants({ topicEdit, upstreamEdit, uncommittedEdits, actions, undoArgument }, format, limits) {
  const createFiles = FILES.map((file) => `seq -f '${file} %g' ${LINE_COUNT} > ${file}`).join("; ");
  const harness = new BuildHarness(`git init -qb main --object-format=${format}; ${createFiles}; ${COMMIT}`, {
    limits,
  });
  const simulation = new Simulation(harness);
  for (const [branch, edit] of Object.entries({ topic: topicEdit, upstream: upstreamEdit })) {
    harness.runShell(`git checkout -qb ${branch}`);
    harness.project.write(edit.file, simulation.getEditedText(edit, "team"));
    harness.runShell(`${COMMIT}; git checkout -q main`);
  }
  harness.runShell("git worktree add -q --detach ../second");
  simulation.everOnDisk = simulation.readLines();
  for (const edit of uncommittedEdits) simulation.run({ edit }, "user");
  await harness.enterPlanMode();
  await harness.approvePlan(createPlanText(`First\n   Files: \`${FILES[0]}\``, "Second"));
  for (const each of actions) await simulation.play(each);

  const linesBeforeUndo = simulation.readLines();
  const restorable = linesBeforeUndo.union(simulation.readLinesInGit()).union(await simulation.readLinesInLog());
  expect([...simulation.mustBeRestorable.difference(restorable)], "unrestorable lines").toEqual([]);

  const filesBeforeUndo = harness.readFiles();
  const output = await harness.runCommand(`undo ${undoArgument}`);
  const removedLines = linesBeforeUndo.difference(simulation.readLines()).difference(simulation.undoMayRemove);
  expect(
    [...removedLines].filter((line) => !line.startsWith("model")),
    `removed by undo\n${output}`,
  ).toEqual([]);
  expect([...simulation.readLines().difference(simulation.everOnDisk)], "lines that undo invented").toEqual([]);
  await harness.runCommand("redo");
  expect(harness.readFiles()).toEqual(filesBeforeUndo);

  for (const file of FILES) await harness.runCommand(`undo ${file}`);
  expect([...simulation.readLines().difference(simulation.everOnDisk)], "lines that undo PATH invented").toEqual([]);
}

test.each([
  ["a small SHA-1 repository", "sha1", {}, 0],
  ["a large SHA-1 repository", "sha1", LARGE, 1],
  ["a SHA-256 repository", "sha256", {}, 2],
])(
  "in %s, no git command makes undo lose, remove or invent a line",
  (_, format, limits, seedOffset) =>
    fc.assert(
      fc.asyncProperty(scenario, (value) => checkInvariants(value, format, limits)),
      { seed: SEED + seedOffset, numRuns: RUN_COUNT, endOnFailure: true },
    ),
  RUN_COUNT * 30_000,
);
