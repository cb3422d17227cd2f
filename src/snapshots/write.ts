import type { Stats } from "node:fs";
import {
  access,
  chmod,
  constants,
  lstat,
  mkdir,
  open,
  readdir,
  rename,
  rm,
  rmdir,
  symlink,
  unlink,
} from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { IdentityHistory } from "../core/operations/file-identity.ts";
import { BLOB_MISSING } from "../core/operations/inverse-merge.ts";
import type { SkippedFile } from "../core/operations/undo.ts";
import {
  EXECUTABLE_MODE,
  type FileContent,
  type FileTransition,
  isSameState,
  LINK_MODE,
} from "../core/state/operation.ts";
import { isTempFile, withTempFile } from "../fs/atomic-write.ts";
import { getFileOwner, isPartialOverwrite, overwriteInPlace, trySetOwner } from "../fs/file-identity.ts";
import { createSharingViolationRetry } from "../fs/sharing-violations.ts";
import { formatFileError } from "./file-errors.ts";
import { type DirectoryListings, FileInspector, readFileState } from "./files.ts";
import type { GitOptions } from "./git.ts";
import { readBlobs } from "./read-blobs.ts";
import type { RecordingScope } from "./scope.ts";
import { getAncestorDirectories } from "./snapshot.ts";

export interface WriteOptions {
  readonly scope: RecordingScope;
  readonly gitOptions: GitOptions;
  /** The permissions of directories that must be recreated. */
  readonly directoryModes: ReadonlyMap<string, number>;
  /** An emptied directory is removed only if it was created after this time. */
  readonly storeCreatedAt: number;
  readonly identities: IdentityHistory;
}

export interface WriteResult {
  readonly failed: SkippedFile[];
  /** The written files and directories whose owner or hard links could not be preserved. */
  readonly identityLosses: SkippedFile[];
}

/** State shared by the files of one call, so that no directory is listed or prepared once per file. */
interface WriteContext extends WriteOptions, Pick<WriteResult, "identityLosses"> {
  readonly listings: DirectoryListings;
  readonly preparedDirectories: Set<string>;
}

/** Writes the `after` state of each of `changes`. A failure for one file does not stop the others. */
export async function writeFiles(changes: readonly FileTransition[], options: WriteOptions): Promise<WriteResult> {
  const context: WriteContext = { ...options, identityLosses: [], listings: new Map(), preparedDirectories: new Set() };
  const failed: SkippedFile[] = [];
  // Each attempt checks the file's state again, since the program that had it open may have saved it.
  const retry = createSharingViolationRetry();
  const tryWrite = (path: string, write: () => Promise<void>): Promise<unknown> =>
    write().catch((error: unknown) => failed.push({ path, reason: formatFileError(error) }));

  // Delete first, to free disk space and to handle paths that changed between file and directory.
  const deletedPaths: string[] = [];
  for (const change of changes.filter(({ after }) => after.kind === "absent")) {
    await tryWrite(change.path, () =>
      retry(async () => {
        assertInsideProject(change.path, options.scope);
        if (!assertExpectedState(change, context)) return;
        await unlink(join(options.scope.root, change.path));
        deletedPaths.push(change.path);
      }),
    );
  }
  await removeEmptiedDirectories(deletedPaths, options);
  context.listings.clear();

  const writes = changes.flatMap((change) => (change.after.kind === "content" ? { change, target: change.after } : []));
  const blobs = readBlobs(
    writes.map(({ target }) => target.id),
    options.gitOptions,
  );
  for (const { change, target } of writes) {
    await tryWrite(change.path, async () => {
      const { value: bytes } = await blobs.next();
      if (!bytes) throw new Error(BLOB_MISSING);
      await retry(() => replaceFile(change, target, bytes, context));
    });
  }
  return { failed, identityLosses: context.identityLosses };
}

/** Completes each in-place write among `changes` that a crash interrupted. A file with any other content is skipped. */
export async function completePartialWrites(
  changes: readonly FileTransition[],
  { scope, gitOptions }: Pick<WriteOptions, "scope" | "gitOptions">,
): Promise<void> {
  const inspector = new FileInspector(scope.root);
  for (const { path, before, after } of changes) {
    const file = join(scope.root, path);
    if (before.kind !== "content" || after.kind !== "content" || scope.toRecordedPath(file) !== path) continue;
    const { state, bytes } = readFileState(file, inspector.stat(path));
    if (!bytes || state.mode === LINK_MODE || state.id === before.id || state.id === after.id) continue;
    const [previous, target] = await Array.fromAsync(readBlobs([before.id, after.id], gitOptions));
    if (previous && target && isPartialOverwrite(bytes, previous, target)) await overwriteFile(file, target, after);
  }
}

/** Removes the temporary files that a crash left in the directories of `changes`. */
export async function removeTemporaryFiles(root: string, changes: readonly FileTransition[]): Promise<void> {
  for (const directory of new Set(changes.map(({ path }) => dirname(join(root, path))))) {
    const names = await readdir(directory).catch(() => []);
    for (const name of names.filter(isTempFile)) await rm(join(directory, name), { force: true });
  }
}

/** Removes the ancestors of `deletedPaths` that are empty and newer than `storeCreatedAt`, innermost first. */
async function removeEmptiedDirectories(
  deletedPaths: readonly string[],
  { scope, storeCreatedAt }: WriteOptions,
): Promise<void> {
  const inspector = new FileInspector(scope.root);
  for (const directory of [...new Set(deletedPaths.flatMap(getParentDirectories))].sort(
    (a, b) => b.length - a.length,
  )) {
    const stats = inspector.stat(directory);
    if (typeof stats !== "string" && stats.birthtimeMs >= storeCreatedAt)
      await rmdir(join(scope.root, directory)).catch(() => undefined);
  }
}

/**
 * Replaces a file by an atomic rename, so that a crash or a full disk leaves either the old content or the new. Where a
 * rename would lose the file's owner or hard links, it writes in place.
 */
async function replaceFile(
  change: FileTransition,
  target: FileContent,
  bytes: Buffer,
  context: WriteContext,
): Promise<void> {
  const { path } = change;
  const { scope, identities, identityLosses } = context;
  const file = join(scope.root, path);
  await prepareDirectories(path, context);
  await withTempFile(file, async (temporaryFile) => {
    const stats = new FileInspector(scope.root).stat(path);
    const replaced = typeof stats === "string" ? undefined : stats;
    const currentOwner = replaced && !replaced.isDirectory() ? getFileOwner(replaced) : undefined;
    const { owner, linkedInode } = identities.getTargetIdentity(change, currentOwner);
    if (target.mode === LINK_MODE) await symlink(bytes, temporaryFile);
    else await writeTemporaryFile(temporaryFile, bytes, target, replaced);
    const hasOwner = await restoreOwner(temporaryFile, owner);
    if (replaced?.isDirectory() && change.before.kind === "absent") await removeEmptyDirectoryTree(file);
    // On a case-insensitive file system, the rename would replace a file whose name differs only in case.
    else if (!assertExpectedState(change, context) && replaced && (await findNameOnDisk(file)))
      throw new Error("a file whose name differs only in case exists at its path");

    const isLinked = replaced?.isFile() === true && replaced.nlink > 1;
    // A hard link created after the reverted change may share its inode with a backup, which must not change.
    const needsInode = isLinked ? replaced.ino === linkedInode : !hasOwner && owner === currentOwner;
    if (needsInode && replaced?.isFile() && target.mode !== LINK_MODE && (await isWritable(file))) {
      await rm(temporaryFile);
      await overwriteFile(file, bytes, target);
      if (owner && !(await trySetOwner(file, owner))) identityLosses.push(createOwnerLoss(path, owner));
      return;
    }
    await rename(temporaryFile, file);
    if (owner && !hasOwner) identityLosses.push(createOwnerLoss(path, owner));
    if (isLinked || (linkedInode !== undefined && linkedInode !== replaced?.ino))
      identityLosses.push({ path, reason: "no longer a hard link; its other names were not changed" });
  });
}

const createOwnerLoss = (path: string, owner: string): SkippedFile => ({
  path,
  reason: `could not set its owner to ${owner}`,
});

const isWritable = (file: string): Promise<boolean> =>
  access(file, constants.W_OK).then(
    () => true,
    () => false,
  );

/** Returns false if `owner` could not be set. Without `owner`, root assigns the parent directory's owner. */
async function restoreOwner(path: string, owner: string | undefined): Promise<boolean> {
  if (owner) return trySetOwner(path, owner);
  if (process.getuid?.() === 0) await trySetOwner(path, getFileOwner(await lstat(dirname(path))));
  return true;
}

async function overwriteFile(file: string, bytes: Buffer, target: FileContent): Promise<void> {
  const { mode } = await lstat(file);
  const permissions = target.permissions ?? applyGitMode(mode, target.mode);
  // Permissions are restricted before the content is written. `chmod` fails unless the process owns the file.
  const setPermissions = (value: number): Promise<void> => chmod(file, value).catch(() => undefined);
  await setPermissions(mode & (permissions | 0o700));
  await overwriteInPlace(file, bytes);
  await setPermissions(permissions);
}

/** Creates the missing ancestors of `path` with their recorded permissions and owners. */
async function prepareDirectories(path: string, context: WriteContext): Promise<void> {
  const { scope, directoryModes, identities, identityLosses, preparedDirectories } = context;
  const missingDirectories = assertInsideProject(path, scope);
  for (const directory of getParentDirectories(path)) {
    const absolutePath = join(scope.root, directory);
    if (missingDirectories.includes(directory)) {
      const [permissions, owner] = [directoryModes.get(directory), identities.getDirectoryOwner(directory)];
      await mkdir(absolutePath, { mode: permissions });
      if (permissions !== undefined) await chmod(absolutePath, permissions | 0o700);
      if (!(await restoreOwner(absolutePath, owner)) && owner) identityLosses.push(createOwnerLoss(directory, owner));
    } else if (!preparedDirectories.has(directory)) await restoreDirectoryCase(directory, context);
    preparedDirectories.add(directory);
  }
}

/** Lists the directory, because a network or FUSE file system can still resolve a deleted file in another case. */
async function findNameOnDisk(file: string): Promise<string | undefined> {
  const foldCase = (name: string): string => name.toLowerCase().toUpperCase().normalize();
  return (await readdir(dirname(file))).find((name) => foldCase(name) === foldCase(basename(file)));
}

/** Reverts a case-only rename of `directory`, which has no files left after the deletions. */
async function restoreDirectoryCase(directory: string, { scope, listings }: WriteContext): Promise<void> {
  if (new FileInspector(scope.root, listings).statCaseSensitive(directory) !== "absent") return;
  const absolutePath = join(scope.root, directory);
  const entries = await readdir(absolutePath, { recursive: true, withFileTypes: true });
  const nameOnDisk = await findNameOnDisk(absolutePath);
  if (!nameOnDisk || !entries.every((entry) => entry.isDirectory())) return;
  await rename(join(dirname(absolutePath), nameOnDisk), absolutePath);
  listings.clear();
}

/** Returns the ancestors of `path`, outermost first, without the root or trailing slashes. */
function getParentDirectories(path: string): string[] {
  return getAncestorDirectories(path)
    .reverse()
    .slice(1)
    .map((directory) => directory.slice(0, -1));
}

/** Throws unless the file's state is `before` or `after`. Returns whether the file exists. */
function assertExpectedState({ path, before, after }: FileTransition, { scope, listings }: WriteContext): boolean {
  const { state } = readFileState(
    join(scope.root, path),
    new FileInspector(scope.root, listings).statCaseSensitive(path),
  );
  if (!isSameState(state, before) && !isSameState(state, after))
    throw new Error("it changed after the preview was computed");
  return state.kind !== "absent";
}

/**
 * Throws if `path`, which comes from a session file, is outside the project or has a symlink or file as an ancestor.
 * Returns the missing ancestors of `path`.
 */
function assertInsideProject(path: string, scope: RecordingScope): string[] {
  if (scope.toRecordedPath(join(scope.root, path)) !== path) throw new Error("it is outside the project");
  const inspector = new FileInspector(scope.root);
  return getParentDirectories(path).filter((directory) => {
    const stats = inspector.stat(directory);
    if (typeof stats === "string" || stats.isDirectory()) return stats === "absent";
    throw new Error(`${directory} is now a ${stats.isSymbolicLink() ? "link" : "file"}`);
  });
}

async function removeEmptyDirectoryTree(directory: string): Promise<void> {
  for (const entry of await readdir(directory, { withFileTypes: true })) {
    if (!entry.isDirectory()) throw new Error("a non-empty directory exists at its path");
    await removeEmptyDirectoryTree(join(directory, entry.name));
  }
  await rmdir(directory);
}

async function writeTemporaryFile(
  temporaryFile: string,
  bytes: Buffer,
  target: FileContent,
  replaced: Stats | undefined,
): Promise<void> {
  // If the original permissions are unknown, default to owner-only.
  const permissions = target.permissions ?? applyGitMode(replaced?.isFile() ? replaced.mode : 0o600, target.mode);
  await using handle = await open(temporaryFile, "wx", permissions);
  await handle.writeFile(bytes);
  // Some file systems do not support permissions.
  await handle.chmod(permissions).catch(() => undefined);
}

/** Returns `permissions` with the executable bits set or cleared according to the git file `mode`. */
function applyGitMode(permissions: number, mode: string): number {
  if (mode !== EXECUTABLE_MODE) return permissions & 0o666;
  return permissions & 0o100 ? permissions & 0o777 : (permissions & 0o777) | ((permissions & 0o444) >> 2);
}
