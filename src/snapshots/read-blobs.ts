import { computeBlobId } from "./files.ts";
import { GitExitError, type GitOptions, getObjectSizes, runGit } from "./git.ts";

const BATCH_BYTES = 16 * 1024 * 1024;
const BATCH_BLOBS = 1000;
/** Up to this many blobs (the three sides of a merge) are read without querying their sizes. */
const MAX_UNSIZED_BLOBS = 3;

/** Yields the bytes of each blob in `ids`, verified against its id, or undefined if it is missing or corrupt. */
export async function* readBlobs(
  ids: readonly string[],
  gitOptions: GitOptions,
): AsyncGenerator<Buffer | undefined, void> {
  // The sizes are only used to split the blobs into batches.
  const sizes = ids.length > MAX_UNSIZED_BLOBS ? await getObjectSizes(ids, gitOptions).catch(() => []) : [];
  let batch: string[] = [];
  let bytes = 0;
  for (const [index, id] of ids.entries()) {
    batch.push(id);
    bytes += sizes[index] || 0;
    if (bytes < BATCH_BYTES && batch.length < BATCH_BLOBS && index < ids.length - 1) continue;
    yield* await readBatch(batch, gitOptions);
    [batch, bytes] = [[], 0];
  }
}

async function readBatch(ids: readonly string[], gitOptions: GitOptions): Promise<(Buffer | undefined)[]> {
  try {
    const { stdout } = await runGit(["cat-file", "--batch=%(objectsize)"], {
      ...gitOptions,
      input: `${ids.join("\n")}\n`,
    });
    const blobs: (Buffer | undefined)[] = [];
    let offset = 0;
    for (const id of ids) {
      const start = stdout.indexOf("\n", offset) + 1;
      const size = Number(stdout.toString("latin1", offset, start));
      const bytes = Number.isNaN(size) ? undefined : stdout.subarray(start, start + size);
      offset = bytes ? start + size + 1 : start;
      blobs.push(bytes && computeBlobId(bytes, id.length === 64 ? "sha256" : "sha1") === id ? bytes : undefined);
    }
    return blobs;
  } catch (error) {
    if (!(error instanceof GitExitError)) throw error;
    if (ids.length === 1) return [undefined];
    // Git aborts at a corrupt object, so bisect the batch to read the others.
    const half = Math.ceil(ids.length / 2);
    return [...(await readBatch(ids.slice(0, half), gitOptions)), ...(await readBatch(ids.slice(half), gitOptions))];
  }
}
