import { dirname, join, relative } from "node:path";
import { getPlannedFiles } from "../../core/operations/attribution.ts";
import type { PathPattern } from "../../core/operations/path-patterns.ts";
import { getBuildOperations, getChangedPaths } from "../../core/state/log.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import { resolvePath } from "../../fs/canonical-paths.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import type { RecordingScope } from "../../snapshots/scope.ts";

/** Converts `patterns` to recorded paths. Omits the cwd and the root, which only specify a working directory. */
export function toRecordedPatterns(
  patterns: readonly PathPattern[],
  scope: RecordingScope,
  cwd: string,
): PathPattern[] {
  const realCwd = resolveSymlinks(cwd);
  return patterns.flatMap((pattern) => {
    const file = pattern.path.startsWith("file://") ? cwd : resolvePath(pattern.path, cwd);
    // Include both paths: `rm` acts on a symlink, and `>` on its target.
    const resolvedPaths = new Set([
      join(resolveSymlinks(dirname(file)), relative(dirname(file), file)),
      resolveSymlinks(file),
    ]);
    if (resolvedPaths.has(realCwd)) return [];
    return [...resolvedPaths]
      .flatMap((resolvedPath) => scope.toRecordedPath(resolvedPath) || [])
      .map((path) => ({ ...pattern, path }));
  });
}

/** Caches the symlink resolution of the planned paths per approval. */
const plannedPatternCache = new WeakMap<object, readonly PathPattern[]>();

/** Returns the planned and changed paths, which every snapshot includes even if git ignores them. */
export function getTrackedPatterns({ build, log }: PlanWithBuild, scope: RecordingScope, cwd: string): PathPattern[] {
  // Git lists no files if the cwd is the home directory or above, so planned directories are then also included.
  const fileOnly = scope.fullyRecordedDirectory !== undefined;
  const approval = build.files ?? build.steps;
  const planned = plannedPatternCache.getOrInsertComputed(approval, () =>
    toRecordedPatterns(
      getPlannedFiles(build).map(({ path }) => ({ path, fileOnly })),
      scope,
      cwd,
    ),
  );
  const changedPaths = getChangedPaths(getBuildOperations(log));
  for (const { path } of planned) changedPaths.delete(path);
  return [...planned, ...[...changedPaths].map((path) => ({ path, fileOnly: true }))];
}
