import { structuredPatch } from "diff";
import type { Comment } from "../document/comments.ts";
import type { PlanDocument } from "../document/document.ts";
import { getFeedbackItems } from "../state/revision.ts";
import {
  findLastNonEditorVersion,
  getApprovedComments,
  isAmendment,
  type Plan,
  type PlanVersion,
  type PlanWithBuild,
  type ReviewFeedback,
} from "../state/state.ts";
import { joinNonEmpty } from "../text.ts";
import { formatBuildInstructions, formatBuildProgress, formatStepList } from "./building.ts";

const MAX_EDITED_LINES = 200;

export function formatPlanBlock({ text }: PlanDocument): string {
  return `<plan>\n${text}\n</plan>`;
}

function formatBlockquote(passage: string): string {
  return `> ${passage.replaceAll("\n", "\n> ")}`;
}

function formatComment({ passage, text }: Comment): string {
  return `${formatBlockquote(passage)}\nComment: ${text}`;
}

export function formatPlanComments(comments: readonly Comment[]): string | undefined {
  const entries = comments.map(formatComment);
  return entries.length > 0 ? `The user's comments on passages of the plan:\n\n${entries.join("\n\n")}` : undefined;
}

/** Numbers the feedback items, so that `replies` in submit_plan can refer to them. */
export function formatFeedback({ reason, comments }: ReviewFeedback = { comments: [] }): string {
  const items = comments.map((comment) => `On:\n${formatComment(comment)}`);
  if (reason) items.unshift(`Reason: ${reason}`);
  return items.map((item, index) => `${index + 1}. ${item}`).join("\n\n");
}

function formatUserEdits(plan: Plan, version: PlanVersion): string | undefined {
  const before = findLastNonEditorVersion(plan)?.document.text;
  const after = version.document.text;
  if (before === undefined || before === after) return undefined;
  const options = { context: 1, maxEditLength: MAX_EDITED_LINES, stripTrailingCr: true };
  const patch = structuredPatch("", "", `${before.trimEnd()}\n`, `${after.trimEnd()}\n`, "", "", options);
  if (!patch)
    return `The user rewrote much of the plan. This text replaces yours:\n${formatPlanBlock(version.document)}`;
  const lines = patch.hunks.map((hunk) => hunk.lines.join("\n")).join("\n...\n");
  return `The user edited the plan, and the edited text replaces yours:\n<diff>\n${lines}\n</diff>`;
}

export const REVISION_INSTRUCTIONS =
  "Research further if needed, then call submit_plan again. For a small change send edits instead of the whole plan: " +
  "each oldText must occur exactly once in the latest version. Do not reword unaffected text, because the user reviews the diff. " +
  "Use replies, with an item's number, to answer a question or explain why you did not follow the item; replies alone resubmit the same text.";

export function formatRejectionNotification(plan: Plan, version: PlanVersion): string {
  const { how } = version.outcome?.kind === "rejected" ? version.outcome : {};
  const feedback = joinNonEmpty("\n\n", [formatFeedback(version.feedback), formatUserEdits(plan, version)]);
  const nextAction =
    how === "closed"
      ? "The user closed the review. Follow their next message."
      : feedback
        ? "Address every item."
        : "No reason was given. If you can see what is wrong, revise the plan; otherwise ask what to change.";
  const headline = plan.build
    ? "The amendment was not approved. The build is paused and plan mode is on, so changes are blocked."
    : "The plan was not approved, and plan mode is still on.";
  return joinNonEmpty("\n\n", [
    version.feedback?.renumbers ? `${headline} These items and their numbers replace the earlier list.` : headline,
    feedback,
    `${nextAction} ${REVISION_INSTRUCTIONS}`,
    plan.build && "To keep the approved plan unchanged, submit nothing: tell the user that /plan resume continues it.",
  ]);
}

export function formatQuestionNotification(plan: Plan, version: PlanVersion): string {
  return joinNonEmpty("\n\n", [
    "The user has a question about the plan. It is neither approved nor rejected, and plan mode is still on.",
    formatUserEdits(plan, version),
    formatOpenQuestion(version),
  ]);
}

export function formatOpenQuestion(version: PlanVersion): string | undefined {
  const { openQuestion } = version;
  const number = getFeedbackItems(version).length;
  return (
    openQuestion &&
    `${number}. On:\n${formatBlockquote(openQuestion.passage)}\nQuestion: ${openQuestion.text}\n\n` +
      `Research if needed. Then answer briefly: call submit_plan with only replies (to: ${number}), which reopens the review. ` +
      "Send edits with the reply only if the answer shows that the plan should change."
  );
}

/** Repeats the review's questions and answers after the context is cleared, because approval may depend on them. */
export function formatAnsweredQuestions(version: PlanVersion | undefined): string | undefined {
  const answered = (version?.questions ?? []).flatMap(({ passage, text, answer }) =>
    answer ? `${formatBlockquote(passage)}\nQuestion: ${text}\nAnswer: ${answer}` : [],
  );
  return answered.length > 0
    ? `The user's questions on the plan, and the answers given:\n\n${answered.join("\n\n")}`
    : undefined;
}

export function formatApprovalHeadline({ outcome }: PlanVersion): string {
  return outcome?.kind === "approved" && outcome.by === "timer"
    ? "The plan is approved by the auto-submit timer: the countdown expired without a user decision. Plan mode is off."
    : "The plan is approved by the user. Plan mode is off.";
}

export function formatApprovalNotification(plan: PlanWithBuild, version: PlanVersion): string {
  return joinNonEmpty("\n\n", [
    `${formatApprovalHeadline(version)} ${isAmendment(plan, version) ? "Continue the build as amended." : "Build it now."}`,
    formatUserEdits(plan, version),
    findLastNonEditorVersion(plan)?.byEdits && `The full approved text:\n${formatPlanBlock(version.document)}`,
    formatPlanComments(getApprovedComments(plan)),
    formatBuildInstructions(plan),
    formatStepList(plan.build),
    formatBuildProgress(plan.build),
  ]);
}

export function formatPlanFileNotification({ document, outdated = [] }: PlanVersion): string {
  return joinNonEmpty("\n\n", [
    `The user opened this plan from a file, and is reviewing it:\n${formatPlanBlock(document)}`,
    outdated.length > 0 &&
      `These files in the plan have changed since it was saved, so read them again: ${outdated.join(", ")}`,
  ]);
}

export const PLAN_DELIVERED_MESSAGE =
  "The plan is delivered as the result of this plan-only run. It is not approved, and nothing may be built. Stop here.";

export const NO_DECISION_MESSAGES = {
  reviewClosed: "The plan was not approved: the review closed without a decision.",
  stalePlan: "This plan was replaced or cancelled before a decision was recorded. Nothing was approved.",
  inputBeforeReview:
    "The plan was not approved: the user has sent a message that you have not read yet. " +
    "Read it, update the plan if needed, and submit again. This call's edits were not applied.",
  inputDuringReview:
    "The plan was shown, but not approved: the user sent a message during the review. Read it, then submit again.",
  unchangedPlan:
    "The plan was not approved: this is the text that was just rejected, so it was not shown again. Wait for the user to say what to change.",
  saveFailed:
    "The plan was not approved: the session could not be saved, so no decision was recorded. Wait for the user.",
};
