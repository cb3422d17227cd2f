import type { PlannedFile } from "./files.ts";

export interface ScopeComparison {
  /** Changed files that match no planned path. */
  readonly unplanned: string[];
  /** Required planned paths that match no changed file. */
  readonly untouched: string[];
}

/** A planned path, split into segments that may contain wildcards. */
interface PathPattern {
  readonly path: string;
  readonly segments: readonly string[];
  /** True if the pattern starts at the project root. Otherwise `math.ts` also matches `src/utils/math.ts`. */
  readonly isAnchored: boolean;
}

const ABSOLUTE_PATH = /^(?:[A-Za-z]:)?\//;
const TOP_LEVEL_DIRECTORY = /^(?:src|packages|apps)\//;
/** Captures the last path segment, unless it contains a wildcard or is `.`, `..` or `~`. */
const LAST_LITERAL_NAME = /(?:^|[/\\])(?!(?:\.\.?|~)[/\\]?$)([^/\\*?]+)[/\\]?$/;

/** `root` is the absolute project path. `file` is a POSIX path relative to `root`, or absolute if outside it. */
export function createPlannedFilePredicate(planned: readonly PlannedFile[], root: string): (file: string) => boolean {
  const findMatchingPaths = createPlannedPathMatcher(planned, root);
  return (file) => findMatchingPaths(file).length > 0;
}

/** Returns a function that lists the paths in `planned` that match `file`. */
export function createPlannedPathMatcher(planned: readonly PlannedFile[], root: string): (file: string) => string[] {
  // Index by last segment and compile lazily: this runs on every tool call, and a plan can list thousands of paths.
  const index = Map.groupBy(planned, ({ path }) => LAST_LITERAL_NAME.exec(path)?.[1] ?? "*");
  const patterns = new Map<string, PathPattern[]>();
  const getPatternsByName = (name: string): PathPattern[] =>
    patterns.getOrInsertComputed(name, () => compilePatterns(index.get(name) ?? [], root));
  return (file) => {
    const segments = splitPath(file);
    return [...new Set(["*", ...segments])]
      .flatMap((segment) => (index.has(segment) ? getPatternsByName(segment) : []))
      .filter((pattern) => matchesPattern(pattern, segments, ABSOLUTE_PATH.test(file)))
      .map(({ path }) => path);
  };
}

export function compareScope(
  planned: readonly PlannedFile[],
  changed: readonly string[],
  root: string,
): ScopeComparison {
  const findMatchingPaths = createPlannedPathMatcher(planned, root);
  const requiredFiles = planned.filter(({ mentioned }) => !mentioned);
  const untouched = new Set(compilePatterns(requiredFiles, root).map(({ path }) => path));
  const unplanned: string[] = [];
  for (const file of new Set(changed)) {
    const paths = findMatchingPaths(file);
    for (const path of paths) untouched.delete(path);
    if (paths.length === 0) unplanned.push(file);
  }
  return { unplanned, untouched: removeAbbreviatedPaths([...untouched]) };
}

function compilePatterns(planned: readonly PlannedFile[], root: string): PathPattern[] {
  const rootSegments = splitPath(root);
  return planned.flatMap((file) => compileFilePatterns(file, rootSegments));
}

/** Splits `path` into segments. The first segment of an absolute POSIX path is "". */
function splitPath(path: string): string[] {
  return path.split(/[/\\]/).filter((segment, index) => segment !== "." && (segment !== "" || index === 0));
}

function compileFilePatterns({ path, exact }: PlannedFile, root: readonly string[]): PathPattern[] {
  const createAnchored = (segments: readonly string[]): PathPattern => ({ path, segments, isAnchored: true });
  const segments = splitPath(path);
  // The core does not know the home directory, so `~` matches any directory.
  if (segments[0] === "~")
    return [createAnchored(["", "**", ...segments.slice(1)]), ...compileHomePatterns(path, segments, root)];
  if (!ABSOLUTE_PATH.test(path) && !segments.includes("..") && segments.length > 0) {
    return [{ path, segments, isAnchored: exact === true || TOP_LEVEL_DIRECTORY.test(path) }];
  }

  const absolute = resolveSegments(ABSOLUTE_PATH.test(path) ? [] : root, segments);
  const isInProject = root.every((segment, index) => segment === absolute[index]);
  // Ignore a reference to the project root, which would put every file in scope.
  if (isInProject) return absolute.length > root.length ? [createAnchored(absolute.slice(root.length))] : [];
  // `/src/a.ts` may also be intended as relative to the project root.
  return path.startsWith("/")
    ? [createAnchored(absolute), createAnchored(absolute.slice(1))]
    : [createAnchored(absolute)];
}

/** Maps `~/code/app/a.ts` to the project file `a.ts` if `root` ends with `code/app`. */
function compileHomePatterns(path: string, [, ...segments]: readonly string[], root: readonly string[]): PathPattern[] {
  const suffixes = root.map((_, start) => root.slice(start));
  const commonSegments = suffixes.find(
    (suffix) => suffix.length < segments.length && suffix.every((name, index) => name === segments[index]),
  );
  return commonSegments ? [{ path, segments: segments.slice(commonSegments.length), isAnchored: true }] : [];
}

function resolveSegments(base: readonly string[], segments: readonly string[]): string[] {
  const resolved = [...base];
  for (const segment of segments) {
    if (segment !== "..") resolved.push(segment);
    else if (resolved.length > 1) resolved.pop();
  }
  return resolved;
}

function matchesPattern({ segments, isAnchored }: PathPattern, file: readonly string[], isExternal: boolean): boolean {
  if (isExternal && !isAnchored) return false;
  // Any pattern may denote a directory and so matches its descendants, except that `src/*` matches one level.
  const pattern = [...(isAnchored ? [] : ["**"]), ...segments, ...(segments.at(-1) === "*" ? [] : ["**"])];
  return matchesWildcards(pattern, file, "**", (glob, name) =>
    matchesWildcards(glob, name, "*", (expected, character) => expected === "?" || expected === character),
  );
}

/** Backtracks only to the last `star`, which avoids the exponential worst case of a regular expression. */
function matchesWildcards(
  pattern: ArrayLike<string>,
  subject: ArrayLike<string>,
  star: string,
  matchesElement: (expected: string, actual: string) => boolean,
): boolean {
  let retry: { patternIndex: number; subjectIndex: number } | undefined;
  for (let patternIndex = 0, subjectIndex = 0; patternIndex < pattern.length || subjectIndex < subject.length;) {
    const [expected, actual] = [pattern[patternIndex], subject[subjectIndex]];
    if (expected === star) retry = { patternIndex: ++patternIndex, subjectIndex };
    else if (expected !== undefined && actual !== undefined && matchesElement(expected, actual))
      [patternIndex, subjectIndex] = [patternIndex + 1, subjectIndex + 1];
    else if (retry && retry.subjectIndex < subject.length)
      [patternIndex, subjectIndex] = [retry.patternIndex, ++retry.subjectIndex];
    else return false;
  }
  return true;
}

/** Removes each path that is a suffix of another, so that `auth.ts` and `src/auth.ts` are reported once. */
function removeAbbreviatedPaths(paths: readonly string[]): string[] {
  const suffixes = new Set(
    paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1))),
  );
  return paths.filter((path) => !suffixes.has(path));
}
