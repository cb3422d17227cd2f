// These need a case-insensitive temporary directory, as on macOS and Windows. On Linux, set TMPDIR to one.
import { beforeEach, expect, test } from "vitest";
import { Directory } from "../../support/directory.ts";
import { BuildHarness, COMMIT } from "./build-harness.ts";

beforeEach(({ skip }) => {
  const directory = Directory.createTemporary();
  directory.write("name", "");
  const ignoresCase = directory.has("NAME");
  directory.remove();
  skip(!ignoresCase, "the temporary directory is case-sensitive");
});

const PROJECT = `git init -q; mkdir parts; echo one > parts/button.ts; ${COMMIT}; echo mine >> parts/button.ts`;
const readContents = (harness) =>
  Object.entries(harness.readFiles()).map(([name, file]) => [name, file.replace(/^\d+ /, "")]);

test.each([
  ["a file", "git mv parts/button.ts parts/Button.ts", "parts/Button.ts"],
  [
    "a directory",
    `node -e 'fs.renameSync("parts", "Parts")'; git rm -rqf --cached parts; git add Parts`,
    "Parts/button.ts",
  ],
])("undo restores the name and content of %s after a case-only rename", async (_, rename, renamed) => {
  const harness = await BuildHarness.createApproved(PROJECT);
  await harness.runBash(`${rename}; echo edited >> ${renamed}`);
  await harness.runCommand("undo");
  expect(readContents(harness)).toEqual([["parts/button.ts", "one\nmine\n"]]);
  await harness.runCommand("redo");
  expect(readContents(harness)).toEqual([[renamed, "one\nmine\nedited\n"]]);
});

test("undo does not overwrite a user's file whose name differs only in case", async () => {
  const harness = await BuildHarness.createApproved(PROJECT);
  await harness.runBash("rm parts/button.ts");
  harness.runShell("echo new > parts/Button.ts");
  expect(await harness.runCommand("undo")).toContain("differs only in case");
  expect(readContents(harness)).toEqual([["parts/Button.ts", "new\n"]]);
});
