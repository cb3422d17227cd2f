// A rename replaces a file's inode, and with it the owner and the hard links. These functions preserve both.
import type { Stats } from "node:fs";
import { chmod, type FileHandle, lchown, lstat, open, rename, stat, writeFile } from "node:fs/promises";
import { withTempFile } from "./atomic-write.ts";

/** Returns `uid:gid`. */
export const getFileOwner = ({ uid, gid }: Stats): string => `${uid}:${gid}`;

/** Returns whether `path` has `owner` afterwards. Only root can set another user, so the group is also tried alone. */
export async function trySetOwner(path: string, owner: string): Promise<boolean> {
  const hasOwner = async (): Promise<boolean> => getFileOwner(await lstat(path)) === owner;
  if (await hasOwner()) return true;
  const [uid = -1, gid = -1] = owner.split(":").map(Number);
  await lchown(path, uid, gid)
    .catch(() => lchown(path, -1, gid))
    .catch(() => undefined);
  return hasOwner();
}

/**
 * Writes `bytes` into the existing inode of `file`. A failed write is rolled back. A crash can leave a partial write,
 * which `isPartialOverwrite` recognizes.
 */
export async function overwriteInPlace(file: string, bytes: Buffer): Promise<void> {
  await using handle = await open(file, "r+");
  const previous = await handle.readFile();
  try {
    await writeFromStart(handle, bytes);
  } catch (error) {
    await writeFromStart(handle, previous);
    throw error;
  }
}

/** Returns whether `current` is a non-empty prefix of `target` followed by the remaining bytes of `previous`. */
export function isPartialOverwrite(current: Buffer, previous: Buffer, target: Buffer): boolean {
  const mismatchIndex = current.findIndex((byte, index) => byte !== target[index]);
  const writtenLength = mismatchIndex < 0 ? current.length : mismatchIndex;
  return (
    current.length >= previous.length &&
    !current.equals(previous) &&
    current.subarray(writtenLength).equals(previous.subarray(writtenLength))
  );
}

/** Replaces the content of the existing `file`: atomically, unless that would lose its owner or a hard link. */
export async function replaceFileContent(file: string, bytes: Buffer): Promise<void> {
  const stats = await stat(file);
  await withTempFile(file, async (temporaryFile) => {
    await writeFile(temporaryFile, bytes, { mode: stats.mode, flush: true });
    if (stats.nlink > 1 || !(await trySetOwner(temporaryFile, getFileOwner(stats))))
      return overwriteInPlace(file, bytes);
    // The umask applied at creation. Some file systems have no permissions.
    await chmod(temporaryFile, stats.mode).catch(() => undefined);
    await rename(temporaryFile, file);
  });
}

async function writeFromStart(handle: FileHandle, bytes: Buffer): Promise<void> {
  for (let offset = 0; offset < bytes.length;)
    offset += (await handle.write(bytes, offset, bytes.length - offset, offset)).bytesWritten;
  await handle.truncate(bytes.length);
}
