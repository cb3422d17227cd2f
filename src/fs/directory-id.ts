import { statSync } from "node:fs";
import { computeShortHash } from "./hash.ts";

/** Returns an id that is stable across renames of `directory`. Requires a birth time, because inodes are reused. */
export function getDirectoryId(directory: string): string | undefined {
  const stats = statSync(directory, { bigint: true, throwIfNoEntry: false });
  return stats?.birthtimeNs ? computeShortHash(`${stats.ino} ${stats.birthtimeNs}`, 12) : undefined;
}
