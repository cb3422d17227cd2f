// Reads the file contents from which the trial workspaces are made.
import { readFileSync } from "node:fs";
import path from "node:path";
import { findExecutedScripts } from "../../core/document/checks/scripts.ts";
import { createPlannedFilePredicate } from "../../core/document/scope.ts";
import { getPlannedFiles } from "../../core/operations/attribution.ts";
import { BLOB_MISSING, formatNoCopyReason, revertChanges } from "../../core/operations/inverse-merge.ts";
import { groupByPath } from "../../core/state/log.ts";
import { type FileState, isRestorable, isSameState } from "../../core/state/operation.ts";
import type { Build } from "../../core/state/state.ts";
import type { ChangedFile, WorkspaceFile } from "../../core/verification/test-files/classify-file.ts";
import { findRoleRule } from "../../core/verification/test-files/file-roles.ts";
import { findTestRevisions } from "../../core/verification/trials/test-revisions.ts";
import type { BuildChanges } from "../../core/verification/trials/trials.ts";
import { canonicalizePath } from "../../fs/canonical-paths.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { BuildFiles, FileVersions } from "./build-files.ts";

export interface TrialInput extends BuildChanges {
  /** The workspace's source directory. Paths are relative to it. */
  readonly project: string;
  readonly snapshots: SnapshotService;
  /** The changes since the approval. */
  readonly files: readonly ChangedFile[];
  toDisplayPath(path: string): string;
}

/** Rejects with the reason if no workspace can be made. */
export async function readTrialInput(buildFiles: BuildFiles, cwd: string): Promise<TrialInput> {
  const { build, snapshots, currentStates } = buildFiles;
  const { root, fullyRecordedDirectory: directory } = snapshots.scope;
  if (build.missed?.length) throw new Error("some of the build's changes were not recorded");
  if (directory === undefined) throw new Error("the project is the home directory");
  if (buildFiles.files.length === 0 && build.unlogged?.length)
    throw new Error("the changed files are outside the project");
  // An uncopied log or database that only changed while a command ran does not need to be restored.
  const needed = buildFiles.files.filter(
    ({ path, earlier, owner }) => owner === "build" || isRestorable(earlier) || isTestInput(path),
  );
  const outside = needed.find(({ path }) => !path.startsWith(directory));
  if (outside) throw new Error(`${outside.path} is outside the working directory`);

  const project = path.resolve(root, directory);
  const files = await readContents(needed, snapshots);
  const changes = buildFiles.changes.filter(({ path }) => path.startsWith(directory));
  const readChangesSince = async (logIndex: number): Promise<ChangedFile[]> => {
    const versions: FileVersions[] = [];
    for (const [path, fileChanges] of groupByPath(changes.filter((change) => change.logIndex >= logIndex))) {
      const current = currentStates.get(path);
      if (!current) continue;
      // Lines that the user edited afterwards are preserved.
      const { state: earlier } = await revertChanges(current, fileChanges, snapshots.merge);
      if (isRestorable(earlier) && !isSameState(current, earlier)) versions.push({ path, current, earlier });
    }
    const missingBlobs = await snapshots.findMissingBlobs(versions.map(({ earlier }) => earlier));
    return readContents(
      versions.filter(({ earlier }) => !missingBlobs.has(earlier)),
      snapshots,
    );
  };
  return {
    project,
    snapshots,
    files,
    checks: build.checks,
    isOtherTestFile: createCheckScriptPredicate(build, project, cwd),
    readChangesSince: (logIndex) => snapshots.enqueue(() => readChangesSince(logIndex)),
    findRevisions: (isTestPath) =>
      findTestRevisions(
        changes.filter(({ path }) => isTestPath(path.slice(directory.length))),
        build.commandLogIndexes ?? [],
        build.steps.flatMap(({ reportedAt }) => reportedAt ?? []),
      ),
    toDisplayPath: (file) => snapshots.scope.toDisplayPath(directory + file),
  };
}

/** Python recompiles its bytecode from the source, also in a test directory. */
const isTestInput = (path: string): boolean => findRoleRule(path) !== undefined && !path.includes("__pycache__/");

/** Returns a predicate for the scripts that a check runs and the plan does not name. They count as tests. */
function createCheckScriptPredicate(build: Build, project: string, cwd: string): (file: string) => boolean {
  const packageScripts = readPackageScripts(cwd);
  const scripts = build.checks
    .flatMap((check) => findExecutedScripts(check, packageScripts))
    .map((script) => path.posix.normalize(script).replace(/^(?:\.\.\/)+/, ""));
  const isPlanned = createPlannedFilePredicate(getPlannedFiles(build), cwd);
  return (file) =>
    scripts.some((script) => `/${file}`.endsWith(`/${script}`) || script === path.join(project, file)) &&
    !isPlanned(canonicalizePath(path.join(project, file), cwd));
}

function readPackageScripts(directory: string): Record<string, string> {
  try {
    const { scripts } = JSON.parse(new TextDecoder().decode(readFileSync(path.join(directory, "package.json"))));
    return Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
  } catch {
    return {};
  }
}

async function readContents(files: readonly FileVersions[], snapshots: SnapshotService): Promise<ChangedFile[]> {
  const ids = files.flatMap(({ current, earlier }) =>
    [current, earlier].flatMap((state) => ("id" in state ? state.id : [])),
  );
  const blobs = snapshots.readBlobContents(ids);
  const readContent = async (file: string, state: FileState): Promise<WorkspaceFile | undefined> => {
    if (state.kind === "absent") return undefined;
    if (!isRestorable(state)) throw new Error(`${file} cannot be reverted: ${formatNoCopyReason(state)}`);
    const { value: bytes } = await blobs.next();
    if (!bytes) throw new Error(`${file} cannot be reverted: ${BLOB_MISSING}`);
    return { bytes, mode: Number.parseInt(state.mode, 8) };
  };
  return Array.fromAsync(files, async ({ path, current, earlier }) => ({
    path: path.slice(snapshots.scope.fullyRecordedDirectory?.length),
    // A file that is too large to copy is only kept in a workspace or removed from it, and never read.
    current: isRestorable(current) ? await readContent(path, current) : { bytes: new Uint8Array(), mode: 0 },
    earlier: await readContent(path, earlier),
  }));
}
