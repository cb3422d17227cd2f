// Stages files in a workspace. The script runs in the workspace, because an overlay can hide a file only from inside.
import { constants, lstatSync } from "node:fs";
import { chmod, lstat, lutimes, mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { quote } from "shell-quote";
import type { WorkspaceFile } from "../../core/verification/test-files/classify-file.ts";
import type { WorkspaceRequest } from "../../core/verification/trials/workspace-access.ts";

/**
 * In a linked worktree or a submodule, `.git` is a file that points outside the workspace. This replaces it with a
 * private repository that shares the objects, so that git can write without modifying the original repository.
 */
const DETACH_GIT_DIRECTORY = `if [ -f .git ] && own=$(git rev-parse --absolute-git-dir) && common=$(git rev-parse --path-format=absolute --git-common-dir); then
  rm .git && mkdir -p .git/objects/info || exit
  echo "$common/objects" > .git/objects/info/alternates
  for name in refs packed-refs reftable shallow info config; do cp -R "$common/$name" .git; done
  cp "$own/HEAD" "$own/index" "$own"/sharedindex.* .git
  git config --file .git/config --unset core.worktree
  git config --file .git/config core.bare false
fi`;

/** Writes the replacements into `directory`, and returns the script that applies them from the workspace root. */
export async function stageFiles(directory: string, request: WorkspaceRequest): Promise<string> {
  const { project, replacements, touchedPaths, stagedPaths, committedPaths } = request;
  const filesDirectory = join(directory, "files");
  await mkdir(filesDirectory, { recursive: true });
  for (const [path, content] of replacements) {
    assertInsideProject(path, request);
    if (content) await writeStagedFile(join(filesDirectory, path), content, join(project, path));
  }
  const writeList = async (name: string, paths: readonly string[]): Promise<string> => {
    await writeFile(join(directory, name), [...new Set(paths)].map((path) => `${path}\0`).join(""));
    return quote([join(directory, name)]);
  };
  // A symbolic link is removed before the paths below it, which must not be reached through it.
  const paths = [...replacements.keys()].sort();
  const emptiedDirectories = paths.flatMap((path) =>
    replacements.get(path) || !path.includes("/") ? [] : posix.dirname(path),
  );
  const updateIndex = "git update-index --add --remove --replace -z --stdin";
  const commit = `(export GIT_INDEX_FILE=.git/trial-index GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=pi-plan
  git read-tree HEAD && ${updateIndex} < ${await writeList("committed", committedPaths)} &&
  git -c core.hooksPath=/dev/null update-ref HEAD "$(git commit-tree --no-gpg-sign -p HEAD -m trial "$(git write-tree)")")`;
  return [
    `xargs -0 touch -ch -- < ${await writeList("touched", touchedPaths)} 2> /dev/null`,
    `xargs -0 rm -rf -- < ${await writeList("replaced", paths)} || exit`,
    `xargs -0 rmdir -p -- < ${await writeList("emptied", emptiedDirectories)} 2> /dev/null`,
    `cp -RPp ${quote([`${filesDirectory}/.`])} . || exit`,
    DETACH_GIT_DIRECTORY,
    stagedPaths.length > 0 ? `[ -d .git ] && ${updateIndex} < ${await writeList("staged", stagedPaths)}` : "",
    committedPaths.length > 0 ? `[ -d .git ] && ${commit}` : "",
  ].join("\n");
}

function assertInsideProject(path: string, { project, replacements }: WorkspaceRequest): void {
  if (posix.isAbsolute(path) || path.split("/").includes("..")) throw new Error(`${path} is outside the project`);
  for (let parent = posix.dirname(path); parent !== "."; parent = posix.dirname(parent)) {
    const isLink =
      !replacements.has(parent) && lstatSync(join(project, parent), { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink) throw new Error(`${path} is behind a symbolic link`);
  }
}

async function writeStagedFile(file: string, { bytes, mode }: WorkspaceFile, originalFile: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  if ((mode & constants.S_IFMT) === constants.S_IFLNK) {
    await symlink(Buffer.from(bytes), file);
  } else {
    await writeFile(file, bytes);
    await chmod(file, mode & 0o777);
  }
  // Python reuses a compiled file while its source has the same size and the same mtime in seconds.
  const originalStats = await lstat(originalFile).catch(() => undefined);
  const time = new Date(Math.max(Date.now(), (Math.floor((originalStats?.mtimeMs ?? 0) / 1000) + 1) * 1000));
  await lutimes(file, time, time);
}
