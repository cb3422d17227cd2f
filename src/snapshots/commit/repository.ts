// Reads the state of the project's repository that a commit depends on.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import { runGitText, splitNulTerminated, tryRunGit } from "../git.ts";
import { runUserGit } from "./user-git.ts";

/** An entry of a tree or of the index. The mode of an absent one is all zeros. */
export interface GitEntry {
  readonly mode: string;
  readonly id: string;
}

export interface EntryChange {
  readonly before: GitEntry;
  readonly after: GitEntry;
}

export interface Repository {
  readonly root: string;
  readonly gitDirectory: string;
  readonly branch?: string;
  /** Undefined on an unborn branch. */
  readonly head?: string;
  /** `head`, or the empty tree. */
  readonly base: string;
}

const OPERATION_MARKERS = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase or git am",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
};
/** Keeps a command line below Windows's limit of 32,767 characters. */
const MAX_PATHSPEC_LENGTH = 16_000;

export const isAbsentEntry = ({ mode }: GitEntry): boolean => Number(mode) === 0;
export const isSameEntry = (a: GitEntry, b: GitEntry): boolean => a.mode === b.mode && a.id === b.id;
export const createAbsentEntry = ({ base }: Repository): GitEntry => ({ mode: "000000", id: "0".repeat(base.length) });

/** Returns no pathspec, which matches every file, if `paths` do not fit on a command line. */
export const toPathspecs = (paths: readonly string[]): readonly string[] =>
  paths.join(" ").length > MAX_PATHSPEC_LENGTH ? [] : paths;

/** Formats the input of `git update-index -z --index-info`. */
export function formatIndexInfo(entries: Iterable<readonly [string, GitEntry]>): string {
  return Array.from(entries, ([path, { mode, id }]) => `${mode} ${id}\t${path}\0`).join("");
}

/** Rejects if `root` is not the top level of a repository, or if an operation such as a merge is in progress. */
export async function openRepository(root: string): Promise<Repository> {
  const query = async (...args: string[]): Promise<string | undefined> =>
    (await tryRunGit(args, { cwd: root }))?.slice(0, -1);
  const [paths, head, ref] = await Promise.all([
    query("rev-parse", "--show-toplevel", "--absolute-git-dir"),
    query("rev-parse", "--quiet", "--verify", "HEAD"),
    query("symbolic-ref", "--quiet", "HEAD"),
  ]);
  const [top, gitDirectory] = paths?.split("\n") ?? [];
  if (!top || !gitDirectory || resolveSymlinks(top) !== root)
    throw new Error("the build was not recorded in a git repository");
  // The reftable backend stores CHERRY_PICK_HEAD and REVERT_HEAD as refs, and not as files.
  const usesReftable = existsSync(join(gitDirectory, "reftable"));
  for (const [name, operation] of Object.entries(OPERATION_MARKERS)) {
    const isRef = usesReftable && name.endsWith("_HEAD");
    if (existsSync(join(gitDirectory, name)) || (isRef && (await query("rev-parse", "--quiet", "--verify", name))))
      throw new Error(`${operation} is in progress. Finish or abort it first`);
  }
  const base = head ?? (await runGitText(["hash-object", "-t", "tree", "--stdin"], { cwd: root })).trim();
  return { root, gitDirectory, branch: ref?.replace("refs/heads/", ""), head, base };
}

/** Returns the files among `paths` that HEAD has. */
export async function readHeadEntries(
  { root, base }: Repository,
  paths: readonly string[],
): Promise<Map<string, GitEntry>> {
  const args = ["--literal-pathspecs", "ls-tree", "-r", "-z", base, "--", ...toPathspecs(paths)];
  const requested = new Set(paths);
  const entries = new Map<string, GitEntry>();
  for (const record of paths.length > 0 ? splitNulTerminated(await runUserGit(args, { cwd: root })) : []) {
    const [, mode = "", id = "", path = ""] = /^(\d+) blob (\w+)\t(.*)$/s.exec(record) ?? [];
    if (requested.has(path)) entries.set(path, { mode, id });
  }
  return entries;
}

export function readStagedChanges({ root, base }: Repository): Promise<Map<string, EntryChange>> {
  return readRawDiff(root, "diff-index", "--cached", "--ita-invisible-in-index", base);
}

export async function readRawDiff(root: string, command: string, ...args: string[]): Promise<Map<string, EntryChange>> {
  const options = ["-r", "-z", "--no-renames", "--ignore-submodules=none"];
  const fields = splitNulTerminated(await runUserGit([command, ...options, ...args, "--"], { cwd: root }));
  const changes = new Map<string, EntryChange>();
  for (let index = 0; index < fields.length; index += 2) {
    const [oldMode = "", mode = "", oldId = "", id = "", status] = fields[index]?.slice(1).split(" ") ?? [];
    const path = fields[index + 1] ?? "";
    if (status === "U") throw new Error(`${path} has an unresolved conflict. Resolve it first`);
    changes.set(path, { before: { mode: oldMode, id: oldId }, after: { mode, id } });
  }
  return changes;
}
