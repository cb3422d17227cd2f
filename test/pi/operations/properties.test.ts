import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BuildHarness, COMMIT, createPlanText, LARGE, SIZES } from "./build-harness.ts";
import { runInDiff } from "./diff-driver.ts";

const RUNS = Number(process.env.UNDO_RUNS ?? 8);
const SEED = Number(process.env.UNDO_SEED ?? 15);
const assertProperty = (property) => fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });

const SHARED = ["one.txt", "src/two.txt"];
const LINES = 32;
const readSharedLines = (harness) => SHARED.flatMap((name) => harness.readFile(name).split("\n"));

/** The model has the even lines of each shared file, the user the odd ones, and the team a file of its own. */
const location = fc.record({ file: fc.constantFrom(...SHARED), line: fc.nat(LINES / 2 - 1) });
/** Each number is an index, modulo the number of available items. */
const revert = fc.record({
  section: fc.oneof(fc.constant(0), fc.nat(3)),
  file: fc.nat(3),
  hunk: fc.option(fc.nat(3), { nil: undefined }),
  takesBack: fc.boolean(),
});
const action = fc.oneof(
  { weight: 5, arbitrary: fc.record({ kind: fc.constantFrom("edit", "edit", "command"), location }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant("user"), location }) },
  { weight: 4, arbitrary: fc.record({ kind: fc.constant("revert"), revert }) },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constantFrom("create", "report", "report", "follow-up", "unrelated") }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constantFrom("commit", "stash", "pull", "kill"), byModel: fc.boolean() }),
  },
);
const ending = fc.record({
  undo: fc.constantFrom("", "1", "2", "3", "one.txt", "src"),
  afterUndo: fc.option(location),
});

class ScenarioRunner {
  /** The user's lines, which no undo may remove. */
  others = [];
  #serial = 0;

  constructor(harness) {
    this.harness = harness;
  }

  /** Replaces a line with unique text, and returns the file's new content. */
  #replace({ file, line }, who) {
    const lines = this.harness.readFile(file).split("\n");
    const index = line * 2 + Number(who === "user");
    this.others = this.others.filter((text) => text !== lines[index]);
    lines[index] = `${who} ${++this.#serial}`;
    if (who === "user") this.others.push(lines[index]);
    return lines.join("\n");
  }

  editAsUser(location) {
    this.harness.project.write(location.file, this.#replace(location, "user"));
  }

  /** Asserts that a revert removes only the displayed lines of the model, and that `z` restores every byte. */
  async #revert(choice) {
    const { harness } = this;
    await runInDiff(harness, async (diff) => {
      const section = diff.sections[choice.section % diff.sections.length];
      const { files } = await section.load();
      const file = files[choice.file % files.length];
      if (!file) return;
      const hunk = choice.hunk === undefined ? undefined : file.hunks[choice.hunk % file.hunks.length];
      const [before, lines] = [harness.readFiles(), readSharedLines(harness)];
      const { note, diff: shown } = await diff.revert(section, file, hunk);
      if (note.tone !== "success") return expect(harness.readFiles(), note.text).toEqual(before);

      const added = (hunk ? [hunk] : file.hunks).flatMap(({ lines }) => lines).filter((line) => line.startsWith("+"));
      const removedLines = lines.filter((line) => !readSharedLines(harness).includes(line)).map((line) => `+${line}`);
      expect(added).toEqual(expect.arrayContaining(removedLines));
      expect(readSharedLines(harness)).toEqual(expect.arrayContaining(this.others));
      for (const line of added)
        if (SHARED.includes(file.path)) expect(readSharedLines(harness)).not.toContain(line.slice(1));
      expect(shown.files).toEqual((await section.load()).files);
      if (!choice.takesBack) return;
      await diff.takeBack(section);
      expect(harness.readFiles()).toEqual(before);
    });
    await harness.sendUserMessage("go on");
  }

  async play({ kind, location, byModel, revert }) {
    const { harness } = this;
    const run = (script) => (byModel ? harness.runBash(script) : harness.runShell(script));
    const open = harness.stepStatuses.indexOf("open") + 1;
    if (kind === "user") this.editAsUser(location);
    if (kind === "revert") await this.#revert(revert);
    // An edit changes two lines, so that a file often has more than one hunk.
    const across = location && { ...location, line: (location.line + LINES / 4) % (LINES / 2) };
    if (kind === "edit")
      for (const each of [location, across]) await harness.writeFile(each.file, this.#replace(each, "model"));
    if (kind === "command")
      await harness.runBash(`cp ${harness.home.write("text", this.#replace(location, "model"))} ${location.file}`);
    if (kind === "create") {
      await harness.writeFile(`made-${++this.#serial}`, "model\n");
      await harness.writeFile("planned.txt", `model ${this.#serial}\n`);
    }
    if (kind === "report" && open) harness.reportStep(open);
    if (kind === "follow-up") await harness.sendUserMessage("also this");
    if (kind === "unrelated") {
      await harness.sendUserMessage("write my report");
      await harness.writeFile(`others-${++this.#serial}`, "");
      await harness.sendUserMessage("go on");
    }
    if (kind === "commit") await run(COMMIT);
    if (kind === "stash") for (const script of ["git stash -uq", "git stash pop -q || true"]) await run(script);
    if (kind === "pull") {
      harness.runShell(
        `git worktree add -q --detach ../team; cd ../team; touch others-${++this.#serial}; ${COMMIT}; git branch -f team`,
      );
      harness.runShell("git worktree remove ../team");
      await run("git pull -q --ff-only . team");
    }
    if (kind === "kill") {
      await harness.restart();
      await harness.sendUserMessage("go on");
    }
  }
}

test.each(SIZES)(
  "in %s, any revert or undo preserves the user's lines, and a redo restores every byte",
  (_, limits) =>
    assertProperty(
      fc.asyncProperty(
        fc.array(action, { minLength: 6, maxLength: 16 }),
        ending,
        async (actions, { undo, afterUndo }) => {
          const script = `git init -q; mkdir src; seq -f 'one %g' ${LINES} > one.txt; seq -f 'two %g' ${LINES} > src/two.txt; ${COMMIT}`;
          const plan = createPlanText(
            "First\n   Files: `one.txt`, `planned.txt`",
            "Second\n   Files: `src/two.txt`",
            "Third",
          );
          const harness = await BuildHarness.createApproved(script, { plan, limits });
          const runner = new ScenarioRunner(harness);
          for (const each of actions) await runner.play(each);
          const [atEnd, gitBefore] = [harness.readFiles(), harness.readGitFiles()];
          const othersFiles = (files) => Object.keys(files).filter((name) => name.startsWith("others"));

          const output = await harness.runCommand(`undo ${undo}`);
          expect(readSharedLines(harness)).toEqual(expect.arrayContaining(runner.others));
          expect([othersFiles(harness.readFiles()), harness.readGitFiles()]).toEqual([othersFiles(atEnd), gitBefore]);
          if (undo === "") expect(JSON.stringify(harness.readFiles()), output).not.toContain("model");

          if (afterUndo) runner.editAsUser(afterUndo);
          await harness.runCommand("redo");
          if (afterUndo) {
            const [before, after] = [atEnd, harness.readFiles()].map((files) => files[afterUndo.file].split("\n"));
            expect(after.filter((line, index) => line !== before[index])).toEqual([
              expect.stringContaining(runner.others.at(-1)),
            ]);
            atEnd[afterUndo.file] = after.join("\n");
          }
          expect(harness.readFiles()).toEqual(atEnd);
        },
      ),
    ),
  RUNS * 30_000,
);

test(
  "the commits hold exactly the build's lines, and the working tree and the staged changes stay the same",
  () =>
    assertProperty(
      fc.asyncProperty(
        fc.array(fc.array(action, { minLength: 3, maxLength: 7 }), { minLength: 1, maxLength: 2 }),
        fc.constantFrom("commit", "commit --steps"),
        fc.boolean(),
        async (rounds, command, stagesLine) => {
          const script = `git init -q; git config user.name A; git config user.email a@example.com; mkdir src; seq -f 'one %g' ${LINES} > one.txt; seq -f 'two %g' ${LINES} > src/two.txt; ${COMMIT}`;
          const plan = createPlanText(
            "First\n   Files: `one.txt`, `planned.txt`",
            "Second\n   Files: `src/two.txt`",
            "Third",
          );
          const harness = await BuildHarness.createApproved(script, { plan });
          const runner = new ScenarioRunner(harness);
          const readHeadLines = (name) => harness.runShell(`git show HEAD:${name}`).split("\n");
          const readStagedLines = () => harness.runShell("git diff --cached -U0").match(/^[-+](?![-+]).*/gm);
          if (stagesLine) {
            runner.editAsUser({ file: "one.txt", line: 0 });
            harness.runShell("git add one.txt");
          }
          for (const actions of rounds) {
            for (const each of actions) await runner.play(each);
            const [files, stagedLines] = [harness.readFiles(), readStagedLines()];
            // The model has the even lines, and the user the odd ones.
            const expected = SHARED.map((name) =>
              readHeadLines(name).map((line, index) => (index % 2 ? line : harness.readFile(name).split("\n")[index])),
            );
            const output = await harness.runCommand(command);
            expect(SHARED.map(readHeadLines), output).toEqual(expected);
            expect([harness.readFiles(), readStagedLines()], output).toEqual([files, stagedLines]);
            expect(harness.runShell("git status --porcelain planned.txt"), output).toBe("");
            await harness.sendUserMessage("go on");
          }
        },
      ),
    ),
  RUNS * 30_000,
);

const NAMES = ["a.txt", "src", "src/b.txt", "src/deep/c.md", "nested/n.txt", 'q"u \n\t\\é*', ":(top)-x"];
const TEXTS = ["", "one\n", "one\r\ntwo\r\n", "mixed\r\nends\n", "no end", "$Id$\n", "\0\xff\xfe binary"];

const name = fc.constantFrom(...NAMES);
const change = fc.oneof(
  { weight: 6, arbitrary: fc.record({ name, text: fc.constantFrom(...TEXTS), serial: fc.nat(3) }) },
  { weight: 2, arbitrary: fc.record({ name, remove: fc.constant(true) }) },
  fc.record({ name, executable: fc.boolean() }),
  fc.record({ name, link: fc.constantFrom("a.txt", "nowhere", "..") }),
  fc.record({ name: fc.constant(".gitattributes"), text: fc.constantFrom("* text=auto", "*.txt eol=crlf", "* ident") }),
);
const changes = (maxLength) => fc.array(change, { maxLength, size: "max" });
const gitCommand = fc.constantFrom("", "", "git add -A", COMMIT, "git rm -rqf --cached --ignore-unmatch src");
const unusualFileScenario = fc.record({
  committed: changes(10),
  uncommitted: fc.array(fc.tuple(changes(3), gitCommand), { maxLength: 2 }),
  steps: fc.array(fc.tuple(changes(5), gitCommand), { minLength: 1, maxLength: 3 }),
  undoFrom: fc.nat(2),
});

function applyChange({ project }, { name, text, serial, remove, executable, link }) {
  const file = project.resolve(name);
  // Remove conflicting ancestors, so that paths change between file, directory and symlink.
  const parts = name.split("/");
  for (let depth = 1; depth < parts.length; depth++) {
    const above = project.resolve(parts.slice(0, depth).join("/"));
    if (lstatSync(above, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(above);
  }
  const isFile = lstatSync(file, { throwIfNoEntry: false })?.isFile();
  if (executable !== undefined) return isFile && chmodSync(file, executable ? 0o755 : 0o644);
  if (remove || link || !isFile) rmSync(file, { recursive: true, force: true });
  if (remove) return;
  mkdirSync(path.dirname(file), { recursive: true });
  if (link) symlinkSync(link, file);
  else writeFileSync(file, serial ? `${name} ${serial}\n${text}` : text, { encoding: "latin1", mode: 0o644 });
}

test.each([...SIZES.map((size) => [...size, true]), ["a large non-git directory", LARGE, false]])(
  "in %s, unusual names, symlinks, modes and converted files are restored exactly",
  (_, limits, hasGit) =>
    assertProperty(
      fc.asyncProperty(unusualFileScenario, async ({ committed, uncommitted, steps, undoFrom }) => {
        const harness = new BuildHarness(`${hasGit ? "git init -q;" : ""} git init -q nested`, { limits });
        const play = ([list, script]) => {
          for (const one of list) applyChange(harness, one);
          if (hasGit) harness.runShell(script);
        };
        play([
          committed,
          `(cd nested; ${COMMIT}); ${COMMIT}; git ls-files -z | xargs -0 rm -f 2>&- || true; git checkout -q -f`,
        ]);
        uncommitted.forEach(play);
        await harness.enterPlanMode();
        await harness.approvePlan(createPlanText("First", "Second", "Third"));
        const fileTrees = [];
        for (const [index, step] of steps.entries()) {
          fileTrees.push(harness.readFiles());
          await (await harness.startCall("bash", { command: "rm -r *" }))(() => play(step));
          harness.reportStep(index + 1);
        }

        const from = Math.min(undoFrom, steps.length - 1);
        const [atEnd, gitBefore] = [harness.readFiles(), harness.readGitFiles()];
        await harness.restart();
        const output = await harness.runCommand(`undo ${from + 1}`);
        expect(harness.readFiles(), output).toEqual(fileTrees[from]);
        await harness.runCommand("redo");
        expect([harness.readFiles(), harness.readGitFiles()]).toEqual([atEnd, gitBefore]);
      }),
    ),
  RUNS * 30_000,
);
