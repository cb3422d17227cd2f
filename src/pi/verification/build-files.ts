// Reads the files that differ because of the build.
import path from "node:path";
import { revertChanges } from "../../core/operations/inverse-merge.ts";
import { getActiveBuildChanges, groupByPath, type LoggedChange } from "../../core/state/log.ts";
import { type FileState, isSameState } from "../../core/state/operation.ts";
import type { Build, PlanWithBuild } from "../../core/state/state.ts";
import { getNoChangesReason } from "../../core/verification/no-changes.ts";
import { findTestOnlyFollowUpChanges } from "../../core/verification/test-files/follow-up-test-changes.ts";
import { findWorktreeCwd } from "../../fs/canonical-paths.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { readPlanFile } from "../../storage/plan-file.ts";
import { withCurrentLog } from "../recording/changes.ts";
import type { VerificationDependencies } from "./dependencies.ts";

export interface FileVersions {
  /** Relative to the recording root. */
  readonly path: string;
  readonly current: FileState;
  readonly earlier: FileState;
}

interface BuildFile extends FileVersions {
  /** `unrelated`: only requests outside the build changed this test or configuration file. */
  readonly owner: "build" | "unsure" | "unrelated";
}

export interface BuildFiles {
  readonly build: Build;
  readonly snapshots: SnapshotService;
  readonly files: readonly BuildFile[];
  /** Oldest first. Unlike `files`, includes files that were reverted to their original content. */
  readonly changes: readonly LoggedChange[];
  readonly currentStates: ReadonlyMap<string, FileState>;
}

/** Resolves to `undefined` if the operation log cannot be read. */
export function readBuildFiles(
  dependencies: VerificationDependencies,
  plan: PlanWithBuild,
): Promise<BuildFiles | undefined> {
  return withCurrentLog(dependencies, plan, async ({ log, build = plan.build }, snapshots) => {
    const { own, unsure } = getActiveBuildChanges(log);
    const changes = [...own, ...unsure, ...findTestOnlyFollowUpChanges(log)].sort((a, b) => a.logIndex - b.logIndex);
    const [ownPaths, unsurePaths] = [groupByPath(own), groupByPath(unsure)];
    const changesByPath = groupByPath(changes);
    const currentStates = await snapshots.readStates([...changesByPath.keys()]);
    const files: BuildFile[] = [];
    for (const [path, fileChanges] of changesByPath) {
      const [current, first] = [currentStates.get(path), fileChanges[0]];
      if (!current || !first) continue;
      // Later edits to the build's own lines count as part of the build.
      const { state, problem } = await revertChanges(current, fileChanges, snapshots.merge);
      const earlier = problem ? first.before : state;
      const owner = ownPaths.has(path) ? "build" : unsurePaths.has(path) ? "unsure" : "unrelated";
      if (!isSameState(current, earlier)) files.push({ path, current, earlier, owner });
    }
    return { build, snapshots, files, changes, currentStates };
  }).catch(() => undefined);
}

export function haveOwnFilesChanged(before: BuildFiles | undefined, after: BuildFiles | undefined): boolean {
  if (!before || !after) return false;
  const ownFiles = before.files.filter(({ owner }) => owner === "build");
  const states = new Map(
    after.files.flatMap(({ path, current, owner }) => (owner === "build" ? [[path, current]] : [])),
  );
  return (
    ownFiles.length !== states.size ||
    ownFiles.some(({ path, current }) => !isSameState(current, states.get(path) ?? { kind: "absent" }))
  );
}

export function findNoChangesReason(
  plan: PlanWithBuild,
  { build, files, snapshots }: BuildFiles,
  cwd: string,
): Promise<string | undefined> {
  return getNoChangesReason(
    { ...plan, build },
    {
      attributedPaths: files.flatMap((file) =>
        file.owner === "build" ? snapshots.scope.toDisplayPath(file.path) : [],
      ),
      hasUnattributedChanges: files.some(({ owner }) => owner === "unsure"),
      readPlanText: async (file) => (await readPlanFile(path.resolve(cwd, file))).text,
    },
  );
}

/** Returns the counterpart of `cwd` in each worktree that the build has changed. */
export function findChangedWorktrees({ build, files, snapshots }: BuildFiles, cwd: string): string[] {
  // Creating a worktree inside the project usually adds a line to its .gitignore.
  const loggedFiles = files.filter(({ path, owner }) => owner === "build" && path !== ".gitignore");
  const paths = [
    ...loggedFiles.map((file) => snapshots.scope.toDisplayPath(file.path)),
    ...(build.unlogged ?? []).map((file) => file.at ?? file.path),
  ];
  const directories = new Set(paths.map((file) => path.dirname(path.resolve(cwd, file))));
  return [...new Set(directories.values().flatMap((directory) => [findWorktreeCwd(directory, cwd) ?? []].flat()))];
}
