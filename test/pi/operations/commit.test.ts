import { expect, test } from "vitest";
import { BuildHarness, COMMIT, createPlanText, LARGE } from "./build-harness.ts";

const IDENTITY = "git config user.name A; git config user.email a@example.com";
const createHarness = (setup = "", { init = "git init -q", ...options } = {}) =>
  BuildHarness.createApproved(
    `${init}; ${IDENTITY}; seq -f 'line %g' 9 > a.txt; echo old > b.txt; ${setup || COMMIT}`,
    options,
  );
const getStatus = (harness) => harness.runShell("git status --porcelain");
const getSubjects = (harness) => harness.runShell("git log --format=%s").trim().split("\n");
/** Returns the added and removed lines that the git command `command` prints. */
const getChangedLines = (harness, command) => harness.runShell(`git ${command} -U0`).match(/^[-+](?![-+]).*/gm) ?? [];
const writeHook = (harness, name, script) => {
  harness.project.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
  harness.runShell(`chmod +x .git/hooks/${name}`);
};

test.each([
  ["a large repository", { limits: LARGE }],
  ["a SHA-256 repository", { init: "git init -q --object-format=sha256" }],
  ["a linked worktree", { init: `git init -q ../main; (cd ../main; ${COMMIT}; git worktree add -q ../project)` }],
])("in %s, the user's staged and unstaged lines in the same hunk stay as they were", async (_, options) => {
  const harness = await createHarness("", options);
  harness.runShell("sed -i 's/line 4/staged/' a.txt; git add a.txt; sed -i 's/line 6/unstaged/' a.txt");
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runBash("rm b.txt; ln -s a.txt 'l\"k'; echo true > run.sh; chmod +x run.sh # *");
  await harness.writeFile("new.txt", "new\n");
  const files = harness.readFiles();
  expect(await harness.runCommand("commit")).toContain("Made 1 commit");
  expect(getChangedLines(harness, "show")).toEqual(["-line 5", "+build", "-old", "+a.txt", "+new", "+true"]);
  expect(getChangedLines(harness, "diff --cached")).toEqual(["-line 4", "+staged"]);
  expect([harness.readFiles(), getStatus(harness)]).toEqual([files, "MM a.txt\n"]);
  expect(await harness.runCommand("commit")).toContain("no uncommitted changes");
  await expect.poll(() => JSON.stringify(harness.sentMessages)).toContain("The user committed");
});

test("on an unborn branch, staged files stay out of the root commit", async () => {
  const harness = await createHarness("git add b.txt");
  await harness.writeFile("new.txt", "new\n");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getStatus(harness)]).toEqual([["+new"], "A  b.txt\n?? a.txt\n"]);
});

test.each([
  ["autocrlf=true", `git config core.autocrlf true; ${COMMIT}; rm a.txt; git checkout -q .`, "\n"],
  ["autocrlf=true and an LF file", `git config core.autocrlf true; ${COMMIT}`, "\n"],
  ["autocrlf=input", `git config core.autocrlf input; sed -i 's/$/\\r/' a.txt; ${COMMIT}`, "\n"],
  ["autocrlf=true and CRLF in HEAD", `sed -i 's/$/\\r/' a.txt; ${COMMIT}; git config core.autocrlf true`, "\r\n"],
])("with %s, the commit keeps the stored line endings", async (_, setup, lineEnding) => {
  const harness = await createHarness(`${setup}; sed -i 's/line 6/user/' a.txt`);
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runCommand("commit");
  expect(harness.runShell("git show HEAD:a.txt")).toContain(["line 4", "build", "line 6"].join(lineEnding));
  expect(getChangedLines(harness, "show")).toHaveLength(2);
});

test("a clean filter applies to a merged file", async () => {
  const filter = "git config filter.upper.clean 'tr a-z A-Z'; git config filter.upper.smudge 'tr A-Z a-z'";
  const harness = await createHarness(
    `${filter}; echo 'a.txt filter=upper' > .gitattributes; ${COMMIT}; echo user >> a.txt`,
  );
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runCommand("commit");
  expect(getChangedLines(harness, "show")).toEqual(["-LINE 5", "+BUILD"]);
});

test("only what the model has not committed is committed, and so is a later undo", async () => {
  const harness = await createHarness();
  await harness.editFile("a.txt", "line 5", "first");
  await harness.runBash(COMMIT);
  harness.reportStep(1);
  harness.runShell("echo user >> a.txt");
  await harness.editFile("a.txt", "first", "second");
  await harness.runCommand("commit --steps");
  expect([getSubjects(harness).length, getChangedLines(harness, "show")]).toEqual([3, ["-first", "+second"]]);
  await harness.runCommand("undo");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getChangedLines(harness, "diff")]).toEqual([
    ["-second", "+line 5"],
    ["+user"],
  ]);
});

test("an insertion and a deletion between the user's edits are each committed once", async () => {
  const harness = await createHarness(`${COMMIT}; sed -i 's/line [268]/user &/' a.txt`);
  await harness.editFile("a.txt", "line 3", "build\nline 3");
  await harness.runCommand("commit");
  expect(getChangedLines(harness, "show")).toEqual(["+build"]);
  await harness.editFile("a.txt", "line 7\n", "");
  await harness.runCommand("commit");
  expect(getChangedLines(harness, "show")).toEqual(["-line 7"]);
  expect(await harness.runCommand("commit")).toContain("no uncommitted changes");
});

test("a line of the build that the user removed by hand is not committed", async () => {
  const harness = await createHarness();
  await harness.writeFile("a.txt", `first\n${harness.readFile("a.txt")}debug\n`);
  harness.runShell("sed -i /debug/d a.txt");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getStatus(harness)]).toEqual([["+first"], ""]);
});

test("nothing is committed if the build changed an uncommitted line of the user's", async () => {
  const harness = await createHarness(`${COMMIT}; sed -i 's/line 5/user/' a.txt`);
  await harness.editFile("a.txt", "user", "build");
  await harness.writeFile("b.txt", "new\n");
  expect(await harness.runCommand("commit")).toMatch(/^Nothing was committed: .*uncommitted lines in a\.txt/);
  expect(getSubjects(harness)).toHaveLength(1);
});

test("ignored, unsure and submodule files are named and not committed", async () => {
  const submodule = `git init -q sub; (cd sub; echo old > s.txt; ${COMMIT})`;
  const plan = createPlanText("Change it\n   Files: `b.txt`");
  const harness = await createHarness(`echo .env > .gitignore; ${submodule}; ${COMMIT}`, { plan });
  for (const name of ["b.txt", ".env", "sub/s.txt"]) await harness.writeFile(name, "new\n");
  await harness.runScript("echo log > out.txt");
  expect(await harness.runCommand("commit")).toMatch(/Made 1 commit.*out\.txt.*sub\/s\.txt.*\.env/s);
  expect(harness.runShell("git show --name-only --format=")).toBe("b.txt\n");
});

test("--steps stops at a commit-msg hook's refusal, and continues from there", async () => {
  const plan = `Commit: feat(a): add birds\n\n${createPlanText("Add the heron. It is grey.", "Add the `egret`")}`;
  const harness = await createHarness("", { plan });
  await harness.editFile("a.txt", "line 5", "heron");
  harness.reportStep(1);
  await harness.editFile("a.txt", "line 6", "egret");
  writeHook(harness, "commit-msg", '! grep egret "$1"');
  expect(await harness.runCommand("commit --steps")).toMatch(/Made 1 of 2 commits.*failed:\nfeat\(a\): add the egret/s);
  expect(getStatus(harness)).toBe(" M a.txt\n");
  writeHook(harness, "commit-msg", 'sed -i "1s/$/ (#1)/" "$1"');
  expect(await harness.runCommand("commit --steps")).toContain("add the egret (#1)");
  expect(getSubjects(harness)).toEqual(["feat(a): add the egret (#1)", "feat(a): add the heron", "work"]);
});

test("files that a hook rewrites or stages are named, and the index follows the commit", async () => {
  const harness = await createHarness();
  await harness.editFile("a.txt", "line 5", "build");
  writeHook(harness, "pre-commit", "sed -i s/build/BUILD/ a.txt; echo hook > b.txt; git add a.txt b.txt");
  expect(await harness.runCommand("commit")).toContain("A hook changed the committed content of a.txt, b.txt.");
  expect(getStatus(harness)).toBe("");
});

test.each([
  ["pre-commit", 1],
  ["commit-msg", 1],
  ["post-commit", 2],
])("if git's processes are killed in %s, the staged changes are unchanged", async (hook, commitCount) => {
  const harness = await createHarness(`${COMMIT}; echo staged >> a.txt; git add a.txt`);
  await harness.editFile("a.txt", "line 5", "build");
  // The commit runs in a process group of its own. The copy is the record that a killed Pi leaves.
  writeHook(
    harness,
    hook,
    'cp -r "$(dirname "$GIT_INDEX_FILE")" ../record; cp .git/index ../index; dirname "$GIT_INDEX_FILE" > ../path; kill -9 0',
  );
  const readState = () => [getSubjects(harness).length, getChangedLines(harness, "diff --cached")];
  await harness.runCommand("commit");
  expect(readState()).toEqual([commitCount, ["+staged"]]);
  harness.runShell('cp -r ../record "$(cat ../path)"; cp ../index .git/index');
  await harness.restart();
  await expect.poll(readState).toEqual([commitCount, ["+staged"]]);
});

test("it says why it cannot commit during a merge, after HEAD has moved, or outside a repository", async () => {
  const harness = await createHarness();
  await harness.writeFile("b.txt", "new\n");
  harness.onConfirm = () => harness.runShell("git commit -qm moved --allow-empty") === "";
  expect(await harness.runCommand("commit")).toContain("HEAD moved");
  harness.runShell("git rev-parse HEAD > .git/MERGE_HEAD");
  expect(await harness.runCommand("commit")).toContain("a merge is in progress");
  harness.runShell("rm -rf .git");
  expect(await harness.runCommand("commit")).toContain("not recorded in a git repository");
});

test("with core.fileMode=false, a mode on disk is not a change", async () => {
  const harness = await createHarness(`${COMMIT}; git config core.fileMode false; chmod +x a.txt`);
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runBash("echo new > new.txt; chmod +x b.txt new.txt # *");
  expect(await harness.runCommand("commit")).toMatch(/Files: a\.txt(?:,| and) new\.txt\n.*Made 1 commit/s);
  expect(harness.runShell("git ls-tree --format='%(objectmode)' HEAD")).toBe("100644\n".repeat(3));
  expect(await harness.runCommand("commit")).toContain("no uncommitted changes");
});

test.each([
  ["skip-worktree", "S"],
  ["assume-unchanged", "h"],
])("a committed file keeps its %s flag, which hides the user's lines from git commit -a", async (flag, tag) => {
  const harness = await createHarness(`${COMMIT}; git update-index --${flag} a.txt; echo local >> a.txt`);
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runCommand("commit");
  expect(getChangedLines(harness, "show")).toEqual(["-line 5", "+build"]);
  expect([harness.runShell("git ls-files -v a.txt"), getStatus(harness)]).toEqual([`${tag} a.txt\n`, ""]);
});

test.runIf(process.platform === "linux")("a staged file whose name is not UTF-8 stays staged", async () => {
  const harness = await createHarness(`${COMMIT}; echo user > "$(printf 'caf\\351')"; git add .`);
  await harness.editFile("a.txt", "line 5", "build");
  writeHook(harness, "pre-commit", "sed -i s/build/BUILD/ a.txt; git add a.txt");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getStatus(harness)]).toEqual([["-line 5", "+BUILD"], 'A  "caf\\351"\n']);
});

test("in a sparse checkout with a split index, excluded and intent-to-add files stay as they were", async () => {
  const sparse = "git sparse-checkout set --no-sparse-index other; git update-index --split-index";
  const harness = await createHarness(`mkdir d; echo d > d/d.txt; ${COMMIT}; ${sparse}; echo n > n.txt; git add -N .`);
  await harness.editFile("a.txt", "line 5", "build");
  writeHook(harness, "pre-commit", "git diff --quiet -- d");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getStatus(harness)]).toEqual([["-line 5", "+build"], " A n.txt\n"]);
});

test("file names with spaces, glob characters and backslashes are committed", async () => {
  const harness = await createHarness();
  await harness.runBash("mkdir d; for name in ' a b' -n ':x' '[a].txt' 'é\\\\'; do echo new > \"d/$name\"; done # *");
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show").length, getStatus(harness)]).toEqual([5, ""]);
});

test("commit.cleanup and i18n.commitEncoding do not alter the message", async () => {
  const plan = `Commit: #12 Add the café\n\n${createPlanText("Change it")}`;
  const settings = "git config commit.cleanup strip; git config i18n.commitEncoding ISO-8859-1";
  const harness = await createHarness(`${COMMIT}; ${settings}`, { plan });
  await harness.editFile("a.txt", "line 5", "build");
  await harness.runCommand("commit");
  expect(harness.runShell("git log -1 --encoding=UTF-8 --format=%s")).toBe("#12 Add the café\n");
});

test("the index is updated once another process releases index.lock", async () => {
  const harness = await createHarness();
  await harness.editFile("a.txt", "line 5", "build");
  writeHook(harness, "post-commit", "touch .git/index.lock; (sleep 1; rm .git/index.lock) &");
  expect(await harness.runCommand("commit")).toContain("Made 1 commit");
  expect(getStatus(harness)).toBe("");
});

test("if index.lock stays, the commit is reported, and the next command updates the index", async () => {
  const harness = await createHarness();
  await harness.editFile("a.txt", "line 5", "build");
  writeHook(harness, "post-commit", "touch .git/index.lock");
  expect(await harness.runCommand("commit")).toMatch(/^Made 1 of 1 commit.*index is not updated/ms);
  harness.runShell("rm .git/index.lock");
  expect(await harness.runCommand("commit")).toContain("no uncommitted changes");
  expect(getStatus(harness)).toBe("");
});

test("with --steps, a line that the user removed by hand is in no commit", async () => {
  const harness = await createHarness("", { plan: createPlanText("Add the heron", "Add the egret") });
  await harness.writeFile("a.txt", `heron\n${harness.readFile("a.txt")}token\n`);
  harness.reportStep(1);
  await harness.editFile("a.txt", "line 5", "egret");
  harness.runShell("sed -i /token/d a.txt");
  await harness.runCommand("commit --steps");
  expect(getChangedLines(harness, "log -2 --reverse -p")).toEqual(["+heron", "-line 5", "+egret"]);
});

test("from a subdirectory, a file outside it is committed, and described without its absolute path", async () => {
  const plan = createPlanText("Change them");
  const sparse = "git sparse-checkout set --sparse-index app";
  const setup = `mkdir app lib; echo old | tee app/c.txt > lib/d.txt; ${COMMIT}; ${sparse}`;
  const harness = await createHarness(setup, { cwd: "app", plan });
  await harness.writeFile("c.txt", "inside\n");
  await harness.writeFile("../b.txt", "outside\n");
  harness.reportStep(1);
  await harness.runCommand("commit");
  expect([getChangedLines(harness, "show"), getStatus(harness)]).toEqual([["-old", "+inside", "-old", "+outside"], ""]);
  harness.dispatch({ type: "closed" });
  const description = await harness.runCommand("copy");
  expect(description).toContain("`b.txt`");
  expect(description).not.toContain(harness.project.path);
});
