import { globSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createPathMatcher, isGlob, type PathPattern } from "../core/operations/path-patterns.ts";
import { type SkipReason, SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { isTempFile } from "../fs/atomic-write.ts";
import { toPosixPath } from "../fs/paths.ts";
import { FileInspector, forEachYielding, type StatResult, splitIntoBatches } from "./files.ts";
import type { GitStatus } from "./git-status.ts";
import type { RecordingScope } from "./scope.ts";
import { getUnseenReason, type Repository, type Snapshot } from "./snapshot.ts";

export type ReadGitStatus = (directory: string) => Promise<GitStatus>;

/** Collects the files that a snapshot reads, and those that it only stats. */
export class FileListing {
  readonly repositories: Map<string, Repository>;
  readonly unseen: Map<string, SkipReason>;
  readonly searched: PathPattern[];
  /** The files that may differ from the base commit, highest priority first. */
  readonly files = new Map<string, StatResult>();
  /** Ignored files outside ignored directories. Only their size and mtime are recorded. */
  readonly statOnlyPaths = new Set<string>();
  readonly dirty = new Set<string>();
  /** The dirty paths of each non-git directory. */
  readonly privateRepositoryPaths = new Map<string, readonly string[]>();
  readonly inspector: FileInspector;
  readonly #scope: RecordingScope;

  /** If `from` is given, lists only the files to add to that snapshot. */
  constructor(scope: RecordingScope, from?: Snapshot) {
    this.#scope = scope;
    this.inspector = new FileInspector(scope.root);
    this.repositories = new Map(from?.repositories);
    this.unseen = new Map(from?.unseen);
    this.searched = [...(from?.searched ?? [])];
    for (const [path, state] of from?.files ?? [])
      if (state.kind === "uncopied" && state.why === "ignored") this.statOnlyPaths.add(path);
  }

  /** Adds the files of `directory` and, recursively, of its nested repositories. */
  async addDirectory(directory: string, readStatus: ReadGitStatus): Promise<void> {
    const status = await readStatus(directory);
    const toProjectPaths = (paths: readonly string[]): string[] =>
      paths.map((path) => directory + path).filter((path) => !this.#scope.isExcluded(path));
    this.repositories.set(directory, status.repository);
    for (const path of toProjectPaths(status.unreadable)) this.unseen.set(path, "unreadable");
    for (const path of toProjectPaths(status.ignored)) {
      if (path.endsWith("/")) this.unseen.set(path, "ignored");
      else this.statOnlyPaths.add(path);
    }
    const [dirty, submodules] = [toProjectPaths(status.dirty), new Set(toProjectPaths(status.submodules))];
    for (const path of [...dirty, ...toProjectPaths(status.assumedUnchangedPaths)]) this.dirty.add(path);
    if (status.repository.isPrivate) this.privateRepositoryPaths.set(directory, dirty);
    const directories = await this.#addPaths([
      ...dirty,
      ...submodules,
      ...toProjectPaths(status.possiblyFilteredPaths),
    ]);
    const nested = directories.filter(
      (path) => submodules.has(path) || this.inspector.stat(`${path}/.git`) !== "absent",
    );
    for (const batch of splitIntoBatches(nested, 4))
      await Promise.all(batch.map((path) => this.addDirectory(`${path}/`, readStatus)));
  }

  /** Adds the files matching `patterns` that `git status` omits: ignored files, and those in the home directory. */
  addIgnoredPaths(patterns: readonly PathPattern[]): void {
    const matchesPattern = createPathMatcher(patterns);
    for (const path of [...this.statOnlyPaths].filter(matchesPattern)) this.#addCaseSensitive(path);
    for (const pattern of patterns) {
      if (!this.#isOutsideGitStatus(pattern.path) && this.unseen.get(`${pattern.path}/`) !== "ignored") continue;
      const matches = pattern.fileOnly ? undefined : this.#expandPattern(pattern);
      if (!isGlob(pattern)) this.#addCaseSensitive(pattern.path);
      if (!matches) continue;
      for (const path of matches) this.#addCaseSensitive(path);
      this.searched.push(pattern);
    }
  }

  /** Adds the files in a call's write set, so that their exact bytes and name case are recorded. */
  addWritePaths(patterns: readonly PathPattern[]): void {
    for (const { path } of patterns) {
      const stats = this.inspector.stat(path);
      if (typeof stats !== "string" && !stats.isDirectory()) this.#addCaseSensitive(path);
    }
  }

  /** Keeps the paths of `earlier` even if git now ignores them, and detects deleted ignored directories. */
  addBaselinePaths(earlier: Snapshot): void {
    for (const [path, state] of earlier.files) {
      const wasStatOnly = state.kind === "uncopied" && state.why === "ignored";
      if (this.files.has(path) || !(this.statOnlyPaths.has(path) || this.#isOutsideGitStatus(path))) continue;
      if (wasStatOnly) this.statOnlyPaths.add(path);
      else this.#addCaseSensitive(path);
    }
    for (const [path, reason] of earlier.unseen) {
      if (reason === "ignored" && !this.unseen.has(path) && this.inspector.stat(path) === "absent")
        this.files.set(path, "absent");
    }
  }

  /** Of two paths that differ only in case, only one exists on a case-insensitive file system. */
  resolveCaseCollisions(): void {
    const spellings = new Map<string, string>();
    for (const path of this.files.keys()) {
      const collidingPath = spellings.get(path.toLowerCase());
      spellings.set(path.toLowerCase(), path);
      if (collidingPath !== undefined)
        for (const each of [collidingPath, path]) this.files.set(each, this.inspector.statCaseSensitive(each));
    }
  }

  #isOutsideGitStatus(path: string): boolean {
    const reason = getUnseenReason(this, path);
    return reason === "ignored" || reason === "home";
  }

  #addCaseSensitive(path: string): void {
    if (this.#scope.isExcluded(path)) return;
    this.statOnlyPaths.delete(path);
    this.files.set(path, this.inspector.statCaseSensitive(path));
  }

  /** Adds `paths` to `files`, and returns those that are directories. */
  async #addPaths(paths: readonly string[]): Promise<string[]> {
    const newPaths = new Set(paths.filter((path) => !this.files.has(path) && !isTempFile(path)));
    if (this.files.size + newPaths.size > SNAPSHOT_LIMITS.maxUncommittedFiles)
      throw new Error(
        `more than ${SNAPSHOT_LIMITS.maxUncommittedFiles.toLocaleString("en")} files are not committed to git`,
      );
    const directories: string[] = [];
    await forEachYielding(newPaths, (path) => {
      const stats = this.inspector.stat(path);
      if (typeof stats !== "string" && stats.isDirectory()) directories.push(path);
      if (stats === "absent" && path.includes("\ufffd")) this.unseen.set(path, "name");
      else this.files.set(path, stats);
    });
    return directories;
  }

  /** Returns the files matching `pattern`, or undefined if they exceed the limit or cannot be listed. */
  #expandPattern(pattern: PathPattern): string[] | undefined {
    const { root } = this.#scope;
    // `**` could traverse the whole home directory before the limit is checked.
    if (pattern.path.includes("**")) return undefined;
    try {
      const paths = isGlob(pattern) ? globSync(pattern.path, { cwd: root }).map(toPosixPath) : [pattern.path];
      const files: string[] = [];
      for (const path of paths) {
        if (paths.length > SNAPSHOT_LIMITS.maxIgnoredDirectoryFiles) return undefined;
        const stats = this.#scope.isExcluded(path) ? "absent" : this.inspector.stat(path);
        if (typeof stats === "string") continue;
        if (stats.isDirectory()) for (const entry of readdirSync(join(root, path))) paths.push(`${path}/${entry}`);
        else files.push(path);
      }
      return files;
    } catch {
      return undefined;
    }
  }
}
