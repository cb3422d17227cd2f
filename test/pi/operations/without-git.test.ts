import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { SnapshotService } from "../../../src/snapshots/index.ts";
import { BuildHarness, COMMIT, LARGE } from "./build-harness.ts";

const FILES = "mkdir src; echo a > a.txt; echo b > src/b.txt; echo key > .env; chmod 600 .env; seq 30000 > long.txt";
const startBuild = (script = "") => BuildHarness.createApproved(`${FILES}; ${script}`, { limits: LARGE });

test("in a large non-git directory, later snapshots list only changed and large files", async () => {
  const harness = new BuildHarness(FILES, { limits: { ...LARGE, maxFullCopyFiles: 2 } });
  const projectPaths = {
    cwd: harness.cwd,
    agentDir: harness.home.resolve("agent"),
    homeDir: harness.home.resolve("home"),
  };
  const snapshots = await SnapshotService.open({ ...projectPaths, store: "v2-0", storesBlobs: true });
  const listSnapshotFiles = async () => [...(await snapshots.takeSnapshot({})).files.keys()].sort();

  expect(await listSnapshotFiles()).toEqual([".env", "a.txt", "long.txt", "src/b.txt"]);
  harness.runShell("echo more >> a.txt");
  expect(await listSnapshotFiles()).toEqual(["a.txt", "long.txt"]);
});

test("undo preserves the user's lines and restores file permissions", { tags: "posix" }, async () => {
  const harness = await startBuild("chmod 664 src/b.txt");
  await harness.runBash("true > /dev/null; touch src/new.txt");
  harness.runShell("echo mine >> a.txt");
  await harness.runScript("sed -i.bak 1s/a/built/ a.txt; rm -r a.txt.bak .env src long.txt");
  await harness.runCommand("undo");

  expect(["a.txt", ".env", "src/b.txt"].map((name) => harness.readFile(name))).toEqual(["a\nmine\n", "key\n", "b\n"]);
  expect([".env", "src/b.txt"].map((name) => statSync(harness.project.resolve(name)).mode & 0o777)).toEqual([
    0o600, 0o664,
  ]);
  expect(harness.readFile("long.txt")).toHaveLength(168_894);
});

test("undo restores permissions that the user narrowed during the build", { tags: "posix" }, async () => {
  const harness = await startBuild();
  await harness.runBash("touch src/new.txt");
  const getCtimeSecond = () => Math.floor(statSync(harness.project.resolve("a.txt")).ctimeMs / 1000);
  // `LARGE` commits files immediately, so the chmod must fall in a later second.
  for (const first = getCtimeSecond(); getCtimeSecond() === first;) harness.runShell("chmod 600 a.txt");
  await harness.runScript("rm a.txt");
  await harness.runCommand("undo");
  expect(statSync(harness.project.resolve("a.txt")).mode & 0o777).toBe(0o600);
});

test("a checkout in a newly created nested repository is not attributed to the build", async () => {
  const harness = await startBuild();
  await harness.runBash("echo more >> a.txt");
  harness.runShell(
    `cd src; git init -qb main; ${COMMIT}; git checkout -qb other; echo theirs > b.txt; ${COMMIT}; git checkout -q main`,
  );
  await harness.runScript("cd src; git checkout -q other");
  await harness.runScript("echo built >> src/b.txt");
  await harness.runCommand("undo");
  expect(["a.txt", "src/b.txt"].map((name) => harness.readFile(name))).toEqual(["a\n", "theirs\n"]);
});

test("records all changes of a call that runs git init, including newly ignored files", async () => {
  const harness = await startBuild("echo c > src/c.txt; echo d > caf\ufffd");
  await harness.runBash("echo more >> a.txt");
  await harness.runScript(`printf '.env\\nsrc\\n' > .gitignore; git init -q; rm src/b.txt caf*; ${COMMIT}`);
  const logged = harness.plan.log.flatMap(({ changes }) => changes.map(({ path }) => path));
  expect(logged).toEqual(["a.txt", ".gitignore", "caf\ufffd", "src/b.txt"]);
});
