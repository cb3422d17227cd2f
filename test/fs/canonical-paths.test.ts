import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { canonicalizePath, canonicalizePlannedFiles, convertGitBashPath } from "../../src/fs/canonical-paths.ts";

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "canonical-paths-")));
const repositoryRoot = path.join(root, "repo");
const appDirectory = path.join(repositoryRoot, "packages/app");
afterAll(() => fs.rmSync(root, { recursive: true }));

for (const file of ["src/app.js", "README.md", "packages/app/src/a.ts", "packages/lib/b.ts", "vendor/lib/core.js"]) {
  fs.mkdirSync(path.dirname(path.join(repositoryRoot, file)), { recursive: true });
  fs.writeFileSync(path.join(repositoryRoot, file), "");
}
const runGit = (...args) =>
  execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b", ...args], { cwd: repositoryRoot });
runGit("init", "-q");
runGit("add", ".");
runGit("commit", "-qm", "Start");
runGit("worktree", "add", "-q", ".worktrees/fix");
runGit("worktree", "add", "-q", "../beside");
runGit("init", "-q", "vendor/lib");
fs.symlinkSync(repositoryRoot, path.join(root, "link"));
fs.symlinkSync("src", path.join(repositoryRoot, "source"));

test.each([
  "src/app.js",
  "./src/../src/app.js",
  "source/app.js",
  "../link/src/app.js",
  ".worktrees/fix/src/app.js",
  "../beside/src/app.js",
])("%s canonicalizes to src/app.js", (file) => {
  expect(canonicalizePath(file, repositoryRoot)).toBe("src/app.js");
  expect(canonicalizePath(file, path.join(root, "link"))).toBe("src/app.js");
});

test("missing files are canonicalized, and paths in another repository are not remapped", () => {
  expect(canonicalizePath(".worktrees/fix/source-new/deep/a.js", repositoryRoot)).toBe("source-new/deep/a.js");
  expect(canonicalizePath("source/deep/a.js", repositoryRoot)).toBe("src/deep/a.js");
  expect(canonicalizePath("vendor/lib/core.js", repositoryRoot)).toBe("vendor/lib/core.js");
  expect(canonicalizePath("../other/a.js", repositoryRoot)).toBe(`${root}/other/a.js`);
});

test("a path in the main worktree maps to the current worktree", () => {
  expect(canonicalizePath(`${repositoryRoot}/src/app.js`, path.join(root, "beside"))).toBe("src/app.js");
});

test.each([
  ["src/a.ts", false, "src/a.ts"],
  ["src/new.ts", true, "src/new.ts"],
  ["packages/app/src/a.ts", false, "src/a.ts"],
  ["packages/app/src/**/*.ts", false, "src/**/*.ts"],
  ["packages/app/docs/", true, "docs/"],
  ["packages/lib/b.ts", false, `${repositoryRoot}/packages/lib/b.ts`],
  ["README.md", false, `${repositoryRoot}/README.md`],
  ["README.md", true, "README.md"],
  ["*.md", false, "*.md"],
])("in a subdirectory, the planned path %s (new: %s) is canonicalized", (file, isNew, expected) => {
  const planned = { path: file, isNew, mentioned: false };
  expect(canonicalizePlannedFiles([planned], appDirectory)).toEqual([{ ...planned, path: expected }]);
});

test("aliases of a file are merged, and a required change takes precedence over a mention", () => {
  const requiredFile = { path: "src/app.js", isNew: false, mentioned: false };
  expect(
    canonicalizePlannedFiles(
      [requiredFile, { ...requiredFile, path: "source/app.js", mentioned: true }],
      repositoryRoot,
    ),
  ).toEqual([requiredFile]);
});

test("Git Bash drive paths are converted only on Windows", () => {
  expect(convertGitBashPath("/c/code/a.ts", "win32")).toBe("C:/code/a.ts");
  expect(convertGitBashPath("/c/code\\a.ts", "win32")).toBe("/c/code\\a.ts");
  expect(convertGitBashPath("/code/a.ts", "win32")).toBe("/code/a.ts");
  expect(convertGitBashPath("/c/code/a.ts", "linux")).toBe("/c/code/a.ts");
});
