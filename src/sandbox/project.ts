import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { getRelativePathInside } from "../fs/paths.ts";

/** Returns the real path of `path` if it is absolute, exists and is outside `project`. */
export function resolveOutsideProject(project: string, path: string): string | undefined {
  if (!isAbsolute(path) || !existsSync(path)) return undefined;
  const real = realpathSync(path);
  return getRelativePathInside(project, real) === undefined ? real : undefined;
}
