import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  BLOB_MISSING,
  type ConflictPolicy,
  MERGE_CONFLICT,
  type MergeResult,
} from "../core/operations/inverse-merge.ts";
import { differsOnlyInFormatting, mergeLines } from "../core/operations/merge-lines.ts";
import { SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { ABSENT_FILE, type FileContent, LINK_MODE, type RestorableState } from "../core/state/operation.ts";
import type { BlobStore } from "./blob-store.ts";
import { computeBlobId } from "./files.ts";
import { GitExitError, type GitOptions, runGit } from "./git.ts";
import { readBlobs } from "./read-blobs.ts";

interface MergeOptions {
  readonly gitOptions: GitOptions;
  /** Receives the merged blob. */
  readonly blobStore: BlobStore;
  readonly conflicts?: ConflictPolicy;
}

const CONFLICT_RESULT = { problem: MERGE_CONFLICT };

/** Applies the change from `base` to `target` to `current`. The three states must all differ. */
export async function mergeFile(
  current: RestorableState,
  base: RestorableState,
  target: RestorableState,
  options: MergeOptions,
): Promise<MergeResult> {
  const merged = await mergeContents(current, base, target, options);
  const overwritesWholeFile = "problem" in merged && options.conflicts === "overwrite" && target.kind === "content";
  return overwritesWholeFile ? { state: target } : merged;
}

async function mergeContents(
  current: RestorableState,
  base: RestorableState,
  target: RestorableState,
  options: MergeOptions,
): Promise<MergeResult> {
  if (current.kind === "absent") return { problem: "deleted or moved since" };
  if (base.kind === "absent") return { problem: "another file now exists at its path" };
  if (target.kind === "absent" && current.id === base.id) return { state: ABSENT_FILE };
  const sides = target.kind === "content" ? [current, base, target] : [current, base];
  if (sides.some(({ mode }) => mode === LINK_MODE)) return CONFLICT_RESULT;
  if (target.kind === "content" && (current.id === base.id || base.id === target.id || current.id === target.id))
    return { state: mergeModes(current.id === base.id ? target.id : current.id, current, base, target) };

  const contents: Buffer[] = [];
  for await (const bytes of readBlobs(
    sides.map(({ id }) => id),
    options.gitOptions,
  )) {
    if (!bytes) return { problem: BLOB_MISSING };
    if (bytes.length > SNAPSHOT_LIMITS.maxDiffBytes || bytes.includes(0))
      return { problem: "changed since, and cannot be merged because it is binary or too large" };
    contents.push(bytes);
  }
  // Latin-1 maps bytes to characters one to one, which preserves any encoding.
  const [currentText = "", baseText = "", targetText = ""] = contents.map((bytes) => bytes.toString("latin1"));
  if (target.kind === "absent")
    return differsOnlyInFormatting(currentText, baseText)
      ? { state: ABSENT_FILE }
      : { problem: "the build created it, and it has changed since" };

  const text =
    (await mergeWithGit(contents, options.gitOptions)) ??
    mergeLines(currentText, baseText, targetText) ??
    (options.conflicts === "overwrite" ? await mergeWithGit(contents, options.gitOptions, "--theirs") : undefined);
  if (text === undefined) return CONFLICT_RESULT;
  const bytes = Buffer.from(text, "latin1");
  const state = mergeModes(computeBlobId(bytes), current, base, target);
  await options.blobStore.add([{ state, bytes }]);
  return { state };
}

/** Uses the mode of `target`, unless the mode of `current` differs from `base`. */
function mergeModes(id: string, current: FileContent, base: FileContent, target: FileContent): FileContent {
  const isModeUnchanged =
    current.mode === base.mode && current.permissions === (base.permissions ?? current.permissions);
  const { mode, permissions = mode === current.mode ? current.permissions : undefined } = isModeUnchanged
    ? target
    : current;
  return { kind: "content", id, mode, permissions };
}

/** Returns undefined if git reports a conflict. */
async function mergeWithGit(
  contents: readonly Buffer[],
  gitOptions: GitOptions,
  ...flags: readonly string[]
): Promise<string | undefined> {
  const directory = await mkdtemp(join(gitOptions.cwd, "merge-"));
  try {
    const files = contents.map((_, index) => join(directory, String(index)));
    await Promise.all(contents.map((bytes, index) => writeFile(join(directory, String(index)), bytes)));
    return (await runGit(["merge-file", "--stdout", "--quiet", ...flags, ...files], gitOptions)).stdout.toString(
      "latin1",
    );
  } catch (error) {
    if (error instanceof GitExitError) return undefined;
    throw error;
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
