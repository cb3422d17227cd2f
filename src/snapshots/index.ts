import { join } from "node:path";
import type { FileDifference } from "../core/operations/differences.ts";
import { IdentityHistory } from "../core/operations/file-identity.ts";
import type { MergeFunction } from "../core/operations/inverse-merge.ts";
import type { PathPattern } from "../core/operations/path-patterns.ts";
import type { TextWriter } from "../core/operations/revert.ts";
import type { FileStore } from "../core/operations/undo.ts";
import type { FileDiff } from "../core/state/changes.ts";
import type { FileContent, FileState, FileTransition, Operation } from "../core/state/operation.ts";
import { BlobStore } from "./blob-store.ts";
import { type CaptureOptions, SnapshotCapturer } from "./capture.ts";
import { compareSnapshots, getAlternateObjectDirectories, readSnapshotStates } from "./compare.ts";
import { computeFileDiffs, type DiffDetail } from "./diff.ts";
import { computeBlobId, FileInspector, type FileReadResult, readFileState } from "./files.ts";
import { InFlightRecord } from "./in-flight-record.ts";
import { ManifestStore } from "./manifest-store.ts";
import { mergeFile } from "./merge.ts";
import { PermissionTracker } from "./permissions.ts";
import { readBlobs } from "./read-blobs.ts";
import { type ProjectPaths, RecordingScope } from "./scope.ts";
import { type FreshSnapshot, findRepositoryDirectory, getUnseenReason, type Snapshot } from "./snapshot.ts";
import { SnapshotStore } from "./store.ts";
import { type CallChanges, VcsChangeFinder } from "./vcs-changes.ts";
import { completePartialWrites, removeTemporaryFiles, type WriteResult, writeFiles } from "./write.ts";

export interface SnapshotServiceOptions extends ProjectPaths {
  readonly store: string;
  /** The recording root of the plan's earlier snapshots. */
  readonly root?: string;
  /** The `getDirectoryId` of `root` at that time. */
  readonly rootId?: string;
  /** The value of the `checkpoints` setting. */
  readonly storesBlobs: boolean;
}

export interface TakeSnapshotOptions extends Omit<CaptureOptions, "blobStore"> {
  /** Stores no blobs, for a snapshot that is only compared. */
  readonly hashesOnly?: boolean;
}

/** The changes between two snapshots, excluding VCS-induced changes. */
export type DetectedChanges = CallChanges & Pick<Operation, "folders">;

const NO_LOGGED_STATES: ReadonlyMap<string, FileState> = new Map();

/** Captures, compares, merges and writes one plan's files. Serialize multi-step tasks with `enqueue`. */
export class SnapshotService implements FileStore, TextWriter {
  readonly scope: RecordingScope;
  readonly store: SnapshotStore;
  readonly inFlightRecord: InFlightRecord;
  readonly #storesBlobs: boolean;
  readonly #manifests: ManifestStore;
  readonly #blobs: BlobStore;
  readonly #permissions: PermissionTracker;
  readonly #capturer: SnapshotCapturer;
  readonly #vcsChanges: VcsChangeFinder;
  #queue: Promise<unknown> = Promise.resolve();

  static async open(options: SnapshotServiceOptions): Promise<SnapshotService> {
    return new SnapshotService(await RecordingScope.resolve(options, options.root, options.rootId), options);
  }

  private constructor(scope: RecordingScope, { agentDir, store, storesBlobs }: SnapshotServiceOptions) {
    this.scope = scope;
    this.store = new SnapshotStore(agentDir, store);
    this.inFlightRecord = new InFlightRecord(this.store);
    this.#storesBlobs = storesBlobs;
    this.#manifests = new ManifestStore(agentDir, this.store);
    this.#blobs = new BlobStore(this.store);
    this.#permissions = new PermissionTracker(scope.root, this.store);
    this.#capturer = new SnapshotCapturer(scope, this.store, this.#permissions);
    this.#vcsChanges = new VcsChangeFinder(this, storesBlobs ? this.#blobs : undefined);
  }

  /** Whether the initial permission scan has completed. */
  get isPrepared(): boolean {
    return this.#permissions.isScanned;
  }

  /** Runs `task` after all previously enqueued tasks. */
  enqueue<Result>(task: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async takeSnapshot({ hashesOnly, ...options }: TakeSnapshotOptions): Promise<FreshSnapshot> {
    const into = await this.#openStore();
    const snapshot = await this.#capturer.takeSnapshot({ ...options, blobStore: hashesOnly ? undefined : into });
    if (into && !hashesOnly && !this.#permissions.isScanned) await this.#permissions.scanCommittedFiles(snapshot);
    return snapshot;
  }

  /** Rescans the permissions of committed files. Tool calls need not wait for it. */
  async scanPermissions(snapshot: Snapshot): Promise<void> {
    if (this.#storesBlobs) await this.#permissions.scanCommittedFiles(snapshot);
  }

  async extendSnapshot(snapshot: Snapshot, writePaths: readonly PathPattern[]): Promise<Snapshot> {
    return this.#capturer.extendSnapshot(snapshot, writePaths, await this.#openStore());
  }

  saveSnapshot(snapshot: Snapshot): Promise<string> {
    return this.#manifests.save(snapshot);
  }

  loadSnapshot(id: string): Promise<Snapshot> {
    return this.#manifests.load(id, this.scope.root);
  }

  /** Returns all changed files. An entry of `loggedStates` overrides that path's state in `earlier`. */
  compareSnapshots(
    earlier: Snapshot,
    later: Snapshot,
    loggedStates: ReadonlyMap<string, FileState> = NO_LOGGED_STATES,
  ): Promise<FileTransition[]> {
    return compareSnapshots(
      earlier,
      later,
      loggedStates,
      this.store.getGitOptions(getAlternateObjectDirectories(earlier, later)),
    );
  }

  /** Like `compareSnapshots`, but excludes VCS-induced changes and stores the blobs that an undo needs. */
  async findChanges(
    earlier: Snapshot,
    later: FreshSnapshot,
    loggedStates: ReadonlyMap<string, FileState>,
    mentionsStash: boolean,
  ): Promise<DetectedChanges> {
    const allChanges = await this.compareSnapshots(earlier, later, loggedStates);
    const wasClean = (path: string): boolean => earlier.dirty?.has(path) === false && !loggedStates.has(path);
    const importContents = (changes: readonly FileTransition[]): Promise<void> =>
      this.#importObjects(
        changes.flatMap(({ before, after }) => [before, after]),
        getAlternateObjectDirectories(earlier, later),
      );
    const detected = await this.#vcsChanges.excludeVcsChanges(allChanges, {
      earlier,
      later,
      wasClean,
      mentionsStash,
      importContents,
    });
    const changes = detected.changes.map((change) => this.#permissions.addRecordedMetadata(change));
    await importContents(changes);
    return { ...detected, changes, folders: this.#permissions.getAncestorModes(changes) };
  }

  async readSnapshotState(snapshot: Snapshot, path: string): Promise<FileState | undefined> {
    const alternates = getAlternateObjectDirectories(snapshot);
    const states = await readSnapshotStates(snapshot, [path], this.store.getGitOptions(alternates));
    await this.#importObjects([...states.values()], alternates);
    return states.get(path);
  }

  /** Reads `path` without waiting for the queue. Pass the result to `storeWrittenBlobs`. */
  readFileSync(path: string): FileReadResult {
    return readFileState(join(this.scope.root, path), new FileInspector(this.scope.root).stat(path));
  }

  /** Stores the blobs `before` and `after` a write. Ignores failures: undo reports the missing blobs. */
  async storeWrittenBlobs(before: FileReadResult, after: FileReadResult): Promise<void> {
    const blobStore = await this.#openStore().catch(() => undefined);
    await blobStore?.add([before, after].flatMap((result) => (result.bytes ? result : []))).catch(() => undefined);
    blobStore?.retain([before.state, after.state]);
  }

  /** Marks the blobs of `operations` as referenced, and garbage-collects unreferenced blobs. */
  async retainOperationBlobs(operations: readonly Operation[]): Promise<void> {
    for (const { kind, changes, stashed = [], request } of operations) {
      this.#blobs.markReferenced(changes, kind === "model" || kind === "unsure" ? `${kind} ${request?.id}` : undefined);
      this.#blobs.markReferenced(stashed);
    }
    this.store.markUsed();
    // Garbage collection only saves disk space, so failures are ignored.
    await this.#blobs.collectGarbage(this.#capturer.copier.currentBlobIds).catch(() => undefined);
  }

  async readStates(paths: readonly string[]): Promise<Map<string, FileState>> {
    return this.#capturer.readStates(paths, await this.#openStore().catch(() => undefined));
  }

  readonly merge: MergeFunction = async (current, base, target, conflicts) =>
    this.#storesBlobs
      ? mergeFile(current, base, target, { gitOptions: this.store.getGitOptions(), blobStore: this.#blobs, conflicts })
      : { problem: "plan.checkpoints is false, so no copies are stored" };

  async isCommitted(path: string): Promise<boolean> {
    const snapshot = await this.takeSnapshot({ hashesOnly: true });
    const hasHead = snapshot.repositories.get(findRepositoryDirectory(snapshot, path) ?? "")?.head !== undefined;
    const isIgnored = getUnseenReason(snapshot, path) !== undefined || snapshot.files.get(path)?.kind === "uncopied";
    return hasHead && !isIgnored && !snapshot.dirty.has(path);
  }

  async findMissingBlobs(states: readonly FileState[]): Promise<Set<FileState>> {
    const ids = [...new Set(states.flatMap((state) => ("id" in state ? state.id : [])))];
    const blobs = readBlobs(ids, this.store.getGitOptions());
    const missing = new Set<string>();
    for (const id of ids) if (!(await blobs.next()).value) missing.add(id);
    return new Set(states.filter((state) => "id" in state && missing.has(state.id)));
  }

  /** Yields the bytes of each blob in `ids`, or undefined if it is missing or corrupt. */
  readBlobContents(ids: readonly string[]): AsyncGenerator<Buffer | undefined, void> {
    return readBlobs(ids, this.store.getGitOptions());
  }

  async readTexts(states: readonly FileContent[]): Promise<(string | undefined)[]> {
    const texts: (string | undefined)[] = [];
    for await (const bytes of this.readBlobContents(states.map(({ id }) => id))) texts.push(bytes?.toString("latin1"));
    return texts;
  }

  async storeText(template: FileContent, text: string): Promise<FileContent> {
    const bytes = Buffer.from(text, "latin1");
    const state = { ...template, id: computeBlobId(bytes) };
    await this.#blobs.add([{ state, bytes }]);
    return state;
  }

  /** The results have display paths. */
  computeFileDiffs(differences: readonly FileDifference[], detail: DiffDetail): Promise<FileDiff[]> {
    const displayed = differences.map((difference) => ({
      ...difference,
      path: this.scope.toDisplayPath(difference.path),
    }));
    return computeFileDiffs(displayed, this.#storesBlobs ? detail : "names", this.store.getGitOptions());
  }

  /** `log` supplies the recorded owners, hard links and directory permissions. */
  async writeChanges(changes: readonly FileTransition[], log: readonly Operation[]): Promise<WriteResult> {
    const directoryModes = new Map(log.flatMap((operation) => Object.entries(operation.folders ?? {})));
    const storeCreatedAt = await this.store.getCreationTime();
    return writeFiles(changes, {
      scope: this.scope,
      gitOptions: this.store.getGitOptions(),
      directoryModes,
      storeCreatedAt,
      identities: new IdentityHistory(log),
    });
  }

  /** Adds to `operation` the permissions and owners of the directories that writing it may remove. */
  addDirectoryMetadata(operation: Operation): Operation {
    const { changes } = operation;
    const inspector = new FileInspector(this.scope.root);
    for (const { path } of changes) inspector.stat(path);
    this.#permissions.recordDirectories(inspector);
    const directoryModes = this.#permissions.getAncestorModes(changes);
    return {
      ...operation,
      changes: changes.map((change) => this.#permissions.addIdentity(change)),
      folders: directoryModes,
    };
  }

  /** Removes the temporary files and completes the in-place writes that a crash left while writing `changes`. */
  async recoverInterruptedWrite(changes: readonly FileTransition[]): Promise<void> {
    await removeTemporaryFiles(this.scope.root, changes);
    await completePartialWrites(changes, { scope: this.scope, gitOptions: this.store.getGitOptions() });
  }

  /** Creates the store if needed. Resolves to the blob store, or to undefined if `storesBlobs` is false. */
  async #openStore(): Promise<BlobStore | undefined> {
    if (await this.store.ensureExists()) for (const cache of [this.#blobs, this.#manifests]) cache.resetCache();
    return this.#storesBlobs ? this.#blobs : undefined;
  }

  /** Ignores failures: undo reports the missing blobs. */
  async #importObjects(states: readonly FileState[], alternates: readonly string[]): Promise<void> {
    const ids = states.flatMap((state) => ("id" in state ? state.id : []));
    if (this.#storesBlobs) await this.#blobs.importObjects(ids, alternates).catch(() => undefined);
  }
}
