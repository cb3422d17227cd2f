// Loads the fixtures in test/fixtures/sessions/format-3, whose README describes them.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, utimesSync } from "node:fs";
import path from "node:path";
import { readFileTree } from "../pi/operations/build-harness.ts";
import type { Directory } from "./directory.ts";

const FIXTURE_DIRECTORY = path.resolve("test/fixtures/sessions/format-3");
const MAX_INLINE_LENGTH = 1000;

export const FIXTURE_NAMES = readdirSync(FIXTURE_DIRECTORY)
  .filter((file) => file.endsWith(".jsonl"))
  .map((file) => path.basename(file, ".jsonl"));

export const readSessionText = (name: string) => readFileSync(path.join(FIXTURE_DIRECTORY, `${name}.jsonl`), "utf8");

export const readExpected = (name: string) =>
  JSON.parse(readFileSync(path.join(FIXTURE_DIRECTORY, `${name}.json`), "utf8"));

/** Returns the session's id, all of its entries, and the branch that ends at the last entry. */
export function readSession(name: string) {
  const [header, ...entries] = readSessionText(name)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const entriesById = new Map(entries.map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = entries.at(-1); entry; entry = entriesById.get(entry.parentId)) branch.unshift(entry);
  return { sessionId: header.id, entries, branch };
}

/** Extracts `project/` and `agent/pi-plan/` of the fixture `name` into `root`. */
export function extractFixture(name: string, root: Directory): void {
  execFileSync("tar", ["-xmpzf", path.join(FIXTURE_DIRECTORY, `${name}.tar.gz`), "--no-same-owner", "-C", root.path]);
  const dataDirectory = root.createSubdirectory("agent/pi-plan");

  // The mtime of a `.died` file is the time of the crash, which must not precede the extracted project files.
  const crashTime = new Date(Date.now() + 1);
  for (const file of dataDirectory.listFiles().filter((file) => file.endsWith(".died")))
    utimesSync(dataDirectory.resolve(file), crashTime, crashTime);

  // Directory names of persisted builds and file names of saved-plan records hash the project's path.
  const { madeIn: originalPath, opened } = readExpected(name);
  const projectPaths = [originalPath, root.resolve("project")];
  const [oldPrefix, newPrefix] = projectPaths.map((projectPath) => hash("sha256", projectPath).slice(0, 12));
  const renameEntry = (from: string, to: string) => renameSync(dataDirectory.resolve(from), dataDirectory.resolve(to));
  for (const build of dataDirectory.has("builds") ? readdirSync(dataDirectory.resolve("builds")) : [])
    renameEntry(`builds/${build}`, `builds/${build.replace(oldPrefix, newPrefix)}`);
  for (const file of Object.keys(opened.files).filter((file) => file.startsWith(".pi/plans/"))) {
    const text = root.read(`project/${file}`);
    const [from, to] = projectPaths.map((projectPath) => hash("sha256", `${projectPath}/${file}\0${text}`));
    renameEntry(`saved/${from}.json`, `saved/${to}.json`);
  }
}

/** Returns each file's mode and content, or their SHA-256 above `MAX_INLINE_LENGTH` characters. */
export function readProjectFiles(project: Directory): Record<string, string> {
  const files = readFileTree(project.path, (file) => !/^(\.git|filler)\//.test(file));
  return Object.fromEntries(
    Object.entries<string>(files).map(([file, text]) => [
      file,
      text.length > MAX_INLINE_LENGTH ? `sha256 ${hash("sha256", text)}` : text,
    ]),
  );
}

/** Returns the headers and changed lines of the unified diff in `output`, without context lines and messages. */
export function extractDiffLines(output: string): string {
  return output
    .split("\n")
    .filter((line) => /^(@@ |[-+]|(old|new) mode |rename (from|to) )/.test(line))
    .join("\n");
}
