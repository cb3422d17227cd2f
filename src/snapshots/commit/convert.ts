// Converts between git's entries and the snapshot store's states, which hold the bytes of the working tree.
import { lstatSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { LoggedChange } from "../../core/state/log.ts";
import {
  ABSENT_FILE,
  EXECUTABLE_MODE,
  FILE_MODE,
  type FileContent,
  type FileState,
  type FileTransition,
  isSameState,
  LINK_MODE,
} from "../../core/state/operation.ts";
import { computeBlobId } from "../files.ts";
import { tryRunGit } from "../git.ts";
import type { SnapshotService } from "../index.ts";
import { readBlobs } from "../read-blobs.ts";
import { createAbsentEntry, formatIndexInfo, type GitEntry, isAbsentEntry, type Repository } from "./repository.ts";
import { runUserGit } from "./user-git.ts";

export class EntryConverter {
  readonly #repository: Repository;
  readonly #snapshots: SnapshotService;
  readonly #histories: ReadonlyMap<string, readonly LoggedChange[]>;
  #fileModeSetting?: Promise<string | undefined>;

  constructor(
    repository: Repository,
    snapshots: SnapshotService,
    histories: ReadonlyMap<string, readonly LoggedChange[]>,
  ) {
    this.#repository = repository;
    this.#snapshots = snapshots;
    this.#histories = histories;
  }

  /** Stores each of `entries` as a checkout would write it, but with the line endings of the file's logged states. */
  async toStates(entries: ReadonlyMap<string, GitEntry>): Promise<Map<string, FileState>> {
    const states = new Map<string, FileState>();
    const unknown: [string, GitEntry][] = [];
    const tracksModes = await this.#tracksModes();
    const toContent = (path: string, { id, mode }: GitEntry): FileContent => {
      // With core.fileMode=false, the mode on disk is unrelated to the entry's, so a difference is not a change.
      const loggedMode = this.#getLoggedContents(path).at(-1)?.mode ?? mode;
      return { kind: "content", id, mode: tracksModes || [mode, loggedMode].includes(LINK_MODE) ? mode : loggedMode };
    };
    for (const [path, entry] of entries) {
      if (isAbsentEntry(entry)) states.set(path, ABSENT_FILE);
      else if (this.#getLoggedContents(path).some(({ id }) => id === entry.id))
        states.set(path, toContent(path, entry));
      else unknown.push([path, entry]);
    }
    if (unknown.length === 0) return states;

    using directory = mkdtempDisposableSync(join(this.#snapshots.store.directory, "checkout-"));
    const options = { cwd: this.#repository.root, env: { GIT_INDEX_FILE: join(directory.path, "index") } };
    await runUserGit(["update-index", "--no-split-index", "-z", "--index-info"], {
      ...options,
      input: formatIndexInfo(unknown),
    });
    await runUserGit(
      ["-c", "core.symlinks=false", "checkout-index", "--all", `--prefix=${directory.path}/files/`],
      options,
    );
    const references = unknown.map(([path]) => this.#getLoggedContents(path)[0]?.id ?? "0".repeat(40));
    const referenceBlobs = this.#snapshots.readBlobContents(references);
    for (const [path, entry] of unknown) {
      let text = readFileSync(join(directory.path, "files", path), "latin1");
      const reference = (await referenceBlobs.next()).value;
      const converted = reference ? text.replace(/\r?\n/g, reference.includes("\r\n") ? "\r\n" : "\n") : text;
      if (
        converted !== text &&
        (await this.#hashBytes(Buffer.from(converted, "latin1"), `--path=${path}`)) === entry.id
      )
        text = converted;
      states.set(path, await this.#snapshots.storeText(toContent(path, entry), text));
    }
    return states;
  }

  /** Writes each `after` to the repository as `git add` would. `oldEntries` has the entries that they replace. */
  async toEntries(
    files: readonly FileTransition[],
    oldEntries: ReadonlyMap<string, GitEntry>,
  ): Promise<Map<string, GitEntry>> {
    const { root } = this.#repository;
    const tracksModes = await this.#tracksModes();
    const resolveMode = (path: string, mode: string, oldMode = oldEntries.get(path)?.mode): string =>
      tracksModes || mode === LINK_MODE ? mode : oldMode === EXECUTABLE_MODE ? oldMode : FILE_MODE;
    const entries = new Map<string, GitEntry>();
    const onDisk: (FileTransition & { readonly mode: string })[] = [];
    const blobs = this.#snapshots.readBlobContents(files.flatMap(({ after }) => ("id" in after ? after.id : [])));
    const currentStates = await this.#snapshots.readStates(files.map(({ path }) => path));
    for (const file of files) {
      const { path, before, after } = file;
      const bytes = after.kind === "content" ? (await blobs.next()).value : undefined;
      const isRaw =
        after.kind === "content" &&
        (after.mode === LINK_MODE ||
          (bytes?.includes("\r\n") && (await this.#storesCrlf(oldEntries.get(path), before))));
      if (after.kind === "absent") entries.set(path, createAbsentEntry(this.#repository));
      else if (!isRaw && isSameState(after, currentStates.get(path) ?? ABSENT_FILE))
        onDisk.push({ ...file, mode: lstatSync(join(root, path)).mode & 0o100 ? EXECUTABLE_MODE : FILE_MODE });
      else if (bytes && after.kind === "content") {
        const id = await this.#hashBytes(bytes, "-w", isRaw ? "--no-filters" : `--path=${path}`);
        entries.set(path, { mode: resolveMode(path, after.mode), id });
      } else throw new Error(`${path} has changed, and the build's version of it is not stored`);
    }
    if (onDisk.length === 0) return entries;

    // One process hashes all files that are committed as they are on disk.
    const input = onDisk.map(({ path }) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
    const ids = (await runUserGit(["hash-object", "-w", "--stdin-paths"], { cwd: root, input })).split("\n");
    const hashedStates = await this.#snapshots.readStates(onDisk.map(({ path }) => path));
    for (const [index, { path, after, mode }] of onDisk.entries()) {
      if (!isSameState(after, hashedStates.get(path) ?? ABSENT_FILE))
        throw new Error(`${path} changed while it was read`);
      entries.set(path, { mode: resolveMode(path, "mode" in after ? after.mode : mode), id: ids[index] ?? "" });
    }
    return entries;
  }

  /** `git add` preserves CRLF in a file stored with CRLF. `hash-object` ignores the index, so it would convert them. */
  async #storesCrlf(entry: GitEntry | undefined, state: FileState): Promise<boolean> {
    if (!entry || state.kind !== "content") return false;
    const { value: bytes } = await readBlobs([entry.id], { cwd: this.#repository.root }).next();
    return bytes?.includes("\r\n") === true && computeBlobId(bytes) === state.id;
  }

  async #tracksModes(): Promise<boolean> {
    this.#fileModeSetting ??= tryRunGit(["config", "--bool", "core.fileMode"], { cwd: this.#repository.root });
    return (await this.#fileModeSetting)?.trim() !== "false";
  }

  async #hashBytes(input: Buffer, ...flags: string[]): Promise<string> {
    return (await runUserGit(["hash-object", "--stdin", ...flags], { cwd: this.#repository.root, input })).trim();
  }

  #getLoggedContents(path: string): FileContent[] {
    const states = this.#histories.get(path)?.flatMap(({ before, after }) => [before, after]) ?? [];
    return states.filter((state) => state.kind === "content");
  }
}
