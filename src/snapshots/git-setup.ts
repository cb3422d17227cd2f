// Reads a repository's layout and configuration. Spawning git blocks the event loop for about 10 ms, so the result is
// cached until one of the files that determine it changes.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { getFileSignature, isPastRacyWindow, tryStat } from "./files.ts";
import { tryRunGit } from "./git.ts";
import type { Repository } from "./snapshot.ts";

interface RepositoryLayout {
  readonly gitDirectory: string;
  readonly commonDirectory: string;
  /** False for a SHA-256 repository (the store uses SHA-1) and for one without commits. */
  readonly canBeAlternate: boolean;
  readonly refs: Pick<Repository, "stashes" | "mergeHeads" | "rebaseHeads" | "reflogLength">;
}

interface RepositoryConfig {
  readonly autocrlf: boolean;
  readonly sparse: boolean;
  /** Configuration overrides that disable every filter. */
  readonly filterOverrides: Readonly<Record<string, string>>;
  readonly configFiles: readonly string[];
}

export type GitSetup = RepositoryLayout & RepositoryConfig;

/**
 * Git replaces HEAD, the index and config by rename, which updates their directory's mtime. Stash files are nested
 * deeper, so they are checked separately.
 */
const STASH_FILES = ["logs/refs/stash", "reftable"];
const OBJECT_ID = /^[0-9a-f]{40,64}$/gm;
const CONFIG_ENTRY = /(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g;

export class GitSetupReader {
  readonly #cache = new Map<string, { setup: GitSetup | undefined; signatures: ReadonlyMap<string, string> }>();

  /** Returns undefined unless `cwd` is the top level of a repository that git accepts. */
  async read(cwd: string): Promise<GitSetup | undefined> {
    const cached = this.#cache.get(cwd);
    if (cached && [...cached.signatures].every(([file, signature]) => getFileSignature(file) === signature))
      return cached.setup;

    const readAt = Date.now();
    const [layout, settings] = await Promise.all([readLayout(cwd), readConfig(cwd)]);
    const setup = layout && { ...layout, ...settings };
    const files = [join(cwd, ".git"), ...settings.configFiles, ...(layout ? getWatchedPaths(layout) : [])];
    const signatures = new Map(files.map((file) => [file, getFileSignature(file)]));
    const isStable = files.every((file) => {
      const stats = tryStat(file);
      return !stats || isPastRacyWindow(stats, readAt);
    });
    // Do not cache git's rejection of an existing `.git`: the error may be transient.
    if (isStable && (setup || signatures.get(join(cwd, ".git")) === "")) this.#cache.set(cwd, { setup, signatures });
    else this.#cache.delete(cwd);
    return setup;
  }
}

function getWatchedPaths({ gitDirectory, commonDirectory }: RepositoryLayout): string[] {
  return [gitDirectory, commonDirectory, ...STASH_FILES.map((file) => join(commonDirectory, file))];
}

async function readLayout(cwd: string): Promise<RepositoryLayout | undefined> {
  const revParseArguments =
    "--is-inside-work-tree --show-cdup --git-dir --git-common-dir --revs-only HEAD^{commit} refs/stash";
  const output = await tryRunGit(["rev-parse", ...revParseArguments.split(" ")], { cwd });
  const [inside, pathToTop, gitDirectory, commonDirectory, head, stash] = output?.split("\n") ?? [];
  if (inside !== "true" || pathToTop !== "" || !gitDirectory || !commonDirectory) return undefined;
  const readIds = async (...names: readonly string[]): Promise<string[]> => {
    const texts = names.map((name) => readFile(resolve(cwd, gitDirectory, name), "utf8").catch(() => ""));
    return (await Promise.all(texts)).join("\n").match(OBJECT_ID) ?? [];
  };
  const [stashList, reflogLength, autostashes, mergeHeads, rebaseHeads] = await Promise.all([
    stash && tryRunGit(["rev-list", "--walk-reflogs", "refs/stash", "--"], { cwd }),
    head && tryRunGit(["rev-list", "--walk-reflogs", "--count", "HEAD", "--"], { cwd }),
    readIds("MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"),
    readIds("MERGE_HEAD"),
    readIds("rebase-merge/stopped-sha", "rebase-apply/original-commit"),
  ]);
  const stashes = [...(stashList?.match(OBJECT_ID) ?? []), ...autostashes];
  return {
    gitDirectory: resolve(cwd, gitDirectory),
    commonDirectory: resolve(cwd, commonDirectory),
    canBeAlternate: head?.length === 40,
    refs: { stashes, mergeHeads, rebaseHeads, reflogLength: Number(reflogLength ?? 0) },
  };
}

async function readConfig(cwd: string): Promise<RepositoryConfig> {
  const listing = await tryRunGit(["config", "-z", "--list", "--show-origin"], { cwd });
  const entries = [...(listing ?? "").matchAll(CONFIG_ENTRY)];
  const settings = new Map(entries.map(([, , key = "", value]) => [key, value]));
  const isEnabled = (key: string): boolean => settings.has(key) && settings.get(key) !== "false";
  const filters = [...settings.keys()].filter((key) => key.startsWith("filter."));
  return {
    autocrlf: isEnabled("core.autocrlf"),
    sparse: isEnabled("core.sparsecheckout"),
    filterOverrides: Object.fromEntries(filters.map((key) => [key, ""])),
    configFiles: [
      ...new Set([...getDefaultConfigFiles(), ...entries.flatMap((entry) => getConfigEntryFiles(entry, cwd))]),
    ],
  };
}

/** Git reports only config files that have entries, so the default files are watched for new entries. */
function getDefaultConfigFiles(): string[] {
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, XDG_CONFIG_HOME } = process.env;
  const userFiles = [join(homedir(), ".gitconfig"), join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git/config")];
  return [GIT_CONFIG_SYSTEM || "/etc/gitconfig", ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : userFiles)];
}

/** Returns the file that contains the config entry and, for an include, the included file. */
function getConfigEntryFiles([, origin, key = "", value]: RegExpExecArray, cwd: string): string[] {
  if (!origin) return [];
  const file = resolve(cwd, origin);
  const included = /^include(?:if\..*)?\.path$/s.test(key) && value?.replace(/^~(?=\/)/, () => homedir());
  return included ? [file, resolve(dirname(file), included)] : [file];
}
