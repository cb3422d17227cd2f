import { posix } from "node:path";
import type { FileIdentity } from "../core/operations/file-identity.ts";
import { EXECUTABLE_MODE, type FileTransition, LINK_MODE } from "../core/state/operation.ts";
import { getFileOwner } from "../fs/file-identity.ts";
import { FileInspector, forEachYielding, getFileIdentity, type StatResult, tryStat } from "./files.ts";
import { runGitText, splitNulTerminated } from "./git.ts";
import { getAncestorDirectories, type Snapshot } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";

const DEFAULT_MODES = { file: 0o644, executable: 0o755, directory: 0o755 };

/**
 * Records non-default permissions, owners and hard links, because git stores only a file's executable bit. Without
 * them, an undo could restore a private file as world-readable.
 */
export class PermissionTracker {
  readonly #root: string;
  readonly #store: SnapshotStore;
  readonly #fileModes = new Map<string, number>();
  readonly #directoryModes = new Map<string, number>();
  readonly #rootOwner: string | undefined;
  /** Only for files that have hard links, or a different owner than the root. */
  readonly #identities = new Map<string, FileIdentity>();
  /** Only for directories that have a different owner than their parent. */
  readonly #directoryOwners = new Map<string, string>();
  isScanned = false;

  constructor(root: string, store: SnapshotStore) {
    this.#root = root;
    this.#store = store;
    const rootStats = tryStat(root);
    this.#rootOwner = rootStats && getFileOwner(rootStats);
  }

  /** Records the metadata of every file in the snapshot's base commits. */
  async scanCommittedFiles({ repositories }: Snapshot): Promise<void> {
    const inspector = new FileInspector(this.#root);
    for (const [directory, { base }] of repositories) {
      if (!base) continue;
      const names = await runGitText(
        ["ls-tree", "-r", "-z", "--name-only", base.commit],
        this.#store.getGitOptions([base.objects]),
      );
      await forEachYielding(splitNulTerminated(names), (name) =>
        this.recordFile(directory + name, inspector.stat(directory + name)),
      );
    }
    this.isScanned = true;
    this.recordDirectories(inspector);
  }

  recordFile(path: string, stats: StatResult | undefined): void {
    if (typeof stats !== "object" || stats.isDirectory()) return;
    const identity = getFileIdentity(stats);
    if (identity.owner === this.#rootOwner && identity.linkedInode === undefined) this.#identities.delete(path);
    else this.#identities.set(path, identity);
    if (!stats.isFile()) return;
    const defaultMode = stats.mode & 0o100 ? DEFAULT_MODES.executable : DEFAULT_MODES.file;
    if ((stats.mode & 0o777) === defaultMode) this.#fileModes.delete(path);
    else this.#fileModes.set(path, stats.mode & 0o777);
  }

  recordDirectories({ directories }: FileInspector): void {
    for (const [directory, stats] of directories) {
      if (typeof stats === "string" || !stats.isDirectory()) continue;
      if ((stats.mode & DEFAULT_MODES.directory) === DEFAULT_MODES.directory) this.#directoryModes.delete(directory);
      else this.#directoryModes.set(directory, stats.mode & 0o777);
      const parent = directories.get(posix.dirname(directory));
      if (getFileOwner(stats) === (typeof parent === "object" ? getFileOwner(parent) : this.#rootOwner))
        this.#directoryOwners.delete(directory);
      else this.#directoryOwners.set(directory, getFileOwner(stats));
    }
  }

  /** Adds the recorded permissions and identity to a `change.before` that was read from git history. */
  addRecordedMetadata<Change extends FileTransition>(change: Change): Change {
    return { ...change, ...this.addIdentity(this.#addPermissions(change)) };
  }

  /** Adds the recorded owner and hard link to `change.before` and, for a deletion, its directories' owners. */
  addIdentity(change: FileTransition): FileTransition {
    const { path, before, after } = change;
    if (before.kind !== "content") return change;
    const identity = this.isScanned && !before.owner && (this.#identities.get(path) ?? { owner: this.#rootOwner });
    const owners = (after.kind === "absent" ? getAncestorDirectories(path) : []).flatMap((directory) => {
      const owner = this.#directoryOwners.get(directory.slice(0, -1));
      return owner ? [[directory.slice(0, -1), owner] as const] : [];
    });
    const directoryOwners = owners.length > 0 && { directoryOwners: Object.fromEntries(owners) };
    return { ...change, before: { ...before, ...identity, ...directoryOwners } };
  }

  #addPermissions(change: FileTransition): FileTransition {
    const { path, before, after } = change;
    if (!this.isScanned || before.kind !== "content" || before.permissions !== undefined || before.mode === LINK_MODE)
      return change;
    const defaultMode = before.mode === EXECUTABLE_MODE ? DEFAULT_MODES.executable : DEFAULT_MODES.file;
    // A file created after the scan may have had wider permissions than the default, as with umask 002.
    const currentMode = after.kind === "content" && after.mode === before.mode ? (after.permissions ?? 0) : 0;
    const permissions =
      this.#fileModes.get(path) ?? ((currentMode & defaultMode) === defaultMode ? currentMode : defaultMode);
    return { ...change, before: { ...before, permissions } };
  }

  /** Returns the non-default permissions of the ancestor directories of the files that `changes` delete. */
  getAncestorModes(changes: readonly FileTransition[]): Record<string, number> | undefined {
    const directories = changes.flatMap(({ path, after }) =>
      after.kind === "absent" ? getAncestorDirectories(path) : [],
    );
    const modes = [...new Set(directories)].flatMap((directory) => {
      const permissions = this.#directoryModes.get(directory.slice(0, -1));
      return permissions === undefined ? [] : [[directory.slice(0, -1), permissions] as const];
    });
    return modes.length > 0 ? Object.fromEntries(modes) : undefined;
  }
}
