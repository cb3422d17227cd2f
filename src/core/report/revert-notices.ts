import type { Operation } from "../state/operation.ts";
import type { Build } from "../state/state.ts";
import { formatCount, joinNonEmpty } from "../text.ts";
import { shouldRerunChecks } from "../verification/verdict.ts";
import { STALE_VERDICT_MESSAGE } from "./build-summary.ts";

export interface DiffNotice {
  readonly text: string;
  readonly tone: "success" | "warning" | "muted";
}

const createWarning = (text: string): DiffNotice => ({ text, tone: "warning" });

export const AGENT_BUSY_NOTICE = createWarning("The model is running. Stop it before you undo.");
export const UNSURE_REVERT_NOTICE = createWarning(
  "These changes may not be the build's. Press u to select the files to revert.",
);
export const NO_REVERT_NOTICE: DiffNotice = { text: "There is no revert to undo.", tone: "muted" };
export const NO_REVERT_SINCE_UNDO_NOTICE: DiffNotice = {
  text: "No revert since the last undo. Run /plan redo to reverse it.",
  tone: "muted",
};

export const STALE_DIFF_REASON = "the build changed it after the diff was loaded";
export const SAVE_FAILED_REASON = "the session could not be saved";

const formatRevertTarget = ({ line }: Operation, path: string): string =>
  line === undefined ? path : `the hunk at ${path}:${line}`;

export function createRevertedNotice(revert: Operation, path: string, isRestored: boolean): DiffNotice {
  return { text: `${isRestored ? "Restored" : "Reverted"} ${formatRevertTarget(revert, path)}.`, tone: "success" };
}

export function createRevertFailedNotice(path: string, reason: string): DiffNotice {
  return createWarning(`Could not change ${path} (${reason}). No file was modified.`);
}

/** Formats the transcript notice that is shown after the diff closes. */
export function formatRevertSummary(revertCount: number, build: Build | undefined): string {
  return joinNonEmpty(" ", [
    `${formatCount(revertCount, "revert")} applied. In /plan diff, press z to undo ${revertCount > 1 ? "each one" : "it"}.`,
    build?.verification && shouldRerunChecks(build) && STALE_VERDICT_MESSAGE,
  ]);
}

export const REVERT_QUEUED_NOTICE: DiffNotice = {
  text: "Revert queued. It is applied before the model's next request.",
  tone: "muted",
};
export const REVERT_CANCELLED_NOTICE: DiffNotice = { text: "Cancelled the queued revert.", tone: "muted" };
