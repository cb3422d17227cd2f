import { statSync, utimesSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SnapshotService } from "../../../src/snapshots/index.ts";
import { pruneStores } from "../../../src/snapshots/prune.ts";
import { BuildHarness, COMMIT, createPlanText, SIZES } from "./build-harness.ts";

const REPOSITORY = `git init -q; mkdir src; echo a > a.txt; echo b > src/b.txt; seq 20 > long.txt; ${COMMIT}`;
const listWorkspaceChanges = async (harness) => (await harness.readWorkspaceChanges()).files.map(({ path }) => path);

describe.each(SIZES)("in %s", (_, limits) => {
  const startBuild = (script = "", options = {}) =>
    BuildHarness.createApproved(`${REPOSITORY}; ${script}`, { limits, ...options });

  test.for(["", "git update-index -q --refresh"])(
    "undo restores permissions that were narrowed between two calls, also after `%s`",
    { tags: "posix" },
    async (followUpScript) => {
      const harness = await startBuild();
      await harness.runScript("touch new.txt");
      const getCtimeSecond = () => Math.floor(statSync(harness.project.resolve("a.txt")).ctimeMs / 1000);
      // Git compares timestamps in whole seconds.
      for (const first = getCtimeSecond(); getCtimeSecond() === first;) harness.runShell("chmod 600 a.txt");
      harness.runShell(followUpScript);
      await harness.runScript("rm a.txt");
      await harness.runCommand("undo");
      expect(statSync(harness.project.resolve("a.txt")).mode & 0o777).toBe(0o600);
    },
  );

  test("lists the build's committed and uncommitted changes, and excludes the user's", async () => {
    const harness = await startBuild("echo mine >> a.txt");
    await harness.runScript(`echo more >> a.txt; rm src/b.txt; ${COMMIT}; mv long.txt moved.txt; printf '\\0' > image`);
    harness.runShell("echo mine > notes.txt");
    expect(await harness.listChanges()).toEqual([
      "modified a.txt +1 -0",
      "added image",
      "renamed moved.txt +0 -0",
      "deleted src/b.txt +0 -1",
    ]);
  });

  test("touching or staging a file logs no change", async () => {
    const harness = await startBuild("echo mine >> a.txt; echo new > new.txt");
    await harness.restart();
    await harness.runBash("touch a.txt src/b.txt; git add -A");
    expect(harness.plan.log).toEqual([]);
  });

  test("a diff has hunks, a note for each file without hunks, and escapes for invalid UTF-8", {
    tags: "posix",
  }, async () => {
    const harness = await startBuild("printf 'é \\xb4\\n' > old.txt");
    await harness.runBash(
      "printf 'a\\n-- x' > a.txt; chmod +x src/b.txt; printf '\\0' > image; ln -s a.txt link; : > empty",
    );
    await harness.runBash("printf 'é \\xb6\\n' > old.txt");
    const diff = await harness.runCommand("diff");
    expect(diff).toContain("--- a/a.txt\n+++ b/a.txt\n@@ -1,1 +1,2 @@\n a\n+-- x\n\\ No newline at end of file");
    expect(diff).toContain("-é ‹0xB4›\n+é ‹0xB6›");
    expect(diff.match(/^# .*/gm)).toEqual([
      "# An empty file.",
      "# A binary file.",
      "# A symbolic link.",
      "# Mode changed from 644 to 755.",
    ]);
  });

  test("nothing is written to .git, and no filter, hook or monitor runs", { tags: "posix" }, async () => {
    const harness = new BuildHarness(
      `${REPOSITORY}; echo '*.txt filter=odd.na=me' > .gitattributes; ${COMMIT}; git update-index --split-index
      printf '#!/bin/sh\\ntouch ../ran; cat' > ../spy; chmod +x ../spy; cp ../spy .git/hooks/post-index-change
      for key in filter.odd.na=me.clean filter.odd.na=me.process core.fsmonitor; do git config $key "$PWD/../spy"; done
      git config filter.odd.na=me.required true; touch a.txt; echo c > src/b.txt; cp a.txt copy.txt`,
      { limits },
    );
    const before = harness.readGitFiles();
    await harness.enterPlanMode();
    await harness.approvePlan(createPlanText("Change it"));
    await harness.runBash("echo z > a.txt");
    expect(await harness.listChanges()).toEqual(["modified a.txt +1 -1"]);
    await harness.runCommand("undo");
    expect(harness.home.has("ran")).toBe(false);
    // Git updates a shared index's mtime whenever it reads it.
    const omitSharedIndexTime = (files) =>
      files.map((file) => (file[0].includes("sharedindex") ? file.slice(0, 2) : file));
    expect(omitSharedIndexTime(harness.readGitFiles())).toEqual(omitSharedIndexTime(before));
  });

  test("records files in submodules and nested repositories by their project paths", async () => {
    const harness = await startBuild(
      `(mkdir ../lib; cd ../lib; git init -q; echo a > core.js; ${COMMIT})
      git -c protocol.file.allow=always submodule -q add ../lib vendor/lib; git config diff.ignoreSubmodules all
      ${COMMIT}; git clone -q ../lib nested`,
    );
    const before = harness.readFiles();
    await harness.runScript("echo b >> vendor/lib/core.js; echo b > nested/new.js; rm nested/core.js");
    expect(await harness.listChanges()).toEqual([
      "deleted nested/core.js +0 -1",
      "added nested/new.js +1 -0",
      "modified vendor/lib/core.js +1 -0",
    ]);
    await harness.runCommand("undo");
    expect(harness.readFiles()).toEqual(before);
  });

  test("a new worktree is not a change, but edits inside it are", async () => {
    const harness = await startBuild();
    await harness.runScript("git worktree add -q trees/fix -b fix; echo more >> trees/fix/a.txt");
    await harness.runScript(`cd trees/fix; echo more >> src/b.txt; ${COMMIT}`);
    expect((await harness.runCommand("diff")).match(/^\+.*/gm)).toEqual([
      "+++ b/trees/fix/a.txt",
      "+more",
      "+++ b/trees/fix/src/b.txt",
      "+more",
    ]);
  });

  test("in a subdirectory, files elsewhere in the repository have absolute paths", async () => {
    const harness = await startBuild("", { cwd: "src" });
    await harness.runBash("echo more | tee -a ../a.txt >> b.txt");
    expect(await harness.listChanges()).toEqual([
      `modified ${harness.project.path}/a.txt +1 -0`,
      "modified b.txt +1 -0",
    ]);
  });

  test("with checkpoints disabled, files are listed but no blobs are stored", async () => {
    const script = "echo mine > mine.txt; echo .env > .gitignore; echo 1 > .env";
    const harness = await startBuild(script, { settings: { checkpoints: false } });
    await harness.writeFile(".env", "2");
    await harness.runScript("echo more >> a.txt; rm mine.txt");
    expect(await harness.listChanges()).toEqual(["modified .env", "modified a.txt", "deleted mine.txt"]);
    expect(harness.storeDirectory.listFiles().join()).not.toContain("objects");
    expect(await harness.runCommand("undo")).toMatch(/checkpoints is false/);
  });

  test("a change to .gitignore does not report files as added or deleted", async () => {
    const harness = await startBuild("echo .env > .gitignore; echo secret > .env; echo mine > mine.txt");
    await harness.runScript("echo mine.txt > .gitignore");
    expect([await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
      ["modified .gitignore +1 -1"],
      [],
    ]);
  });

  test("an ignored file is stored if it is in the write set, and otherwise only reported", async () => {
    const harness = await startBuild(
      "printf '.env\\n*.db\\nout/\\n' > .gitignore; echo key > .env; echo 1 > a.db; mkdir out; echo old > out/old",
    );
    const before = harness.readFiles();
    await harness.runBash("cp a.txt .env; rm -r out; mkdir out; echo new > out/new");
    await harness.runScript("echo 2 >> a.db");
    expect([await harness.listChanges(), await harness.listChanges("unsure")]).toEqual([
      ["modified .env +1 -1", "added out/new +1 -0", "deleted out/old +0 -1"],
      ["modified a.db"],
    ]);
    expect(await harness.runCommand("undo")).toMatch(/a\.db \(there is no copy: git ignores it/);
    expect(harness.readFiles()).toEqual({ ...before, "a.db": expect.stringContaining("2") });
  });

  test("records a tracked file in an ignored directory", async () => {
    const harness = await startBuild("echo src/ > .gitignore; echo x > src/ignored");
    await harness.runScript("echo more >> src/b.txt");
    expect(await harness.listChanges()).toEqual(["modified src/b.txt +1 -0"]);
  });

  test("before approval no blobs are stored, and the workspace report lists changed files, including ignored ones", async () => {
    const harness = new BuildHarness(
      `${REPOSITORY}; echo .env > .gitignore; echo secret > .env; echo mine > mine.txt`,
      {
        limits,
      },
    );
    await harness.enterPlanMode();
    expect(await listWorkspaceChanges(harness)).toEqual([]);
    harness.runShell("echo more | tee -a .env a.txt >> mine.txt");
    expect(await listWorkspaceChanges(harness)).toEqual([".env", "a.txt", "mine.txt"]);
    expect(harness.storeDirectory.listFiles().join()).not.toContain("objects");
  });

  test("reports unreadable paths", { tags: "ordinary-user" }, async () => {
    const harness = await startBuild("mkdir closed; echo x > closed/x; chmod 0 closed");
    await harness.runScript("echo more >> a.txt");
    harness.runShell("chmod 755 closed");
    expect(await harness.runCommand("status")).toMatch(/closed\/.*could not be read/);
  });
});

test.each([
  ["outside git", "mkdir node_modules"],
  ["before the first commit", "git init -q; echo node_modules > .gitignore; mkdir node_modules"],
  ["in a SHA-256 repository", `git init -q --object-format=sha256; echo node_modules > .gitignore; ${COMMIT}`],
  ["in a directory that its repository ignores", "git init -q ..; echo '*' > ../.gitignore"],
  [
    "in a linked worktree",
    `git init -q ../main; cd ../main; echo node_modules > .gitignore; ${COMMIT}; git worktree add -q ../project`,
  ],
])("records and undoes changes %s, except in dependency and VCS directories", async (_, script) => {
  const harness = await BuildHarness.createApproved(`echo a > ../a.txt; (${script}); cp ../a.txt .`);
  await harness.runScript("echo more >> a.txt; mkdir -p node_modules .jj .hg; touch node_modules/x .jj/x .hg/x");
  expect(await harness.listChanges()).toEqual(["modified a.txt +1 -0"]);
  await harness.runCommand("undo");
  expect(harness.readFile("a.txt")).toBe("a\n");
});

test.each([
  ["the home directory", "../home", "", []],
  ["a home directory that is a repository", "../home", `git init -q; ${COMMIT}`, []],
  [
    "a subdirectory of a home directory that is a repository",
    "../home/work",
    `git init -q; ${COMMIT}`,
    ["added unnamed.txt"],
  ],
])("a build in %s stores no unrelated files", async (_, cwd, script, unsure) => {
  const secret = "mkdir -p work .ssh; head -c 3000000 /dev/urandom > .ssh/key";
  const plan = createPlanText("Add it\n   Files: `planned.txt` (new)");
  const harness = await BuildHarness.createApproved(`cd ../home; ${script || "true"}; ${secret}; echo old > .profile`, {
    cwd,
    plan,
  });
  await harness.runBash("echo new > ~/.profile; cat ~/.ssh/key > /dev/null");
  await harness.runScript("touch planned.txt unnamed.txt");

  expect([
    harness.storeMegabytes < 1,
    (await harness.listChanges()).length,
    await harness.listChanges("unsure"),
  ]).toEqual([true, 2, unsure]);
  expect(harness.notices.filter((notice) => notice.includes("whole home directory"))).toHaveLength(1);
  await harness.runCommand("undo");
  expect(harness.home.read("home/.profile")).toBe("old\n");
});

test("without git, the status reports that recording is incomplete", async () => {
  const harness = new BuildHarness();
  vi.stubEnv("PATH", harness.project.path);
  await harness.enterPlanMode();
  await harness.approvePlan(createPlanText("Add them\n   Files: `a.txt`, `b.txt`"));
  await harness.writeFile("a.txt", "");
  await harness.runBash("touch b.txt");
  const status = await harness.runCommand("status");
  expect(status).toMatch(/1 file known to have changed.*a\.txt.*git could not be started/s);
  expect(status).not.toContain("not changed");
});

test("one change is found among more than 10,000 dirty files, and a snapshot stores only what is new", async () => {
  const harness = await BuildHarness.createApproved("git init -q; seq -f f%g 10500 | xargs touch");
  await harness.runScript("echo more >> f10499");
  const before = harness.storeMegabytes;
  await harness.runScript("echo more >> f10499");
  expect([await harness.listChanges(), harness.storeMegabytes - before < 0.01]).toEqual([
    ["modified f10499 +2 -0"],
    true,
  ]);
}, 120_000);

test.each([
  ["a large file", 3_000_000, 12],
  ["a medium-sized file", 1_000_000, 7],
])("%s that changes repeatedly is not stored in full for each change", async (_, bytes, megabytes) => {
  const harness = await BuildHarness.createApproved(`head -c ${bytes} /dev/urandom > dev.db`);
  const before = harness.runShell("cksum dev.db");
  for (let round = 0; round < 14; round++) await harness.runBash(`echo ${round} >> dev.db`);
  expect(harness.storeMegabytes).toBeLessThan(megabytes);
  await harness.runCommand("undo");
  expect(harness.runShell("cksum dev.db")).toBe(before);
});

test("files over a size limit are reported as changed, and undo skips them", { tags: "posix" }, async () => {
  const limits = { maxFileBytes: 100, maxSnapshotBytes: 60 };
  const harness = await BuildHarness.createApproved("seq 100 > big; seq 20 > one; seq 20 > two; mkfifo pipe", {
    limits,
  });
  await harness.runScript("true");
  expect(harness.plan.log).toEqual([]);
  await harness.runScript("echo small | tee big one > two");
  expect(await harness.listChanges()).toEqual(["modified big", "modified one +1 -20", "modified two"]);
  expect(await harness.runCommand("undo")).toMatch(/1 file restored.*big.*larger than.*two.*at most/s);
});

test("detects a change to a cached file whose size and mtime are unchanged", async () => {
  // With the clock a minute ahead, the file is past the racy window.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const harness = await BuildHarness.createApproved("echo a > a.txt; touch -t 202001010000 a.txt");
  await harness.runScript("echo b > a.txt; touch -t 202001010000 a.txt");
  expect(await harness.listChanges()).toEqual(["modified a.txt +1 -1"]);
});

test("above the file limit, the status names the limit and writes are still logged", async () => {
  const harness = await BuildHarness.createApproved("touch a b c", { limits: { maxUncommittedFiles: 2 } });
  await harness.runScript("echo x > a");
  await harness.writeFile("b", "x");
  expect(await harness.runCommand("status")).toMatch(/1 file known to have changed.*more than 2 files/s);
});

test("reports a file name that is not valid UTF-8", { tags: "linux" }, async () => {
  const harness = await BuildHarness.createApproved("git init -q");
  await harness.runScript("echo x > \"$(printf 'caf\\351')\"");
  expect(await harness.runCommand("status")).toMatch(/could not be detected.*UTF-8/);
});

test("excludes Pi's agent directory from a project that contains it", async () => {
  const harness = await BuildHarness.createApproved(
    "mkdir ../agent; echo 1 > ../agent/settings.json; rmdir ../home; git init -q ..",
    {
      cwd: "..",
    },
  );
  await harness.runBash("echo 2 >> agent/settings.json; echo 2 > project/a.txt");
  expect(await harness.listChanges()).toEqual(["added project/a.txt +1 -0"]);
});

test("records changes if the user's git configuration is in an inaccessible directory", {
  tags: "ordinary-user",
}, async () => {
  const harness = await BuildHarness.createApproved(`${REPOSITORY}; mkdir -m 000 ../closed`);
  vi.stubEnv("GIT_CONFIG_GLOBAL", undefined);
  vi.stubEnv("XDG_CONFIG_HOME", harness.home.resolve("closed"));
  await harness.runScript("git config user.name B; echo more >> a.txt");
  harness.runShell("rmdir ../closed");
  expect(await harness.listChanges()).toEqual(["modified a.txt +1 -0"]);
});

test("the snapshot store is private, and is pruned after 30 days", { tags: "posix" }, async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  await harness.writeFile("a.txt", "built\n");
  await harness.runCommand("status");
  const { store } = harness.plan.records;
  for (const name of ["", store]) expect(statSync(harness.storeDirectory.resolve(name)).mode & 0o077).toBe(0);
  const pruneAfterDays = (days) => {
    const time = new Date(Date.now() - days * 24 * 3600 * 1000);
    utimesSync(harness.storeDirectory.resolve(`${store}/records`), time, time);
    return pruneStores(harness.home.resolve("agent"));
  };
  await pruneAfterDays(29);
  expect(harness.storeDirectory.has(store)).toBe(true);
  await pruneAfterDays(31);
  expect(harness.storeDirectory.listFiles()).toEqual([]);
  expect(await harness.runCommand("undo")).toMatch(/nothing to undo.*a\.txt \(its stored copy is missing/s);
  expect(await harness.listChanges()).toEqual(["modified a.txt"]);
});

test("concurrent writes to one file are logged in order, although the first is stored last", async () => {
  const harness = await BuildHarness.createApproved(REPOSITORY);
  const [firstStoreStarted, secondStoreEnded] = [Promise.withResolvers(), Promise.withResolvers()];
  const { storeWrittenBlobs } = SnapshotService.prototype;
  const spy = vi
    .spyOn(SnapshotService.prototype, "storeWrittenBlobs")
    .mockImplementationOnce(async function (...states) {
      firstStoreStarted.resolve();
      await secondStoreEnded.promise;
      await storeWrittenBlobs.apply(this, states);
    })
    .mockImplementationOnce(async function (...states) {
      await storeWrittenBlobs.apply(this, states);
      secondStoreEnded.resolve();
    });
  onTestFinished(() => spy.mockRestore());

  const firstWrite = harness.writeFile("a.txt", "first\n");
  await firstStoreStarted.promise;
  await Promise.all([firstWrite, harness.writeFile("a.txt", "second\n")]);
  await harness.runCommand("undo");
  expect(harness.readFile("a.txt")).toBe("a\n");
});
