// The index's lock, and the flags of its entries, which `git update-index --index-info` clears.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type GitOptions, splitNulTerminated } from "../git.ts";
import { type Repository, toPathspecs } from "./repository.ts";
import { runUserGit } from "./user-git.ts";

/** A path, and its tag in `git ls-files -v`. */
export type TaggedPath = readonly [path: string, tag: string];

type IndexOptions = Pick<GitOptions, "cwd" | "env">;

const FLAG_TAGS = { "--skip-worktree": ["S", "s"], "--assume-unchanged": ["h", "s"] };
const LOCK_TIMEOUT_MS = 3000;
const LOCK_POLL_INTERVAL_MS = 50;

/** An editor's or a shell prompt's `git status` holds the lock briefly. Rejects after `LOCK_TIMEOUT_MS`. */
export async function waitForIndexLock({ gitDirectory }: Repository): Promise<void> {
  const lockFile = join(gitDirectory, "index.lock");
  const deadline = Date.now() + LOCK_TIMEOUT_MS;
  while (existsSync(lockFile)) {
    if (Date.now() > deadline) throw new Error(`Another git process holds ${lockFile}.`);
    await sleep(LOCK_POLL_INTERVAL_MS);
  }
}

/** Returns the index entries among `paths` that have the skip-worktree or the assume-unchanged flag. */
export async function readFlaggedPaths(paths: readonly string[], options: IndexOptions): Promise<TaggedPath[]> {
  const tags = await readTags(paths, options);
  return paths.flatMap((path) => {
    const tag = tags.get(path) ?? "H";
    return tag === "H" ? [] : [[path, tag] as const];
  });
}

/** Sets the flags of those `flaggedPaths` that the index still has. */
export async function restoreFlags(flaggedPaths: readonly TaggedPath[], options: IndexOptions): Promise<void> {
  const currentTags = await readTags(
    flaggedPaths.map(([path]) => path),
    options,
  );
  for (const [flag, tags] of Object.entries(FLAG_TAGS)) {
    const paths = flaggedPaths.filter(([path, tag]) => tags.includes(tag) && currentTags.has(path));
    const input = paths.map(([path]) => `${path}\0`).join("");
    if (input) await runUserGit(["update-index", flag, "-z", "--stdin"], { ...options, input });
  }
}

async function readTags(paths: readonly string[], options: IndexOptions): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const output = await runUserGit(
    ["--literal-pathspecs", "ls-files", "-v", "-z", "--", ...toPathspecs(paths)],
    options,
  );
  return new Map(splitNulTerminated(output).map((record) => [record.slice(2), record.charAt(0)]));
}
