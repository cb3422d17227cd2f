// Writes to a temporary sibling file and renames it, so that a crash or a full disk cannot leave a partial file.
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { constants, copyFile, link, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";

const TEMP_FILE_PREFIX = ".pi-plan-draft-";

const createTempPath = (file: string): string => path.join(path.dirname(file), TEMP_FILE_PREFIX + randomUUID());

/** Returns whether `file` is a temporary file of this module, such as one left by a crash. */
export function isTempFile(file: string): boolean {
  return path.basename(file).startsWith(TEMP_FILE_PREFIX);
}

/** Calls `callback` with an unused path in the directory of `file`, and removes that path afterwards. */
export async function withTempFile(file: string, callback: (tempFile: string) => Promise<void>): Promise<void> {
  const tempFile = createTempPath(file);
  try {
    await callback(tempFile);
  } finally {
    await rm(tempFile, { force: true });
  }
}

/** Replaces the content of `file` with `data`. On failure, `file` is unchanged. */
export function writeFileAtomic(file: string, data: string | Buffer, mode?: number): Promise<void> {
  return withTempFile(file, async (tempFile) => {
    await writeFile(tempFile, data, { mode, flush: true });
    await rename(tempFile, file);
  });
}

/** Like `writeFileAtomic`, but without fsync, so a power failure can empty `file`. Use it for reproducible data. */
export function writeFileAtomicSync(file: string, data: string, mode?: number): void {
  const tempFile = createTempPath(file);
  try {
    writeFileSync(tempFile, data, { mode });
    renameSync(tempFile, file);
  } finally {
    rmSync(tempFile, { force: true });
  }
}

/** Creates `file` with `text`, or resolves to `false` if it exists. On failure, `file` is not created. */
export async function createFileAtomic(file: string, text: string): Promise<boolean> {
  try {
    await withTempFile(file, async (tempFile) => {
      await writeFile(tempFile, text, { flush: true });
      // Unlike `rename`, `link` never replaces a file. FAT and some network file systems do not support hard links.
      await link(tempFile, file).catch(() => copyFile(tempFile, file, constants.COPYFILE_EXCL));
    });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  }
}
