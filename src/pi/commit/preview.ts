// Reads the repository state, and calls the core to compute the contents of each commit.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { getFileHistories, omitPermissions, proposeCommits } from "../../core/operations/commit.ts";
import { createIdempotentMerge } from "../../core/operations/idempotent-merge.ts";
import type { SkippedFile } from "../../core/operations/undo.ts";
import { formatCommitMessage } from "../../core/report/commit-message.ts";
import { type CommitPreview, getCommitVerdictLabel, type PreviewCommit } from "../../core/report/commit-preview.ts";
import { ABSENT_FILE, type FileState, isSameState } from "../../core/state/operation.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import { EntryConverter } from "../../snapshots/commit/convert.ts";
import { type Repository, readHeadEntries } from "../../snapshots/commit/repository.ts";
import { runUserGit } from "../../snapshots/commit/user-git.ts";
import { splitNulTerminated } from "../../snapshots/git.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { getAncestorDirectories } from "../../snapshots/snapshot.ts";
import { findIgnoredFiles } from "../recording/ignored-files.ts";

export async function createCommitPreview(
  plan: PlanWithBuild,
  snapshots: SnapshotService,
  repository: Repository,
  bySteps: boolean,
): Promise<CommitPreview> {
  const { scope } = snapshots;
  const merge = createIdempotentMerge(snapshots);
  const histories = getFileHistories(plan.log, true);
  const skippedFiles: SkippedFile[] = plan.build.unlogged?.map(({ path, why }) => ({ path, reason: why })) ?? [];
  const skipFile = (path: string, reason: string): void =>
    void skippedFiles.push({ path: scope.toDisplayPath(path), reason });

  const paths = [...histories.keys()].sort().filter((path) => {
    const nested = getAncestorDirectories(path).find(
      (directory) => directory && existsSync(join(scope.root, directory, ".git")),
    );
    if (nested) skipFile(path, `belongs to the repository in ${scope.toDisplayPath(nested)}`);
    return !nested;
  });
  const [headEntries, currentStates] = await Promise.all([
    readHeadEntries(repository, paths),
    snapshots.readStates(paths),
  ]);
  const newPaths = paths.filter((path) => !headEntries.has(path) && currentStates.get(path)?.kind !== "absent");
  const ignoredPaths = await findIgnoredFiles(newPaths, snapshots, scope.root);
  const headStates = await new EntryConverter(repository, snapshots, histories).toStates(headEntries);
  const files = paths.flatMap((path) => {
    const current = omitPermissions(currentStates.get(path) ?? ABSENT_FILE);
    if (!ignoredPaths.has(path) && current.kind !== "unseen")
      return { path, current, head: headStates.get(path) ?? ABSENT_FILE };
    skipFile(path, ignoredPaths.has(path) ? "ignored by git" : "unreadable");
    return [];
  });

  const commits: PreviewCommit[] = [];
  for (const commit of await proposeCommits({ ...plan, files, bySteps, merge })) {
    const previewFiles = commit.files.map((file) => ({ ...file, displayPath: scope.toDisplayPath(file.path) }));
    const lineCounts = new Map<string, PreviewCommit["files"][number]["lines"]>();
    for (const [source, group] of Map.groupBy(commit.files, (file) => file.source))
      for (const { path, lines } of await snapshots.computeFileDiffs(group, "counts"))
        lineCounts.set(`${source} ${path}`, lines);
    commits.push({
      scope: commit.scope,
      message: formatCommitMessage(plan, commit.scope, commits.length === 0),
      files: previewFiles.map((file) => ({ ...file, lines: lineCounts.get(`${file.source} ${file.displayPath}`) })),
    });
  }
  return {
    branch: repository.branch,
    verdict: getCommitVerdictLabel(plan),
    commits,
    skippedFiles,
    checkedStates: await findCheckedStates(plan, snapshots, files),
  };
}

async function findCheckedStates(
  { build: { verification } }: PlanWithBuild,
  snapshots: SnapshotService,
  files: readonly { path: string; head: FileState; current: FileState }[],
): Promise<CommitPreview["checkedStates"]> {
  if (!verification) return new Map();
  const { scope } = snapshots;
  const states = new Map<string, FileState | undefined>();
  for (const { path, head, current } of files) if (!isSameState(head, current)) states.set(path, current);
  for (const path of verification.changedSince) states.set(path, undefined);

  const checked = verification.snapshot
    ? await snapshots.loadSnapshot(verification.snapshot).catch(() => undefined)
    : undefined;
  const otherPaths = new Set(checked?.dirty).difference(new Set(files.map(({ path }) => path)));
  if (otherPaths.size > 0) {
    // The user may have committed some of `otherPaths` since the checks.
    const args = ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
    for (const record of splitNulTerminated(await runUserGit(args, { cwd: scope.root }))) {
      const path = record.slice(3);
      if (otherPaths.has(path) || checked?.repositories.has(`${path}/`)) states.set(path, undefined);
    }
  }
  return new Map([...states].map(([path, state]) => [scope.toDisplayPath(path), state]));
}
