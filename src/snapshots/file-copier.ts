import { join } from "node:path";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { type FileContent, type FileState, isSameState } from "../core/state/operation.ts";
import type { BlobStore } from "./blob-store.ts";
import {
  createUncopiedResult,
  type FileBlob,
  type FileReadResult,
  forEachYielding,
  getStatSignature,
  isPastRacyWindow,
  readFileState,
  type StatResult,
} from "./files.ts";

const MAX_BUFFERED_BYTES = 16 * 1024 * 1024;

export interface CopyRequest {
  /** Ordered by priority, highest first. */
  readonly files: ReadonlyMap<string, StatResult>;
  /** If undefined, files are only hashed. */
  readonly blobStore: BlobStore | undefined;
  /** Returns whether the snapshot's size and time limits apply to `path`. */
  isOptional(path: string): boolean;
  /** The file states of the baseline snapshot. */
  readonly earlier?: ReadonlyMap<string, FileState>;
}

/** Copies files into the blob store, and skips those whose stat signature is unchanged. */
export class FileCopier {
  readonly #root: string;
  readonly #cache = new Map<string, { readonly signature: string; readonly state: FileContent }>();
  /** The stat signatures of files that exceeded a snapshot's limits. Later snapshots skip them while unchanged. */
  readonly #overBudgetFiles = new Map<string, string>();

  constructor(root: string) {
    this.#root = root;
  }

  get currentBlobIds(): Set<string> {
    return new Set([...this.#cache.values()].map(({ state }) => state.id));
  }

  /** A failure to store a blob is ignored, because its hash still detects changes. */
  async copyFiles({ files, blobStore, isOptional, earlier }: CopyRequest): Promise<Map<string, FileState>> {
    const start = Date.now();
    let bytesLeft = SNAPSHOT_LIMITS.maxSnapshotBytes;

    const read = (path: string, stats: StatResult): FileReadResult => {
      const readFromDisk = (): FileReadResult => readFileState(join(this.#root, path), stats);
      if (typeof stats === "string" || stats.isDirectory() || stats.size > SNAPSHOT_LIMITS.maxFileBytes)
        return readFromDisk();
      const [before, cached, statSignature] = [earlier?.get(path), this.#cache.get(path), getStatSignature(stats)];
      // An unchanged file without a blob must stay `uncopied`, or it would compare as changed.
      if (before?.kind === "uncopied" && isSameState(before, createUncopiedResult(before.why, stats).state))
        return { state: before };
      if (cached?.signature === statSignature && (!blobStore || blobStore.has(cached.state.id))) return cached;
      if (before?.kind !== "content" && isOptional(path)) {
        if (
          this.#overBudgetFiles.get(path) === statSignature ||
          stats.size > bytesLeft ||
          Date.now() - start > SNAPSHOT_LIMITS.copyTimeoutMs
        ) {
          this.#overBudgetFiles.set(path, statSignature);
          return createUncopiedResult("budget", stats);
        }
        bytesLeft -= stats.size;
      }
      const result = readFromDisk();
      if (result.bytes)
        this.#cache.set(path, { signature: isPastRacyWindow(stats, start) ? statSignature : "", state: result.state });
      return result;
    };

    const states = new Map<string, FileState>();
    const buffered: FileBlob[] = [];
    let bufferedBytes = 0;
    const flush = async (): Promise<void> => {
      bufferedBytes = 0;
      await blobStore?.add(buffered.splice(0)).catch(() => undefined);
    };
    await forEachYielding(files, ([path, stats]) => {
      const result = read(path, stats);
      states.set(path, result.state);
      if (!result.bytes || !blobStore) return undefined;
      buffered.push(result);
      bufferedBytes += result.bytes.length;
      return bufferedBytes > MAX_BUFFERED_BYTES ? flush() : undefined;
    });
    await flush();
    return states;
  }
}
