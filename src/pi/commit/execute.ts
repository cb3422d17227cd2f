// Creates the confirmed commits in order, and stops at the first commit that git rejects.
import { getFileHistories, rebaseStagedState } from "../../core/operations/commit.ts";
import { createIdempotentMerge } from "../../core/operations/idempotent-merge.ts";
import { tryMerge } from "../../core/operations/replay-changes.ts";
import type { CommitReport, PreviewCommit } from "../../core/report/commit-preview.ts";
import type { OperationLog } from "../../core/state/log.ts";
import { ABSENT_FILE, type FileState, type FileTransition, isSameState } from "../../core/state/operation.ts";
import { getErrorMessage } from "../../core/text.ts";
import { EntryConverter } from "../../snapshots/commit/convert.ts";
import {
  createAbsentEntry,
  isSameEntry,
  openRepository,
  type Repository,
  readHeadEntries,
  readStagedChanges,
} from "../../snapshots/commit/repository.ts";
import { type CreatedCommit, createCommit } from "../../snapshots/commit/transaction.ts";
import type { SnapshotService } from "../../snapshots/index.ts";

/** `previewed` is the repository state from when `commits` were computed. */
export async function executeCommits(
  commits: readonly PreviewCommit[],
  previewed: Repository,
  log: OperationLog,
  snapshots: SnapshotService,
): Promise<CommitReport> {
  const { scope, store } = snapshots;
  const merge = createIdempotentMerge(snapshots);
  const histories = getFileHistories(log, false);
  const converter = new EntryConverter(previewed, snapshots, getFileHistories(log, true));
  const created: CreatedCommit[] = [];
  const stagedConflictPaths = new Set<string>();
  const getRewrittenPaths = (): Set<string> => new Set(created.flatMap(({ rewrittenPaths }) => rewrittenPaths));

  async function makeCommit({ message, files: selectedFiles }: PreviewCommit): Promise<void> {
    const repository = await openRepository(scope.root);
    if (repository.head !== (created.at(-1)?.id ?? previewed.head) || repository.branch !== previewed.branch)
      throw new Error("HEAD moved after the commits were proposed.");
    // The last entry per path applies: a file's unsure entry follows its regular entry and includes those changes.
    const targets = new Map(selectedFiles.map((file) => [file.path, file]));
    const [headEntries, staged] = await Promise.all([
      readHeadEntries(repository, [...targets.keys()]),
      readStagedChanges(repository),
    ]);
    const headStates = await converter.toStates(headEntries);
    const rewrittenPaths = getRewrittenPaths();
    const files: FileTransition[] = [];
    for (const { path, before, after } of targets.values()) {
      const head = headStates.get(path) ?? ABSENT_FILE;
      // Preserve the changes that a git hook made in an earlier commit.
      const merged = rewrittenPaths.has(path) ? await tryMerge(head, before, after, merge) : undefined;
      files.push({ path, before: head, after: merged ?? after });
    }
    const entries = await converter.toEntries(files, headEntries);
    for (const [path, entry] of entries)
      if (isSameEntry(entry, headEntries.get(path) ?? createAbsentEntry(repository))) entries.delete(path);
    if (entries.size === 0) return;

    const stagedEntries = new Map(
      [...staged].flatMap(([path, { after }]) => (entries.has(path) ? [[path, after]] : [])),
    );
    const stagedStates = await converter.toStates(stagedEntries);
    const rebasedFiles: FileTransition[] = [];
    const conflictPaths: string[] = [];
    for (const file of files) {
      const { path } = file;
      const before: FileState | undefined = stagedStates.get(path);
      if (!before) continue;
      const after = await rebaseStagedState(before, file, histories.get(path) ?? [], merge);
      if (!after) conflictPaths.push(path);
      else if (!isSameState(before, after)) rebasedFiles.push({ path, before, after });
    }
    const rebased = new Map([...stagedEntries, ...(await converter.toEntries(rebasedFiles, stagedEntries))]);
    const commit = await createCommit(repository, store, { message, entries, staged, rebased });
    created.push(commit);
    for (const path of conflictPaths) stagedConflictPaths.add(path);
    if (commit.indexError) throw new Error(`The index is not updated yet: ${commit.indexError}`);
  }

  let error: string | undefined;
  try {
    for (const commit of commits) await makeCommit(commit);
  } catch (cause) {
    error = getErrorMessage(cause);
  }
  const toDisplayPaths = (paths: Iterable<string>): string[] => Array.from(paths, (path) => scope.toDisplayPath(path));
  return {
    commits: created.map(({ id, subject }) => ({ id, subject })),
    rewrittenPaths: toDisplayPaths(getRewrittenPaths()),
    stagedConflictPaths: toDisplayPaths(stagedConflictPaths),
    error,
  };
}
