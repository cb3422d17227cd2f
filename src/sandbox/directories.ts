import { chmodSync, existsSync, lstatSync, mkdirSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createTemporaryDirectory, removeTemporaryDirectory } from "../fs/temporary-directories.ts";
import { resolveOutsideProject } from "./project.ts";

export interface SandboxDirectories {
  /** Contains `scratch` and the support files. Read-only for sandboxed commands. */
  readonly root: string;
  /** The only directory that sandboxed commands can write to. */
  readonly scratch: string;
  /** Inside `scratch`, but read-only for commands without network access, so they cannot inject code into `npx`. */
  readonly networkCache: string;
  /** Pi's agent directory, where `root` is registered for cleanup after a crash. */
  readonly agentDirectory: string;
}

export type SandboxFiles = Readonly<Record<string, string | Buffer>>;

/** Removed on process exit, because a host of Pi's SDK can exit without notifying extensions. */
const pendingCleanup = new Set<SandboxDirectories>();
const removePendingDirectories = (): void => pendingCleanup.forEach(removeSandboxDirectories);

export function createSandboxDirectories(project: string, agentDirectory: string, tmpDir = ""): SandboxDirectories {
  const parent = [tmpDir, "/tmp", "/var/tmp"]
    .map((candidate) => resolveOutsideProject(project, candidate))
    .find((candidate) => candidate !== undefined);
  if (!parent) throw new Error("no temporary directory exists outside the project");

  const root = createTemporaryDirectory(agentDirectory, parent);
  const scratch = join(root, "scratch");
  const directories = { root, scratch, networkCache: join(scratch, ".network-cache"), agentDirectory };
  if (pendingCleanup.size === 0) process.on("exit", removePendingDirectories);
  pendingCleanup.add(directories);
  return directories;
}

export const getCacheDirectory = ({ scratch, networkCache }: SandboxDirectories, network: boolean): string =>
  network ? networkCache : join(scratch, ".cache");

/** Creates missing directories and `files`. A command or the system's temporary file cleanup may have deleted them. */
export function ensureSandboxFiles({ root, scratch, networkCache }: SandboxDirectories, files: SandboxFiles): void {
  for (const directory of [root, scratch, networkCache]) ensureOwnedDirectory(directory);
  for (const [name, content] of Object.entries(files)) {
    const file = join(root, name);
    if (existsSync(file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode: 0o700 });
  }
}

/** Replaces a symlink at `directory`, which would otherwise make its target writable. */
function ensureOwnedDirectory(directory: string): void {
  const stats = lstatSync(directory, { throwIfNoEntry: false });
  if (stats && stats.uid !== process.getuid?.()) throw new Error(`${directory} is owned by another user`);
  if (stats?.isDirectory()) {
    if ((stats.mode & 0o700) !== 0o700) chmodSync(directory, 0o700);
    return;
  }
  if (stats) unlinkSync(directory);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
}

/** Removes `directories.root` recursively. Never throws. */
export function removeSandboxDirectories(directories: SandboxDirectories): void {
  if (pendingCleanup.delete(directories) && pendingCleanup.size === 0) process.off("exit", removePendingDirectories);
  removeTemporaryDirectory(directories.agentDirectory, directories.root);
}
