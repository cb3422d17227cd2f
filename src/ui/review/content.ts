// Derives the review's content from the plan state. No other review module reads `Plan` directly.
import { createDisplayBlocks, type DisplayBlock } from "../../core/document/block-diff.ts";
import { type AnchoredComment, anchorComments } from "../../core/document/comments.ts";
import type { PlanDocument } from "../../core/document/document.ts";
import { formatVersionAuthor, type Label, STEP_MARKS } from "../../core/report/labels.ts";
import { getReviewNotes, type ReviewMetadata, type ReviewNote } from "../../core/report/review-metadata.ts";
import { computeRevision, type Revision } from "../../core/state/revision.ts";
import {
  getCommentsWithSentStatus,
  getLatestVersion,
  type Plan,
  type PlanVersion,
  type State,
} from "../../core/state/state.ts";
import { changesChecks, computeApprovedSteps } from "../../core/use-cases/approval.ts";
import type { AnchoredQuestion } from "../pager/annotations.ts";
import { findChangeStarts } from "./cursor.ts";
import { createOutline, type OutlineEntry } from "./outline-entries.ts";
import { type ConversationSection, getConversationSections, isConversationNote } from "./panels/conversation.ts";

/** Data that is computed once per version, because it is expensive for a long plan. */
interface VersionAnalysis {
  readonly revision?: Revision;
  /** `plain` is the version alone; `changes` also includes the changes since the base version. */
  readonly displayBlocks: Readonly<Record<"plain" | "changes", readonly DisplayBlock[]>>;
  readonly changeCount: number;
  readonly outline: readonly OutlineEntry[];
  /** The status marker of each step, keyed by document block index. */
  readonly stepMarks: ReadonlyMap<number, Label>;
  readonly doneStepCount: number;
}

export interface ReviewContent {
  readonly planId: string;
  readonly version: number;
  readonly document: PlanDocument;
  readonly author?: string;
  readonly comments: readonly AnchoredComment[];
  readonly questions: readonly AnchoredQuestion[];
  readonly analysis: VersionAnalysis;
  readonly isAmendment: boolean;
  /** Whether auto-submit is enabled but is not permitted to approve this version. */
  readonly requiresManualApproval: boolean;
  readonly conversation: readonly ConversationSection[];
  /** Rendered below the plan, sorted by descending priority. */
  readonly metadataNotes: readonly ReviewNote[];
}

export function getReviewContent(
  { plan }: State,
  metadata: ReviewMetadata,
  previous?: ReviewContent,
): ReviewContent | undefined {
  const version = getLatestVersion(plan);
  if (!plan || !version) return undefined;
  const { number, document } = version;
  const comments = getCommentsWithSentStatus(version, metadata.hasReplied);
  const isSameVersion = previous?.planId === plan.id && previous.version === number;
  const analysis = isSameVersion ? previous.analysis : analyzeVersion(plan, version);
  const notes = getReviewNotes(plan, version, metadata);
  return {
    planId: plan.id,
    version: number,
    document,
    author: formatVersionAuthor(version),
    comments: comments.length > 0 ? anchorComments(comments, document.blocks) : NO_COMMENTS,
    questions: version.questions ? anchorComments(version.questions, document.blocks) : NO_COMMENTS,
    analysis,
    isAmendment: plan.build !== undefined,
    requiresManualApproval:
      plan.posture.autoSubmit === true && (changesChecks(plan, metadata.checks) || metadata.unreadMessages.length > 0),
    conversation: getConversationSections(notes, analysis.revision?.requests),
    metadataNotes: notes.filter((note) => !isConversationNote(note)),
  };
}

/** Shared empty array: `LayoutCache` compares `comments` by reference, so a new array would invalidate it. */
const NO_COMMENTS: readonly AnchoredComment[] = [];

function analyzeVersion(plan: Plan, version: PlanVersion): VersionAnalysis {
  const { document } = version;
  const revision = computeRevision(plan, version);
  const plain = createDisplayBlocks(document.blocks);
  const changes = revision?.comparison.displayBlocks ?? plain;
  const statuses = computeApprovedSteps(document, plan, false).map(({ status }) => status);
  return {
    revision,
    displayBlocks: { plain, changes },
    changeCount: findChangeStarts(changes).length,
    outline: createOutline(document, changes),
    stepMarks: new Map(document.steps.map(({ block }, index) => [block, STEP_MARKS[statuses[index] ?? "open"]])),
    doneStepCount: statuses.filter((status) => status === "done").length,
  };
}
