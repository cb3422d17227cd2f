import { isUtf8 } from "node:buffer";
import type { FileDifference } from "../core/operations/differences.ts";
import type { FileDiff } from "../core/state/changes.ts";
import { SKIP_REASONS, SNAPSHOT_LIMITS } from "../core/state/limits.ts";
import { formatFileError } from "./file-errors.ts";
import { type GitOptions, getObjectSizes, runGit, runGitText } from "./git.ts";
import { parsePatches, toFileDiffs } from "./patch.ts";

/** Once the compared files total this size, the remaining files are listed without hunks. */
const MAX_COMPARED_BYTES = 64 * 1024 * 1024;

export type DiffDetail = "names" | "counts" | "hunks";

/** Diffs `differences` with git. If git fails, the files are still listed, with the error as their note. */
export async function computeFileDiffs(
  differences: readonly FileDifference[],
  detail: DiffDetail,
  gitOptions: GitOptions,
): Promise<FileDiff[]> {
  const listWithoutLines = (reason?: string): FileDiff[] =>
    toFileDiffs(differences, new Map(), Array(differences.length).fill(reason));
  if (detail === "names" || differences.length === 0) return listWithoutLines();
  try {
    const ids = differences
      .flatMap(({ before, after }) => [before, after])
      .flatMap((side) => ("id" in side ? side.id : []));
    const sizes = new Map((await getObjectSizes(ids, gitOptions)).map((size, index) => [ids[index], size]));
    const skipReasons = getSkipReasons(differences, sizes);
    const trees = await Promise.all(
      (["before", "after"] as const).map(async (side) => {
        const entries = differences.map(({ [side]: state }, index) =>
          state.kind === "content" && !skipReasons[index] ? `${state.mode} blob ${state.id}\t${index}\n` : "",
        );
        return (await runGitText(["mktree", "--missing"], { ...gitOptions, input: entries.join("") })).trim();
      }),
    );
    const format = detail === "hunks" ? ["--numstat", "--patch"] : ["--numstat"];
    const { stdout } = await runGit(["diff-tree", "-M", ...format, ...trees], gitOptions);
    return toFileDiffs(differences, parsePatches(decodeWithByteEscapes(stdout)), skipReasons);
  } catch (error) {
    return listWithoutLines(`Not compared: ${formatFileError(error)}.`);
  }
}

/** Escapes invalid UTF-8 bytes, because decoding all of them to U+FFFD would hide changes between them. */
function decodeWithByteEscapes(output: Buffer): string {
  if (isUtf8(output)) return output.toString();
  return output.toString("latin1").replace(/[\x80-\xff]+/g, (run) => {
    const bytes = Buffer.from(run, "latin1");
    return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").toUpperCase().replace(/../g, "‹0x$&›");
  });
}

/** Returns, by index in `differences`, the reason why a file is not diffed, or undefined if it is. */
function getSkipReasons(
  differences: readonly FileDifference[],
  sizes: ReadonlyMap<string | undefined, number>,
): (string | undefined)[] {
  let total = 0;
  return differences.map(({ before, after }) => {
    for (const side of [before, after]) if ("why" in side) return `There is no copy: ${SKIP_REASONS[side.why]}.`;
    const size = Math.max(...[before, after].map((side) => ("id" in side ? (sizes.get(side.id) ?? Number.NaN) : 0)));
    if (Number.isNaN(size)) return "Its stored copy is missing.";
    if (size > SNAPSHOT_LIMITS.maxDiffBytes) return `Too large to compare (${Math.ceil(size / 1024 / 1024)} MB).`;
    total += size;
    return total > MAX_COMPARED_BYTES ? "Not compared: the total size of the changes is too large." : undefined;
  });
}
