// Runs `git commit` on a temporary index, and then updates the user's index to the new HEAD.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { getErrorMessage } from "../../core/text.ts";
import { writeFileAtomic } from "../../fs/atomic-write.ts";
import { createExecutableResolver } from "../../fs/executables.ts";
import { identifyChildProcess, isProcessAlive } from "../../fs/processes.ts";
import { runGitText } from "../git.ts";
import type { SnapshotStore } from "../store.ts";
import { readFlaggedPaths, restoreFlags, type TaggedPath, waitForIndexLock } from "./git-index.ts";
import {
  type EntryChange,
  formatIndexInfo,
  type GitEntry,
  isSameEntry,
  openRepository,
  type Repository,
  readRawDiff,
  readStagedChanges,
} from "./repository.ts";
import { runUserGit } from "./user-git.ts";

export interface CommitRequest {
  readonly message: string;
  /** The entries to commit. */
  readonly entries: ReadonlyMap<string, GitEntry>;
  /** The user's staged changes. */
  readonly staged: ReadonlyMap<string, EntryChange>;
  /** For each file that is both staged and committed, its index entry after the commit. */
  readonly rebased: ReadonlyMap<string, GitEntry>;
}

export interface CreatedCommit {
  readonly id: string;
  readonly subject: string;
  readonly rewrittenPaths: readonly string[];
  /** The error that prevented updating the user's index. `recoverInterruptedCommit` retries. */
  readonly indexError?: string;
}

/** Saved before HEAD can move, so that a later process can update the index. */
interface CommitRecord {
  readonly repository: Repository;
  readonly entries: [string, GitEntry][];
  readonly staged: [string, EntryChange][];
  readonly rebased: [string, GitEntry][];
  readonly flaggedPaths: readonly TaggedPath[];
}

/**
 * HEAD and the index cannot change atomically, so one detached process changes both, and a kill of Pi does not
 * separate them. As an alias it runs in git's own shell, on Windows too. `$1` is git and `$2` the record's directory.
 */
const COMMIT_ALIAS =
  '!f() { GIT_INDEX_FILE="$2/index" "$1" commit --quiet --file "$2/message" >"$2/output" 2>&1 && ' +
  '"$1" update-index -z --index-info <"$2/index-info" 2>/dev/null; }; f';
const MAX_OUTPUT_LINES = 40;

const getRecordDirectory = (store: SnapshotStore): string => join(store.directory, "commit");

export const hasCommitRecord = (store: SnapshotStore): boolean => existsSync(getRecordDirectory(store));

/** Rejects with git's output if the commit fails. HEAD and the index are then unchanged. */
export async function createCommit(
  repository: Repository,
  store: SnapshotStore,
  request: CommitRequest,
): Promise<CreatedCommit> {
  const { root, gitDirectory, base } = repository;
  const { message, entries, staged, rebased } = request;
  const [directory, indexFile] = [getRecordDirectory(store), join(gitDirectory, "index")];
  await waitForIndexLock(repository);
  if (existsSync(directory)) throw new Error("An earlier git commit is still running. Wait for it to end.");
  const flaggedPaths = await readFlaggedPaths([...entries.keys()], { cwd: root });
  const record: CommitRecord = {
    repository,
    entries: [...entries],
    staged: [...staged],
    rebased: [...rebased],
    flaggedPaths,
  };
  mkdirSync(directory, { mode: 0o700 });
  let failure: string | undefined;
  try {
    // A copy keeps the stat cache and the sparse-checkout flags. Its mtime identifies racily clean entries.
    if (existsSync(indexFile))
      cpSync(indexFile, join(directory, "index"), { preserveTimestamps: true, dereference: true });
    const indexOptions = { cwd: root, env: { GIT_INDEX_FILE: join(directory, "index") } };
    await runUserGit(["read-tree", "--reset", "-i", "--no-recurse-submodules", base], indexOptions);
    await runUserGit(["update-index", "-z", "--index-info"], { ...indexOptions, input: formatIndexInfo(entries) });
    await restoreFlags(flaggedPaths, indexOptions);
    writeFileSync(join(directory, "message"), `${message}\n`);
    writeFileSync(join(directory, "index-info"), formatIndexInfo(new Map([...entries, ...rebased])));
    await writeFileAtomic(join(directory, "record.json"), JSON.stringify(record), 0o600);
    const gitPath = createExecutableResolver(root).resolve("git");
    const settings = [`alias.pi-plan-commit=${COMMIT_ALIAS}`, ...(await getMessageSettings(message, root))];
    await runUserGit([...settings.flatMap((setting) => ["-c", setting]), "pi-plan-commit", gitPath, directory], {
      cwd: root,
      onDetached: (pid) => writeFileSync(join(directory, "process.json"), JSON.stringify(identifyChildProcess(pid))),
    });
  } catch (error) {
    const output = stripVTControlCharacters(readOptionalFile(join(directory, "output")) ?? getErrorMessage(error));
    failure = `git commit failed:\n${output.trim().split("\n").slice(-MAX_OUTPUT_LINES).join("\n") || "It printed no message."}`;
  }
  const commit = await completeCommit(record, directory, failure === undefined);
  if (!commit) throw new Error(failure ?? "A hook moved HEAD. Check git log and git status.");
  return commit;
}

/** Returns the overrides that preserve `message`: UTF-8 encoding, and no stripping of lines such as "#12 Fix it". */
async function getMessageSettings(message: string, root: string): Promise<string[]> {
  const stripped = await runUserGit(["stripspace", "--strip-comments"], { cwd: root, input: message });
  return ["i18n.commitEncoding=UTF-8", ...(stripped.trim() === message.trim() ? [] : ["commit.cleanup=whitespace"])];
}

/** Updates the index after a commit whose processes were killed. No-op if no commit exists or it is still running. */
export async function recoverInterruptedCommit(store: SnapshotStore, root: string): Promise<void> {
  const directory = getRecordDirectory(store);
  if (!existsSync(directory)) return;
  const gitProcess = readOptionalFile(join(directory, "process.json"));
  if (gitProcess && isProcessAlive(JSON.parse(gitProcess))) return;
  const saved = readOptionalFile(join(directory, "record.json"));
  if (saved === undefined) return rmSync(directory, { recursive: true, force: true });
  const record: CommitRecord = JSON.parse(saved);
  await completeCommit({ ...record, repository: { ...record.repository, root } }, directory, false);
}

/** Resolves to the commit if HEAD is the child of the recorded HEAD. Removes the record once the index matches it. */
async function completeCommit(
  record: CommitRecord,
  directory: string,
  isIndexUpdated: boolean,
): Promise<CreatedCommit | undefined> {
  const { root, base, head: oldHead = "", branch } = record.repository;
  const repository = await openRepository(root);
  const { head: id } = repository;
  const logArguments = ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%P%n%s", "HEAD", "--"];
  const [parent, subject = ""] = id ? (await runGitText(logArguments, { cwd: root })).split("\n") : [];
  let commit: CreatedCommit | undefined;
  if (id && parent === oldHead && repository.branch === branch) {
    const committed = await readRawDiff(root, "diff-tree", base, id);
    const entries = new Map(record.entries);
    const rewrittenPaths = [...new Set([...entries.keys(), ...committed.keys()])].filter((path) => {
      const [proposed, actual] = [entries.get(path), committed.get(path)?.after];
      return !proposed || !actual || !isSameEntry(proposed, actual);
    });
    commit = { id, subject, rewrittenPaths };
    const hasOutdatedEntries = !isIndexUpdated || rewrittenPaths.length > 0;
    try {
      if (hasOutdatedEntries || record.flaggedPaths.length > 0) await waitForIndexLock(repository);
      if (hasOutdatedEntries) await updateOutdatedEntries(record, repository, committed);
      await restoreFlags(record.flaggedPaths, { cwd: root });
    } catch (error) {
      return { ...commit, indexError: getErrorMessage(error) };
    }
  }
  rmSync(directory, { recursive: true, force: true });
  return commit;
}

/** `repository` has the new HEAD, and `committed` its changes. An entry that was staged since `record` is kept. */
async function updateOutdatedEntries(
  record: CommitRecord,
  repository: Repository,
  committed: ReadonlyMap<string, EntryChange>,
): Promise<void> {
  const [entries, staged, rebased] = [new Map(record.entries), new Map(record.staged), new Map(record.rebased)];
  const updates = new Map<string, GitEntry>();
  for (const [path, { before: headEntry, after: indexEntry }] of await readStagedChanges(repository)) {
    const matchesIndex = (entry: GitEntry | undefined): boolean =>
      entry !== undefined && isSameEntry(entry, indexEntry);
    const isOutdated =
      matchesIndex(entries.get(path)) || (!staged.has(path) && matchesIndex(committed.get(path)?.before));
    const rebasedEntry = rebased.get(path);
    if (isOutdated) updates.set(path, headEntry);
    else if (rebasedEntry && matchesIndex(staged.get(path)?.after)) updates.set(path, rebasedEntry);
  }
  await runUserGit(["update-index", "-z", "--index-info"], { cwd: repository.root, input: formatIndexInfo(updates) });
}

function readOptionalFile(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
