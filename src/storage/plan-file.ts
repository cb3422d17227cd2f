// Reads a plan from any file. saved-plans.ts writes and lists the files in `plansDir`.
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import path from "node:path";
import { findPlanTextError, MAX_PLAN_BYTES } from "../core/document/document.ts";
import { getErrorMessage } from "../core/text.ts";
import { resolvePath } from "../fs/canonical-paths.ts";

export type PlanFileReadResult =
  /** `text` has LF line endings. `guessedEncoding` is set if some characters may have been decoded incorrectly. */
  | { readonly text: string; readonly guessedEncoding?: string }
  /** `problem` is the predicate of a sentence whose subject is the file name. */
  | { readonly text?: undefined; readonly problem: string; readonly hasContent: boolean };

// UTF-16 with CRLF can take four times the bytes of the same plan in UTF-8.
const MAX_FILE_BYTES = 4 * MAX_PLAN_BYTES + 2;

/** Resolves the user's `input` to an absolute path. `input` may be quoted or escaped, or start with `@` or `~`. */
export function resolvePlanFilePath(input: string, cwd: string): string {
  const unquoted = input.replace(/^@/, "").replace(/^["'`“‘](.*)["'`”’]$/s, "$1");
  const resolvedPath = resolvePath(unquoted, cwd);
  const candidates = [resolvedPath, path.resolve(cwd, input), resolvePath(unquoted.replace(/\\(.)/g, "$1"), cwd)];
  return candidates.find(existsSync) ?? resolvedPath;
}

export async function readPlanFile(file: string): Promise<PlanFileReadResult> {
  const createFailure = (problem: string, hasContent: boolean = false): PlanFileReadResult => ({ problem, hasContent });
  try {
    const stats = await stat(file);
    if (!stats.isFile()) return createFailure(stats.isDirectory() ? "is a directory" : "is not a regular file");
    if (stats.size > MAX_FILE_BYTES) return createFailure("is over 1 MiB", true);
    // Load the decoder lazily, because its tables are larger than the rest of pi-plan.
    const { decodeText } = await import("./decode.ts");
    const { text: raw, encoding } = decodeText(await readFile(file));
    if (raw.includes("\0")) return createFailure("is binary, not text", true);
    const text = normalizeLineEndings(raw);
    const problem = findPlanTextError(text);
    if (problem) return createFailure(problem, text.trim() !== "");
    const isEncodingCertain = /^utf/i.test(encoding) ? !text.includes("\ufffd") : /^\p{ASCII}*$/u.test(text);
    return isEncodingCertain ? { text } : { text, guessedEncoding: encoding };
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    return createFailure(isMissing ? "does not exist" : `cannot be read (${getErrorMessage(error)})`);
  }
}

/** Converts CRLF to LF. A lone CR is converted only if `text` contains no LF. */
export function normalizeLineEndings(text: string): string {
  return text.replace(text.includes("\n") ? /(?<!\r)\r+\n/g : /\r/g, "\n");
}
