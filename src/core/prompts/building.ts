import { summarizeMarkdown } from "../document/document.ts";
import { formatMissingChanges, type MissingChanges } from "../operations/missing-changes.ts";
import { getEnabledPlanOptions } from "../plan-options.ts";
import type { StepStatus } from "../state/events.ts";
import {
  type Build,
  countSteps,
  getApprovedComments,
  getFailingChecks,
  getFirstOpenStepNumber,
  type PlanWithBuild,
} from "../state/state.ts";
import { formatTruncatedList, joinNonEmpty } from "../text.ts";

const MAX_LISTED_STEPS = 100;

export const TEST_INTEGRITY_RULES =
  "Never skip, delete or weaken a test, or change a check's configuration, to make it pass. " +
  "Change a test only as the plan requires. " +
  "If you cannot make a check pass correctly, stop and say why: that is an acceptable outcome.";

export function formatBuildInstructions(plan: PlanWithBuild): string {
  const { steps, checks, stepwise, declarations } = plan.build;
  return joinNonEmpty("\n\n", [
    joinNonEmpty(" ", [
      getApprovedComments(plan).length > 0 ? "Follow the plan as amended by the comments." : "Follow the plan.",
      "If it is wrong, say why and amend it with submit_plan edits, keeping the text of finished steps.",
      "A small deviation needs only a note on the step.",
    ]),
    steps.length > 0 &&
      "Report each step once with plan_step when it ends, in the same message as other calls; calls run in order.",
    checks.length > 0
      ? `pi-plan runs these checks automatically after you report the last step, so do not run them just before:\n${checks.map((command) => `- ${command.replaceAll("\n", "\n  ")}`).join("\n")}`
      : "Run the plan's verification before you report the last step.",
    declarations?.tests.some(({ change }) => change === "new") && "Give new tests the names in the Tests lines.",
    TEST_INTEGRITY_RULES,
    stepwise &&
      "The user reviews each step's changes before the next step starts, so report each step as soon as it ends.",
    ...getEnabledPlanOptions(plan.posture).map((row) => row.buildPrompt),
  ]);
}

export function formatStepList({ steps }: Build): string | undefined {
  if (steps.length === 0) return undefined;
  return joinNonEmpty("\n", [
    `Step numbers for plan_step (${steps.length} in total):`,
    ...steps.slice(0, MAX_LISTED_STEPS).map((step, index) => `${index + 1}. ${summarizeMarkdown(step.text, 80)}`),
    steps.length > MAX_LISTED_STEPS && `and so on, in order, up to ${steps.length}.`,
  ]);
}

/** Returns `undefined` if no step has been reported. */
export function formatBuildProgress(build: Build): string | undefined {
  const reports = build.steps.flatMap(({ status, note }, index) =>
    status === "open" ? [] : `step ${index + 1} ${status}${note ? ` (${note})` : ""}`,
  );
  return reports.length > 0 ? `Progress: ${reports.join(", ")}. ${formatNextAction(build)}` : undefined;
}

function formatNextAction(build: Build): string {
  const nextStepNumber = getFirstOpenStepNumber(build);
  const [failingCheck] = getFailingChecks(build);
  if (nextStepNumber > 0) return `The first open step is ${nextStepNumber}.`;
  const report = "then report the last step as done to finish the build.";
  if (!failingCheck) return `No step is open. Confirm that the changes are present, ${report}`;
  return joinNonEmpty(" ", [
    `No step is open. The check \`${failingCheck.command}\` has not passed.`,
    failingCheck.before === "failed" && "It also failed before the build, possibly for another reason.",
    `If your changes are the cause, fix them, ${report}`,
    "Otherwise amend the plan with submit_plan, or stop and tell the user why.",
  ]);
}

export function formatResumePrompt(
  build: Build,
  missing: readonly MissingChanges[],
  unwrittenPaths: readonly string[] = [],
): string {
  const nextStepNumber = getFirstOpenStepNumber(build);
  const step = build.steps[nextStepNumber - 1];
  return joinNonEmpty("\n\n", [
    step ? `Continue the approved plan from step ${nextStepNumber}: ${step.text}` : "Continue the approved plan.",
    formatBuildProgress(build),
    missing.length > 0 &&
      `The build's earlier changes are no longer in these files: ${formatMissingChanges(missing)}. If the plan needs them, stop and ask the user whether to reapply them.`,
    unwrittenPaths.length > 0 &&
      `The user's undo did not finish, so these files still contain changes of the reopened steps: ${formatTruncatedList(unwrittenPaths)}. Read them before you edit them.`,
    "First check which changes already exist, because the build may have stopped mid-step.",
  ]);
}

export const STEP_REPORT_ERRORS = {
  noBuild: "No approved plan with steps is being built, so there is no step to report.",
  amending: "The build is paused until the user decides on its amendment, so no step can be reported.",
  noSuchStep: (step: unknown, { steps }: Build): string =>
    `There is no step ${step}. The plan's steps are numbered 1 to ${steps.length}.`,
  failedWrite: (step: number): string =>
    `Step ${step} was not marked done: a write or edit in this message failed. Fix it, then report the step again.`,
  previousStepUnreported: (step: number): string =>
    `The user reviews each step before the next one starts. Report the result of step ${step} first.`,
  messageGated:
    "Plan mode applies to the whole message that submits a plan, so nothing is built yet. Report the step in a later message.",
  saveFailed: "The step report could not be saved, so the step's status is unchanged.",
};

export function formatStepResult(step: number, status: StepStatus, build: Build): string {
  const suffix = getFirstOpenStepNumber(build) === 0 ? ", and none is open" : "";
  // Without this reminder, a model that reports only the last step assumes that the build is finished.
  const earlierOpenSteps = getUnreportedStepNumbers(build).filter((number) => number < step);
  return joinNonEmpty(" ", [
    `Step ${step} ${status}. ${countSteps(build, "done")}/${build.steps.length} done${suffix}.`,
    status === "done" &&
      earlierOpenSteps.length > 0 &&
      `${formatOpenSteps(earlierOpenSteps)} Report each step separately, after it succeeds.`,
  ]);
}

function getUnreportedStepNumbers({ steps }: Build): number[] {
  return steps.flatMap(({ status }, index) => (status === "open" || status === "started" ? index + 1 : []));
}

export function formatOpenSteps(steps: readonly number[]): string {
  return steps.length === 1
    ? `Step ${steps[0]} is still open.`
    : `Steps ${formatTruncatedList(steps.map(String))} are still open.`;
}

export function formatStepReminder(build: Build): string | undefined {
  const number = build.steps.findIndex(({ status }) => status === "started") + 1 || getFirstOpenStepNumber(build);
  const step = build.steps[number - 1];
  return (
    step &&
    `Plan: the current step is ${number}, "${summarizeMarkdown(step.text, 80)}". Report it with plan_step after it succeeds.`
  );
}

export const BUILD_CANCELLED_MESSAGE =
  "The user stopped tracking the approved plan. Plan mode is off. Do not call plan_step again; follow their next message.";

export function formatOutOfScopeError(file: string, reason?: string): string {
  return joinNonEmpty("\n", [
    `The approved plan does not list ${file}, and the user has not allowed changing it. Follow the plan, or amend it with submit_plan.`,
    reason && `The user says: ${reason}`,
  ]);
}
