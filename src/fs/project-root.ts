import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** Returns the real path of the repository root that contains `cwd`, or of `cwd` if there is no repository. */
export function findProjectRoot(cwd: string): string {
  const start = realpathSync(cwd);
  for (let directory = start; directory !== dirname(directory); directory = dirname(directory)) {
    if (existsSync(join(directory, ".git"))) return directory;
  }
  return start;
}
