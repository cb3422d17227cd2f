// Validates a `submit_plan` call and creates its event. The review is handled by `pi/review`.
import { compareBlocks } from "../document/block-diff.ts";
import { anchorComments, remapComments } from "../document/comments.ts";
import { findPlanEncodingError, findPlanTextError, getPlanDocument, type PlanDocument } from "../document/document.ts";
import { applyEdits, type TextEdit } from "../document/edits.ts";
import { formatInvalidChecksError, formatInvalidPlanError, SUBMIT_ERRORS } from "../prompts/tools.ts";
import type { EventOf } from "../state/events.ts";
import { findFeedbackVersion, getFeedbackItems } from "../state/revision.ts";
import { getCurrentVersion, getNextVersionNumber, isBuildActive, type Plan, type PlanVersion } from "../state/state.ts";
import type { TurnState } from "../state/turn.ts";
import { joinNonEmpty } from "../text.ts";

export interface SubmitArguments {
  readonly plan?: string;
  readonly edits?: readonly TextEdit[];
  readonly replies?: readonly { readonly to: number; readonly text: string }[];
}

export type SubmissionResult =
  | { readonly kind: "error"; readonly message: string }
  /** The text equals the version that was just rejected, and the user has sent nothing since. */
  | { readonly kind: "repeated" }
  /** The text equals the version with an open question, so the review continues with that version. */
  | { readonly kind: "answer"; readonly event: EventOf<"replied"> }
  | { readonly kind: "accepted"; readonly event: EventOf<"submitted">; readonly text: string };

const createErrorResult = (message: string): SubmissionResult => ({ kind: "error", message });

export function evaluateSubmission(
  args: SubmitArguments,
  plan: Plan | undefined,
  turn: TurnState,
  isInteractive: boolean,
): SubmissionResult {
  if (plan?.phase === "closed" && !plan.lost) return createErrorResult(SUBMIT_ERRORS.buildEnded);
  if (!plan || (plan.phase !== "planning" && !isBuildActive(plan))) return createErrorResult(SUBMIT_ERRORS.noPlan);
  if (plan.phase !== "planning" && !isInteractive) return createErrorResult(SUBMIT_ERRORS.nonInteractive);
  if (turn.reply.hasSubmitted) return createErrorResult(SUBMIT_ERRORS.duplicateSubmission);

  const current = getCurrentVersion(plan);
  const replies = args.replies?.filter(({ text }) => text.trim()) ?? [];
  const { text, problem, byEdits } = resolveSubmittedText(args, current, replies.length > 0);
  if (text === undefined) return createErrorResult(problem);
  const planError = findPlanTextError(text) ?? findPlanEncodingError(text);
  if (planError) return createErrorResult(formatInvalidPlanError(planError));

  // Invalid checks already in `current` may be user-written, so they are accepted with a review warning.
  const checkErrors = findCheckErrors(text).filter(
    ({ command }) => !current?.document.checkErrors.some((known) => known.command === command),
  );
  if (checkErrors.length > 0) return createErrorResult(formatInvalidChecksError(checkErrors));

  const isUnchanged = current?.document.text.trim() === text.trim();
  if (isUnchanged && plan.phase !== "planning") return createErrorResult(SUBMIT_ERRORS.alreadyApproved);
  if (isUnchanged && current?.openQuestion && isInteractive) {
    const answer = joinNonEmpty("\n\n", [turn.reply.text.trim(), ...replies.map((reply) => reply.text.trim())]);
    return { kind: "answer", event: { type: "replied", planId: plan.id, version: current.number, text: answer } };
  }
  const isRejected = turn.isRejectionUnanswered && current?.outcome?.kind === "rejected";
  if (isUnchanged && isRejected && replies.length === 0) return { kind: "repeated" };

  // A reply whose `to` matches no feedback item is still shown, as part of `words`.
  const feedbackCount = getFeedbackItems(findFeedbackVersion(plan, getNextVersionNumber(plan))).length;
  const { answers, unmatched = [] } = Object.groupBy(replies, ({ to }) =>
    to >= 1 && to <= feedbackCount ? "answers" : "unmatched",
  );
  const words = joinNonEmpty("\n\n", [turn.reply.text.trim(), ...unmatched.map((reply) => reply.text)]) || undefined;
  return {
    kind: "accepted",
    text,
    event: { ...createSubmittedEvent(plan, "model", text), byEdits, replies: answers, words },
  };
}

/** Skips parsing if `text` has no verify block, because a plan-only run otherwise never needs to parse the plan. */
function findCheckErrors(text: string): PlanDocument["checkErrors"] {
  return /sh\s+verify/.test(text) ? getPlanDocument(text).checkErrors : [];
}

type SubmittedText =
  | { readonly text: string; readonly byEdits?: true; readonly problem?: undefined }
  | { readonly text?: undefined; readonly byEdits?: undefined; readonly problem: string };

/** Treats an empty argument as absent, because some providers require the model to fill in every parameter. */
function resolveSubmittedText(
  args: SubmitArguments,
  current: PlanVersion | undefined,
  hasReplies: boolean,
): SubmittedText {
  const { plan = "" } = args;
  const edits = args.edits?.filter(({ oldText, newText }) => oldText || newText) ?? [];
  if (plan.trim()) return edits.length > 0 ? { problem: SUBMIT_ERRORS.planAndEdits } : { text: plan };
  if (edits.length === 0 && !(hasReplies && current)) return { text: plan };
  if (!current) return { problem: SUBMIT_ERRORS.noVersionToEdit };
  const { text, problem } = applyEdits(current.document.text, edits);
  return text === undefined ? { problem: SUBMIT_ERRORS.invalidEdit(problem) } : { text, byEdits: true };
}

/** Creates the event that adds `text` as a new version. A duplicate text is stored as a `sameAs` reference. */
export function createSubmittedEvent(plan: Plan, author: PlanVersion["author"], text: string): EventOf<"submitted"> {
  const sameAs = plan.versions.find(({ document }) => document.text === text)?.number;
  const event = {
    type: "submitted",
    planId: plan.id,
    version: getNextVersionNumber(plan),
    author,
    ...(sameAs === undefined ? { text } : { sameAs }),
  } as const;
  // Comments carry over to the new version until the model has been able to respond to them.
  const previous = getCurrentVersion(plan);
  const isSameRound = author === "editor" || (author === "file" && previous?.document.text === text);
  const open = previous?.comments.filter(({ sent }) => isSameRound || !sent) ?? [];
  if (!previous || open.length === 0) return event;
  const [before, after] = [previous.document.blocks, getPlanDocument(text).blocks];
  return { ...event, comments: remapComments(anchorComments(open, before), after, compareBlocks(before, after)) };
}
