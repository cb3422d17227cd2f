import { SKIP_REASONS, type SkipReason } from "../core/state/limits.ts";
import { ABSENT_FILE, type FileState, type FileTransition, isSameState } from "../core/state/operation.ts";
import { formatTruncatedList } from "../core/text.ts";
import { forEachYielding } from "./files.ts";
import { GitExitError, type GitOptions, runGitText, splitNulTerminated } from "./git.ts";
import { addLinkedWorktrees, createStateLookup, findRepositoryDirectory, type Snapshot } from "./snapshot.ts";
import { getEmptyTree } from "./vcs-history.ts";

/** Above this count, listing the whole commit is faster and avoids the command-line length limit. */
const MAX_PATHSPECS = 100;

/** Returns the project's object directories that `snapshots` reference. */
export function getAlternateObjectDirectories(...snapshots: readonly Snapshot[]): string[] {
  const repositories = snapshots.flatMap((snapshot) => [...snapshot.repositories.values()]);
  return [...new Set(repositories.flatMap(({ base, objects }) => base?.objects ?? objects ?? []))];
}

/** Returns the changed files, sorted by path. An entry of `loggedStates` overrides that path's state in `earlier`. */
export async function compareSnapshots(
  earlier: Snapshot,
  later: Snapshot,
  loggedStates: ReadonlyMap<string, FileState>,
  gitOptions: GitOptions,
): Promise<FileTransition[]> {
  const [from, to] = [addLinkedWorktrees(later, earlier), addLinkedWorktrees(earlier, later)];
  const paths = [
    ...new Set([...(await findPossiblyChangedPaths(from, to, gitOptions)), ...loggedStates.keys()]),
  ].sort();
  const [beforeStates, afterStates] = await Promise.all([
    readSnapshotStates(
      from,
      paths.filter((path) => !loggedStates.has(path)),
      gitOptions,
    ),
    readSnapshotStates(to, paths, gitOptions),
  ]);
  return paths.flatMap((path) => {
    const [before = ABSENT_FILE, after = ABSENT_FILE] = [
      loggedStates.get(path) ?? beforeStates.get(path),
      afterStates.get(path),
    ];
    // For a path that was not inspected, only a deletion is detectable.
    const isKnown =
      after.kind !== "unseen" && (before.kind !== "unseen" || (after.kind === "absent" && from.unseen.has(path)));
    return isKnown && !isSameState(before, after) ? { path, before, after } : [];
  });
}

async function findPossiblyChangedPaths(before: Snapshot, after: Snapshot, gitOptions: GitOptions): Promise<string[]> {
  const paths: string[] = [];
  for (const path of before.files.keys()) if (!after.files.has(path)) paths.push(path);
  for (const [path, state] of after.files) {
    const earlier = before.files.get(path);
    if (!earlier || !isSameState(earlier, state)) paths.push(path);
  }
  for (const directory of new Set([...before.repositories.keys(), ...after.repositories.keys()])) {
    const [from, to] = [getBaseCommit(before, directory), getBaseCommit(after, directory)];
    const names = from === to ? "" : await readHistory(["diff-tree", "-r", "-z", "--name-only", from, to], gitOptions);
    for (const name of splitNulTerminated(names)) paths.push(directory + name);
  }
  return paths;
}

function getBaseCommit({ repositories }: Snapshot, directory: string): string {
  return repositories.get(directory)?.base?.commit ?? getEmptyTree();
}

export async function readSnapshotStates(
  snapshot: Snapshot,
  paths: readonly string[],
  gitOptions: GitOptions,
): Promise<Map<string, FileState>> {
  const getListedState = createStateLookup(snapshot);
  const states = new Map<string, FileState>();
  const committedPaths: string[] = [];
  await forEachYielding(paths, (path) => {
    const state = getListedState(path);
    states.set(path, state ?? ABSENT_FILE);
    if (!state) committedPaths.push(path);
  });
  for (const [directory, repositoryPaths] of Map.groupBy(
    committedPaths,
    (path) => findRepositoryDirectory(snapshot, path) ?? "",
  )) {
    const relativePaths = new Set(repositoryPaths.flatMap((path) => path.slice(directory.length) || []));
    const pathspecs = relativePaths.size > MAX_PATHSPECS ? [] : [...relativePaths];
    const listing = await readHistory(
      ["ls-tree", "-r", "-z", getBaseCommit(snapshot, directory), "--", ...pathspecs],
      gitOptions,
    );
    await forEachYielding(
      listing.matchAll(/(\d+) (\w+) (\w+)\t([^\0]*)\0/g),
      ([, mode = "", type, id = "", name = ""]) => {
        if (type !== "blob" || !relativePaths.has(name)) return;
        states.set(
          directory + name,
          name.includes("\ufffd") ? { kind: "unseen", why: "name" } : { kind: "content", id, mode },
        );
      },
    );
  }
  return states;
}

function readHistory(args: readonly string[], gitOptions: GitOptions): Promise<string> {
  return runGitText(args, gitOptions).catch((cause: unknown) => {
    if (!(cause instanceof GitExitError)) throw cause;
    throw new Error("the base commit of a snapshot no longer exists", { cause });
  });
}

/** Returns a warning per skip reason (`unreadable`, `name`), and one if `snapshot` has no repository. */
export function formatCoverageWarnings(snapshot: Snapshot, formatPath: (path: string) => string): string[] {
  const unknown = [...snapshot.unseen].filter(([, reason]) => reason === "unreadable" || reason === "name");
  const formatWarning = ([reason, entries]: [SkipReason, typeof unknown]): string =>
    `Changes to ${formatTruncatedList(entries.map(([path]) => formatPath(path)))} could not be detected (${SKIP_REASONS[reason]}).`;
  const homeWarnings =
    snapshot.repositories.size === 0
      ? ["In the home directory, only files that the plan or a tool call names are recorded."]
      : [];
  return [...homeWarnings, ...[...Map.groupBy(unknown, ([, reason]) => reason)].map(formatWarning)];
}
