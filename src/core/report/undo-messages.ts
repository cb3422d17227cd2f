// Formats the confirmation before an undo or a redo, and the report after it.

import type { RestoreCandidate, RestoreProposal, SkippedFile } from "../operations/undo.ts";
import type { UndoTarget } from "../operations/undo-scope.ts";
import type { FileChange } from "../state/changes.ts";
import { formatCount, formatSingleLine, formatTruncatedList, joinNonEmpty } from "../text.ts";

/** A `RestoreProposal` with display paths and line counts. */
export interface UndoPreview extends RestoreProposal {
  readonly candidates: readonly (RestoreCandidate & Pick<FileChange, "lines">)[];
}

const MAX_LISTED_FILES = 20;

function formatList(heading: string, lines: readonly string[], limit = Number.POSITIVE_INFINITY): string {
  const listed = lines.slice(0, limit).map((line) => `  ${formatSingleLine(line)}`);
  if (lines.length > limit) listed.push(`  and ${lines.length - limit} more`);
  return lines.length > 0 ? [`${heading}:`, ...listed].join("\n") : "";
}

export function formatUndoTitle(target: UndoTarget): string {
  if (target.kind === "from-step") return `Undo step ${target.step} and all later steps?`;
  if (target.kind === "part") {
    const { segment } = target;
    if (segment.kind === "step") return `Undo only step ${segment.step}?`;
    return segment.kind === "fixes" ? "Undo the fixes?" : `Undo the follow-up "${formatSingleLine(segment.text, 40)}"?`;
  }
  return target.kind === "build" ? "Undo the whole build?" : "Undo these changes?";
}

export function formatSkipReason({ path, reason, restorableByPath }: SkippedFile): string {
  const argument = /\s/.test(path) ? `"${path}"` : path;
  return joinNonEmpty("; ", [reason, restorableByPath && `run /plan undo ${argument} to restore it`]);
}

function formatSkippedFiles(heading: string, files: readonly SkippedFile[], limit = MAX_LISTED_FILES): string {
  const lines = files.map((file) => `${file.path} (${formatSkipReason(file)})`);
  return formatList(heading, lines, limit);
}

export const formatUnsureReason = (call: string): string => `changed during ${call}, which did not name it`;

export const isDeletion = ({ after }: RestoreCandidate): boolean => after.kind === "absent";

/** Returns the files left unrestored by `selectedPaths`. `allowsPathHint` enables `restorableByPath`. */
export function getSkippedFiles(
  { candidates, skippedFiles }: RestoreProposal,
  selectedPaths: ReadonlySet<string>,
  allowsPathHint = true,
): SkippedFile[] {
  const deselected = candidates.filter(({ path }) => !selectedPaths.has(path));
  return [
    ...skippedFiles,
    ...deselected.map(({ path, overwrites, deselectedReason = "not selected" }) => ({
      path,
      reason: deselectedReason,
      restorableByPath: allowsPathHint && !overwrites,
    })),
  ];
}

export function getDefaultSelection({ candidates }: RestoreProposal): Set<string> {
  return new Set(candidates.flatMap(({ path, deselectedReason }) => (deselectedReason ? [] : path)));
}

/** Returns one sentence for each side effect of restoring only `selectedPaths`. */
export function formatUndoWarnings(proposal: RestoreProposal, selectedPaths: ReadonlySet<string>): string[] {
  const { candidates, skippedFiles, steps, laterSegments = [], madeCommits } = proposal;
  const laterNames = laterSegments.map((segment) =>
    segment.kind === "follow-up" ? `the follow-up "${formatSingleLine(segment.text, 40)}"` : "the fixes",
  );
  const isPartial = skippedFiles.length > 0 || !getDefaultSelection(proposal).isSubsetOf(selectedPaths);
  return [
    selectedPaths.size > 0 && isPartial && "Some files are skipped, so the project may be left inconsistent.",
    candidates.some(({ path, overwrites }) => overwrites && selectedPaths.has(path)) &&
      "This overwrites later changes to the same lines. Run /plan redo to restore them.",
    steps.length > 0 && `${steps.length > 1 ? "Steps" : "Step"} ${steps.join(", ")} will be reopened.`,
    steps.length > 0 && laterNames.length > 0 && `This also undoes ${formatTruncatedList(laterNames)}.`,
    madeCommits && "The build made commits. Commits, the index and the stash are kept; only files change.",
  ].filter((sentence) => sentence !== false);
}

/** Formats the confirmation as plain text, for the default selection. */
export function formatUndoConfirmation(preview: UndoPreview): string {
  const { candidates } = preview;
  const selectedPaths = getDefaultSelection(preview);
  const { deleted = [], changed = [] } = Object.groupBy(
    candidates.filter(({ path }) => selectedPaths.has(path)),
    (candidate) => (isDeletion(candidate) ? "deleted" : "changed"),
  );
  const formatCandidate = ({ path, lines, changedDuring }: UndoPreview["candidates"][number]): string =>
    joinNonEmpty(" ", [
      path,
      lines && `+${lines.added} -${lines.removed}`,
      changedDuring && `(${formatUnsureReason(changedDuring)})`,
    ]);
  return joinNonEmpty("\n", [
    formatList("Restore", changed.map(formatCandidate)),
    formatList("Delete", deleted.map(formatCandidate)),
    formatSkippedFiles("Skip", getSkippedFiles(preview, selectedPaths), Number.POSITIVE_INFINITY),
    ...formatUndoWarnings(preview, selectedPaths),
  ]);
}

function formatRestoreCounts(candidates: readonly RestoreCandidate[]): string {
  const deletedCount = candidates.filter(isDeletion).length;
  return joinNonEmpty(", ", [
    (deletedCount === 0 || candidates.length > deletedCount) &&
      `${formatCount(candidates.length - deletedCount, "file")} restored`,
    deletedCount > 0 && `${formatCount(deletedCount, "file")} deleted`,
  ]);
}

/** Formats a one-line confirmation, for a dialog whose full file list is printed in the transcript. */
export function formatShortUndoConfirmation(preview: UndoPreview): string {
  const skippedCount = getSkippedFiles(preview, getDefaultSelection(preview)).length;
  const selected = preview.candidates.filter(({ deselectedReason }) => !deselectedReason);
  return `${joinNonEmpty(", ", [formatRestoreCounts(selected), skippedCount > 0 && `${skippedCount} skipped`, preview.madeCommits && "commits kept"])}: listed above.`;
}

export function formatNothingToRestore(action: string, skippedFiles: readonly SkippedFile[]): string {
  return joinNonEmpty("\n", [
    `There is nothing ${action}. No file was modified.`,
    formatSkippedFiles("Skipped", skippedFiles),
  ]);
}

export function formatIdentityLosses(losses: readonly SkippedFile[]): string {
  return formatSkippedFiles("Restored without the original owner or hard links", losses);
}

export function formatRestoreReport(
  written: readonly RestoreCandidate[],
  skippedFiles: readonly SkippedFile[],
  failed: readonly SkippedFile[],
  nextActionHint: string,
): string {
  return joinNonEmpty("\n", [
    `${formatRestoreCounts(written)}. ${nextActionHint}`,
    formatSkippedFiles("Skipped", skippedFiles),
    formatSkippedFiles("Could not be restored", failed),
  ]);
}
