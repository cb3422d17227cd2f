// Stats and reads project files. Synchronous I/O is several times faster for many small files.
import { createHash } from "node:crypto";
import { constants, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { FileIdentity } from "../core/operations/file-identity.ts";
import { type SkipReason, SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import {
  ABSENT_FILE,
  EXECUTABLE_MODE,
  FILE_MODE,
  type FileContent,
  type FileState,
  LINK_MODE,
} from "../core/state/operation.ts";
import { getFileOwner } from "../fs/file-identity.ts";

export type StatResult = Stats | "absent" | "unreadable";

export interface FileBlob {
  readonly state: FileContent;
  readonly bytes: Buffer;
}

/** A file's state, with `bytes` if the content was just read. */
export type FileReadResult = FileBlob | { readonly state: FileState; readonly bytes?: undefined };

/** The entry names of each directory, by its path from the root. */
export type DirectoryListings = Map<string, ReadonlySet<string>>;

const YIELD_INTERVAL_MS = 8;

/** Stats paths without following symlinks, as git does. It caches directories, so create one per scan. */
export class FileInspector {
  readonly root: string;
  /** The cached stats of each traversed directory. */
  readonly directories = new Map<string, StatResult>();
  readonly #listings: DirectoryListings;

  /** Inspectors that share `listings` read each directory only once. */
  constructor(root: string, listings: DirectoryListings = new Map()) {
    this.root = root;
    this.#listings = listings;
  }

  stat(path: string): StatResult {
    const parent = posix.dirname(path);
    if (parent !== ".") {
      const parentStats = this.directories.get(parent) ?? this.stat(parent);
      this.directories.set(parent, parentStats);
      if (typeof parentStats === "string") return parentStats;
      if (!parentStats.isDirectory()) return "absent";
    }
    try {
      return lstatSync(join(this.root, path), { throwIfNoEntry: false }) ?? "absent";
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "ENAMETOOLONG" ? "absent" : "unreadable";
    }
  }

  /** Like `stat`, but `button.ts` does not match `Button.ts` on a case-insensitive file system. */
  statCaseSensitive(path: string): StatResult {
    const stats = this.stat(path);
    return typeof stats === "string" || this.#matchesCaseOnDisk(path) ? stats : "absent";
  }

  /** Returns the ctime of `path`, or of its nearest existing ancestor. */
  getChangeTime(path: string): number {
    const stats = this.stat(path);
    if (typeof stats !== "string") return stats.ctimeMs;
    return path === "." ? Number.NaN : this.getChangeTime(posix.dirname(path));
  }

  #matchesCaseOnDisk(path: string): boolean {
    const parent = posix.dirname(path);
    try {
      // On macOS, git and the file system use different Unicode normalization forms.
      const entries =
        this.#listings.get(parent) ?? new Set(readdirSync(join(this.root, parent)).map((name) => name.normalize()));
      this.#listings.set(parent, entries);
      return entries.has(posix.basename(path).normalize()) && (parent === "." || this.#matchesCaseOnDisk(parent));
    } catch {
      // If the directory cannot be listed, assume that the case matches.
      return true;
    }
  }
}

export function readFileState(file: string, stats: StatResult): FileReadResult {
  if (stats === "unreadable") return createUncopiedResult("unreadable");
  if (stats === "absent" || stats.isDirectory()) return { state: ABSENT_FILE };
  if (!stats.isFile() && !stats.isSymbolicLink()) return createUncopiedResult("special");
  if (stats.size > SNAPSHOT_LIMITS.maxFileBytes) return createUncopiedResult("size", stats);
  try {
    return readFileBlob(file, stats);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT"
      ? { state: ABSENT_FILE }
      : createUncopiedResult("unreadable", stats);
  }
}

/** `stamp` omits the ctime and inode, which change when a backup or a hard link is created. */
export function createUncopiedResult(reason: SkipReason, stats?: Stats): FileReadResult {
  return { state: { kind: "uncopied", why: reason, stamp: stats ? `${stats.size} ${stats.mtimeMs}` : "" } };
}

function readFileBlob(file: string, stats: Stats): FileBlob {
  if (stats.isSymbolicLink()) {
    const bytes = readlinkSync(file, "buffer");
    return { bytes, state: { kind: "content", id: computeBlobId(bytes), mode: LINK_MODE, owner: getFileOwner(stats) } };
  }
  // The file may have become a symlink or FIFO since `lstat`. Node accepts numeric flags, although its types do not.
  const flag = (constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK) as unknown as string;
  const bytes = readFileSync(file, { flag });
  const mode = stats.mode & 0o100 ? EXECUTABLE_MODE : FILE_MODE;
  return {
    bytes,
    state: {
      kind: "content",
      id: computeBlobId(bytes),
      mode,
      permissions: stats.mode & 0o777,
      ...getFileIdentity(stats),
    },
  };
}

export function getFileIdentity(stats: Stats): FileIdentity {
  return { owner: getFileOwner(stats), ...(stats.isFile() && stats.nlink > 1 && { linkedInode: stats.ino }) };
}

export const formatBlobHeader = (bytes: Buffer): string => `blob ${bytes.length}\0`;

export function computeBlobId(bytes: Buffer, algorithm: "sha1" | "sha256" = "sha1"): string {
  return createHash(algorithm).update(formatBlobHeader(bytes)).update(bytes).digest("hex");
}

/** The signature changes with every write, except for two writes within one timestamp tick. */
export const getStatSignature = ({ size, mtimeMs, ctimeMs, ino }: Stats): string =>
  `${size} ${mtimeMs} ${ctimeMs} ${ino}`;

/** Returns undefined if `file` is missing or inaccessible. Git skips such files too. */
export function tryStat(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Returns "" if `file` is missing or inaccessible. */
export function getFileSignature(file: string): string {
  const stats = tryStat(file);
  return stats ? getStatSignature(stats) : "";
}

/** A file modified within the last timestamp tick can change again without changing its stat signature. */
export const isPastRacyWindow = ({ ctimeMs }: Stats, now: number): boolean =>
  now - ctimeMs > (ctimeMs % 10 === 0 ? 2000 : 50);

/** Calls `callback` for each item, and yields to the event loop every `YIELD_INTERVAL_MS`. */
export async function forEachYielding<Item>(
  items: Iterable<Item>,
  callback: (item: Item) => Promise<void> | void,
): Promise<void> {
  let yieldAt = performance.now() + YIELD_INTERVAL_MS;
  for (const item of items) {
    const pending = callback(item);
    if (pending) await pending;
    if (performance.now() < yieldAt) continue;
    await setImmediate();
    yieldAt = performance.now() + YIELD_INTERVAL_MS;
  }
}

export function* splitIntoBatches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
