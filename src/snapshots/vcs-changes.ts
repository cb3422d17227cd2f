// Collects the possible VCS-induced changes of each file, for core/operations/vcs-attribution.ts to subtract.
import { join } from "node:path";
import {
  type CallChange,
  type ContentStore,
  subtractVcsChanges,
  type VcsChange,
} from "../core/operations/vcs-attribution.ts";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { ABSENT_FILE, type FileState, type FileTransition, type StashedChange } from "../core/state/operation.ts";
import type { BlobStore } from "./blob-store.ts";
import { computeBlobId, type FileBlob, splitIntoBatches } from "./files.ts";
import { type GitOptions, getObjectSizes, tryRunGit } from "./git.ts";
import { readBlobs } from "./read-blobs.ts";
import { type FreshSnapshot, findRepositoryDirectory, type Snapshot } from "./snapshot.ts";
import { type HistoryStep, readVcsHistory } from "./vcs-history.ts";

export interface CallChanges {
  readonly changes: CallChange[];
  readonly committed: boolean;
  readonly stashed: StashedChange[];
  readonly droppedStashes: string[];
}

export interface SnapshotInterval {
  readonly earlier: Snapshot;
  readonly later: FreshSnapshot;
  /** Returns whether git reported `path` as unmodified at the start of the interval. */
  wasClean(path: string): boolean;
  readonly mentionsStash: boolean;
  /** Copies into the store the blobs of `changes` that exist only in the project's commits. */
  importContents(changes: readonly FileTransition[]): Promise<void>;
}

/** A file's state in the two revisions of a step. The object ids are from the project, and may be SHA-256. */
type TreeChange = Pick<FileTransition, "before" | "after">;
type StepChange = TreeChange & Pick<HistoryStep, "cause" | "isSparse">;

/** A changed file, with its possible VCS-induced changes. */
interface Candidate {
  readonly change: FileTransition;
  readonly vcsChanges: readonly VcsChange[];
}

/** The number of files whose versions are held in memory together. */
const BATCH_SIZE = 100;

export class VcsChangeFinder {
  readonly #store: ContentStore;
  readonly #blobStore: BlobStore | undefined;
  /** The diffs of the latest history's steps. The newest stash entry is a step of every call. */
  #diffCache = new Map<string, ReadonlyMap<string, TreeChange>>();

  /** If `blobStore` is undefined, only whole-file changes are recognized as VCS-induced. */
  constructor(store: ContentStore, blobStore: BlobStore | undefined) {
    this.#store = store;
    this.#blobStore = blobStore;
  }

  async excludeVcsChanges(changes: readonly FileTransition[], interval: SnapshotInterval): Promise<CallChanges> {
    const { earlier, later, mentionsStash } = interval;
    const remainders = new Map<string, CallChange | undefined>(changes.map((change) => [change.path, change]));
    const changesByRepository = Map.groupBy(changes, ({ path }) => findRepositoryDirectory(later, path));
    const stashed: StashedChange[] = [];
    const droppedStashes: string[] = [];
    let committed = false;
    for (const [directory, after] of later.repositories) {
      const before = earlier.repositories.get(directory);
      if (!before) continue;
      const options = { cwd: join(later.root, directory) };
      const history = await readVcsHistory(before, after, mentionsStash, options);
      committed ||= history.committed;
      droppedStashes.push(...history.droppedStashes);
      const repositoryChanges = changesByRepository.get(directory);
      if (!repositoryChanges) continue;

      const steps = await this.#readDiffs(history.steps, options);
      const candidates: Candidate[] = [];
      for (const change of repositoryChanges) {
        const wasClean = interval.wasClean(change.path);
        const stepChanges = steps.flatMap(({ cause, isSparse, diff }) => {
          const treeChange = diff.get(change.path.slice(directory.length));
          return treeChange && (!isSparse || wasClean) ? { ...treeChange, cause, isSparse } : [];
        });
        const vcsChanges = stepChanges.flatMap(({ cause, isSparse, before, after }) =>
          cause && (!isSparse || change.before.kind === "absent") ? { cause, before, after } : [],
        );
        if (wasClean && !later.dirty.has(change.path) && isCheckoutOnly(change, stepChanges))
          remainders.delete(change.path);
        else if (vcsChanges.length > 0) candidates.push({ change, vcsChanges });
      }
      for (const batch of splitIntoBatches(candidates, BATCH_SIZE)) {
        await interval.importContents(batch.map(({ change }) => change));
        for (const { change, vcsChanges } of await this.#importVersions(batch, options)) {
          const result = await subtractVcsChanges(change, vcsChanges, this.#store);
          remainders.set(change.path, result.remainder);
          stashed.push(...result.stashed);
        }
      }
    }
    return { changes: [...remainders.values().filter((change) => !!change)], committed, stashed, droppedStashes };
  }

  async #readDiffs(
    steps: readonly HistoryStep[],
    options: GitOptions,
  ): Promise<(HistoryStep & { diff: ReadonlyMap<string, TreeChange> })[]> {
    const previousDiffs = this.#diffCache;
    this.#diffCache = new Map();
    return Array.fromAsync(steps, async (step) => {
      const key = step.range.join(" ");
      const diff = previousDiffs.get(key) ?? (await readTreeDiff(step.range, options));
      this.#diffCache.set(key, diff);
      return { ...step, diff };
    });
  }

  /** Copies git's versions of each file into the store, under the store's ids and with the file's line endings. */
  async #importVersions(candidates: readonly Candidate[], options: GitOptions): Promise<Candidate[]> {
    const versions = candidates.flatMap(({ vcsChanges }) => vcsChanges.flatMap(({ before, after }) => [before, after]));
    const ids = [...new Set(versions.flatMap((state) => ("id" in state ? state.id : [])))];
    // A partial clone may lack a blob, which makes some versions of git fail.
    const sizes = await getObjectSizes(ids, options).catch(() => []);
    const smallIds = ids.filter((_, index) => (sizes[index] ?? 0) <= SNAPSHOT_LIMITS.maxFileBytes);
    const blobList = await Array.fromAsync(readBlobs(smallIds, options));
    const blobs = new Map(smallIds.map((id, index) => [id, blobList[index]]));
    const diskStates = candidates.flatMap(({ change }) => [change.before, change.after].filter((each) => "id" in each));
    const diskTexts = await this.#store.readTexts(diskStates);
    const crlfStates = new Set<FileState>(diskStates.filter((_, index) => hasOnlyCrlf(diskTexts[index] ?? "")));

    const importedBlobs: FileBlob[] = [];
    const imported = candidates.map(({ change, vcsChanges }) => {
      const usesCrlf = crlfStates.has(change.before) || crlfStates.has(change.after);
      const importState = (state: FileState): FileState => {
        if (state.kind !== "content") return state;
        const blob = blobs.get(state.id);
        if (!blob) return { kind: "uncopied", why: blobs.has(state.id) ? "unreadable" : "size", stamp: state.id };
        const id = computeBlobId(blob);
        const isOnDisk = [change.before, change.after].some((each) => "id" in each && each.id === id);
        const bytes =
          usesCrlf && !isOnDisk ? Buffer.from(blob.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1") : blob;
        const copy = { state: { ...state, id: computeBlobId(bytes) }, bytes };
        importedBlobs.push(copy);
        return copy.state;
      };
      return {
        change,
        vcsChanges: vcsChanges.map((each) => ({
          ...each,
          before: importState(each.before),
          after: importState(each.after),
        })),
      };
    });
    await this.#blobStore?.add(importedBlobs);
    return imported;
  }
}

const hasOnlyCrlf = (text: string): boolean => text.includes("\r\n") && !/(?<!\r)\n|\0/.test(text);

/**
 * Returns whether only a checkout changed a file that is unmodified in both snapshots. File contents are not read,
 * so the result is also valid if a filter such as LFS makes the file differ from its blob.
 */
function isCheckoutOnly(change: FileTransition, stepChanges: readonly StepChange[]): boolean {
  const [first] = stepChanges.filter(({ cause }) => cause?.kind === "checkout");
  if (!first || stepChanges.some(({ cause }) => !cause)) return false;
  // A checkout silently overwrites an ignored file, which git never reports as modified.
  return first.isSparse || first.before.kind === "content" || change.before.kind === "absent";
}

/** Returns an empty map if a revision does not exist, such as the third parent of most stash entries. */
async function readTreeDiff(range: readonly string[], options: GitOptions): Promise<Map<string, TreeChange>> {
  const output = (await tryRunGit(["diff-tree", "-r", "-z", "--no-renames", ...range, "--"], options)) ?? "";
  const toState = (mode: string = "", id: string = ""): FileState =>
    /^0+$/.test(mode) ? ABSENT_FILE : { kind: "content", id, mode };
  return new Map(
    output
      .matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)
      .map(([, beforeMode, afterMode, beforeId, afterId, name = ""]) => [
        name,
        { before: toState(beforeMode, beforeId), after: toState(afterMode, afterId) },
      ]),
  );
}
