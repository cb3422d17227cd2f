// Formats the review for the `confirm` dialog that is used when the overlay is unavailable.
import { summarizeMarkdown } from "../document/document.ts";
import { computeRevision, type RevisionFeedback } from "../state/revision.ts";
import type { Plan, PlanVersion } from "../state/state.ts";
import { escapeInvisibleCharacters, formatCount, formatSingleLine, joinNonEmpty } from "../text.ts";
import { computeApprovedSteps } from "../use-cases/approval.ts";
import { NO_ANSWER_TEXT } from "./labels.ts";
import { formatNoteItem, getReviewNotes, type ReviewMetadata, type ReviewNote } from "./review-metadata.ts";

const MAX_LISTED_STEPS = 50;
/** Topics whose items are paths, which are listed on one line. */
const INLINE_TOPICS: readonly ReviewNote["topic"][] = ["files", "outdated", "workspaceChanges"];

export function formatApprovalTitle(plan: Plan, { number, document }: PlanVersion, timerSeconds?: number): string {
  const steps = document.steps.length > 0 ? `, ${formatCount(document.steps.length, "step")}` : "";
  const question = `Approve ${plan.build ? "the amendment " : ""}v${number} of “${document.title}”${steps}?`;
  return timerSeconds === undefined
    ? question
    : `${question} Auto-submit approves it after ${formatCount(timerSeconds, "second")} without an answer.`;
}

export function formatApprovalMessage(plan: Plan, version: PlanVersion, metadata: ReviewMetadata): string {
  const feedback = version.replies && computeRevision(plan, version)?.requests;
  const commentLines = version.comments.map(
    ({ passage, text }) => `Your comment on “${formatSingleLine(passage, 80)}”: ${text}`,
  );
  const details = joinNonEmpty("\n\n", [
    formatSteps(plan, version),
    ...getReviewNotes(plan, version, metadata).map(formatNote),
    feedback && formatReplies(feedback),
    ...(version.questions ?? []).map(({ text, answer }) => formatQuestionAndAnswer(text, answer || NO_ANSWER_TEXT)),
    ...commentLines,
  ]);
  return escapeInvisibleCharacters(`${version.document.text.replace(/\n?$/, "\n")}\n---\n\n${details}`);
}

function formatSteps(plan: Plan, { document }: PlanVersion): string | undefined {
  const steps = computeApprovedSteps(document, plan, false);
  const lines = steps
    .slice(0, MAX_LISTED_STEPS)
    .map(({ text, status }, index) => `${index + 1}. ${summarizeMarkdown(text, 60)}${status ? ` (${status})` : ""}`);
  if (steps.length > lines.length) lines.push(`and ${steps.length - lines.length} more`);
  return steps.length > 0 ? ["Steps to track:", ...lines].join("\n") : undefined;
}

function formatNote({ topic, heading, items }: ReviewNote): string {
  if (items.length === 0) return heading;
  const texts = items.map(formatNoteItem);
  return INLINE_TOPICS.includes(topic)
    ? `${heading}: ${texts.map((text) => formatSingleLine(text)).join(", ")}`
    : [`${heading}:`, ...texts.map((text) => `- ${text.replaceAll("\n", "\n  ")}`)].join("\n");
}

function formatReplies({ reason, replyToReason, comments }: RevisionFeedback): string {
  const pairs = [{ text: reason, reply: replyToReason }, ...comments];
  return pairs.flatMap(({ text, reply }) => (text && reply ? formatQuestionAndAnswer(text, reply) : [])).join("\n\n");
}

function formatQuestionAndAnswer(question: string, answer: string): string {
  return `You asked: ${question}\nThe model replies: ${answer}`;
}
