// A build's directory name identifies its project, so listing builds never opens those of other projects.

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isRetentionExpired } from "../core/state/limits.ts";
import { getDirectoryId } from "../fs/directory-id.ts";
import { computeShortHash } from "../fs/hash.ts";
import { resolveSymlinks } from "../fs/symlinks.ts";
import { BuildDirectory } from "./build-directory.ts";
import { getBuildsDirectory } from "./prune-builds.ts";

const hashName = (text: string): string => computeShortHash(text, 12);

/** The persisted builds of the project in `cwd`, identified by its path or, after a move, by its directory id. */
export class BuildStore {
  readonly #buildsDirectory: string;
  readonly pathHash: string;
  readonly #directoryId: string;

  constructor(agentDir: string, cwd: string) {
    this.#buildsDirectory = getBuildsDirectory(agentDir);
    this.pathHash = hashName(resolveSymlinks(cwd));
    this.#directoryId = getDirectoryId(cwd) ?? this.pathHash;
  }

  /** Returns the unexpired builds. `lastUsedAt` is the last time that a session had the build open. */
  listBuilds(): { readonly directory: BuildDirectory; readonly lastUsedAt: number }[] {
    return this.#listPaths().flatMap((path) => {
      const lastUsedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      const directory = new BuildDirectory(path);
      return isRetentionExpired(lastUsedAt, Date.now()) || this.#belongsToMovedProject(directory)
        ? []
        : { directory, lastUsedAt };
    });
  }

  /** Returns the directory for `buildId`, which may not exist yet. */
  getBuildDirectory(buildId: string): BuildDirectory {
    const suffix = `-${hashName(buildId)}`;
    const existingPath = this.#listPaths().find((path) => path.endsWith(suffix));
    return new BuildDirectory(
      existingPath ?? join(this.#buildsDirectory, `${this.pathHash}-${this.#directoryId}${suffix}`),
    );
  }

  /** Returns whether `build` belongs to a project that had this path and was later opened at another path. */
  #belongsToMovedProject(build: BuildDirectory): boolean {
    const [, directoryId] = basename(build.path).split("-");
    return (
      directoryId !== this.#directoryId && (build.readMetadata().metadata?.pathHash ?? this.pathHash) !== this.pathHash
    );
  }

  #listPaths(): string[] {
    const names = existsSync(this.#buildsDirectory) ? readdirSync(this.#buildsDirectory) : [];
    return names.flatMap((name) => {
      const [pathHash, directoryId] = name.split("-");
      return pathHash === this.pathHash || directoryId === this.#directoryId ? join(this.#buildsDirectory, name) : [];
    });
  }
}
