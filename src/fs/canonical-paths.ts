import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { PlannedFile } from "../core/document/files.ts";
import { getRelativePathInside, toPosixPath } from "./paths.ts";
import { resolveSymlinks } from "./symlinks.ts";

/** A git worktree. `repository` is the common git directory, which all worktrees of a repository share. */
interface Worktree {
  readonly root: string;
  readonly repository: string;
}

export function expandHome(file: string): string {
  return /^~(?:$|[\\/])/.test(file) ? path.join(homedir(), file.slice(1)) : file;
}

/** Resolves `file` against `cwd`. Accepts a `~` prefix, a `file://` URL and Git Bash drive syntax. */
export function resolvePath(file: string, cwd: string): string {
  return path.resolve(cwd, file.startsWith("file://") ? fileURLToPath(file) : expandHome(convertGitBashPath(file)));
}

/** Returns `absolutePath` with forward slashes, relative to `cwd` if it is inside `cwd`. */
export function toProjectPath(absolutePath: string, cwd: string): string {
  return getRelativePathInside(cwd, absolutePath) ?? toPosixPath(absolutePath);
}

/** On Windows, converts `/c/code` (Git Bash), `/mnt/c/code` (WSL) and `/cygdrive/c/code` (Cygwin) to `C:/code`. */
export function convertGitBashPath(file: string, platform: NodeJS.Platform = process.platform): string {
  return platform === "win32" && !file.includes("\\")
    ? file.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`)
    : file;
}

/** Resolves symlinks and worktrees in `file`. Returns a POSIX path relative to `cwd`, or absolute outside it. */
export function canonicalizePath(file: string, cwd: string): string {
  return new PathCanonicalizer(cwd).canonicalizePath(file, cwd);
}

/** Applies `canonicalizePath` to `files`, whose paths may be relative to `cwd` or to the repository root. */
export function canonicalizePlannedFiles(files: readonly PlannedFile[], cwd: string): PlannedFile[] {
  const canonicalizer = new PathCanonicalizer(cwd);
  const fileByPath = new Map<string, PlannedFile>();
  for (const file of files) {
    const base = canonicalizer.findBaseDirectory(file);
    // Unless the path exists as written, a leading `@` is Pi's file mention syntax.
    const name = countExistingSegments(base, file.path.split("/")) > 0 ? file.path : file.path.replace(/^@/, "");
    const canonicalPath = canonicalizer.canonicalizePath(name, base) + (file.path.endsWith("/") ? "/" : "");
    if (fileByPath.get(canonicalPath)?.mentioned !== false)
      fileByPath.set(canonicalPath, { ...file, path: canonicalPath });
  }
  return [...fileByPath.values()];
}

/** Canonicalizes the paths of `files` without resolving a final symlink, since the symlink itself changed. */
export function canonicalizeChangedFiles<File extends { readonly path: string }>(
  files: readonly File[],
  cwd: string,
): File[] {
  const canonicalizer = new PathCanonicalizer(cwd);
  return files.map((file) => ({ ...file, path: canonicalizer.canonicalizeEntry(path.resolve(cwd, file.path)) }));
}

/** Returns the equivalent of `cwd` in the worktree that contains `directory`, if both share a repository. */
export function findWorktreeCwd(directory: string, cwd: string): string | undefined {
  return new PathCanonicalizer(cwd).findWorktreeCwd(directory);
}

/** Returns the real paths of the other worktrees of the repository around `cwd`, except those nested in its own. */
export function listExternalWorktrees(cwd: string): string[] {
  return new PathCanonicalizer(cwd).listExternalWorktrees();
}

/** Caches file system lookups. Use an instance for one operation only: a build can create symlinks and worktrees. */
class PathCanonicalizer {
  readonly #cwd: string;
  readonly #realPaths = new Map<string, string>();
  readonly #worktrees = new Map<string, readonly Worktree[]>();

  constructor(cwd: string) {
    this.#cwd = this.#getRealPath(path.resolve(cwd));
  }

  canonicalizePath(file: string, base: string): string {
    const realPath = this.#getRealPath(resolvePath(file, base));
    return toProjectPath(this.#mapToCurrentWorktree(realPath), this.#cwd) || ".";
  }

  canonicalizeEntry(absolutePath: string): string {
    const entry = path.join(this.#getRealPath(path.dirname(absolutePath)), path.basename(absolutePath));
    return toProjectPath(this.#mapToCurrentWorktree(entry), this.#cwd);
  }

  /** Returns the base of a planned path: `cwd`, unless more of its segments exist below an enclosing worktree root. */
  findBaseDirectory({ path: file, isNew }: PlannedFile): string {
    const roots = this.#findEnclosingWorktrees(this.#cwd).map(({ root }) => root);
    const bases = [...new Set([this.#cwd, ...roots])];
    if (bases.length === 1 || /^\.\.?\//.test(file)) return this.#cwd;
    const segments = file.split("/").filter(Boolean);
    const depths = bases.map((base) => countExistingSegments(base, isNew ? segments.slice(0, -1) : segments));
    return bases[depths.indexOf(Math.max(...depths))] ?? this.#cwd;
  }

  findWorktreeCwd(directory: string): string | undefined {
    const [current] = this.#findEnclosingWorktrees(this.#cwd);
    const sibling = this.#findEnclosingWorktrees(this.#getRealPath(directory)).find(
      ({ repository }) => repository === current?.repository,
    );
    return current && sibling && path.join(sibling.root, path.relative(current.root, this.#cwd));
  }

  listExternalWorktrees(): string[] {
    const [current] = this.#findEnclosingWorktrees(this.#cwd);
    const registry = current && path.join(current.repository, "worktrees");
    if (!registry || !fs.existsSync(registry)) return [];
    const linkedGitFiles = fs.readdirSync(registry).flatMap((name) => {
      const pointer = readGitPointerFile(path.join(registry, name, "gitdir"));
      return pointer ? path.resolve(registry, name, pointer) : [];
    });
    return [current.repository, ...linkedGitFiles]
      .map((gitPath) => this.#getRealPath(path.dirname(gitPath)))
      .filter(
        (root) =>
          findCommonGitDirectory(root) === current.repository &&
          getRelativePathInside(current.root, root) === undefined,
      );
  }

  #mapToCurrentWorktree(file: string): string {
    const current = this.#findEnclosingWorktrees(this.#cwd);
    for (const { root, repository } of this.#findEnclosingWorktrees(path.dirname(file))) {
      const sibling = current.find((worktree) => worktree.repository === repository);
      if (sibling) return path.join(sibling.root, path.relative(root, file));
    }
    return file;
  }

  #getRealPath(file: string): string {
    return resolveSymlinks(file, this.#realPaths);
  }

  /** Returns the worktrees that contain `directory`, innermost first: a submodule precedes its superproject. */
  #findEnclosingWorktrees(directory: string): readonly Worktree[] {
    return this.#worktrees.getOrInsertComputed(directory, () => {
      const parent = path.dirname(directory);
      const outer = parent === directory ? [] : this.#findEnclosingWorktrees(parent);
      const repository = findCommonGitDirectory(directory);
      return repository ? [{ root: directory, repository }, ...outer] : outer;
    });
  }
}

function countExistingSegments(base: string, segments: readonly string[]): number {
  const missingIndex = segments.findIndex(
    (_, index) => !fs.existsSync(path.join(base, ...segments.slice(0, index + 1))),
  );
  return missingIndex === -1 ? segments.length : missingIndex;
}

/** Reads the files described in gitrepository-layout(5), because running git for each path would be too slow. */
function findCommonGitDirectory(root: string): string | undefined {
  const dotGit = path.join(root, ".git");
  if (!fs.existsSync(dotGit)) return undefined;
  const gitDirectory = path.resolve(root, readGitPointerFile(dotGit)?.replace(/^gitdir: /, "") ?? ".git");
  return resolveSymlinks(path.resolve(gitDirectory, readGitPointerFile(path.join(gitDirectory, "commondir")) ?? "."));
}

function readGitPointerFile(file: string): string | undefined {
  try {
    return fs.statSync(file).isFile() ? fs.readFileSync(file, "utf8").trim() : undefined;
  } catch {
    return undefined;
  }
}
