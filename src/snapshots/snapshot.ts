import { createPathMatcher, type PathPattern } from "../core/operations/path-patterns.ts";
import type { SkipReason } from "../core/state/limits.ts";
import { ABSENT_FILE, type FileState } from "../core/state/operation.ts";

export interface Repository {
  readonly head?: string;
  /** The commit, and its object directory, that supplies every file missing from the snapshot's `files`. */
  readonly base?: { readonly commit: string; readonly objects: string };
  /** The repository's object directory. */
  readonly objects?: string;
  /** The directory is not a git repository, so a private repository in the store is used. */
  readonly isPrivate?: boolean;
  /** The repository is a linked worktree inside the project. */
  readonly linked?: boolean;
  /** The stash entries, newest first, then the autostash of a stopped merge or rebase. */
  readonly stashes?: readonly string[];
  /** The commits that a stopped merge is merging. */
  readonly mergeHeads?: readonly string[];
  /** The commit at which a rebase has stopped. */
  readonly rebaseHeads?: readonly string[];
  /** The number of entries in the reflog of HEAD. */
  readonly reflogLength?: number;
  /** The stat signature of the sparse-checkout pattern file. */
  readonly sparse?: string;
}

/** The project's file state. Paths are POSIX and relative to `root`. A directory path ends in "/", or is "". */
export interface Snapshot {
  readonly root: string;
  /** The scanned directories, including non-git ones. */
  readonly repositories: ReadonlyMap<string, Repository>;
  readonly files: ReadonlyMap<string, FileState>;
  /** The paths that were not inspected, except for the entries of `files` beneath them. */
  readonly unseen: ReadonlyMap<string, SkipReason>;
  /** The patterns under `unseen` paths whose matches are all in `files`. */
  readonly searched?: readonly PathPattern[];
  /** The files that may differ from their repository's HEAD. Not persisted. */
  readonly dirty?: ReadonlySet<string>;
}

/** A snapshot that was captured rather than loaded, so `dirty` is set. */
export interface FreshSnapshot extends Snapshot {
  readonly dirty: ReadonlySet<string>;
}

/** Returns the ancestors of `path`, innermost first, each with a trailing slash. */
export function getAncestorDirectories(path: string): string[] {
  const directories = [""];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
    directories.push(path.slice(0, end + 1));
  return directories.reverse();
}

function findInnermostDirectory(directories: ReadonlyMap<string, unknown>, path: string): string | undefined {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
    const directory = path.slice(0, end + 1);
    if (directories.has(directory)) return directory;
  }
  return directories.has("") ? "" : undefined;
}

/** Returns the innermost repository that contains `path`, or undefined for a file in the home directory. */
export function findRepositoryDirectory(
  { repositories }: Pick<Snapshot, "repositories">,
  path: string,
): string | undefined {
  return findInnermostDirectory(repositories, path);
}

export function getUnseenReason(
  snapshot: Pick<Snapshot, "repositories" | "unseen">,
  path: string,
): SkipReason | undefined {
  const unseenPath = snapshot.unseen.has(path) ? path : findInnermostDirectory(snapshot.unseen, path);
  if (unseenPath !== undefined) return snapshot.unseen.get(unseenPath);
  return findRepositoryDirectory(snapshot, path) === undefined ? "home" : undefined;
}

/** The returned function gives a path's state in `snapshot`, or undefined if it must be read from the base commit. */
export function createStateLookup(snapshot: Snapshot): (path: string) => FileState | undefined {
  const wasSearched = createPathMatcher(snapshot.searched ?? []);
  return (path) => {
    const listed = snapshot.files.get(path);
    if (listed) return listed;
    const reason = getUnseenReason(snapshot, path);
    if (reason) return wasSearched(path) ? ABSENT_FILE : { kind: "unseen", why: reason };
    return snapshot.repositories.get(findRepositoryDirectory(snapshot, path) ?? "")?.base ? undefined : ABSENT_FILE;
  };
}

/** Adds the linked worktrees of `other` to `snapshot`, so that creating or removing one is not a file change. */
export function addLinkedWorktrees(other: Snapshot, snapshot: Snapshot): Snapshot {
  const worktrees = [...other.repositories].filter(([, { linked }]) => linked);
  return { ...snapshot, repositories: new Map([...worktrees, ...snapshot.repositories]) };
}
