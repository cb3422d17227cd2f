import { join } from "node:path";
import { createPathMatcher, type PathPattern } from "../core/operations/path-patterns.ts";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { ABSENT_FILE, type FileState } from "../core/state/operation.ts";
import type { BlobStore } from "./blob-store.ts";
import { FileCopier } from "./file-copier.ts";
import { createUncopiedResult, FileInspector, forEachYielding } from "./files.ts";
import { GitTimeoutError } from "./git.ts";
import { GitStatusReader } from "./git-status.ts";
import { FileListing, type ReadGitStatus } from "./listing.ts";
import type { PermissionTracker } from "./permissions.ts";
import type { RecordingScope } from "./scope.ts";
import type { FreshSnapshot, Snapshot } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";

export interface CaptureOptions {
  /** If undefined, files are only hashed. */
  readonly blobStore: BlobStore | undefined;
  /** The write set of the tool call. */
  readonly writePaths?: readonly PathPattern[];
  /** Additional paths to include even if git ignores them. */
  readonly trackedPaths?: readonly PathPattern[];
  /** The snapshot that the new one will be compared with. */
  readonly baseline?: Snapshot;
}

/** After a git timeout, snapshots fail immediately for this long, so that later calls do not time out too. */
const GIT_TIMEOUT_BACKOFF_MS = 5 * 60 * 1000;

export class SnapshotCapturer {
  readonly copier: FileCopier;
  readonly #scope: RecordingScope;
  readonly #statusReader: GitStatusReader;
  readonly #permissions: PermissionTracker;
  #hasFailedToCommit = false;
  #backoff?: { readonly error: GitTimeoutError; readonly until: number };

  constructor(scope: RecordingScope, store: SnapshotStore, permissions: PermissionTracker) {
    this.#scope = scope;
    this.#permissions = permissions;
    this.#statusReader = new GitStatusReader(store);
    this.copier = new FileCopier(scope.root);
  }

  async takeSnapshot({
    blobStore,
    writePaths = [],
    trackedPaths = [],
    baseline,
  }: CaptureOptions): Promise<FreshSnapshot> {
    const listing = new FileListing(this.#scope);
    // The snapshot after a call must not overwrite the permissions recorded before it.
    const recordsPermissions = blobStore !== undefined && !baseline;
    await this.#addProject(listing, baseline, recordsPermissions);
    listing.addIgnoredPaths([...writePaths, ...trackedPaths]);
    listing.addWritePaths(writePaths);
    if (baseline) listing.addBaselinePaths(baseline);
    listing.resolveCaseCollisions();
    this.#permissions.recordDirectories(listing.inspector);

    const isEssential = createPathMatcher(
      [...writePaths, ...trackedPaths].map(({ path }) => ({ path, fileOnly: true })),
    );
    const isOptional = (path: string): boolean => !isEssential(path);
    const files = await this.copier.copyFiles({
      files: listing.files,
      blobStore,
      isOptional,
      earlier: baseline?.files,
    });
    await forEachYielding(listing.statOnlyPaths, (path) => {
      const stats = listing.inspector.stat(path);
      if (!files.has(path))
        files.set(
          path,
          stats === "absent"
            ? ABSENT_FILE
            : createUncopiedResult("ignored", stats === "unreadable" ? undefined : stats).state,
        );
    });
    if (recordsPermissions) await this.#commitToPrivateRepository(listing, files, blobStore);
    const { repositories, unseen, searched, dirty } = listing;
    return { root: this.#scope.root, repositories, unseen, searched, dirty, files };
  }

  /** Returns `snapshot` plus the current state of the ignored files in `writePaths`, for a concurrent call. */
  async extendSnapshot(
    snapshot: Snapshot,
    writePaths: readonly PathPattern[],
    blobStore: BlobStore | undefined,
  ): Promise<Snapshot> {
    const listing = new FileListing(this.#scope, snapshot);
    listing.addIgnoredPaths(writePaths);
    const files = new Map(
      [...listing.files].filter(([path]) => (snapshot.files.get(path)?.kind ?? "uncopied") === "uncopied"),
    );
    const added = await this.copier.copyFiles({ files, blobStore, isOptional: () => true });
    return { ...snapshot, searched: listing.searched, files: new Map([...snapshot.files, ...added]) };
  }

  /** Reads only `paths`, without running `git status`. */
  readStates(paths: readonly string[], blobStore: BlobStore | undefined): Promise<Map<string, FileState>> {
    const inspector = new FileInspector(this.#scope.root);
    const files = new Map(paths.map((path) => [path, inspector.statCaseSensitive(path)]));
    return this.copier.copyFiles({ files, blobStore, isOptional: () => false });
  }

  /** Commits the files of a large non-git directory, so that later snapshots read only the changed ones. */
  async #commitToPrivateRepository(
    listing: FileListing,
    files: Snapshot["files"],
    blobStore: BlobStore,
  ): Promise<void> {
    const racyThreshold = Date.now() - SNAPSHOT_LIMITS.racyWindowMs;
    const canCommit = (path: string): boolean => {
      const [stats, state] = [listing.files.get(path), files.get(path)];
      if (typeof stats !== "object") return stats === "absent";
      // In git's decoded output, U+FFFD marks a name that is not valid UTF-8.
      const isNameSafe = !path.includes("\ufffd");
      return (
        state?.kind === "content" && blobStore.isPermanent(state.id) && stats.ctimeMs <= racyThreshold && isNameSafe
      );
    };
    for (const [directory, listed] of this.#hasFailedToCommit ? [] : listing.privateRepositoryPaths) {
      const paths = listed.filter(canCommit);
      if (paths.length <= SNAPSHOT_LIMITS.maxFullCopyFiles) continue;
      for (const path of paths) this.#permissions.recordFile(path, listing.files.get(path));
      const relativePaths = paths.map((path) => path.slice(directory.length));
      // The commit is only an optimization, so do not retry it after a failure.
      await this.#statusReader.commitToPrivateRepository(join(this.#scope.root, directory), relativePaths).catch(() => {
        this.#hasFailedToCommit = true;
      });
    }
  }

  async #addProject(listing: FileListing, baseline: Snapshot | undefined, recordsPermissions: boolean): Promise<void> {
    const { root, fullyRecordedDirectory: topDirectory } = this.#scope;
    const readStatus: ReadGitStatus = async (directory) => {
      const { isPrivate, base } = baseline?.repositories.get(directory) ?? {};
      // Keep using the private repository: a new `.git` may ignore files that the private commit contains.
      if (isPrivate && base) return this.#statusReader.readPrivateRepository(join(root, directory));
      const status = await this.#statusReader.read(
        join(root, directory),
        directory !== topDirectory,
        recordsPermissions,
      );
      const { paths = [], isIncomplete } = status.statChanged ?? {};
      if (isIncomplete) this.#permissions.isScanned = false;
      await forEachYielding(paths, (path) =>
        this.#permissions.recordFile(directory + path, listing.inspector.stat(directory + path)),
      );
      return status;
    };
    if (this.#backoff && Date.now() < this.#backoff.until) throw this.#backoff.error;
    try {
      if (topDirectory !== undefined) await listing.addDirectory(topDirectory, readStatus);
    } catch (error) {
      if (error instanceof GitTimeoutError) this.#backoff = { error, until: Date.now() + GIT_TIMEOUT_BACKOFF_MS };
      throw error;
    }
  }
}
