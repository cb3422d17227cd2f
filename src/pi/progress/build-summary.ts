// Renders the summary of a finished build. Only a verified build uses the success color.

import { visibleWidth } from "@earendil-works/pi-tui";
import {
  formatSummaryHeading,
  getAnnotatedSteps,
  getManualChecks,
  getNextActionHints,
  getSummaryRows,
  MANUAL_CHECKS_HEADING,
} from "../../core/report/build-summary.ts";
import { type EvidenceRow, getVerdictHeadline, getVerdictHint } from "../../core/report/evidence.ts";
import { CHANGE_KIND_MARKS, createFileReport, formatChangeKind } from "../../core/report/file-report.ts";
import { createLabel, getProgressLabels, type Label, type Tone } from "../../core/report/labels.ts";
import { formatUsage } from "../../core/report/usage.ts";
import type { FileChange } from "../../core/state/changes.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { truncateStart } from "../../terminal-text.ts";
import { wrapWithPrefix } from "../runtime/transcript.ts";

interface SummaryTheme {
  fg(color: Tone | "dim", text: string): string;
  bold(text: string): string;
}

export interface BuildSummaryOptions {
  readonly root: string;
  readonly canUndo: boolean;
  /** Lists every file with its full path. */
  readonly expanded: boolean;
  /** The terminal height. The file list is truncated to keep the verdict visible. */
  readonly rows: number;
  readonly theme: SummaryTheme;
}

const LEFT_BORDER = "▌ ";
const LISTED_FILE_COUNT = { min: 3, max: 20 };
/** The height of Pi's prompt and footer. */
const ROWS_BELOW = 7;
/** The totals row, the omitted file count and the final blank line. */
const ROWS_AROUND_FILES = 3;
const BAR_CELLS = 8;

export function renderBuildSummary(plan: PlanWithBuild, options: BuildSummaryOptions, columns: number): string[] {
  const { root, canUndo, theme } = options;
  const { build } = plan;
  const width = columns - LEFT_BORDER.length;
  const renderLabel = ({ text, tone }: Label): string => theme.fg(tone, text);
  const renderRow = (mark: Label | undefined, text: string): string[] =>
    wrapWithPrefix(mark ? `${renderLabel(mark)} ` : "", text, width, true);
  const { mark, verdict, reason, tone } = getVerdictHeadline(build);
  const { changed, totals, scopeWarnings, notes } = createFileReport(plan, root);
  const [done, ...otherProgress] = getProgressLabels(build);

  const progress = done ? [createLabel(`${done.text} steps done`, "muted"), ...otherProgress] : [];
  const renderIndentedRow = (mark: Label, text: string): string[] =>
    renderRow({ ...mark, text: `  ${mark.text}` }, text);
  const manual = getManualChecks(plan).flatMap(({ text, isDone }) =>
    renderIndentedRow(createLabel(isDone ? "☑" : "□", "accent"), text),
  );
  const headline = wrapWithPrefix(
    theme.bold(theme.fg(tone, `${mark} `)),
    theme.fg(tone, `${theme.bold(verdict)} ${reason}`),
    width,
    true,
  );
  // A row that exceeds the width wraps before its outcome.
  const renderEvidenceRow = ({ mark, subject, outcome }: EvidenceRow): string[] => {
    const joined = renderIndentedRow(mark, `${subject}${theme.fg("dim", " · ")}${renderLabel(outcome)}`);
    const indent = createLabel(" ".repeat(visibleWidth(mark.text)), mark.tone);
    return joined.length === 1
      ? joined
      : [...renderIndentedRow(mark, subject), ...renderIndentedRow(indent, renderLabel(outcome))];
  };
  const verdictHint = getVerdictHint(build);
  const verdictHintRows = verdictHint ? renderRow(createLabel("→", tone), verdictHint) : [];
  const heading = [
    ...headline,
    ...getSummaryRows(build).flatMap(renderEvidenceRow),
    ...verdictHintRows,
    ...(manual.length > 0 ? ["", ...renderRow(undefined, theme.fg("accent", MANUAL_CHECKS_HEADING)), ...manual] : []),
    "",
    ...renderRow(undefined, theme.bold(formatSummaryHeading(plan))),
  ];
  const commandHints = getNextActionHints(plan, canUndo)
    .filter((hint) => hint !== verdictHint)
    .flatMap((hint) => renderRow(undefined, theme.fg("dim", hint)));
  const usage = formatUsage(plan);
  const findings = [
    ...scopeWarnings.flatMap((line) => renderRow(createLabel("!", "warning"), theme.fg("warning", line))),
    ...notes.flatMap((note) => renderRow(createLabel("?", "muted"), theme.fg("muted", formatSingleLine(note)))),
    ...(usage ? renderRow(undefined, theme.fg("muted", usage)) : []),
  ];
  const visibleRowCount = options.rows - ROWS_BELOW;
  const availableSpace = visibleRowCount - ROWS_AROUND_FILES - heading.length - findings.length - commandHints.length;
  const maxFileCount = Math.min(LISTED_FILE_COUNT.max, Math.max(LISTED_FILE_COUNT.min, availableSpace));
  const bodyRows = [
    ...renderRow(undefined, [...progress, createLabel(totals, "muted")].map(renderLabel).join(theme.fg("dim", " · "))),
    ...getAnnotatedSteps(build).flatMap(({ mark, text }) => renderIndentedRow(mark, theme.fg("muted", text))),
    ...renderFileRows(changed, maxFileCount, options, width),
    ...findings,
  ];
  const lines = [...heading, ...bodyRows, ...(commandHints.length > 0 ? ["", ...commandHints] : [])];
  // The top of a summary taller than the terminal scrolls out of view, so repeat the verdict at the end.
  const repeatedHeadline = lines.length > visibleRowCount ? ["", ...headline, ...verdictHintRows] : [];
  return [...lines, ...repeatedHeadline].map((line) => theme.fg(tone, LEFT_BORDER) + line);
}

/** Renders a table of paths and line counts. To fit `width`, drops the bars, then truncates paths at the start. */
function renderFileRows(
  files: readonly FileChange[],
  maxFileCount: number,
  { expanded, theme }: BuildSummaryOptions,
  width: number,
): string[] {
  const listed = expanded || files.length <= maxFileCount + 1 ? files : files.slice(0, maxFileCount);
  const getMaximum = (measure: (file: FileChange) => number): number =>
    listed.reduce((maximum, file) => Math.max(maximum, measure(file)), 0);
  const formatLineCount = (file: FileChange, side: "added" | "removed"): string =>
    file.lines ? `${side === "added" ? "+" : "-"}${file.lines[side]}` : "";
  const formatFileName = (file: FileChange): string =>
    joinNonEmpty(" ", [
      formatSingleLine(file.path),
      file.kind === "renamed" && expanded && `(${formatChangeKind(file)})`,
    ]);
  const addedWidth = getMaximum((file) => formatLineCount(file, "added").length);
  const removedWidth = getMaximum((file) => formatLineCount(file, "removed").length);
  const maxLineCount = getMaximum(({ lines }) => (lines ? lines.added + lines.removed : 0));
  const availableSpace = Math.max(2, width - "  A ".length - (addedWidth > 0 ? addedWidth + removedWidth + 3 : 0));
  const pathWidth = Math.min(
    availableSpace,
    getMaximum((file) => visibleWidth(formatFileName(file))),
  );
  const hasBars = maxLineCount > 0 && pathWidth + BAR_CELLS + 2 <= availableSpace;
  const renderBar = (amount = 0): string =>
    "■".repeat(Math.ceil((amount * BAR_CELLS) / Math.max(maxLineCount, BAR_CELLS)));

  const rows = listed.flatMap((file) => {
    const { text, tone } = CHANGE_KIND_MARKS[file.kind];
    const name = expanded ? formatFileName(file) : truncateStart(formatFileName(file), pathWidth);
    const lines = wrapWithPrefix(`  ${theme.fg(tone, text)} `, name, pathWidth + "  A ".length, true);
    if (!file.lines) return lines;
    const last = lines.pop() ?? "";
    const amounts = joinNonEmpty(" ", [
      theme.fg("success", formatLineCount(file, "added").padStart(addedWidth)),
      theme.fg("error", formatLineCount(file, "removed").padStart(removedWidth)),
      hasBars && theme.fg("success", renderBar(file.lines.added)) + theme.fg("error", renderBar(file.lines.removed)),
    ]);
    return [...lines, `${last}${" ".repeat(Math.max(0, pathWidth + "  A ".length - visibleWidth(last)))}  ${amounts}`];
  });
  const omittedCount = files.length - listed.length;
  return omittedCount > 0 ? [...rows, theme.fg("muted", `  and ${omittedCount} more`)] : rows;
}
