import { linkSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { resolveScratchFile } from "../../../src/pi/gate/scratch-file.ts";
import { createTestDirectory } from "../../support/cleanup.ts";

function createFixture() {
  const directory = createTestDirectory();
  const root = realpathSync(directory.path);
  const [project, scratch] = [join(root, "project"), join(root, "scratch")];
  const networkCache = join(scratch, ".network-cache");
  mkdirSync(networkCache, { recursive: true });
  const note = directory.write("project/note.txt", "");
  directory.write("scratch/own.txt", "");
  linkSync(note, join(scratch, "second-name"));
  const links = { "to-note": note, "to-project": project, "to-nothing": join(project, "new"), "to-own": "own.txt" };
  for (const [name, target] of Object.entries({
    ...links,
    "a b": note,
    "it’s": note,
    "e\u0301": note,
    "to-lookalike": "it's",
    loop: "loop",
  })) {
    symlinkSync(target, join(scratch, name));
  }
  return { scratch, resolveFile: (path) => resolveScratchFile(path, project, { root, scratch, networkCache }) };
}

test("a file in the scratch directory resolves from every form of its path", () => {
  const { scratch, resolveFile } = createFixture();
  const file = join(scratch, "own.txt");
  const paths = [file, pathToFileURL(file).href, "../scratch/own.txt", "$TMPDIR/own.txt", "$TMPDIR/to-own"];
  expect(paths.map(resolveFile)).toEqual(paths.map(() => file));
  expect(resolveFile("$TMPDIR/new/folder/a.txt")).toBe(join(scratch, "new/folder/a.txt"));
});

test.each([
  "note.txt",
  "@../scratch/own.txt",
  "$TMPDIR/",
  "$TMPDIR/../project/note.txt",
  "../scratch-too/a",
  "$TMPDIR/to-note",
  "$TMPDIR/to-project/new/a",
  "$TMPDIR/to-nothing",
  "$TMPDIR/to-nothing/a",
  "$TMPDIR/second-name",
  "$TMPDIR/loop",
  "$TMPDIR/a\u00a0b",
  "$TMPDIR/it's",
  "$TMPDIR/\u00e9",
  "$TMPDIR/to-lookalike",
  "$TMPDIR/.network-cache/npm/a",
  "$TMPDIR/a\0",
  undefined,
])("%j is not a writable scratch file", (path) => {
  expect(createFixture().resolveFile(path)).toBeUndefined();
});
