// Creates large projects for the benchmarks.
import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import type { Directory } from "../test/support/directory.ts";

export const getFilePath = (file: number): string => `packages/p${file % 100}/src/d${file % 2000}/file-${file}.ts`;
const getFileContent = (file: number): string => `export const value = ${file};\n`;

export function runGit(project: Directory, args: readonly string[], input?: string): void {
  execFileSync("git", args, { cwd: project.path, input });
}

/** Commits `count` files in a repository that has no commit yet. */
export async function commitFiles(project: Directory, count: number): Promise<void> {
  const files = Array.from(
    { length: count },
    (_, file) => `M 100644 inline ${getFilePath(file)}\ndata ${getFileContent(file).length}\n${getFileContent(file)}`,
  );
  const commit = `commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n${files.join("")}`;
  runGit(project, ["fast-import", "--quiet"], commit);
  runGit(project, ["reset", "--quiet", "--hard"]);
  // Git rehashes racily clean files, which would inflate the `git status` baseline.
  await setTimeout(1100);
  runGit(project, ["status"]);
}

export function writeFiles(project: Directory, count: number): void {
  for (let file = 0; file < count; file++) project.write(getFilePath(file), getFileContent(file));
}
