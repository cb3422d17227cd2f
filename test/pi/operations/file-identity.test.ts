import { lstatSync, rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { isPartialOverwrite, replaceFileContent } from "../../../src/fs/file-identity.ts";
import { BuildHarness, COMMIT, SIZES } from "./build-harness.ts";
import { runInDiff } from "./diff-driver.ts";

const REPOSITORY = `git init -q; mkdir -p src/data; echo original > src/data/a.txt; ln -s a.txt src/data/link; echo b > b.txt; ${COMMIT}`;
const LINKED = `${REPOSITORY}; ln b.txt ../deployed.txt`;
const LOSS = /without the original owner or hard links:\n {2}b\.txt \(no longer a hard link/;

function getOwners(harness, ...paths) {
  return paths.map((path) => lstatSync(harness.project.resolve(path))).map(({ uid, gid }) => `${uid}:${gid}`);
}

describe.each(SIZES)("in %s", { tags: ["posix"] }, (_, limits) => {
  test("undo and redo write through a hard link", async () => {
    const harness = await BuildHarness.createApproved(LINKED, { limits });
    await harness.runScript("echo longer content > b.txt");
    expect(await harness.runCommand("undo")).not.toMatch(LOSS);
    expect([harness.readFile("b.txt"), harness.readFile("../deployed.txt")]).toEqual(["b\n", "b\n"]);
    await harness.runCommand("redo");
    expect(harness.readFile("../deployed.txt")).toBe("longer content\n");
  });

  test.each(["rm b.txt", "echo built > c; mv c b.txt"])(
    "undo reports the hard link that `%s` broke",
    async (script) => {
      const harness = await BuildHarness.createApproved(LINKED, { limits });
      await harness.runScript(script);
      expect(await harness.runCommand("undo")).toMatch(LOSS);
      expect(harness.readFile("b.txt")).toBe("b\n");
    },
  );

  test("undo does not write through a hard link that the build created", async () => {
    const harness = await BuildHarness.createApproved(`${REPOSITORY}; echo unrelated > ../other.txt`, { limits });
    await harness.runScript("ln -f ../other.txt b.txt");
    await harness.runCommand("undo b.txt");
    expect([harness.readFile("b.txt"), harness.readFile("../other.txt")]).toEqual(["b\n", "unrelated\n"]);
  });

  test("undo restores the owners of files, symbolic links and directories", { tags: ["root"] }, async () => {
    const setup = "chown 1001:1001 src b.txt; chown 1002:1003 src/data/a.txt; chown -h 1004:1004 src/data/link";
    const harness = await BuildHarness.createApproved(`${REPOSITORY}; ${setup}`, { limits });
    const paths = ["src", "src/data", "src/data/a.txt", "src/data/link", "b.txt"];
    await harness.runScript("rm -r src b.txt; echo built > b.txt");
    await harness.runCommand("undo");
    expect(getOwners(harness, ...paths)).toEqual(["1001:1001", "0:0", "1002:1003", "1004:1004", "1001:1001"]);
  });

  test("an owner that the user set after the build survives undo and redo", { tags: ["root"] }, async () => {
    const harness = await BuildHarness.createApproved(REPOSITORY, { limits });
    await harness.runScript("echo built > b.txt; mkdir new; echo c > new/c.txt");
    harness.runShell("chown -R 1001:1001 b.txt new");
    await harness.runCommand("undo");
    await harness.runCommand("redo");
    expect(getOwners(harness, "b.txt", "new", "new/c.txt")).toEqual(["1001:1001", "1001:1001", "1001:1001"]);
  });
});

test("a hunk revert writes through a hard link", async () => {
  const harness = await BuildHarness.createApproved("git init -q; seq 30 > b.txt; ln b.txt ../deployed.txt");
  await harness.writeFile("b.txt", harness.readFile("b.txt").replace("2\n", "two\n").replace("29", "last"));
  await runInDiff(harness, async ({ sections, revert }) => {
    const [file] = (await sections[0].load()).files;
    await revert(sections[0], file, file.hunks[0]);
  });
  expect(harness.readFile("../deployed.txt")).toMatch(/^1\n2\n.*last/s);
});

test.each([
  ["a partial write is completed", "b\nnger content\n", "b\n"],
  ["an edit made after the crash is kept", "mine\n", "mine\n"],
])("after a crash during an in-place undo, %s", async (_, contentOnDisk, expected) => {
  const harness = await BuildHarness.createApproved(LINKED);
  await harness.runScript("echo longer content > b.txt");
  await harness.runCommand("undo");
  harness.branch.length = harness.branch.findIndex(({ data }) => data.type === "restoring") + 1;
  harness.project.write("b.txt", contentOnDisk);
  await harness.restart();
  expect(harness.readFile("../deployed.txt")).toBe(expected);
  await harness.runCommand("redo");
  expect(harness.readFile("../deployed.txt")).toBe(expected === "mine\n" ? expected : "longer content\n");
});

test.each([
  ["ABcd", "abcd", "ABCDEF", true],
  ["ABCDE", "abcd", "ABCDEF", true],
  ["abcd", "abcd", "ABCDEF", false],
  ["AB", "abcd", "ABCDEF", false],
  ["ABCDEFx", "abcd", "ABCDEF", false],
])("isPartialOverwrite(%s, %s, %s) is %s", (current, previous, target, expected) => {
  expect(isPartialOverwrite(Buffer.from(current), Buffer.from(previous), Buffer.from(target))).toBe(expected);
});

test("replaceContent keeps hard links, owner and permissions", { tags: ["root"] }, async () => {
  const harness = new BuildHarness("echo a > a; ln a link; echo b > b; chown 1001:1002 b; chmod 666 b");
  for (const name of ["a", "b"]) await replaceFileContent(harness.project.resolve(name), Buffer.from("new"));
  expect([harness.readFile("link"), harness.readFiles().b, ...getOwners(harness, "b")]).toEqual([
    "new",
    "666 new",
    "1001:1002",
  ]);
});

test("a user who cannot set an owner writes in place, or is told of the loss", { tags: ["root"] }, async () => {
  const harness = new BuildHarness();
  harness.runShell("chown -R 1001:1001 ..");
  const runAsUser = (uid) => void process.seteuid(uid);
  harness.runShell("echo a > a.txt; echo b > b.txt; chown 1002:0 a.txt b.txt; chmod 666 a.txt b.txt");
  onTestFinished(() => runAsUser(0));
  runAsUser(1001);
  await harness.enterPlanMode();
  await harness.approvePlan("# Edit\n\n1. Edit\n   Files: `*`\n");
  await harness.writeFile("a.txt", "built\n");
  const run = await harness.startCall("bash", { command: "rm b.txt" });
  await run(() => rmSync(harness.project.resolve("b.txt")));
  expect(await harness.runCommand("undo")).toMatch(
    /hard links:\n {2}b\.txt \(could not set its owner to 1002:0\)\n(?! )/,
  );
  expect([harness.readFile("a.txt"), ...getOwners(harness, "a.txt")]).toEqual(["a\n", "1002:0"]);
});
