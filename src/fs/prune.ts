import { utimesSync } from "node:fs";
import { readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";

const EXPIRED_PREFIX = "expired-";

/** Sets the modification time of `path`, from which its retention period counts. Ignores a missing or read-only `path`. */
export function renewRetention(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // Reading a record must not fail because its time cannot be set.
  }
}

/** Removes the entries of `directory` that satisfy `isExpired`. Ignores errors; the next call retries. */
export async function pruneDirectory(directory: string, isExpired: (entry: string) => Promise<boolean>): Promise<void> {
  const removeEntry = (entry: string): Promise<void> => rm(entry, { recursive: true, force: true });
  const pruneEntry = async (name: string): Promise<void> => {
    const entry = join(directory, name);
    if (name.startsWith(EXPIRED_PREFIX)) return removeEntry(entry);
    if (!(await isExpired(entry))) return;
    // Rename first: a partially removed directory would appear both recently modified and corrupt.
    const renamedEntry = join(directory, EXPIRED_PREFIX + crypto.randomUUID());
    await rename(entry, renamedEntry);
    await removeEntry(renamedEntry);
  };
  await Promise.allSettled((await readdir(directory).catch(() => [])).map(pruneEntry));
}
