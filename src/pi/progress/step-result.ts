import { stripVTControlCharacters } from "node:util";
import type { Theme } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { STEP_MARKS } from "../../core/report/labels.ts";
import { escapeInvisibleCharacters, formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { formatCheckOutcome } from "../../core/verification/verdict.ts";
import { getContentText } from "../runtime/conversation/messages.ts";
import {
  createCachedLinesComponent,
  createEmptyComponent,
  getArgument,
  renderResultAsWarning,
  type ToolResultRenderer,
  wrapWithPrefix,
} from "../runtime/transcript.ts";
import type { ChecksProgress } from "../verification/run-checks.ts";
import type { StepDetails } from "./step-tool.ts";

const MAX_OUTPUT_LINES = 4;

export const renderStepResult: ToolResultRenderer = (result, { expanded }, theme, { isError, args }) => {
  if (isError) return renderResultAsWarning(result, theme);
  const { checks = [], running, verdict }: StepDetails = Object(result.details);
  if (expanded && checks.length > 0 && !running)
    return new Text(theme.fg("muted", escapeInvisibleCharacters(getContentText(result.content))), 1, 0);
  const [status, mark] = Object.entries(STEP_MARKS).find(([name]) => name === getArgument(args, "status")) ?? [];
  if (!mark || status === "started") return createEmptyComponent();
  const { text: sign, tone } = verdict ? STEP_MARKS.open : mark;
  const report = verdict ?? joinNonEmpty(": ", [status, String(getArgument(args, "note") ?? "")]);
  const checkRows = checks.map((check) => {
    const mark = STEP_MARKS[check.outcome === "passed" ? "done" : "failed"];
    return `${theme.fg(mark.tone, `${mark.text} Check ${formatCheckOutcome(check)}:`)} ${theme.fg("muted", formatSingleLine(check.command))}`;
  });
  return createCachedLinesComponent((width) => [
    ...wrapWithPrefix(
      theme.fg(tone, `${sign} `),
      theme.fg("muted", formatSingleLine(`Step ${getArgument(args, "step")} ${report}`)),
      width,
      expanded,
    ),
    ...checkRows,
    ...(running ? renderRunningCheck(running, theme) : []),
  ]);
};

function renderRunningCheck(running: NonNullable<ChecksProgress["running"]>, theme: Theme): string[] {
  const { command, output } = running;
  const tail = output.trimEnd().split("\n").slice(-MAX_OUTPUT_LINES).filter(Boolean);
  return [
    `${theme.fg("accent", `${STEP_MARKS.started.text} Checking:`)} ${formatSingleLine(command)}`,
    ...tail.map((line) => theme.fg("dim", `  ${formatSingleLine(stripVTControlCharacters(line), 300)}`)),
  ];
}
