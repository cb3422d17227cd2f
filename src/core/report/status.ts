// Formats `/plan status`: the phase and next action, then the build, then the plan's details.

import { summarizeMarkdown } from "../document/document.ts";
import type { ShellAccess } from "../gate/decision.ts";
import { getEnabledPlanOptions } from "../plan-options.ts";
import { findResumablePlan } from "../state/reducer.ts";
import {
  type Build,
  getActivePlan,
  getCurrentVersion,
  getFailingChecks,
  getFirstOpenStepNumber,
  getLastBuiltPlan,
  hasBuild,
  isAwaitingDecision,
  isBuildUndone,
  type Plan,
  type State,
} from "../state/state.ts";
import { formatCount, joinNonEmpty, truncateText } from "../text.ts";
import { formatBuildVerdict, formatLines, getBuildStatusLines, RESUME_OR_EXIT_HINT } from "./build-summary.ts";
import {
  formatAllowedCalls,
  formatTask,
  getCounterLabels,
  getOutcomeLabel,
  getPhaseLabel,
  getPlanTitle,
  joinLabels,
} from "./labels.ts";
import { formatOwnershipLostNotice } from "./persisted-builds.ts";
import { formatUsage } from "./usage.ts";

const MAX_LIST_ROWS = 21;
const NO_PLAN_MESSAGE = "Plan mode is off, and this session has no plan. Run /plan <task> to start one.";

export interface StatusContext {
  /** Set only while the gate is enabled. */
  readonly shell?: ShellAccess;
  readonly isWorking?: boolean;
  readonly unfinishedBuildNotice?: string;
  /** The latest build of any session in this project. */
  readonly persistedBuild?: Plan;
  /** The terminal dimensions available for the report. */
  readonly size?: { readonly columns: number; readonly rows: number };
}

export function formatStatusReport(state: State, root: string, context: StatusContext = {}): string {
  const { shell, isWorking, unfinishedBuildNotice, size } = context;
  const { plan } = state;
  const latestBuild = getActivePlan(state) ? undefined : (getLastBuiltPlan(state) ?? context.persistedBuild);
  // The lines of a finished or checked build already start with its verdict.
  const hasOwnVerdict =
    latestBuild === plan && (plan?.phase !== "left" || plan.build?.verification || isBuildUndone(plan));
  const verdict = hasBuild(latestBuild) && !hasOwnVerdict && `Latest build ${formatBuildVerdict(latestBuild)}`;
  if (!plan) return joinNonEmpty("\n", [unfinishedBuildNotice ?? verdict, NO_PLAN_MESSAGE]);
  const version = getCurrentVersion(plan);
  const optionNames = getEnabledPlanOptions(plan.posture).map(({ name }) => name);
  const hasNothingBuilt = isBuildUndone(plan) && !plan.build?.summary?.files.length;
  const sections = [
    joinNonEmpty("\n", [formatHeadline(plan), verdict, !isWorking && getNextActionHint(plan), getResumeHint(state)]),
    hasBuild(plan) && !plan.lost && !hasNothingBuilt && formatLines(getBuildStatusLines(plan, root)),
    joinNonEmpty("\n", [
      truncateText(`Task: ${formatTask(plan)}`, size?.columns ?? Number.POSITIVE_INFINITY),
      version && `Plan: ${version.document.title} (v${version.number}, ${getOutcomeLabel(plan, version).text})`,
      shell && `Shell: ${formatShellAccess(shell)}`,
      plan.allowed.length > 0 && `You allowed: ${formatAllowedCalls(plan).join("; ")}`,
      `Options: ${optionNames.join(", ") || "none"} · ${joinLabels(getCounterLabels([plan]))}`,
      formatUsage(plan),
    ]),
  ];
  return fitSections(sections, size);
}

/** Joins `sections`. To fit `size`, omits the blank lines between them, then shortens their indented lists. */
function fitSections(sections: readonly (string | false)[], size: StatusContext["size"]): string {
  const formatReport = (separator: string, maxListRows: number): string =>
    joinNonEmpty(separator, sections).replace(/(?:\n {2}.*)+/g, (list) => {
      const items = list.split("\n").slice(1);
      if (items.length <= maxListRows) return list;
      const omittedCount = items.length - maxListRows + 1;
      return ["", ...items.slice(0, -omittedCount), `  ${omittedCount} more in /plan dashboard`].join("\n");
    });
  const fits = (text: string): boolean =>
    !size || text.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / size.columns) || 1), 0) <= size.rows;
  let report = formatReport("\n\n", MAX_LIST_ROWS);
  for (let maxListRows = MAX_LIST_ROWS; maxListRows > 0 && !fits(report); maxListRows--)
    report = formatReport("\n", maxListRows);
  return report;
}

export function getResumeHint(state: State): string | undefined {
  const plan = findResumablePlan(state);
  if (plan?.phase === "planning") return "Run /plan resume to discard the amendment and continue the approved plan.";
  return plan && `Run /plan resume to continue the build of “${getPlanTitle(plan)}”.`;
}

function formatHeadline(plan: Plan): string {
  if (plan.lost) return formatOwnershipLostNotice(getPlanTitle(plan));
  if (plan.phase === "planning") return `Plan mode is on: ${getPhaseLabel(plan).text}, read-only.`;
  if (plan.phase === "building") return `Building: ${formatBuildProgress(plan.build)}`;
  return `Plan mode is off. The last plan was ${getPhaseLabel(plan).text}.`;
}

function formatBuildProgress(build: Build): string {
  const number = getFirstOpenStepNumber(build);
  const step = build.steps[number - 1];
  if (step) return `step ${number} of ${build.steps.length}, ${summarizeMarkdown(step.text, 120)}`;
  const failingCount = getFailingChecks(build).length;
  if (failingCount > 0) return `no step is open, and ${formatCount(failingCount, "check")} did not pass.`;
  return build.steps.length > 0 ? "no step is open, and the checks have not passed yet." : "the approved plan.";
}

/** Returns the next action for the user while the model is idle. */
function getNextActionHint(plan: Plan): string | undefined {
  if (plan.phase === "building") return RESUME_OR_EXIT_HINT;
  if (isAwaitingDecision(plan)) return "A plan awaits your decision. Run /plan review to open it.";
  if (plan.phase !== "planning") return undefined;
  return `${plan.task ? "Send a message to continue" : "Send the task as your next message"}, or run /plan exit to leave plan mode.`;
}

function formatShellAccess(shell: ShellAccess): string {
  if (shell.kind === "sandbox") return `classifier and sandbox (${shell.name})`;
  return shell.kind === "classifier" ? "classifier only, no sandbox" : "blocked: the required sandbox is unavailable";
}
