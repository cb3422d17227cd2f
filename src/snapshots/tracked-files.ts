import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { splitIntoBatches } from "./files.ts";
import { type GitOptions, getObjectSizes, runGitText, splitNulTerminated } from "./git.ts";

/** Information from a repository's index. Paths are relative to its top level. */
export interface TrackedFiles {
  /** Files whose bytes may differ from their blobs although `git status` reports them as clean. */
  readonly possiblyFilteredPaths: readonly string[];
  /** Files marked assume-unchanged or skip-worktree, whose modifications `git status` omits. */
  readonly assumedUnchangedPaths: readonly string[];
  readonly submodules: readonly string[];
  /** If true, the repository is copied in full, and `possiblyFilteredPaths` contains every file. */
  readonly isFullyCopied: boolean;
}

/** Up to this file count, sizes are always compared, which also detects conversions caused by removed settings. */
const ALWAYS_COMPARED_FILES = 20_000;
/** These attributes can change a file's bytes without changing its size. */
const SIZE_PRESERVING_ATTRIBUTES = ["filter", "working-tree-encoding"];
const CONVERSION_ATTRIBUTES = [...SIZE_PRESERVING_ATTRIBUTES, "text", "eol", "crlf", "ident"];

/** In `ls-files -v --stage`, a lower-case tag is assume-unchanged and "S" is skip-worktree. */
const ASSUMED_UNCHANGED_OR_SUBMODULE = /\0(?:. (160000)|([a-zS]) \d+) \w+ \d\t([^\0]*)/g;
const SIZED_ENTRY = /(.) (\d+) (\w+) \d\t([^\0]*)\0[^\0]*? size: (\d+)\t.*\n/g;

export interface TrackedOptions {
  readonly autocrlf: boolean;
  /** Set for a repository that cannot be an alternate object directory. */
  readonly forceFullCopy: boolean;
  /** In a sparse checkout, skip-worktree files are not on disk, and a partial clone lacks their objects. */
  readonly sparse: boolean;
  /** A linked worktree inside the project is never copied in full. */
  readonly linked: boolean;
}

export async function readTrackedFiles(
  options: GitOptions,
  { autocrlf, forceFullCopy, sparse, linked }: TrackedOptions,
): Promise<TrackedFiles> {
  const [index, converted] = await Promise.all([
    runGitText(["ls-files", "-z", "-v", "--stage"], options),
    listFilesWithAttributes(CONVERSION_ATTRIBUTES, options),
  ]);
  await yieldToEventLoop();
  const unusual = [...`\0${index}`.matchAll(ASSUMED_UNCHANGED_OR_SUBMODULE)];
  const submodules = unusual.flatMap(([, submodule, , path = ""]) => (submodule ? path : []));
  const assumedUnchangedPaths = unusual.flatMap(([, , tag, path = ""]) => (sparse && tag === "S" ? [] : path));
  const isLarge = index.split("\0", ALWAYS_COMPARED_FILES + 1).length > ALWAYS_COMPARED_FILES;
  if (isLarge && !forceFullCopy && !autocrlf && converted.length === 0)
    return { possiblyFilteredPaths: assumedUnchangedPaths, assumedUnchangedPaths, submodules, isFullyCopied: false };

  const files = await listFileSizes(options, sparse);
  const bytes = files.reduce((sum, { blobSize }) => sum + blobSize, 0);
  const isFullyCopied =
    forceFullCopy ||
    (!sparse &&
      !linked &&
      files.length <= SNAPSHOT_LIMITS.maxFullCopyFiles &&
      bytes <= SNAPSHOT_LIMITS.maxFullCopyBytes);
  if (isFullyCopied)
    return { possiblyFilteredPaths: files.map(({ path }) => path), assumedUnchangedPaths, submodules, isFullyCopied };
  const resized = files.filter(({ blobSize, checkoutSize }) => blobSize !== checkoutSize).map(({ path }) => path);
  const onDisk = new Set(files.map(({ path }) => path));
  const rewritten =
    converted.length > 0
      ? (await listFilesWithAttributes(SIZE_PRESERVING_ATTRIBUTES, options)).filter((path) => onDisk.has(path))
      : [];
  return {
    possiblyFilteredPaths: [...assumedUnchangedPaths, ...resized, ...rewritten],
    assumedUnchangedPaths,
    submodules,
    isFullyCopied,
  };
}

async function listFilesWithAttributes(attributes: readonly string[], options: GitOptions): Promise<string[]> {
  const negatedAttributes = attributes.map((name) => `!${name}`).join(" ");
  return splitNulTerminated(
    await runGitText(["ls-files", "-z", "--", `:(exclude,attr:${negatedAttributes})`], options),
  );
}

/** Returns each file's blob size and its size in the index. Line ending conversion always makes them differ. */
async function listFileSizes(
  options: GitOptions,
  sparse: boolean,
): Promise<{ path: string; blobSize: number; checkoutSize: number }[]> {
  const entries: { id: string; path: string; checkoutSize: number }[] = [];
  const listing = await runGitText(["ls-files", "-z", "-v", "--stage", "--debug"], options);
  for (const [, tag, mode, id = "", path = "", size] of listing.matchAll(SIZED_ENTRY)) {
    if (mode === "160000" || (sparse && tag === "S")) continue;
    if (entries.push({ id, path, checkoutSize: Number(size) }) % 5000 === 0) await yieldToEventLoop();
  }
  const files = [];
  for (const batch of splitIntoBatches(entries, 20_000)) {
    const ids = batch.map(({ id }) => id);
    const sizes = await getObjectSizes(ids, options);
    files.push(
      batch.map(({ path, checkoutSize }, index) => ({ path, checkoutSize, blobSize: sizes[index] ?? Number.NaN })),
    );
  }
  return files.flat();
}
