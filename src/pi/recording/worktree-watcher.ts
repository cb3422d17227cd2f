// Detects the files that a call changes in sibling worktrees, which snapshots do not cover.

import { lstatSync } from "node:fs";
import path from "node:path";
import { isUnrecordedChangeInBuild } from "../../core/operations/attribution.ts";
import type { FileChange } from "../../core/state/changes.ts";
import { canonicalizePath, listExternalWorktrees, toProjectPath } from "../../fs/canonical-paths.ts";
import { runGitText, splitNulTerminated, tryRunGit } from "../../snapshots/git.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import type { LogWriter } from "./log-writer.ts";

interface WorktreeState {
  /** The stat signature of each modified, deleted or untracked file. */
  readonly dirtyFiles: ReadonlyMap<string, string>;
  /** The commits that were made in this worktree, according to its reflog. */
  readonly commits: ReadonlySet<string>;
}

const NEW_WORKTREE: WorktreeState = { dirtyFiles: new Map(), commits: new Set() };

/**
 * Call before a tool runs with `input`. Resolves to a function to call afterwards, which saves an `unlogged` event for
 * the changes in each external worktree that `input` names or the call created. Other worktrees may be in use by
 * someone else, and are not inspected. Neither function rejects.
 */
export async function watchExternalWorktrees(
  { session, turn, dispatcher }: RecordingDependencies,
  writer: LogWriter,
  planId: string,
  input: object,
): Promise<() => Promise<void>> {
  const { cwd } = session.ctx;
  const logFailure = (error: unknown): void => writer.logRecordingFailure(planId, error);
  try {
    const existingWorktrees = listExternalWorktrees(cwd);
    // The project's own path may contain the name of a worktree.
    const inputText = Object.values(input).join(" ").replaceAll(`${cwd}/`, "").replaceAll(`${cwd} `, "");
    const tokens = new Set(inputText.split(/[\s/\\'"=;&|(),]+/));
    const isNamed = (worktree: string): boolean =>
      path
        .basename(worktree)
        .split(" ")
        .every((token) => tokens.has(token));
    const before = new Map<string, WorktreeState>();
    for (const worktree of existingWorktrees.filter(isNamed)) before.set(worktree, await readWorktreeState(worktree));

    const saveChanges = async (): Promise<void> => {
      if (!isUnrecordedChangeInBuild(writer.getPlan(planId), turn.getState().request)) return;
      for (const worktree of listExternalWorktrees(cwd)) {
        const state = existingWorktrees.includes(worktree) ? before.get(worktree) : NEW_WORKTREE;
        const files = (state ? await findChangedFiles(worktree, state) : []).map((file) => toUnloggedChange(file, cwd));
        if (files.length > 0)
          dispatcher.dispatchOrDefer({ type: "unlogged", planId, files, why: "it is in another worktree" });
      }
    };
    return () => saveChanges().catch(logFailure);
  } catch (error) {
    return async () => logFailure(error);
  }
}

function toUnloggedChange(file: string, cwd: string): FileChange & { readonly at: string } {
  return { path: canonicalizePath(file, cwd), at: toProjectPath(file, cwd), kind: "modified" };
}

async function readWorktreeState(worktree: string): Promise<WorktreeState> {
  const options = { cwd: worktree };
  const [status, reflog] = await Promise.all([
    runGitText(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], options),
    tryRunGit(["reflog", "--no-show-signature", "--format=%H", "--grep-reflog=^commit"], options),
  ]);
  // An entry that ends in a slash is a nested repository, such as the project itself.
  const files = splitNulTerminated(status).flatMap((entry) => (entry.endsWith("/") ? [] : entry.slice("XY ".length)));
  return {
    dirtyFiles: new Map(files.map((file) => [file, getChangeSignature(path.join(worktree, file))])),
    commits: new Set(reflog?.match(/\w+/g)),
  };
}

function getChangeSignature(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.ctimeMs}` : "absent";
}

/** Returns the absolute paths of the files that were changed or committed in `worktree` since `before`. */
async function findChangedFiles(worktree: string, before: WorktreeState): Promise<string[]> {
  const after = await readWorktreeState(worktree);
  const newCommits = [...after.commits.difference(before.commits)];
  const committedFiles =
    newCommits.length > 0
      ? await runGitText(["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id"], {
          cwd: worktree,
          input: `${newCommits.join("\n")}\n`,
        })
      : "";
  const editedFiles = after.dirtyFiles
    .keys()
    .filter((file) => after.dirtyFiles.get(file) !== before.dirtyFiles.get(file));
  return [...new Set([...editedFiles, ...splitNulTerminated(committedFiles)])].map((file) => path.join(worktree, file));
}
