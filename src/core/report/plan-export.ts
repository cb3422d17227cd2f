import { applyStepProgress } from "../document/checkbox-progress.ts";
import type { Comment } from "../document/comments.ts";
import type { PlanDocument } from "../document/document.ts";
import {
  getApprovedComments,
  getCommentsWithSentStatus,
  hasBuild,
  type Plan,
  type PlanVersion,
  type PlanWithBuild,
} from "../state/state.ts";
import { formatPullRequest } from "./pull-request.ts";

export interface ExportedPlan {
  readonly document: PlanDocument;
  /** Whether the steps' Markdown does not support checkboxes, so that `document` shows no progress. */
  readonly isProgressOmitted: boolean;
}

/** Returns the unchanged document or, for the approved version, a copy whose done steps are checked. */
export function createExportedPlan({ build }: Plan, { number, document }: PlanVersion): ExportedPlan {
  const done = build?.version === number ? build.steps.map(({ status }) => status === "done") : undefined;
  const checkedDocument = done ? applyStepProgress(document, done) : document;
  return { document: checkedDocument ?? document, isProgressOmitted: !checkedDocument };
}

/** Returns the approval's comments if `version` is the approved one, and its unsent comments otherwise. */
export function getCommentsToSave(plan: Plan, version: PlanVersion, hasReplied: boolean): Comment[] {
  const comments =
    plan.build?.version === version.number
      ? getApprovedComments(plan)
      : getCommentsWithSentStatus(version, hasReplied).filter(({ sent }) => !sent);
  return comments.map(({ line, passage, text }) => ({ line, passage, text }));
}

/** Whether the build closed or the user ended it. Checkboxes alone would hide a failed check of an ended build. */
export function hasBuildResult(plan: Plan | undefined): plan is PlanWithBuild {
  return hasBuild(plan) && (plan.phase === "closed" || plan.build.ended === true);
}

/** Returns the pull request description if the build has a result, and otherwise the plan. */
export function formatPlanMarkdown(plan: Plan, version: PlanVersion): string {
  const { document } = createExportedPlan(plan, version);
  return hasBuildResult(plan) ? formatPullRequest(plan, document) : document.text;
}
