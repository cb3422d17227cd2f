import { getEnabledPlanOptions } from "../plan-options.ts";
import {
  type Build,
  countSteps,
  getCurrentVersion,
  getFailingChecks,
  getLatestVersion,
  isBuildUndone,
  type Plan,
  type PlanVersion,
  type State,
  type TrackedStep,
} from "../state/state.ts";
import type { RunningCheck, TrialName, TrialProgress, TurnState } from "../state/turn.ts";
import { formatCount, formatSingleLine } from "../text.ts";
import { shouldRunChecks } from "../use-cases/progress.ts";
import { computeVerdict } from "../verification/verdict.ts";

/** The name of a colour in Pi's theme. */
export type Tone = "accent" | "success" | "warning" | "error" | "muted";

export interface Label {
  readonly text: string;
  readonly tone: Tone;
}

export const createLabel = (text: string, tone: Tone): Label => ({ text, tone });

export const NO_ANSWER_TEXT = "(no answer)";

export const STEP_MARKS: Readonly<Record<TrackedStep["status"], Label>> = {
  open: createLabel("○", "muted"),
  started: createLabel("▸", "accent"),
  done: createLabel("✓", "success"),
  failed: createLabel("✗", "error"),
  skipped: createLabel("–", "warning"),
};

const TRIAL_NAMES: Readonly<Record<TrialName, string>> = {
  control: "as built",
  withoutImplementation: "without the implementation",
  baseline: "baseline tests",
  revision: "earlier test revision",
  beforeBuild: "before the build",
  mutant: "finding untested changes",
};

export function formatRunningCheck({ number, total }: RunningCheck): string {
  return `Check ${number} of ${total}`;
}

/** Formats the trial progress, such as "Trial 2 of 3". */
export function formatTrialCount({ running, finishedCount, totalCount }: TrialProgress): string {
  return `${running.includes("mutant") ? "Mutant" : "Trial"} ${Math.min(finishedCount + 1, totalCount)} of ${totalCount}`;
}

/** Formats the elapsed time and the running trials, such as "0:41 · as built, baseline tests". */
export function formatRunningTrials({ running, startedAt }: TrialProgress, now: number): string {
  const seconds = Math.max(0, Math.floor((now - startedAt) / 1000));
  const elapsed = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return `${elapsed} · ${running.map((name) => TRIAL_NAMES[name]).join(", ")}`;
}

/** Returns the labels of the status line, or none if no plan is active and no check is running. */
export function getStatusLabels(
  { plan }: State,
  { isWaitingForUser, check, trials }: Partial<TurnState> = {},
): Label[] {
  const waitingLabels = isWaitingForUser ? [createLabel("waiting for your answer", "warning")] : [];
  const activities = [check && formatRunningCheck(check), trials && formatTrialCount(trials)];
  const activityLabels = activities.flatMap((text) => (text ? createLabel(text.toLowerCase(), "accent") : []));
  if (plan?.phase !== "planning" && plan?.phase !== "building")
    return activityLabels.length > 0 ? [createLabel("plan", "accent"), ...activityLabels, ...waitingLabels] : [];
  const isChecking = activityLabels.length > 0 || isWaitingForUser;
  const phaseLabels =
    plan.phase === "building"
      ? [
          createLabel("building", "success"),
          ...getProgressLabels(plan.build),
          ...(isChecking ? [] : getCheckLabels(plan.build)),
        ]
      : getPlanningLabels(plan);
  return [createLabel("plan", "accent"), ...phaseLabels, ...activityLabels, ...waitingLabels];
}

function getPlanningLabels(plan: Plan): Label[] {
  return [
    createLabel("read-only", "warning"),
    ...(plan.build ? [createLabel("amending", "accent")] : []),
    createLabel(formatPlanningStage(plan), "muted"),
    ...getEnabledPlanOptions(plan.posture).map(({ name }) => createLabel(name, "accent")),
    ...(plan.allowed.length > 0 ? [createLabel(`${plan.allowed.length} allowed`, "warning")] : []),
  ];
}

function getCheckLabels(build: Build): Label[] {
  if (!build.verification && shouldRunChecks(build)) return [createLabel("not checked yet", "warning")];
  const failingCount = getFailingChecks(build).length;
  return failingCount > 0 ? [createLabel(`${formatCount(failingCount, "check")} not passed`, "error")] : [];
}

export function joinLabels(labels: readonly Label[]): string {
  return labels.map(({ text }) => text).join(" · ");
}

function formatPlanningStage(plan: Plan): string {
  const version = getLatestVersion(plan);
  if (!version) return "drafting v1";
  if (version.openQuestion) return `question on v${version.number}`;
  if (version.outcome?.kind === "delivered") return `v${version.number} delivered`;
  if (version.outcome?.kind !== "rejected") return `v${version.number} in review`;
  return version.outcome.how === "closed" ? `v${version.number} not approved` : `revising v${version.number}`;
}

/** Returns "done/total", followed by the counts of failed and skipped steps, which do not count as done. */
export function getProgressLabels(build: Build): Label[] {
  if (build.steps.length === 0) return [];
  const failedAndSkipped = (["failed", "skipped"] as const).flatMap((status) => {
    const stepCount = countSteps(build, status);
    return stepCount > 0 ? createLabel(`${stepCount} ${status}`, STEP_MARKS[status].tone) : [];
  });
  return [createLabel(`${countSteps(build, "done")}/${build.steps.length}`, "muted"), ...failedAndSkipped];
}

const FINISHED_LABELS = {
  verified: createLabel("finished, verified", "success"),
  "checks passed": createLabel("finished, checks passed", "accent"),
  "not verified": createLabel("finished, not verified", "warning"),
};

const APPROVER_NAMES = { person: "by you", timer: "by the timer", "command-line": "on the command line" };

export function getPhaseLabel(plan: Plan): Label {
  if (plan.lost) return createLabel("adopted by another session", "muted");
  if (plan.phase === "planning") return createLabel(plan.build ? "amending" : "planning", "warning");
  if (plan.phase === "building") return createLabel("building", "accent");
  if (isBuildUndone(plan)) return createLabel("undone", "muted");
  if (plan.phase === "left") return createLabel(plan.build ? "stopped" : "cancelled", "muted");
  if (!plan.build?.steps.length) return createLabel("approved", "muted");
  return FINISHED_LABELS[computeVerdict(plan.build).name];
}

export function getOutcomeLabel(plan: Plan, { number, outcome, openQuestion }: PlanVersion): Label {
  switch (outcome?.kind) {
    case "approved": {
      const suffix = outcome.fresh ? ", with a fresh context" : "";
      return createLabel(`approved ${APPROVER_NAMES[outcome.by]}${suffix}`, "success");
    }
    case "rejected":
      return outcome.how === "closed"
        ? createLabel("review closed", "muted")
        : createLabel("changes requested", "error");
    case "delivered":
      return createLabel("delivered, plan-only", "accent");
    default:
      if (number !== getLatestVersion(plan)?.number) return createLabel("replaced", "muted");
      if (plan.phase !== "planning") return createLabel("no decision", "muted");
      return createLabel(openQuestion ? "your question is open" : "awaiting your decision", "warning");
  }
}

export function formatVersionAuthor({ author }: PlanVersion): string | undefined {
  return { model: undefined, editor: "edited by you", file: "from a file" }[author];
}

export function getPlanTitle(plan: Plan): string {
  return getCurrentVersion(plan)?.document.title ?? formatTask(plan);
}

export function formatTask({ task }: Plan): string {
  return formatSingleLine(task, 300) || "(no task yet)";
}

/** Formats each distinct call that the user allowed in plan mode, with its scope. */
export function formatAllowedCalls({ allowed }: Plan): string[] {
  const SCOPE_NAMES = { once: "once", plan: "for this plan", always: "always" };
  const descriptions = allowed.map(({ call, scope, grants }) => {
    const names = grants.map((grant) => ("tool" in grant ? grant.tool : grant.command));
    return `${formatSingleLine(names.join(", ") || call)} (${SCOPE_NAMES[scope]})`;
  });
  return [...new Set(descriptions)];
}

export function getCounterLabels(plans: readonly Plan[]): Label[] {
  const counters = [
    [(plan: Plan): number => plan.submissions, "submission"],
    [(plan: Plan): number => plan.rejections - (plan.closedReviewCount ?? 0), "change request"],
    [(plan: Plan): number => plan.blockedCount, "blocked call"],
  ] as const;
  return counters.map(([getCount, noun]) => {
    const total = plans.reduce((sum, plan) => sum + getCount(plan), 0);
    return createLabel(formatCount(total, noun), "muted");
  });
}

export function getTotalLabels(plans: readonly Plan[]): Label[] {
  const approvedCount = plans.filter((plan) => plan.build).length;
  const totals = [formatCount(plans.length, "plan"), `${approvedCount} approved`];
  return [...totals.map((text) => createLabel(text, "muted")), ...getCounterLabels(plans)];
}
