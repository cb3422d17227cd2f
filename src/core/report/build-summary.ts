import { summarizeMarkdown } from "../document/document.ts";
import type { FileChange } from "../state/changes.ts";
import {
  type Build,
  getApprovedVersion,
  getFailingChecks,
  isBuildUndone,
  isStepComplete,
  type PlanWithBuild,
} from "../state/state.ts";
import { formatCount, formatSingleLine, joinNonEmpty } from "../text.ts";
import { formatCheckOutcome, shouldRerunChecks } from "../verification/verdict.ts";
import { type EvidenceRow, getEvidenceRows, getVerdictHeadline, getVerdictHint } from "./evidence.ts";
import { createFileReport, formatChangeKind } from "./file-report.ts";
import { createLabel, getPlanTitle, getProgressLabels, joinLabels, type Label, STEP_MARKS } from "./labels.ts";
import { getMutationResults, getMutationRows, getUntestedChanges, UNTESTED_CHANGES_HINT } from "./untested-changes.ts";
import { formatUsage } from "./usage.ts";

/** The segments of one line, which are concatenated without a separator. */
export type ReportLine = readonly Label[];

const MAX_LISTED_FILES = 20;
const MAX_PATH_WIDTH = 40;
export const MANUAL_CHECKS_HEADING = "Manual checks";
export const STALE_VERDICT_MESSAGE = "The verdict is out of date. Run /plan check to rerun the checks.";
export const RESUME_OR_EXIT_HINT = "Run /plan resume to continue, or /plan exit to end the build.";

export function formatLines(lines: readonly ReportLine[]): string {
  return lines.map((line) => line.map(({ text }) => text).join("")).join("\n");
}

export function getBuildStatusLines(plan: PlanWithBuild, root: string): ReportLine[] {
  return [...getCheckLines(plan), ...getStepLines(plan.build), ...getFileLines(plan, root, Number.POSITIVE_INFINITY)];
}

export function getBuildSummaryLines(plan: PlanWithBuild, root: string, canUndo: boolean): ReportLine[] {
  const usage = formatUsage(plan);
  return [
    ...getVerdictLines(plan),
    [createLabel(formatSummaryHeading(plan), "muted")],
    ...getStepLines(plan.build),
    ...getFileLines(plan, root),
    ...(usage ? [[createLabel(usage, "muted")]] : []),
    ...getNextActionHints(plan, canUndo).map((hint) => [createLabel(hint, "muted")]),
  ];
}

/** Formats the summary for a pull request or a CI log. Omits the model's command lines, which may contain secrets. */
export function formatPublicSummary(plan: PlanWithBuild, root: string): string {
  const { summary } = plan.build;
  const unsure = summary?.unsure?.map((change) => ({ ...change, call: "tool calls" }));
  const build = { ...plan.build, summary: summary && { ...summary, unsure } };
  return formatLines(getBuildSummaryLines({ ...plan, build }, root, false));
}

/** Formats the title and the verdict of `plan` on one line. */
export function formatBuildVerdict(plan: PlanWithBuild): string {
  const { verdict, reason } = getVerdictHeadline(plan.build);
  return `“${formatSingleLine(getPlanTitle(plan), 60)}”: ${isBuildUndone(plan) ? "undone." : `${verdict} ${reason}`}`;
}

export function formatSummaryHeading(plan: PlanWithBuild): string {
  const { steps, ended } = plan.build;
  const isFinished = steps.length > 0 && steps.every(isStepComplete) && getFailingChecks(plan.build).length === 0;
  return `${isFinished ? "Plan finished" : steps.length === 0 || ended ? "Build ended" : "Build in progress"}: ${getPlanTitle(plan)}`;
}

export function getNextActionHints({ log, build }: PlanWithBuild, canUndo: boolean): string[] {
  const verdictHint = getVerdictHint(build);
  const commands = "/plan diff, /plan undo, /plan commit, or /plan copy for a pull request.";
  const undoHint = canUndo && log.length > 0 && `${verdictHint ? "Then" : "Next"}: ${commands}`;
  const untestedHint = getUntestedChanges(build).length > 0 && UNTESTED_CHANGES_HINT;
  return [verdictHint, untestedHint, undoHint].filter((hint) => typeof hint === "string");
}

/** Returns the findings, the checks and the untested changes. */
export function getSummaryRows(build: Build): EvidenceRow[] {
  const mutation = getMutationResults(build);
  return [...getEvidenceRows(build), ...(mutation ? getMutationRows(mutation) : [])];
}

/** Returns the plan's manual checks. An `accepted` event references a check by its `id`. */
export function getManualChecks(plan: PlanWithBuild): { id: string; text: string; isDone: boolean }[] {
  return (getApprovedVersion(plan)?.document.manualChecks ?? []).map((markdown) => {
    const text = summarizeMarkdown(markdown, 300);
    const id = `manual ${text}`;
    return { id, text, isDone: plan.build.acceptedIds?.includes(id) === true };
  });
}

/** Returns the steps that have a note, or whose status is started, failed or skipped. */
export function getAnnotatedSteps({ steps }: Build): { mark: Label; text: string }[] {
  return steps.flatMap(({ text, status, note }, index) => {
    if (!note && (status === "open" || status === "done")) return [];
    const annotation = joinNonEmpty(": ", [status, note && formatSingleLine(note)]);
    return { mark: STEP_MARKS[status], text: `${index + 1}. ${summarizeMarkdown(text, 70)} (${annotation})` };
  });
}

function getCheckLines(plan: PlanWithBuild): ReportLine[] {
  const { checks, verification } = plan.build;
  if (verification || plan.phase === "finished" || plan.phase === "closed") return getVerdictLines(plan);
  const commands = checks.map((check) => formatSingleLine(check)).join("; ");
  return checks.length > 0 ? [[createLabel(`Pending checks: ${commands}`, "muted")]] : [];
}

function getVerdictLines(plan: PlanWithBuild): ReportLine[] {
  const manualChecks = getManualChecks(plan).map(({ text, isDone }) => [
    createLabel(`  ${isDone ? "☑" : "□"} ${text}`, "muted"),
  ]);
  return [
    ...getEvidenceLines(plan.build),
    ...(manualChecks.length > 0 ? [[createLabel(`${MANUAL_CHECKS_HEADING}:`, "accent")], ...manualChecks] : []),
  ];
}

function getEvidenceLines(build: Build): ReportLine[] {
  const { mark, verdict, reason, tone } = getVerdictHeadline(build);
  const rows = getSummaryRows(build).map(({ mark, subject, outcome }) => [
    createLabel(`  ${mark.text} `, mark.tone),
    createLabel(`${subject}: `, "muted"),
    outcome,
  ]);
  return [[createLabel(`${mark} ${verdict} ${reason}`, tone)], ...rows];
}

/** Formats the notice for a verdict that changed after the summary was shown. */
export function formatVerdictNotice(build: Build): string {
  return joinNonEmpty("\n", [formatLines(getEvidenceLines(build)), getVerdictHint(build)]);
}

function getStepLines(build: Build): ReportLine[] {
  const annotatedSteps = getAnnotatedSteps(build).map(({ mark, text }) => [
    createLabel(`  ${mark.text} `, mark.tone),
    createLabel(text, "muted"),
  ]);
  const progress =
    build.steps.length > 0 ? `Steps done: ${joinLabels(getProgressLabels(build))}` : "The plan has no steps to track.";
  return [[createLabel(progress, "muted")], ...annotatedSteps];
}

function getFileLines(plan: PlanWithBuild, root: string, maxFileCount = MAX_LISTED_FILES): ReportLine[] {
  const { changed, totals, scopeWarnings, notes } = createFileReport(plan, root);
  const listed = changed.slice(0, maxFileCount);
  const width = Math.min(
    MAX_PATH_WIDTH,
    Math.max(0, ...listed.slice(0, MAX_LISTED_FILES).map(({ path }) => formatSingleLine(path).length)),
  );
  return [
    [createLabel(totals, "muted")],
    ...listed.map((file) => getFileLine(file, width)),
    ...(changed.length > listed.length ? [[createLabel(`  and ${changed.length - listed.length} more`, "muted")]] : []),
    ...scopeWarnings.map((line) => [createLabel(line, "warning")]),
    ...notes.map((note) => [createLabel(formatSingleLine(note), "muted")]),
  ];
}

function getFileLine(file: FileChange, width: number): ReportLine {
  const { path, lines } = file;
  const annotation = formatChangeKind(file);
  return [
    createLabel(`  ${formatSingleLine(path).padEnd(lines || annotation ? width : 0)}`, "accent"),
    ...(lines ? [createLabel(`  +${lines.added}`, "success"), createLabel(` -${lines.removed}`, "error")] : []),
    ...(annotation ? [createLabel(`  ${annotation}`, "muted")] : []),
  ];
}

/** Formats the notice for a follow-up request that changed files after the build finished. */
export function formatFollowUpNotice(build: Build, canUndo: boolean): string {
  return joinNonEmpty(" ", [
    canUndo
      ? "The follow-up changes were added to the build's diff and undo."
      : "The follow-up changes were added to the build.",
    shouldRerunChecks(build) && STALE_VERDICT_MESSAGE,
  ]);
}

/** Formats the notice for a turn that ended before the build finished. */
export function formatBuildStoppedNotice(build: Build): string {
  const openStepCount = build.steps.filter((step) => !isStepComplete(step)).length;
  const failures = getFailingChecks(build).map(
    (check) => `${formatSingleLine(check.command, 80)} ${formatCheckOutcome(check)}`,
  );
  const cause =
    failures.length > 0
      ? `The build stopped and is not verified: ${failures.join("; ")}.`
      : openStepCount > 0
        ? `The build stopped with ${openStepCount} of ${formatCount(build.steps.length, "step")} open.`
        : "The build stopped before it finished.";
  const isStale = failures.length > 0 && Boolean(build.verification?.changedSince.length);
  return joinNonEmpty(" ", [
    cause,
    isStale && "Files changed after the checks ran. Run /plan check to rerun them.",
    RESUME_OR_EXIT_HINT,
  ]);
}
