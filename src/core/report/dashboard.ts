import { compareBlocks } from "../document/block-diff.ts";
import { summarizeMarkdown } from "../document/document.ts";
import { getEnabledPlanOptions } from "../plan-options.ts";
import { formatAnswer } from "../prompts/questions.ts";
import type { Answer } from "../questions.ts";
import { findBaseVersion, getFeedbackReplies } from "../state/revision.ts";
import {
  type Build,
  getActivePlan,
  getAllPlans,
  hasBuild,
  isAmendment,
  type Plan,
  type PlanVersion,
  type PlanWithBuild,
  type ReviewerQuestion,
  type State,
} from "../state/state.ts";
import { escapeInvisibleCharacters, formatCodeSpan, formatCount, formatSingleLine, joinNonEmpty } from "../text.ts";
import { computeVerdict, formatCheckOutcome } from "../verification/verdict.ts";
import { createFileReport, formatChangeKind } from "./file-report.ts";
import {
  formatAllowedCalls,
  formatVersionAuthor,
  getCounterLabels,
  getOutcomeLabel,
  getPhaseLabel,
  getPlanTitle,
  getProgressLabels,
  getTotalLabels,
  joinLabels,
  NO_ANSWER_TEXT,
  STEP_MARKS,
} from "./labels.ts";
import { type CatalogEntry, formatCatalog } from "./plan-catalog.ts";
import { formatUsage } from "./usage.ts";

const MAX_LISTED_FILES = 100;

export const NO_PLANS_MESSAGE = "No plans in this session yet. Run /plan <task> to start one.";

export function formatDashboardMarkdown(state: State, root: string, catalog: readonly CatalogEntry[] = []): string {
  const plans = getAllPlans(state);
  const active = getActivePlan(state);
  return joinNonEmpty("\n\n", [
    "# Plans",
    plans.length === 0 ? NO_PLANS_MESSAGE : joinLabels(getTotalLabels(plans)),
    plans.length > 0 && `Active plan: ${active ? `${getPlanTitle(active)} (${getPhaseLabel(active).text})` : "none"}`,
    ...plans
      .map((plan, index) => `## ${index + 1}. ${getPlanTitle(plan)}\n\n${formatPlanHistory(plan, root)}`)
      .reverse(),
    catalog.length > 0 && `## Earlier builds and saved plans\n\n${formatCatalog(catalog)}`,
  ]);
}

/** Formats the task, versions, answers, build and permissions of `plan` as Markdown. */
export function formatPlanHistory(plan: Plan, root: string): string {
  const formatSection = (heading: string, lines: readonly string[]): string | false =>
    lines.length > 0 && `### ${heading}\n\n${lines.join("\n")}`;
  const formatCall = (call: string): string => `- ${formatCodeSpan(call)}`;
  const versionLines = plan.versions.flatMap((version) => formatVersionLines(plan, version));
  const omittedCallCount = plan.blockedCount - plan.blocked.length;
  return joinNonEmpty("\n\n", [
    joinNonEmpty(" · ", [
      `**${getPhaseLabel(plan).text}**`,
      joinLabels(getCounterLabels([plan])),
      ...getEnabledPlanOptions(plan.posture).map(({ name }) => name),
    ]),
    formatUsage(plan),
    plan.task && formatSection("Task", [`> ${escapeInvisibleCharacters(plan.task.trim()).replaceAll("\n", "\n> ")}`]),
    formatSection("Versions", versionLines),
    formatSection("Answers", plan.answers.map(formatAnswerLine)),
    ...(hasBuild(plan)
      ? [
          formatSection(`Steps: ${joinLabels(getProgressLabels(plan.build))}`, formatStepLines(plan.build)),
          formatSection("Checks", formatCheckLines(plan.build)),
          formatSection("Files", formatFileLines(plan, root)),
        ]
      : []),
    formatSection("Allowed by you", formatAllowedCalls(plan).map(formatCall)),
    formatSection("Blocked calls", [
      ...(omittedCallCount > 0 ? [`- ${formatCount(omittedCallCount, "earlier call")}`] : []),
      ...plan.blocked.map(formatCall),
    ]),
  ]);
}

function formatVersionLines(plan: Plan, version: PlanVersion): string[] {
  const { number, feedback, comments, words, questions = [] } = version;
  const base = findBaseVersion(plan, version);
  const revision = plan.versions.find((candidate) => candidate.number > number && candidate.author === "model");
  const formatReply = (question: ReviewerQuestion): string =>
    revision && question === version.openQuestion
      ? `see v${revision.number}`
      : formatSingleLine(question.answer || NO_ANSWER_TEXT);
  const attributes = [
    isAmendment(plan, version) && "amendment",
    getOutcomeLabel(plan, version).text,
    formatVersionAuthor(version),
    base && formatVersionChanges(base, version),
  ];
  return [
    `- **v${number}** ${joinNonEmpty(" · ", attributes)}`,
    ...getFeedbackReplies(plan, version).map(
      ({ feedback, text }) => `  - Reply to “${formatSingleLine(feedback, 60)}”: ${formatSingleLine(text)}`,
    ),
    ...(words ? [`  - The model said: ${formatSingleLine(words)}`] : []),
    ...questions.map((question) => `  - You asked: ${formatSingleLine(question.text)} → ${formatReply(question)}`),
    ...(feedback?.reason ? [`  - Reason: ${formatSingleLine(feedback.reason)}`] : []),
    ...comments.map(({ passage, text }) => `  - On “${summarizeMarkdown(passage, 60)}”: ${formatSingleLine(text)}`),
  ];
}

function formatVersionChanges(previous: PlanVersion, version: PlanVersion): string {
  const { displayBlocks } = compareBlocks(previous.document.blocks, version.document.blocks);
  // A reworded block appears twice (removed and added), and is counted once.
  const counted = displayBlocks.filter(({ change, counterpart }) => change === "added" || (change && !counterpart));
  const kinds = Map.groupBy(counted, ({ change, counterpart }) => (counterpart ? "changed" : change));
  const counts = (["changed", "added", "removed"] as const).map(
    (kind) => kinds.has(kind) && `${kinds.get(kind)?.length} ${kind}`,
  );
  return `${joinNonEmpty(", ", counts) || "no change"} since v${previous.number}`;
}

function formatAnswerLine(answer: Answer): string {
  return `- ${formatSingleLine(answer.question)} → ${formatSingleLine(formatAnswer(answer)) || "no answer"}`;
}

function formatStepLines({ steps }: Build): string[] {
  return steps.map(({ text, status, note }, index) => {
    const showsStatus = status !== "done" && status !== "open";
    const annotation = joinNonEmpty(": ", [showsStatus && status, note && formatSingleLine(note)]);
    return `${index + 1}. ${STEP_MARKS[status].text} ${formatSingleLine(text)}${annotation && ` (${annotation})`}`;
  });
}

function formatCheckLines(build: Build): string[] {
  const { checks, verification } = build;
  const verdict = computeVerdict(build);
  const results = checks.map((command, index) => {
    const result = verification?.results[index];
    return `- ${formatCodeSpan(formatSingleLine(command))} ${result ? formatCheckOutcome(result) : "has not run"}`;
  });
  const reason = verdict.reason.replace(/[\\`*_<[]/g, "\\$&");
  return verification ? [...results, `- Verdict: **${verdict.name}**; ${reason}`] : results;
}

function formatFileLines(plan: PlanWithBuild, root: string): string[] {
  const { changed, totals, scopeWarnings, notes } = createFileReport(plan, root, formatCodeSpan);
  const listed = changed.slice(0, MAX_LISTED_FILES).map((file) => {
    const lines = file.lines && `+${file.lines.added} -${file.lines.removed}`;
    return `  - ${joinNonEmpty(" ", [formatCodeSpan(formatSingleLine(file.path)), lines, formatChangeKind(file)])}`;
  });
  return [
    `- ${totals}`,
    ...listed,
    ...(changed.length > listed.length ? [`  - and ${changed.length - listed.length} more`] : []),
    ...[...scopeWarnings, ...notes.map((note) => formatSingleLine(note))].map((line) => `- ${line}`),
  ];
}
