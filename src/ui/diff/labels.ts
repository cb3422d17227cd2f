import type { Label } from "../../core/report/labels.ts";
import type { FileChange, FileDiff } from "../../core/state/changes.ts";
import { formatCount } from "../../core/text.ts";

const UNPLANNED_LABEL: Label = { text: "unplanned", tone: "warning" };
export const REVIEWED_LABEL: Label = { text: "✓ reviewed", tone: "success" };
const FILE_ROLE_TEXT = { test: "test file", configuration: "check configuration" };

type LabeledFile = FileChange & Pick<FileDiff, "verificationRole" | "isRevertQueued"> & { readonly isPlanned: boolean };

export function getFileWarningLabels({ isPlanned, verificationRole, isRevertQueued }: LabeledFile): Label[] {
  return [
    ...(isRevertQueued ? [{ text: "revert queued", tone: "warning" } as const] : []),
    ...(isPlanned ? [] : [UNPLANNED_LABEL]),
    ...(verificationRole ? [{ text: FILE_ROLE_TEXT[verificationRole], tone: "warning" } as const] : []),
  ];
}

/** Returns labels such as "+3" and "-1" for the line totals of `files`, omitting zeros. */
export function getLineCountLabels(files: readonly Pick<FileChange, "lines">[]): Label[] {
  const sumLines = (side: "added" | "removed"): number =>
    files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  const [added, removed] = [sumLines("added"), sumLines("removed")];
  return [
    ...(added > 0 ? [{ text: `+${added}`, tone: "success" } as const] : []),
    ...(removed > 0 ? [{ text: `-${removed}`, tone: "error" } as const] : []),
  ];
}

export function getFileSummaryLabels(files: readonly LabeledFile[]): Label[] {
  const testCount = files.filter(({ verificationRole }) => verificationRole === "test").length;
  const unplannedCount = files.filter(({ isPlanned }) => !isPlanned).length;
  const lines = getLineCountLabels(files).map(({ text }) => text);
  const totals = [files.length > 0 ? formatCount(files.length, "file") : "", lines.join(" ")].filter(Boolean);
  return [
    ...(unplannedCount > 0 ? [{ ...UNPLANNED_LABEL, text: `${unplannedCount} ${UNPLANNED_LABEL.text}` }] : []),
    ...(testCount > 0 ? [{ text: `includes ${formatCount(testCount, "test file")}`, tone: "warning" } as const] : []),
    ...totals.map((text) => ({ text, tone: "muted" }) as const),
  ];
}
