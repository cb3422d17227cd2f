import { join } from "node:path";
import { getFileSignature } from "./files.ts";
import { type GitOptions, runGit, runGitText, splitNulTerminated } from "./git.ts";
import { GitSetupReader } from "./git-setup.ts";
import { PrivateRepository } from "./private-repository.ts";
import type { Repository } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";
import { readTrackedFiles, type TrackedFiles } from "./tracked-files.ts";

/** The status of one repository or non-git directory. Paths are relative to its top level. */
export interface GitStatus extends Omit<TrackedFiles, "isFullyCopied"> {
  readonly repository: Repository;
  /** Changed and untracked files. A nested repository is one entry. */
  readonly dirty: readonly string[];
  readonly ignored: readonly string[];
  readonly unreadable: readonly string[];
  /** Detects permission changes, which `git status` omits. Set only on request, if the snapshot has a base commit. */
  readonly statChanged?: {
    /** The files whose timestamps differ from the index. */
    readonly paths: readonly string[];
    /** The index was rewritten since the last read, so it may already contain new timestamps. */
    readonly isIncomplete: boolean;
  };
}

const STATUS_COMMAND =
  "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames " +
  "--untracked-files=all --ignored=matching --ignore-submodules=dirty";
/** Matches the fields before the path in a changed, unmerged, untracked or ignored entry. */
const ENTRY_PREFIX = /^(?:1(?: \S+){7}|u(?: \S+){9}|[?!]) /;
/** Overrides the settings that would make git miss a change. */
const STRICT_STAT_CONFIG = {
  "core.checkStat": "default",
  "core.trustctime": "true",
  "core.untrackedCache": "false",
  ...(process.platform !== "win32" && { "core.fileMode": "true", "core.symlinks": "true" }),
};

export class GitStatusReader {
  readonly #store: SnapshotStore;
  readonly #setups = new GitSetupReader();
  /** The stat signature of each index when its stat-changed files were last listed. */
  readonly #indexSignatures = new Map<string, string>();
  readonly #privateRepositories = new Map<string, PrivateRepository>();
  readonly #indexCache = new Map<string, { signature: string; tracked: TrackedFiles }>();

  constructor(store: SnapshotStore) {
    this.#store = store;
  }

  async read(cwd: string, isNested: boolean, includeStatChanged: boolean): Promise<GitStatus> {
    const setup = await this.#setups.read(cwd);
    if (!setup) {
      // If this fails, the files are still recorded as those of a non-git directory.
      await this.#getPrivateRepository(cwd)
        .untrackNestedRepositories(STRICT_STAT_CONFIG)
        .catch(() => undefined);
      return this.readPrivateRepository(cwd);
    }
    const { gitDirectory, commonDirectory, canBeAlternate, refs, autocrlf, sparse, filterOverrides } = setup;
    const options = { cwd, config: { ...STRICT_STAT_CONFIG, ...filterOverrides } };
    const linked = isNested && gitDirectory !== commonDirectory;
    const index = join(gitDirectory, "index");
    const trackedPromise = this.#readIndexCached(index, `${canBeAlternate} ${autocrlf} ${sparse}`, () =>
      readTrackedFiles(options, { autocrlf, forceFullCopy: !canBeAlternate, sparse, linked }),
    );
    const [{ head, ...status }, { isFullyCopied, ...tracked }, statChanged] = await Promise.all([
      readStatus(options),
      trackedPromise,
      trackedPromise.then(({ isFullyCopied }) =>
        includeStatChanged && !isFullyCopied ? this.#readStatChanged(index, options) : undefined,
      ),
    ]);
    const objects = join(commonDirectory, "objects");
    const repository: Repository = {
      head,
      linked,
      objects: canBeAlternate ? objects : undefined,
      base: head && !isFullyCopied ? { commit: head, objects } : undefined,
      ...refs,
      sparse: sparse ? getFileSignature(join(gitDirectory, "info/sparse-checkout")) : undefined,
    };
    return { ...status, ...tracked, statChanged, repository };
  }

  /** Commits `paths` of the non-git directory `cwd`, so that git lists them only when they change. */
  commitToPrivateRepository(cwd: string, paths: readonly string[]): Promise<void> {
    return this.#getPrivateRepository(cwd).commit(paths, STRICT_STAT_CONFIG);
  }

  async readPrivateRepository(cwd: string): Promise<GitStatus> {
    const repository = this.#getPrivateRepository(cwd);
    await repository.ensureExists();
    const options = { ...repository.options, config: STRICT_STAT_CONFIG };
    // `git status` omits permission changes, so they are detected by their timestamps.
    const [{ head, dirty, ...status }, statChanged] = await Promise.all([
      readStatus(options),
      repository.hasIndex ? listStatChangedFiles(options) : [],
    ]);
    const base = head ? { commit: head, objects: repository.objects } : undefined;
    const listed = [...new Set([...dirty, ...statChanged])];
    return {
      ...status,
      dirty: listed,
      repository: { base, isPrivate: true },
      possiblyFilteredPaths: [],
      assumedUnchangedPaths: [],
      submodules: [],
    };
  }

  async #readStatChanged(index: string, options: GitOptions): Promise<GitStatus["statChanged"]> {
    const paths = await listStatChangedFiles(options);
    const [earlier, signature] = [this.#indexSignatures.get(index), getFileSignature(index)];
    this.#indexSignatures.set(index, signature);
    return { paths, isIncomplete: earlier !== signature };
  }

  #getPrivateRepository(cwd: string): PrivateRepository {
    return this.#privateRepositories.getOrInsertComputed(cwd, () => new PrivateRepository(this.#store, cwd));
  }

  async #readIndexCached(index: string, cacheKey: string, read: () => Promise<TrackedFiles>): Promise<TrackedFiles> {
    const signature = `${cacheKey} ${getFileSignature(index)}`;
    const cached = this.#indexCache.get(index);
    const tracked = cached?.signature === signature ? cached.tracked : await read();
    this.#indexCache.set(index, { signature, tracked });
    return tracked;
  }
}

async function listStatChangedFiles(options: GitOptions): Promise<string[]> {
  // Use one thread, to leave the other cores to the concurrent `git status`.
  const config = { ...options.config, "core.preloadIndex": "false" };
  return splitNulTerminated(
    await runGitText(["diff-files", "-z", "--name-only", "--ignore-submodules"], { ...options, config }),
  );
}

type ParsedStatus = Pick<GitStatus, "dirty" | "ignored" | "unreadable"> & Pick<Repository, "head">;

async function readStatus(options: GitOptions): Promise<ParsedStatus> {
  const { stdout, stderr } = await runGit(STATUS_COMMAND.split(" "), options);
  const {
    headers = [],
    dirty = [],
    ignored = [],
  } = Object.groupBy(splitNulTerminated(stdout.toString()), (entry) =>
    entry.startsWith("#") ? "headers" : entry.startsWith("!") ? "ignored" : "dirty",
  );
  const unreadable = stderr.matchAll(
    /^warning: could not open directory '(.*?)': |^(?!warning: )([^\n]*): Permission denied$/gms,
  );
  return {
    head: /^# branch\.oid ([0-9a-f]+)$/m.exec(headers.join("\n"))?.[1],
    dirty: dirty.map((entry) => entry.replace(ENTRY_PREFIX, "").replace(/\/$/, "")),
    ignored: ignored.map((entry) => entry.replace(ENTRY_PREFIX, "")),
    unreadable: [...unreadable].map(([, directory, file = ""]) => directory ?? file),
  };
}
