import { type FileContent, isSameState } from "../state/operation.ts";
import type { MergeFunction } from "./inverse-merge.ts";
import { computeLineEdits, splitLines } from "./merge-lines.ts";
import { tryMerge } from "./replay-changes.ts";
import type { FileStore } from "./undo.ts";

/**
 * Returns a merge function for a file that may already contain the change. With adjacent edits, a plain merge then
 * conflicts or duplicates an insertion, so the function also reverts and reapplies the change, and returns the result
 * that is closer to `target`.
 */
export function createIdempotentMerge(files: Pick<FileStore, "merge" | "readTexts">): MergeFunction {
  const { merge } = files;
  return async (current, base, target) => {
    const merged = await merge(current, base, target);
    const applied = "state" in merged ? merged.state : undefined;
    if (target.kind !== "content" || (applied && (applied.kind !== "content" || isSameState(applied, current))))
      return merged;
    const reverted = await tryMerge(current, target, base, merge);
    if (!reverted || isSameState(reverted, current)) return merged;
    const reapplied = await tryMerge(reverted, base, target, merge);
    if (reapplied?.kind !== "content") return merged;
    if (!applied) return { state: reapplied };
    const states: FileContent[] = [target, applied, reapplied];
    const [targetText = "", appliedText = "", reappliedText = ""] = await files.readTexts(states);
    const isNearer = countEditedLines(targetText, reappliedText) < countEditedLines(targetText, appliedText);
    return isNearer ? { state: reapplied } : merged;
  };
}

function countEditedLines(a: string, b: string): number {
  const edits = computeLineEdits(splitLines(a), splitLines(b), String);
  return edits?.reduce((sum, { start, end, lines }) => sum + end - start + lines.length, 0) ?? Number.POSITIVE_INFINITY;
}
