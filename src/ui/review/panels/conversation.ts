// Content of the panel above the plan: the user's feedback and the model's replies.

import type { DisplayBlock } from "../../../core/document/block-diff.ts";
import type { BlockChangeStatus } from "../../../core/document/comments.ts";
import { summarizeMarkdown } from "../../../core/document/document.ts";
import { createLabel, type Label } from "../../../core/report/labels.ts";
import type { ReviewNote } from "../../../core/report/review-metadata.ts";
import type { RevisionFeedback } from "../../../core/state/revision.ts";
import type { Definition, DefinitionListLayout } from "../../components/definition-list/layout.ts";

export interface ConversationSection {
  readonly title: string;
  readonly entries: readonly Definition[];
  /** Summary labels for the rule when `entries` is truncated. */
  readonly highlights?: readonly Label[];
  /** If true, the section is hidden when `showChanges` is false. */
  readonly isAboutChanges?: boolean;
}

export interface ConversationLayout {
  readonly sections: readonly ConversationSection[];
  readonly entries: DefinitionListLayout;
  /** Includes the rule. */
  readonly height: number;
  /** The full content if `entries` is truncated, which the pager shows before the plan. Otherwise empty. */
  readonly preface: readonly DisplayBlock[];
}

// No status has the `success` tone, because a changed block may not have changed as requested.
const CHANGE_STATUS_LABELS: Readonly<Record<BlockChangeStatus, Label>> = {
  changed: createLabel("± changed", "accent"),
  "changed-below": createLabel("± section changed", "accent"),
  removed: createLabel("- removed", "accent"),
  untouched: createLabel("! not changed", "warning"),
};
/** Replaces the "not changed" warning if the model replied, because the comment may have been a question. */
const ANSWERED_LABEL = createLabel("» answered", "muted");
/** Not a warning, because the revision or its accompanying message may answer the question. */
const QUESTION_LABEL = createLabel("? question", "muted");
const REASON_LABEL = createLabel("» reason", "muted");
const REPLY_LABEL = createLabel("  ↳ reply", "accent");
const SPEAKER_LABELS: Partial<Record<ReviewNote["topic"], Label>> = {
  unread: createLabel("! unread", "warning"),
  modelMessage: createLabel("» model", "accent"),
};

export function isConversationNote({ topic }: ReviewNote): boolean {
  return topic in SPEAKER_LABELS;
}

export function getConversationSections(
  notes: readonly ReviewNote[],
  requests: RevisionFeedback | undefined,
): ConversationSection[] {
  const getSectionsForTopic = (sectionTopic: ReviewNote["topic"]): ConversationSection[] => {
    const speaker = SPEAKER_LABELS[sectionTopic];
    const note = notes.find(({ topic }) => topic === sectionTopic);
    if (!note || !speaker) return [];
    return [{ title: note.heading, entries: note.items.map(({ text }) => ({ label: speaker, text })) }];
  };
  const feedback = requests ? [createRequestsSection(requests)] : [];
  return [...getSectionsForTopic("unread"), ...feedback, ...getSectionsForTopic("modelMessage")];
}

function getCommentStatusLabel({ changeStatus, reply, isQuestion }: RevisionFeedback["comments"][number]): Label {
  if (changeStatus !== "untouched") return CHANGE_STATUS_LABELS[changeStatus];
  if (reply) return ANSWERED_LABEL;
  return isQuestion ? QUESTION_LABEL : CHANGE_STATUS_LABELS.untouched;
}

function createRequestsSection({ reason, replyToReason, comments }: RevisionFeedback): ConversationSection {
  const appendReply = (request: Definition, reply: string | undefined): Definition[] =>
    reply ? [request, { label: REPLY_LABEL, text: reply }] : [request];
  const replyCount = [replyToReason, ...comments.map(({ reply }) => reply)].filter(Boolean).length;
  const statusLabels = comments.map(getCommentStatusLabel);
  const unchangedCount = statusLabels.filter((label) => label === CHANGE_STATUS_LABELS.untouched).length;
  return {
    title: "Your feedback",
    entries: [
      ...(reason ? appendReply({ label: REASON_LABEL, text: reason }, replyToReason) : []),
      ...comments.flatMap((comment) => {
        const { text, passage, reply } = comment;
        const suffix = `on “${summarizeMarkdown(passage, 120)}”`;
        return appendReply({ label: getCommentStatusLabel(comment), text, suffix }, reply);
      }),
    ],
    highlights: [
      ...(unchangedCount > 0 ? [createLabel(`${unchangedCount} not changed`, "warning")] : []),
      ...(replyCount > 0 ? [createLabel(replyCount === 1 ? "1 reply" : `${replyCount} replies`, "accent")] : []),
    ],
    isAboutChanges: true,
  };
}
