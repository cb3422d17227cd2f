import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeFileAtomic } from "../fs/atomic-write.ts";
import { computeShortHash } from "../fs/hash.ts";
import { type GitOptions, runGitText, splitNulTerminated } from "./git.ts";
import { getAncestorDirectories } from "./snapshot.ts";
import type { SnapshotStore } from "./store.ts";

const INFO_FILES = {
  /** Default ignore patterns, in addition to the directory's `.gitignore` files. */
  exclude: "node_modules/\n.venv/\n__pycache__/\n",
  /** Disables conversions, so that a commit contains the exact bytes on disk. */
  attributes: "* -text -ident !filter !working-tree-encoding\n",
};
const AUTHOR = { "user.name": "pi-plan", "user.email": "pi-plan" };

/**
 * A repository inside the store, with a non-git directory as its work tree. Git lists committed files only when they
 * change, so a snapshot does not have to read every file.
 */
export class PrivateRepository {
  readonly objects: string;
  /** The options for running git in the work tree. */
  readonly options: GitOptions;
  readonly #store: SnapshotStore;
  readonly #gitDirectory: string;
  #trackedDirectories?: readonly string[];

  constructor(store: SnapshotStore, directory: string) {
    this.#store = store;
    this.#gitDirectory = join(store.directory, "folders", computeShortHash(directory, 12));
    this.objects = join(store.directory, "objects");
    const env = { GIT_DIR: this.#gitDirectory, GIT_WORK_TREE: directory, GIT_OBJECT_DIRECTORY: this.objects };
    this.options = { cwd: directory, env };
  }

  get hasIndex(): boolean {
    return existsSync(join(this.#gitDirectory, "index"));
  }

  async ensureExists(): Promise<void> {
    if (existsSync(join(this.#gitDirectory, "HEAD"))) return;
    for (const part of ["refs", "info"]) await mkdir(join(this.#gitDirectory, part), { recursive: true, mode: 0o700 });
    for (const [name, text] of Object.entries(INFO_FILES))
      await writeFile(join(this.#gitDirectory, "info", name), text, { mode: 0o600 });
    await this.#setHead("ref: refs/heads/none");
  }

  /** If interrupted, git lists `paths` as staged, which a snapshot treats as changed. */
  commit(paths: readonly string[], settings: GitOptions["config"]): Promise<void> {
    return this.#commit(["--add", "--remove", "--replace"], paths, settings);
  }

  /** Git does not detect a nested repository created around tracked files, so this removes them from the index. */
  async untrackNestedRepositories(settings: GitOptions["config"]): Promise<void> {
    if (!this.hasIndex) return;
    const listTrackedFiles = async (): Promise<string[]> =>
      splitNulTerminated(await runGitText(["ls-files", "-z"], this.options));
    this.#trackedDirectories ??= [...new Set((await listTrackedFiles()).flatMap(getAncestorDirectories))].filter(
      (directory) => directory !== "",
    );
    const nested = this.#trackedDirectories.filter((directory) =>
      existsSync(join(this.options.cwd, directory, ".git")),
    );
    if (nested.length === 0) return;
    const paths = (await listTrackedFiles()).filter((path) => nested.some((directory) => path.startsWith(directory)));
    await this.#commit(["--force-remove"], paths, settings);
  }

  async #commit(
    updateIndexFlags: readonly string[],
    paths: readonly string[],
    settings: GitOptions["config"],
  ): Promise<void> {
    this.#trackedDirectories = undefined;
    const { env, config } = this.#store.getGitOptions();
    const options = {
      ...this.options,
      env: { ...env, ...this.options.env },
      config: { ...config, ...settings, ...AUTHOR, "core.bare": "false" },
    };
    const input = paths.map((path) => `${path}\0`).join("");
    await runGitText(["update-index", ...updateIndexFlags, "-z", "--stdin"], { ...options, input });
    const tree = await runGitText(["write-tree"], options);
    await this.#setHead((await runGitText(["commit-tree", "-m", "Snapshot", tree.trim()], options)).trim());
  }

  #setHead(head: string): Promise<void> {
    return writeFileAtomic(join(this.#gitDirectory, "HEAD"), `${head}\n`, 0o600);
  }
}
