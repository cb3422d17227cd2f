import { lstatSync } from "node:fs";
import { resolvePath } from "../../fs/canonical-paths.ts";
import { getRelativePathInside } from "../../fs/paths.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import type { SandboxDirectories } from "../../sandbox/directories.ts";
import { findUnicodePathVariant } from "../runtime/tool-path.ts";

const SCRATCH_VARIABLE = /^@?\$(TMPDIR|\{TMPDIR\})(?=\/)/;

export function expandScratchVariable(path: string, scratch: string): string {
  return path.replace(SCRATCH_VARIABLE, () => scratch);
}

/** Returns the real path of `path` if writing to it affects only the scratch directory, and otherwise `undefined`. */
export function resolveScratchFile(path: unknown, cwd: string, directories: SandboxDirectories): string | undefined {
  const { scratch, networkCache } = directories;
  if (typeof path !== "string") return undefined;
  try {
    const file = resolveSymlinks(resolvePath(expandScratchVariable(path, scratch), cwd));
    if (!getRelativePathInside(scratch, file) || getRelativePathInside(networkCache, file) !== undefined)
      return undefined;
    if (findUnicodePathVariant(file)) return undefined;
    const stats = lstatSync(file, { throwIfNoEntry: false });
    // A file with `nlink` > 1 may have a hard link outside the scratch directory.
    return stats === undefined || (stats.isFile() && stats.nlink === 1) ? file : undefined;
  } catch {
    return undefined;
  }
}
