import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

/** Linux's limit, beyond which path resolution fails with ELOOP. */
const MAX_SYMLINKS = 40;

/** Resolves all symlinks in the absolute path `file`, which need not exist. Share `cache` to avoid repeated lookups. */
export function resolveSymlinks(file: string, cache: Map<string, string> = new Map()): string {
  let remainingSymlinks = MAX_SYMLINKS;
  const resolveCached = (path: string): string => cache.getOrInsertComputed(path, resolveUncached);
  // Test for existence first: a plan can list thousands of new files, and creating an error is slower than a stat.
  const resolveUncached = (path: string): string => {
    const realPath = existsSync(path) ? tryRead(() => realpathSync.native(path)) : undefined;
    if (realPath !== undefined || dirname(path) === path) return realPath ?? path;
    const entry = join(resolveCached(dirname(path)), basename(path));
    const target = tryRead(() => lstatSync(entry, { throwIfNoEntry: false }) && readlinkSync(entry));
    if (target === undefined || remainingSymlinks-- <= 0) return entry;
    // Avoid `path.resolve`, which would collapse `..` against a directory that may itself be a symlink.
    return resolveCached(isAbsolute(target) ? target : dirname(entry) + sep + target);
  };
  return resolveCached(file);
}

function tryRead(read: () => string | undefined): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
