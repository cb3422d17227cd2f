import { type BlockComparison, compareBlocks } from "../document/block-diff.ts";
import {
  type BlockChangeStatus,
  type Comment,
  findCommentBlockIndex,
  getBlockChangeStatus,
} from "../document/comments.ts";
import { findLastNonEditorVersion, type Plan, type PlanVersion, type ReviewFeedback } from "./state.ts";

/** The reviewer's previous feedback, with the change status of each commented block and the model's replies. */
export interface RevisionFeedback {
  readonly reason?: string;
  readonly replyToReason?: string;
  readonly comments: readonly FeedbackComment[];
}

type FeedbackComment = Comment & {
  readonly changeStatus: BlockChangeStatus;
  readonly reply?: string;
  readonly isQuestion: boolean;
};

export interface Revision {
  /** The number of the base version of `comparison`. */
  readonly since: number;
  readonly comparison: BlockComparison;
  readonly requests?: RevisionFeedback;
}

/** Compares `version` with its base version (see `findBaseVersion`). Returns `undefined` if it has none. */
export function computeRevision(plan: Plan, version: PlanVersion): Revision | undefined {
  const base = findBaseVersion(plan, version);
  if (!base) return undefined;
  const { blocks } = version.document;
  const comparison = compareBlocks(base.document.blocks, blocks);
  const revision = { since: base.number, comparison };

  const responseVersion = findLastNonEditorVersion(plan, version.number);
  const feedbackVersion = responseVersion && findFeedbackVersion(plan, responseVersion.number);
  const { reason, comments } = getPendingFeedback(feedbackVersion);
  if (!feedbackVersion || !(reason || comments.length)) return revision;
  const before = feedbackVersion.document.blocks;
  const feedbackComparison = feedbackVersion === base ? comparison : compareBlocks(before, blocks);
  const getReply = (number: number): string | undefined =>
    responseVersion.replies?.flatMap(({ to, text }) => (to === number ? text : [])).join("\n\n") || undefined;
  return {
    ...revision,
    requests: {
      reason,
      replyToReason: reason && getReply(1),
      comments: comments.map((comment, index) => ({
        ...comment,
        changeStatus: getBlockChangeStatus(findCommentBlockIndex(comment, before), before, blocks, feedbackComparison),
        reply: getReply(index + (reason ? 2 : 1)),
        isQuestion: comment === feedbackVersion.openQuestion,
      })),
    },
  };
}

/** Returns the feedback on `version` that the model has not answered. An open question is the last comment. */
function getPendingFeedback(version: PlanVersion | undefined): ReviewFeedback {
  const { reason, comments = [] } = (version?.outcome?.kind === "rejected" && version.feedback) || {};
  return { reason, comments: version?.openQuestion ? [...comments, version.openQuestion] : comments };
}

/** Returns the version whose feedback version number `next` responds to. The reviewer's edits may lie between them. */
export function findFeedbackVersion(plan: Plan, next: number): PlanVersion | undefined {
  const first = findLastNonEditorVersion(plan, next - 1)?.number ?? 0;
  const round = plan.versions.filter(({ number }) => number >= first && number < next);
  const last = round.findLast(({ outcome, openQuestion }) => outcome || openQuestion);
  return (last?.openQuestion || last?.outcome?.kind === "rejected") && !last.dropped ? last : undefined;
}

/** Returns the last approved version before `version` (for an amendment), otherwise the preceding version. */
export function findBaseVersion({ versions }: Plan, version: PlanVersion): PlanVersion | undefined {
  const earlier = versions.filter(({ number }) => number < version.number);
  return earlier.findLast(({ outcome }) => outcome?.kind === "approved") ?? earlier.at(-1);
}

/** Returns the text of each feedback item on `version`, in the order of the 1-based numbers sent to the model. */
export function getFeedbackItems(version: PlanVersion | undefined): string[] {
  const { reason, comments } = getPendingFeedback(version);
  return [...(reason ? [reason] : []), ...comments.map(({ text }) => text)];
}

/** Returns each of the model's replies in the version, paired with the feedback item that it answers. */
export function getFeedbackReplies(plan: Plan, { number, replies }: PlanVersion): { feedback: string; text: string }[] {
  const items = replies ? getFeedbackItems(findFeedbackVersion(plan, number)) : [];
  return replies?.map(({ to, text }) => ({ feedback: items[to - 1] ?? `point ${to}`, text })) ?? [];
}
