import { getMarkdownTheme, keyText, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Container, Markdown, Spacer, Text } from "@earendil-works/pi-tui";
import { summarizeMarkdown } from "../../core/document/document.ts";
import { isPathologicalMarkdown } from "../../core/document/pathological-input.ts";
import { formatVersionAuthor, getOutcomeLabel } from "../../core/report/labels.ts";
import { getFeedbackReplies } from "../../core/state/revision.ts";
import {
  findPlanById,
  getLatestVersion,
  isAmending,
  isAmendment,
  isAwaitingDecision,
  type Plan,
  type PlanVersion,
} from "../../core/state/state.ts";
import { escapeInvisibleCharacters, formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import {
  createLazyComponent,
  createLinesComponent,
  type EventRenderer,
  wrapWithPrefix,
} from "../runtime/transcript.ts";
import type { ReviewDependencies } from "./dependencies.ts";

const MAX_RENDERED_CHARACTERS = 100_000;

/** Renders a plan version's transcript entry. It reads the store on each render, so the outcome is current. */
export function renderVersionEntry(
  { plans }: ReviewDependencies,
  ...[event, expanded, theme]: Parameters<EventRenderer>
): Component {
  const findPlan = (): Plan | undefined => findPlanById(plans.getState(), String(event.planId));
  const findVersion = (): PlanVersion | undefined =>
    findPlan()?.versions.find((version) => version.number === event.version);
  const container = new Container();
  container.addChild(
    createLinesComponent((width) => {
      const [plan, version] = [findPlan(), findVersion()];
      return plan && version ? formatEntryLines(plan, version, expanded, theme, width) : [];
    }),
  );
  if (expanded) {
    container.addChild(new Spacer(1));
    container.addChild(createLazyComponent(findVersion, renderPlanText));
  }
  return container;
}

function formatEntryLines(plan: Plan, version: PlanVersion, expanded: boolean, theme: Theme, width: number): string[] {
  const { text, tone } = getOutcomeLabel(plan, version);
  const { number, document, outcome, comments, questions = [] } = version;
  const canReopen = outcome && version === getLatestVersion(plan) && isAwaitingDecision(plan);
  const hints = joinNonEmpty(" · ", [
    formatVersionAuthor(version),
    canReopen && "/plan review reopens",
    outcome?.kind === "rejected" &&
      version === getLatestVersion(plan) &&
      isAmending(plan) &&
      "/plan resume discards it",
    !expanded && `${keyText("app.tools.expand")} to expand`,
  ]);
  const formatRow = (prefix: string, line: string): string[] => wrapWithPrefix(prefix, line, width - 2, expanded);
  const formatNote = (prefix: string, note: string, context = ""): string[] => {
    const body = expanded ? escapeInvisibleCharacters(note).replaceAll("\t", "    ") : formatSingleLine(note, 300);
    const suffix = theme.fg("dim", context && ` · ${context}`);
    return formatRow(theme.fg("muted", `${prefix} `), theme.fg("muted", body) + suffix);
  };
  const name = theme.fg("accent", `${isAmendment(plan, version) ? "Amendment" : "Plan"} v${number}`);
  return [
    ...formatRow("", theme.bold(`${name} ${document.title}`)),
    ...formatRow("", theme.fg(tone, text) + theme.fg("dim", hints && ` · ${hints}`)),
    ...getFeedbackReplies(plan, version).flatMap((reply) =>
      formatNote("↳", reply.text, `to “${formatSingleLine(reply.feedback, 60)}”`),
    ),
    ...questions.flatMap(({ text, passage, answer }) => [
      ...formatNote("?", text, `on ${summarizeMarkdown(passage, 60)}`),
      ...(answer ? formatNote("↳", answer) : []),
    ]),
    ...(outcome?.kind === "rejected" && outcome.reason ? formatNote("»", outcome.reason) : []),
    ...comments.flatMap((comment) => formatNote("✎", comment.text, `on ${summarizeMarkdown(comment.passage, 60)}`)),
  ].map((line) => `${theme.fg(tone, "▌")} ${line}`);
}

/** Uses plain text for a huge or pathological plan, because Pi's `Markdown` lays out its entire input at once. */
function renderPlanText({ document }: PlanVersion): Component {
  const text = escapeInvisibleCharacters(document.text);
  const usePlainText = text.length > MAX_RENDERED_CHARACTERS || isPathologicalMarkdown(text);
  return usePlainText ? new Text(text, 3, 0) : new Markdown(text, 3, 0, getMarkdownTheme());
}
