import { renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TIMESTAMP_LAG_MS, waitForFileClock } from "../../support/file-clock.ts";
import { BuildHarness, COMMIT, createPlanText, SIZES } from "./build-harness.ts";

const REPOSITORY = `git init -q; mkdir src; echo a > a.txt; echo b > src/b.txt; echo .env > .gitignore; ${COMMIT}`;

describe.each(SIZES)("in %s", (_, limits) => {
  const startBuild = (script = "") => BuildHarness.createApproved(`${REPOSITORY}; ${script}`, { limits });

  test("step undo, full undo and redo restore the same bytes and step statuses", { tags: "posix" }, async () => {
    const harness = await startBuild("echo staged >> a.txt; git add a.txt; echo mine >> a.txt; chmod 600 a.txt");
    const atApproval = harness.readFiles();
    await harness.runScript("mkdir -p new/deep; echo x > new/deep/x; rm a.txt");
    harness.reportStep(1);
    const afterFirst = harness.readFiles();
    await harness.runScript("rm -r src; echo file > src; mkdir a.txt; echo y > a.txt/y");
    harness.reportStep(2);
    const atEnd = harness.readFiles();
    await harness.restart();
    await harness.runCommand("undo 2");
    expect([harness.readFiles(), harness.stepStatuses]).toEqual([afterFirst, ["done", "open", "open"]]);
    await harness.runCommand("redo");
    expect([harness.readFiles(), harness.stepStatuses]).toEqual([atEnd, ["done", "done", "open"]]);
    expect(await harness.runCommand("undo")).not.toMatch(/alone|commits|Could not/);
    expect([harness.readFiles(), harness.project.has("new"), await harness.listChanges(), harness.statusLine]).toEqual([
      atApproval,
      false,
      [],
      undefined,
    ]);
    await harness.runCommand("redo");
    expect([harness.readFiles(), harness.statusLine]).toEqual([atEnd, expect.stringContaining("2/3")]);
  });

  test.each([
    ["eol=crlf", `echo '* text eol=crlf' > .gitattributes; ${COMMIT}; rm a.txt; git checkout -q a.txt`],
    ["text=auto", `echo '* text=auto' > .gitattributes; printf 'a\\r\\n' > a.txt; ${COMMIT}`],
    ["autocrlf", "git config core.autocrlf true; rm a.txt; git checkout -q a.txt"],
    ["autocrlf that was since disabled", "rm a.txt; git -c core.autocrlf=true checkout -q a.txt"],
    [
      "a filter",
      `echo 'a.txt filter=up' > .gitattributes; git config filter.up.clean 'tr a-z A-Z'; echo q > a.txt; ${COMMIT}`,
    ],
    ["skip-worktree", "git update-index --skip-worktree a.txt; echo z > a.txt"],
    ["assume-unchanged", "git update-index --assume-unchanged a.txt; echo z > a.txt"],
    ["core.fileMode=false", "git config core.fileMode false; chmod +x a.txt"],
  ])("undo restores the exact bytes under %s", async (_, script) => {
    // Git trusts the index entry of an old file without reading its content.
    const backdateFile = "touch -t 202001010000 a.txt; git -c core.autocrlf=input update-index -q --refresh || true";
    const harness = await startBuild(`${script}; ${backdateFile}`);
    const before = harness.readFiles();
    await harness.runScript("echo built > a.txt");
    await harness.runCommand("undo");
    expect(harness.readFiles()).toEqual(before);
  });

  test("undo restores the permissions of private files and directories outside the write set", {
    tags: "posix",
  }, async () => {
    const harness = await startBuild("chmod 600 a.txt; chmod 700 src");
    await harness.runScript("rm -r a.txt src");
    await harness.restart();
    await harness.runCommand("undo");
    expect(harness.runShell("stat -c %a a.txt src src/b.txt")).toBe("600\n700\n644\n");
  });

  test("undo reports commits without changing them, and works after git prunes objects", async () => {
    const harness = await startBuild();
    const before = harness.readFiles();
    await harness.runScript("echo built > src/b.txt; git commit -qa --amend -m other");
    harness.runShell("git reflog expire --expire=now --all; git gc -q --prune=now");
    const gitBefore = harness.readGitFiles();
    expect(await harness.runCommand("undo")).toContain("made commits");
    expect([harness.readFiles(), harness.readGitFiles()]).toEqual([before, gitBefore]);
  });

  test("undo works after the project has moved, and fails in another directory", async () => {
    const harness = await startBuild();
    await harness.runScript("echo built > a.txt");
    harness.cwd = harness.home.createSubdirectory("other").path;
    await harness.restart();
    expect(await harness.runCommand("undo")).toMatch(/another directory.*No file was changed/);
    harness.cwd = harness.home.resolve("moved");
    renameSync(harness.project.path, harness.cwd);
    await harness.restart();
    await harness.runCommand("undo");
    expect(harness.home.read("moved/a.txt")).toBe("a\n");
  });
});

const startBuild = (script = "", options = {}) => BuildHarness.createApproved(`${REPOSITORY}; ${script}`, options);

test("undo skips and reports a conflicting file, and restores the others with a warning", async () => {
  const harness = await startBuild();
  await harness.runScript("echo built | tee a.txt src/b.txt > new.txt");
  harness.runShell("echo mine >> new.txt; echo mine > a.txt");
  const output = await harness.runCommand("undo");
  expect(output).toMatch(/Skip:\n {2}a\.txt.*same lines.*\n {2}new\.txt.*\nSome files are skipped/);
  expect(["a.txt", "src/b.txt", "new.txt"].map((name) => harness.readFile(name))).toEqual([
    "mine\n",
    "b\n",
    "built\nmine\n",
  ]);
  expect(await harness.runCommand("diff")).toMatch(/\+built\n# Shown as recorded/);
});

test("an undo that is declined or has no restorable file changes nothing", async () => {
  const harness = await startBuild();
  await harness.writeFile("a.txt", "built\n");
  harness.reportStep(1);
  harness.onConfirm = () => false;
  await harness.runCommand("undo");
  harness.onConfirm = () => harness.runShell("echo mine > a.txt") === "";
  expect(await harness.runCommand("undo")).toMatch(/Nothing has changed.*changed after the preview/s);
  expect(await harness.runCommand("undo")).toContain("nothing to undo");
  expect([harness.readFile("a.txt"), harness.stepStatuses[0], await harness.runCommand("redo")]).toEqual([
    "mine\n",
    "done",
    "There is no undo to redo.",
  ]);
});

test("reformatting the build's lines does not cause a conflict", async () => {
  const harness = await startBuild(`printf "let a = 'x'\\nlet b = 'y'\\n" > a.js`);
  await harness.editFile("a.js", "let b", "call('one', 'two')\nlet b");
  await harness.writeFile("new.js", "call('one')\n");
  harness.runShell(
    `printf 'let a = "x";\\ncall(\\n  "one",\\n  "two",\\n);\\nlet b = "y";\\n' > a.js; echo 'call("one");' > new.js`,
  );
  await harness.runCommand("undo");
  expect([harness.readFile("a.js"), harness.readFile("new.js")]).toEqual(['let a = "x";\nlet b = "y";\n', undefined]);
});

test("redo preserves later edits, even in the same file, and restores only steps that are still open", async () => {
  const harness = await startBuild("seq 20 > list");
  await harness.editFile("list", "2\n", "built\n");
  harness.reportStep(1);
  await harness.writeFile("second", "");
  harness.reportStep(2);
  await harness.runCommand("undo 1");
  await harness.sendUserMessage("go on");
  await harness.editFile("list", "15\n", "later\n");
  harness.reportStep(1, "failed");
  await harness.runCommand("redo");
  expect([harness.readFile("list"), harness.stepStatuses]).toEqual([
    expect.stringMatching(/built.*later/s),
    ["failed", "done", "open"],
  ]);
});

test("undo preserves the user's lines in a file that the build created and renamed", async () => {
  const harness = await startBuild();
  await harness.writeFile("first.txt", "built\n");
  harness.runShell("echo mine >> first.txt");
  await harness.runBash("mv first.txt second.txt");
  await harness.runCommand("undo");
  expect([harness.readFile("first.txt"), harness.readFile("second.txt")]).toEqual(["built\nmine\n", undefined]);
});

test("undo restores an ignored file written through a symlink, and reports a write outside the project", {
  tags: "posix",
}, async () => {
  const harness = await startBuild(
    "echo secret > .env; ln -s .env link; echo out/ >> .gitignore; mkdir out; touch out/old",
  );
  const before = harness.readFiles();
  await harness.writeFile("link", "first\n");
  await harness.writeFile("out/new", "new\n");
  await harness.writeFile(".env", "second\n");
  await harness.writeFile("../outside", "not the project's\n");
  expect(await harness.listChanges()).toEqual(["modified .env +1 -1", "added out/new +1 -0"]);
  expect(await harness.runCommand("undo")).toMatch(/outside \(it is outside the recorded directory/);
  expect(harness.readFiles()).toEqual(before);
  await harness.runCommand("redo");
  expect(harness.readFile(".env")).toBe("second\n");
});

test("a possible last copy of unrestorable content is deleted only by /plan undo PATH", async () => {
  const plan = createPlanText("Pack it", "Fetch it", "Add a file");
  const harness = await startBuild("seq 1000 > big.csv; echo only > ../download.csv", {
    plan,
    limits: { maxFileBytes: 3000 },
  });
  // The files' birth times must precede the snapshot.
  await waitForFileClock(TIMESTAMP_LAG_MS);
  await harness.runBash("gzip big.csv && test -f big.csv.gz; touch big.csv.gz");
  harness.reportStep(1);
  await harness.runBash("cp -p ../download.csv copy.csv; mv ../download.csv download.csv");
  harness.reportStep(2);
  await harness.writeFile("new.txt", "");
  expect(await harness.runCommand("undo")).toMatch(
    /big\.csv\.gz \(it may be the only copy of big\.csv.*download\.csv \(it was moved here/s,
  );
  expect(harness.runShell("git status --short")).toBe("?? big.csv.gz\n?? download.csv\n");
  await harness.runCommand("undo ./big.csv.gz");
  expect(harness.readFile("big.csv.gz")).toBeUndefined();
});

test("undo PATH accepts a directory, quoted name or @mention, keeps step statuses, and rejects other arguments", async () => {
  const harness = await startBuild();
  for (const name of ["src/one", "src/two", "my file", "kept", "@odd"]) await harness.writeFile(name, "");
  harness.reportStep(1);
  for (const inputPath of ["src/", '"my file"', "@odd"]) await harness.runCommand(`undo ${inputPath}`);
  expect([await harness.listChanges(), harness.stepStatuses[0]]).toEqual([["added kept +0 -0"], "done"]);
  expect(await harness.runCommand("undo sr")).toMatch(/"sr" is not a step.*Usage/s);
  expect(await harness.runCommand("undo 9")).toContain("There is no step 9");
});

test("restores files whose blobs span several packs", async () => {
  const harness = await startBuild("for n in $(seq 400); do yes $n | head -c 50000 > data$n; done");
  const before = harness.runShell("cksum data*");
  await harness.runBash("rm data*");
  await harness.runCommand("undo");
  expect(harness.runShell("cksum data*")).toBe(before);
});

test("undo keeps a preexisting directory that it empties", async () => {
  const harness = await startBuild("mkdir empty");
  await waitForFileClock(TIMESTAMP_LAG_MS);
  await harness.runScript("echo x > empty/x");
  await harness.runCommand("undo");
  expect([harness.project.has("empty"), harness.project.has("empty/x")]).toEqual([true, false]);
});

test("undo never writes or deletes through a symlink that leaves the project", { tags: "posix" }, async () => {
  const harness = await startBuild();
  await harness.runScript("echo built | tee src/b.txt src/new.txt > a.txt");
  harness.onConfirm = () => harness.runShell("mv src a.txt ..; ln -s ../src src; ln -s ../a.txt a.txt") === "";
  expect(await harness.runCommand("undo")).toMatch(
    /new\.txt \(src is now a link.*a\.txt \(it changed.*b\.txt \(src is now a link/s,
  );
  harness.onConfirm = () => true;
  await harness.runCommand("undo");
  for (const name of ["a.txt", "src/b.txt", "src/new.txt"]) expect(harness.home.read(name)).toBe("built\n");
});

test("undo replaces, and does not follow, an external symlink that the build created", { tags: "posix" }, async () => {
  const harness = await startBuild("mkdir ../elsewhere; echo theirs > ../elsewhere/b.txt");
  const before = harness.readFiles();
  await harness.runBash("rm -r src; ln -s ../elsewhere src; ln -sf ../elsewhere/b.txt a.txt");
  await harness.runCommand("undo");
  expect([harness.readFiles(), harness.home.read("elsewhere/b.txt")]).toEqual([before, "theirs\n"]);
});

test("undo keeps an edit that the user made between two changes of a large file", async () => {
  const harness = await startBuild("seq 20000 > data.csv", { limits: { largeFileBytes: 65_536 } });
  await harness.editFile("data.csv", "\n2\n", "\nfirst\n");
  harness.runShell("sed -i s/^1000$/mine/ data.csv");
  for (const line of [3, 4, 5]) await harness.runBash(`sed -i s/^${line}$/later/ data.csv`);
  await harness.runCommand("undo");
  expect(harness.readFile("data.csv")).toBe(harness.runShell("seq 20000 | sed s/^1000$/mine/"));
});

test("undo keeps an archive whose uncopied source a later step deleted", async () => {
  const harness = await startBuild("seq 1000 > big.csv", { limits: { maxFileBytes: 3000 } });
  await harness.runBash("gzip -c big.csv > big.csv.gz");
  harness.reportStep(1);
  await harness.runBash("rm big.csv");
  harness.reportStep(2);
  await harness.writeFile("later.txt", "");
  await harness.runCommand("undo");
  expect([harness.project.has("big.csv.gz"), harness.project.has("later.txt")]).toEqual([true, false]);
});
