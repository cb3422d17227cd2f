import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { getDirectoryId } from "../fs/directory-id.ts";
import { getRelativePathInside, toPosixPath } from "../fs/paths.ts";
import { resolveSymlinks } from "../fs/symlinks.ts";
import { tryRunGit } from "./git.ts";
import { getStoresDirectory } from "./prune.ts";

export interface ProjectPaths {
  readonly cwd: string;
  readonly agentDir: string;
  readonly homeDir: string;
}

/** Undo must never restore the metadata of a version control system. */
const VERSION_CONTROL = /(?:^|\/)(?:\.git|\.jj|\.hg|\.sl|\.svn|\.bzr|\.pijul|_darcs|\.fslckout|_FOSSIL_)(?:\/|$)/i;

export class RecordingScope {
  /** The directory that recorded paths are relative to. */
  readonly root: string;
  /** The directory under `root` that is recorded in full. Undefined if the cwd is the home directory or above it. */
  readonly fullyRecordedDirectory: string | undefined;
  readonly #cwd: string;
  /** Pi's sessions and the snapshot stores, which undo must never restore. */
  readonly #excludedDirectories: readonly string[];

  /**
   * `recordedRoot` is the root of the plan's earlier snapshots. The project has moved if it no longer exists, or if
   * `recordedRootId` identifies the cwd or one of its ancestors, regardless of what is at `recordedRoot` now.
   */
  static async resolve(
    projectPaths: ProjectPaths,
    recordedRoot?: string,
    recordedRootId?: string,
  ): Promise<RecordingScope> {
    const cwd = resolveSymlinks(projectPaths.cwd);
    const identifiedRoot = recordedRootId && findAncestorById(cwd, recordedRootId);
    if (identifiedRoot) return new RecordingScope(identifiedRoot, projectPaths);
    if (recordedRoot === undefined || !existsSync(recordedRoot))
      return new RecordingScope(await findRoot(cwd), projectPaths);
    const root = resolveSymlinks(recordedRoot);
    if (getRelativePathInside(root, cwd) === undefined)
      throw new Error(`the build was recorded in another directory, ${root}`);
    return new RecordingScope(root, projectPaths);
  }

  private constructor(root: string, { cwd, agentDir, homeDir }: ProjectPaths) {
    this.root = root;
    this.#cwd = resolveSymlinks(cwd);
    const containsHome = (fullyRecordedDirectory: string): boolean =>
      getRelativePathInside(fullyRecordedDirectory, resolveSymlinks(homeDir)) !== undefined;
    this.fullyRecordedDirectory = !containsHome(root)
      ? ""
      : containsHome(this.#cwd)
        ? undefined
        : `${getRelativePathInside(root, this.#cwd)}/`;
    const isCwdInAgentDirectory = getRelativePathInside(resolveSymlinks(agentDir), this.#cwd) !== undefined;
    const agentDirectories = [
      getStoresDirectory(agentDir),
      join(agentDir, "sessions"),
      ...(isCwdInAgentDirectory ? [] : [agentDir]),
    ];
    this.#excludedDirectories = agentDirectories
      .flatMap((fullyRecordedDirectory) => getRelativePathInside(root, resolveSymlinks(fullyRecordedDirectory)) || [])
      .map((path) => `${path}/`);
  }

  isExcluded(path: string): boolean {
    return (
      VERSION_CONTROL.test(path) ||
      this.#excludedDirectories.some((fullyRecordedDirectory) => `${path}/`.startsWith(fullyRecordedDirectory))
    );
  }

  /** Converts the absolute, symlink-resolved `file`. Returns undefined if it is outside `root` or excluded. */
  toRecordedPath(file: string): string | undefined {
    const path = getRelativePathInside(this.root, file);
    return path === undefined || this.isExcluded(path) ? undefined : path;
  }

  /** Returns `path` relative to the working directory if inside it, otherwise absolute. */
  toDisplayPath(path: string): string {
    if (this.root === this.#cwd) return path;
    const file = join(this.root, path);
    const relativePath = getRelativePathInside(this.#cwd, file);
    return relativePath ? relativePath + (path.endsWith("/") ? "/" : "") : toPosixPath(file);
  }
}

function findAncestorById(directory: string, id: string): string | undefined {
  if (getDirectoryId(directory) === id) return directory;
  return dirname(directory) === directory ? undefined : findAncestorById(dirname(directory), id);
}

/** Returns the top level of the repository that contains `cwd`, or `cwd` if there is none or it ignores `cwd`. */
async function findRoot(cwd: string): Promise<string> {
  const top = await tryRunGit(["rev-parse", "--show-toplevel"], { cwd });
  const root = top ? resolveSymlinks(top.slice(0, -1)) : cwd;
  return root === cwd || (await tryRunGit(["check-ignore", "--quiet", "."], { cwd })) !== undefined ? cwd : root;
}
