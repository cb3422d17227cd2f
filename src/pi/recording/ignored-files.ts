import { existsSync } from "node:fs";
import path from "node:path";
import { toPosixPath } from "../../fs/paths.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import { GitExitError, type GitOptions, runGitText, splitNulTerminated } from "../../snapshots/git.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { PrivateRepository } from "../../snapshots/private-repository.ts";
import { getAncestorDirectories } from "../../snapshots/snapshot.ts";

/**
 * Returns the `files` (display paths, existing or not) that their innermost repository ignores. Rejects if git fails.
 */
export async function findIgnoredFiles(
  files: readonly string[],
  snapshots: SnapshotService,
  cwd: string,
): Promise<Set<string>> {
  const { root } = snapshots.scope;
  const isRepository = (directory: string): boolean => existsSync(path.join(root, directory, ".git"));
  const entries = files.map((file) => ({
    file,
    recordedPath: toPosixPath(path.relative(root, path.resolve(resolveSymlinks(cwd), file))),
  }));
  const byRepository = Map.groupBy(entries, ({ recordedPath }) =>
    getAncestorDirectories(recordedPath).find(isRepository),
  );
  const ignoredFiles = new Set<string>();
  for (const [directory, group] of byRepository) {
    // The prefix keeps a leading colon from being read as pathspec magic.
    const byPathspec = new Map(
      group.map(({ file, recordedPath }) => [`./${recordedPath.slice(directory?.length)}`, file]),
    );
    const options =
      directory === undefined ? await openPrivateRepository(snapshots) : { cwd: path.join(root, directory) };
    for (const pathspec of await checkIgnore([...byPathspec.keys()], options))
      ignoredFiles.add(byPathspec.get(pathspec) ?? pathspec);
  }
  return ignoredFiles;
}

async function openPrivateRepository({ store, scope }: SnapshotService): Promise<GitOptions> {
  const repository = new PrivateRepository(store, scope.root);
  await repository.ensureExists();
  return repository.options;
}

async function checkIgnore(pathspecs: readonly string[], options: GitOptions): Promise<string[]> {
  const input = pathspecs.map((pathspec) => `${pathspec}\0`).join("");
  try {
    return splitNulTerminated(await runGitText(["check-ignore", "-z", "--stdin"], { ...options, input }));
  } catch (error) {
    // Exit status 1 without a message means that no path is ignored.
    if (error instanceof GitExitError && error.message.endsWith("(code 1)")) return [];
    throw error;
  }
}
