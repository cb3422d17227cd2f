import { randomBytes } from "node:crypto";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { type FileState, type FileTransition, isSameState } from "../core/state/operation.ts";
import { withTempFile } from "../fs/atomic-write.ts";
import { type FileBlob, formatBlobHeader } from "./files.ts";
import { GitExitError, getObjectSizes, runGitText } from "./git.ts";
import type { SnapshotStore } from "./store.ts";

/** Up to this many blobs, writing loose objects is faster than spawning git. */
const MAX_LOOSE_BLOBS = 32;
/** Up to this many blobs are imported without the two processes that look them up first. */
const MAX_UNCHECKED_IMPORTS = 32;
/** Smaller blobs are neither garbage-collected nor delta-compressed. */
const MIN_COLLECTABLE_BYTES = 64 * 1024;
/** Referenced blobs are delta-compressed into a pack once they total this size. */
const REPACK_BYTES = 4 * 1024 * 1024;

/** Stores file contents as git blobs. Disk usage grows with the size of the changes, not of the files. */
export class BlobStore {
  readonly #store: SnapshotStore;
  readonly #storedIds = new Set<string>();
  /** The size of each collectable loose blob that this process wrote, by id. */
  readonly #collectableSizes = new Map<string, number>();
  /** The path of each blob that the log references, by id. */
  readonly #referencedPaths = new Map<string, string>();
  /** The last change of each path's current run. A large `after` blob is needed only while it is the last. */
  readonly #runEnds = new Map<string, { readonly owner: string; readonly after: FileState }>();
  /** The ids of written blobs that are not logged yet. */
  readonly #retainedIds = new Set<string>();

  constructor(store: SnapshotStore) {
    this.#store = store;
  }

  has(id: string): boolean {
    return this.#storedIds.has(id);
  }

  /** Returns whether blob `id` is stored and exempt from garbage collection. */
  isPermanent(id: string): boolean {
    return this.has(id) && !this.#collectableSizes.has(id);
  }

  /** Call after the store directory was recreated. */
  resetCache(): void {
    for (const known of [
      this.#storedIds,
      this.#collectableSizes,
      this.#referencedPaths,
      this.#runEnds,
      this.#retainedIds,
    ])
      known.clear();
  }

  async add(blobs: readonly FileBlob[]): Promise<void> {
    let newBlobs = [...new Map(blobs.map((blob) => [blob.state.id, blob])).values()].filter(
      ({ state }) => !this.has(state.id),
    );
    if (newBlobs.length > MAX_LOOSE_BLOBS) {
      const missing = new Set(await this.#findMissingIds(newBlobs.map(({ state }) => state.id)));
      newBlobs = newBlobs.filter(({ state }) => missing.has(state.id));
    }
    const { loose = [], packed = [] } = Object.groupBy(newBlobs, ({ bytes }) =>
      newBlobs.length <= MAX_LOOSE_BLOBS || bytes.length >= MIN_COLLECTABLE_BYTES ? "loose" : "packed",
    );
    for (const blob of loose) await this.#writeLoose(blob);
    if (packed.length > 0) await this.#writePack(packed);
  }

  /** Copies the blobs `ids` from `alternates` into the store, before the project's git can prune them. */
  async importObjects(ids: readonly string[], alternates: readonly string[]): Promise<void> {
    const unknown = [...new Set(ids)].filter((id) => !this.has(id));
    if (alternates.length === 0 || (await this.#tryImportAll(unknown, alternates))) return;
    const missing = await this.#findMissingIds(unknown);
    const sizes = await getObjectSizes(missing, this.#store.getGitOptions(alternates));
    await this.#packObjects(
      missing.filter((_, index) => !Number.isNaN(sizes[index])),
      alternates,
      "--window=0",
    );
  }

  /** Protects the blobs of `states` from `collectGarbage` until they are passed to `markReferenced`. */
  retain(states: readonly FileState[]): void {
    for (const state of states) if ("id" in state) this.#retainedIds.add(state.id);
  }

  /**
   * Records which blobs the log needs. A run is a sequence of changes by one `owner`, each starting where the previous
   * one ended. A whole undo needs only the two ends of a run, so a large blob inside one is released.
   */
  markReferenced(changes: readonly FileTransition[], owner?: string): void {
    for (const { path, before, after, amends = [] } of changes) {
      const runEnd = this.#runEnds.get(path);
      const continuesRun = runEnd !== undefined && runEnd.owner === owner && isSameState(runEnd.after, before);
      const boundaries = continuesRun ? [] : [runEnd?.after ?? before, before];
      for (const state of [...boundaries, before, after, ...amends.map((amendment) => amendment.after)]) {
        if (state.kind !== "content") continue;
        this.#retainedIds.delete(state.id);
        const isLarge = (this.#collectableSizes.get(state.id) ?? 0) >= SNAPSHOT_LIMITS.largeFileBytes;
        if (!isLarge || !owner || boundaries.includes(state)) this.#referencedPaths.set(state.id, path);
      }
      if (owner) this.#runEnds.set(path, { owner, after });
    }
  }

  /** Deletes the collectable blobs that neither the log nor `current` references, and packs the referenced ones. */
  async collectGarbage(current: ReadonlySet<string>): Promise<void> {
    const latest = new Set(this.#runEnds.values().flatMap(({ after }) => ("id" in after ? [after.id] : [])));
    for (const id of [...this.#collectableSizes.keys()]) {
      if (this.#referencedPaths.has(id) || latest.has(id) || this.#retainedIds.has(id) || current.has(id)) continue;
      this.#storedIds.delete(id);
      await this.#removeLoose(id);
    }
    const packable = [...this.#collectableSizes].filter(
      ([id, size]) => this.#referencedPaths.has(id) && size < SNAPSHOT_LIMITS.largeFileBytes,
    );
    if (packable.reduce((sum, [, size]) => sum + size, 0) < REPACK_BYTES) return;
    // Git selects delta bases among objects with the same name.
    await this.#packObjects(
      packable.map(([id]) => `${id} ${encodeURIComponent(this.#referencedPaths.get(id) ?? "")}`),
      [],
      "--window=10",
    );
    for (const [id] of packable) await this.#removeLoose(id);
  }

  /** Imports a few blobs with one process, even if the store already has some. Resolves to false if one is missing. */
  async #tryImportAll(ids: readonly string[], alternates: readonly string[]): Promise<boolean> {
    if (ids.length > MAX_UNCHECKED_IMPORTS) return false;
    try {
      // With `--revs`, git rejects a missing object before it creates a temporary pack.
      await this.#packObjects(ids, alternates, "--window=0", "--revs");
    } catch (error) {
      if (error instanceof GitExitError) return false;
      throw error;
    }
    for (const id of ids) this.#storedIds.add(id);
    return true;
  }

  async #findMissingIds(ids: readonly string[]): Promise<string[]> {
    const sizes = await getObjectSizes(ids, this.#store.getGitOptions());
    for (const [index, id] of ids.entries()) if (!Number.isNaN(sizes[index])) this.#storedIds.add(id);
    return ids.filter((id) => !this.has(id));
  }

  #getLooseObjectPath(id: string): string {
    return join(this.#store.directory, "objects", id.slice(0, 2), id.slice(2));
  }

  /** Writes git's loose object format directly, because spawning git is slower than the write being recorded. */
  async #writeLoose({ state: { id }, bytes }: FileBlob): Promise<void> {
    const file = this.#getLooseObjectPath(id);
    const isCollectable = bytes.length >= MIN_COLLECTABLE_BYTES;
    // A blob from an earlier process must not become collectable: log entries unknown to this process may reference it.
    if (isCollectable && (await this.#findMissingIds([id])).length === 0) return;
    const object = await promisify(deflate)(Buffer.concat([Buffer.from(formatBlobHeader(bytes)), bytes]), { level: 1 });
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await withTempFile(file, async (temporaryFile) => {
      await writeFile(temporaryFile, object, { mode: 0o600 });
      await rename(temporaryFile, file);
    });
    this.#storedIds.add(id);
    if (isCollectable) this.#collectableSizes.set(id, bytes.length);
  }

  async #removeLoose(id: string): Promise<void> {
    this.#collectableSizes.delete(id);
    await rm(this.#getLooseObjectPath(id), { force: true });
  }

  async #writePack(blobs: readonly FileBlob[]): Promise<void> {
    // Random bytes make the pack name unique: git fails if another process is writing a pack of the same name.
    const contents = [...blobs.map(({ bytes }) => bytes), randomBytes(16)];
    const input = Buffer.concat(contents.flatMap((bytes) => [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]));
    const options = this.#store.getGitOptions();
    const config = { ...options.config, "fastimport.unpackLimit": "0" };
    await runGitText(["fast-import", "--quiet", "--depth=0"], { ...options, config, input });
    for (const { state } of blobs) this.#storedIds.add(state.id);
  }

  async #packObjects(objects: readonly string[], alternates: readonly string[], ...flags: string[]): Promise<void> {
    if (objects.length === 0) return;
    const options = { ...this.#store.getGitOptions(alternates), input: `${objects.join("\n")}\n` };
    await runGitText(["pack-objects", "--quiet", ...flags, join(this.#store.directory, "objects/pack/pack")], options);
  }
}
