// Detects whether a planned path has changed, by content hash or, as a fallback, by modification time.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { glob, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { resolvePath } from "../fs/canonical-paths.ts";

const MAX_HASHED_BYTES = 8 * 1024 * 1024;
const MAX_SCANNED_ENTRIES = 5_000;

const isGlob = (plannedPath: string): boolean => /[*?]/.test(plannedPath);

/** Returns the content hash, "absent", or `undefined` for a directory, a glob, or a large or unreadable file. */
export async function computeFileFingerprint(plannedPath: string, cwd: string): Promise<string | undefined> {
  const file = resolvePath(plannedPath, cwd);
  if (isGlob(plannedPath)) return undefined;
  if (!existsSync(file)) return "absent";
  try {
    const stats = await stat(file);
    if (!stats.isFile() || stats.size > MAX_HASHED_BYTES) return undefined;
    return createHash("sha256")
      .update(await readFile(file))
      .digest("hex");
  } catch {
    return undefined;
  }
}

/** Returns whether `plannedPath`, or an entry in that directory or glob, is newer than `timeMs`. False if missing. */
export async function isModifiedAfter(timeMs: number, plannedPath: string, cwd: string): Promise<boolean> {
  const file = resolvePath(plannedPath, cwd);
  const stats = await stat(file).catch(() => undefined);
  if (stats && stats.mtimeMs > timeMs) return true;
  if (stats ? !stats.isDirectory() : !isGlob(plannedPath)) return false;

  const [pattern, directory] = stats ? ["**", file] : [plannedPath, cwd];
  const exclude = (entry: string): boolean => path.basename(entry) === "node_modules";
  let scannedCount = 0;
  for await (const entry of glob(pattern, { cwd: directory, exclude })) {
    const entryStats = await stat(path.resolve(directory, entry)).catch(() => undefined);
    if (entryStats && entryStats.mtimeMs > timeMs) return true;
    if (++scannedCount === MAX_SCANNED_ENTRIES) break;
  }
  return false;
}
