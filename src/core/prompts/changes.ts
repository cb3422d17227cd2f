// Messages to the model about undo, redo, reverts, diff comments and step reviews.

import type { EventOf } from "../state/events.ts";
import { findRelatedRevert, getActiveChanges } from "../state/log.ts";
import { UNTESTED_ID_PREFIX } from "../state/mutation-results.ts";
import type { Operation } from "../state/operation.ts";
import type { LineComment, Plan } from "../state/state.ts";
import { formatCodeSpan, formatTruncatedList, joinNonEmpty } from "../text.ts";
import { formatBuildProgress } from "./building.ts";

function formatSkippedFiles(skippedFiles: EventOf<"undone">["kept"]): string | false {
  const entries = skippedFiles.map(({ path, why }) => `${path} (${why})`);
  return entries.length > 0 && `These files were skipped: ${formatTruncatedList(entries)}.`;
}

const REREAD_INSTRUCTION = "Read a file again before you rely on it, and do not reapply the changes unless asked.";

function formatRevertTarget({ line, changes }: Operation, writtenPaths: readonly string[]): string {
  const files = formatTruncatedList(writtenPaths.length > 0 ? writtenPaths : changes.map(({ path }) => path));
  return line === undefined ? `the changes to ${files}` : `the hunk at line ${line} of ${files}`;
}

export function formatUndoNotification({ files, kept }: EventOf<"undone">, plan: Plan): string {
  const lastOperation = plan.log.at(-1);
  if (lastOperation?.kind === "revert")
    return `In the build's diff, the user reverted ${formatRevertTarget(lastOperation, files)}. ${REREAD_INSTRUCTION}`;
  if (lastOperation?.followsTree)
    return joinNonEmpty(" ", [
      `The user restored these files to the build's state at this point in the conversation: ${formatTruncatedList(files)}.`,
      formatSkippedFiles(kept),
    ]);
  const undone = plan.undone.find(({ operation }) => operation === lastOperation?.id);
  const steps = [...(undone?.steps.keys() ?? [])];
  return joinNonEmpty(" ", [
    `The user undid the build's changes in these files: ${formatTruncatedList(files)}.`,
    lastOperation?.changes.some(({ after }) => after.kind === "absent") &&
      "Files that those changes created were deleted.",
    formatSkippedFiles(kept),
    steps.length > 0 && `These steps are open again: ${steps.join(", ")}.`,
    plan.phase === "building" && formatBuildProgress(plan.build),
    REREAD_INSTRUCTION,
  ]);
}

export function formatRedoNotification({ files, kept }: EventOf<"redone">, { phase, build, log }: Plan): string {
  const revert = findRelatedRevert(log, log.at(-1));
  if (revert) return `The user undid a revert, which restored ${formatRevertTarget(revert, files)}.`;
  return joinNonEmpty(" ", [
    "The user reversed their last undo.",
    files.length > 0 && `The build's changes are restored in these files: ${formatTruncatedList(files)}.`,
    formatSkippedFiles(kept),
    phase === "building" ? formatBuildProgress(build) : "There is no step to report.",
  ]);
}

const MAX_LISTED_REVERTS = 30;

/** Lists the undos and reverts that are still active, for a model that may not have been notified of them. */
export function formatActiveReverts(plan: Plan | undefined): string | undefined {
  if (!plan) return undefined;
  const active = Map.groupBy(getActiveChanges(plan.log), ({ operation, revert }) => revert ?? operation);
  const items = [...active].flatMap(([operation, changes]) => {
    const paths = [...new Set(changes.map(({ path }) => path))];
    if (operation.kind === "revert") return `- Reverted ${formatRevertTarget(operation, paths)}`;
    if (operation.kind !== "undo" || operation.followsTree) return [];
    const steps = [...(plan.undone.find((undone) => undone.operation === operation.id)?.steps.keys() ?? [])];
    const isRebuilt = steps.length > 0 && steps.every((step) => plan.build?.steps[step - 1]?.status === "done");
    const subject = steps.length > 0 ? `${steps.length > 1 ? "steps" : "step"} ${steps.join(", ")}` : "the changes";
    return isRebuilt ? [] : `- Undid ${subject} in ${formatTruncatedList(paths)}`;
  });
  const lastOperation = plan.log.at(-1);
  const omittedCount = items.length - MAX_LISTED_REVERTS;
  const text = joinNonEmpty("\n", [
    items.length > 0 && "The user removed some of the build's changes (paths are relative to the project root):",
    omittedCount > 0 && `- ${omittedCount} earlier undos and reverts, then:`,
    ...items.slice(-MAX_LISTED_REVERTS),
    items.length > 0 &&
      "Read these files again before you rely on them. Do not restore those changes unless an open step or the user requires it.",
    lastOperation?.kind === "redo" &&
      `The user's last redo restored the build's changes in ${formatTruncatedList(lastOperation.changes.map(({ path }) => path))}.`,
  ]);
  return text || undefined;
}

const REJECTED_FINDING_INSTRUCTION =
  "Fix this finding. Make the tests match the plan, and fix the implementation until they pass. If the plan is wrong, say why.";

const UNTESTED_CHANGES_INSTRUCTION =
  "Mutation testing altered those lines, and no test failed. Add tests that would fail on each alteration, and leave the implementation as it is. If an alteration cannot change the behaviour, say so.";

export function formatLineComments(comments: readonly LineComment[], message: string | undefined): string {
  const entries = comments.map(({ path, line, side, quote, text, itemId }) => {
    if (itemId?.startsWith(UNTESTED_ID_PREFIX)) return joinNonEmpty("\n", [quote, text && `Comment: ${text}`]);
    if (itemId) return `${quote}\n${text ? `Comment: ${text}` : REJECTED_FINDING_INSTRUCTION}`;
    return line === 0
      ? `${path}\nComment: ${text}`
      : `${path}:${line}${side === "old" ? " (a removed line)" : ""}\n> ${quote.trim() ? formatCodeSpan(quote) : "(a blank line)"}\n\nComment: ${text}`;
  });
  const asksForTests = comments.some(({ itemId, text }) => !text && itemId?.startsWith(UNTESTED_ID_PREFIX));
  return joinNonEmpty("\n\n", [message, ...entries, asksForTests && UNTESTED_CHANGES_INSTRUCTION]);
}

/** The first line of the user message that contains the diff comments. */
export const DIFF_COMMENTS_HEADER = "I reviewed the build's changes.";

export const RERUN_CHECKS_INSTRUCTION = "If you change a file, report the last step as done again to rerun the checks.";

export const STEP_REVIEW_MESSAGES = {
  commented: (step: number, comments: string): string =>
    `The user requested changes to step ${step}:\n\n${comments}\n\nStep ${step} is open again. Make the changes, then report it again.`,
  nonInteractive: (step: number): string =>
    `The plan was approved step by step, and no user is available to review step ${step}. Stop here.`,
  undone: (step: number): string => `The user undid step ${step}. Stop and wait for their next message.`,
  stopped: (step: number): string =>
    `The user stopped the build after step ${step}. Stop and wait for their next message.`,
  notRun: (step: number): string => `Not run: the user did not continue after step ${step}.`,
};

export function formatCommitNotification({ commits }: EventOf<"committed">): string {
  const list = formatTruncatedList(commits.map(({ id, subject }) => `${id.slice(0, 7)} (${subject})`));
  return `The user committed the build's changes: ${list}. Do not commit them again.`;
}
