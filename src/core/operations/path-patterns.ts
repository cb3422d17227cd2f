import { createPlannedPathMatcher } from "../document/scope.ts";

/** A file path, directory path or glob from a tool call's arguments. */
export interface PathPattern {
  readonly path: string;
  /** The argument may not be a path (`test` in `npm test`), so it matches a file but never a directory. */
  readonly fileOnly?: boolean;
}

export const isGlob = ({ path, fileOnly }: PathPattern): boolean => !fileOnly && /[*?]/.test(path);

/** Returns a predicate for paths that match `pathPatterns`. Both are relative to the recording root. */
export function createPathMatcher(pathPatterns: readonly PathPattern[]): (path: string) => boolean {
  const exact = new Set(pathPatterns.map(({ path }) => path));
  const directories = pathPatterns.filter((name) => !name.fileOnly && !isGlob(name)).map(({ path }) => `${path}/`);
  const globs = pathPatterns
    .filter(isGlob)
    .map(({ path }) => ({ path: `${path}/**`, exact: true, isNew: false, mentioned: false }));
  const findMatchingGlobs = createPlannedPathMatcher(globs, "/");
  return (path) =>
    exact.has(path) ||
    directories.some((directory) => path.startsWith(directory)) ||
    (globs.length > 0 && findMatchingGlobs(path).length > 0);
}
