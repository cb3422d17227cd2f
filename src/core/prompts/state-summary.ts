import type { PlanDocument } from "../document/document.ts";
import {
  type Build,
  getApprovedComments,
  getApprovedVersion,
  getLastBuiltPlan,
  getLatestVersion,
  isBuildActive,
  type Plan,
  type PlanVersion,
  type PlanWithBuild,
  type State,
} from "../state/state.ts";
import { joinNonEmpty } from "../text.ts";
import { formatBuildInstructions, formatBuildProgress, formatStepList } from "./building.ts";
import type { PlanningCapabilities } from "./capabilities.ts";
import { formatActiveReverts } from "./changes.ts";
import { FRESH_CONTEXT_NOTICE } from "./context-notices.ts";
import * as decisions from "./decisions.ts";
import { formatPlanningInstructions, formatTask } from "./planning.ts";
import { formatAnswerList } from "./questions.ts";

/** Returns whether the text of `document` is still in the model's context. */
export type IsInContext = (document: PlanDocument) => boolean;

/** Summarizes `state` for a model whose context lacks the history. Returns `undefined` if there is no plan. */
export async function formatStateSummary(
  state: State,
  getCapabilities: () => Promise<PlanningCapabilities>,
  isInContext: IsInContext,
): Promise<string | undefined> {
  const { plan } = state;
  const appendReverts = (text: string): string =>
    joinNonEmpty("\n\n", [text, formatActiveReverts(getLastBuiltPlan(state))]);
  if (plan?.phase === "planning")
    return appendReverts(formatPlanningSummary(plan, await getCapabilities(), isInContext));
  // A build without steps closes after its first turn, even if the implementation is incomplete.
  const isInProgress = isBuildActive(plan) || (plan?.phase === "closed" && !plan.build.steps.length);
  return isInProgress
    ? formatBuildStateSummary(plan, isInContext)
    : plan && appendReverts("Plan mode is off, and no plan is being tracked.");
}

function formatPlanningSummary(plan: Plan, capabilities: PlanningCapabilities, isInContext: IsInContext): string {
  const version = getLatestVersion(plan);
  const isRejected = version?.outcome?.kind === "rejected";
  return joinNonEmpty("\n\n", [
    formatPlanningInstructions(plan, capabilities),
    formatTask(plan),
    formatAnswerList(plan.answers),
    plan.build && joinNonEmpty(" ", ["The build is paused for an amendment.", formatBuildProgress(plan.build)]),
    decisions.formatPlanComments(getApprovedComments(plan)),
    version && `The latest version of the plan ${isRejected ? "was rejected" : "has not been approved"}.`,
    version && !isInContext(version.document) && decisions.formatPlanBlock(version.document),
    decisions.formatAnsweredQuestions(version),
    isRejected && decisions.formatFeedback(version.feedback),
    isRejected && decisions.REVISION_INSTRUCTIONS,
    version && decisions.formatOpenQuestion(version),
  ]);
}

export function formatBuildStateSummary(plan: PlanWithBuild, isInContext: IsInContext): string {
  const version = getApprovedVersion(plan);
  return joinNonEmpty("\n\n", [
    version && decisions.formatApprovalHeadline(version),
    formatTask(plan),
    formatAnswerList(plan.answers),
    version && !isInContext(version.document) && decisions.formatPlanBlock(version.document),
    decisions.formatAnsweredQuestions(version),
    decisions.formatPlanComments(getApprovedComments(plan)),
    formatBuildInstructions(plan),
    version && formatStepNumbering(version, plan.build),
    formatBuildProgress(plan.build),
    formatActiveReverts(plan),
  ]);
}

/** Lists the steps only if their numbers or text differ from those in the plan document. */
function formatStepNumbering({ document: { steps, blocks } }: PlanVersion, build: Build): string | undefined {
  const matchesDocument = build.steps.every(({ text }, index) => {
    const block = blocks[steps[index]?.block ?? -1];
    return steps[index]?.text === text && block?.kind === "item" && Number.parseInt(block.marker, 10) === index + 1;
  });
  return matchesDocument && build.steps.length > 0
    ? `plan_step numbers the steps as the plan does, 1 to ${build.steps.length}.`
    : formatStepList(build);
}

const ADOPTED_BUILD_NOTICE =
  "This session continues a build from an earlier session. Its changes so far are in the files, unless stated otherwise. " +
  "The files may also contain the user's own changes, so keep any change that the plan does not explain.";

/** Returns the prompt for a session that adopts a build. An ended build may still get follow-ups or check runs. */
export function formatAdoptionPrompt(plan: PlanWithBuild): string {
  const version = getApprovedVersion(plan);
  if (isBuildActive(plan)) return `${ADOPTED_BUILD_NOTICE}\n\n${formatBuildStateSummary(plan, () => false)}`;
  return joinNonEmpty("\n\n", [
    "The user loaded this plan from an earlier session, where its build ended. Do not build it again.",
    version && decisions.formatPlanBlock(version.document),
    formatAnswerList(plan.answers),
    decisions.formatPlanComments(getApprovedComments(plan)),
    formatActiveReverts(plan),
  ]);
}

export const OWNERSHIP_LOST_MESSAGE =
  "Another session now owns the build of the approved plan. Do not continue it unless asked, and do not call plan_step; follow the user's next message.";

/** Returns the prompt for `/plan --build`, where the model has not seen the plan and no user is available. */
export function formatHeadlessBuildPrompt(plan: PlanWithBuild): string {
  const { outdated = [] } = getApprovedVersion(plan) ?? {};
  return joinNonEmpty("\n\n", [
    formatBuildStateSummary(plan, () => false),
    outdated.length > 0 && `These files in the plan may have changed since it was written: ${outdated.join(", ")}`,
    "Build it now. No user is available to answer a question or approve an amendment: if the plan cannot be followed, report the step as failed, with a note that says why.",
  ]);
}

/** Returns the prompt that replaces the conversation when a plan is approved with a fresh context. */
export function formatFreshContextPrompt(plan: PlanWithBuild): string {
  return `${formatBuildStateSummary(plan, () => false)}\n\n${FRESH_CONTEXT_NOTICE} Read files again as you need them, and build it now.`;
}
