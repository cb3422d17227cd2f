import type { AgentToolResult, Theme, ThemeColor, ToolRenderResultOptions } from "@earendil-works/pi-coding-agent";
import { type Component, Container, Text, TruncatedText } from "@earendil-works/pi-tui";
import { escapeInvisibleCharacters, formatCount, formatSingleLine, joinNonEmpty } from "../../../core/text.ts";
import { getContentText } from "../../runtime/conversation/messages.ts";
import type { ResearchDetails, SubagentProgress } from "./details.ts";

const STATUS_STYLES: Record<SubagentProgress["status"], { icon: string; color: ThemeColor; label?: string }> = {
  working: { icon: "◐", color: "accent" },
  done: { icon: "✓", color: "success" },
  limit: { icon: "✓", color: "warning", label: "reached its limit" },
  stopped: { icon: "■", color: "warning", label: "stopped" },
  failed: { icon: "✗", color: "error", label: "failed" },
};

function formatSubagentLines({ question, status, calls, note }: SubagentProgress, theme: Theme): string[] {
  const { icon, color, label } = STATUS_STYLES[status];
  return [
    `  ${theme.fg(color, icon)} ${formatSingleLine(question, 300)}`,
    `    ${theme.fg("muted", joinNonEmpty(" · ", [label, formatCount(calls, "call"), note && formatSingleLine(note, 300)]))}`,
  ];
}

export function renderResearchCall(_args: unknown, theme: Theme): Component {
  return new TruncatedText(theme.bold(theme.fg("accent", "Research subagents")), 1, 0);
}

/** Renders two lines per subagent, plus the findings if `expanded`. A call that threw has no `details.helpers`. */
export function renderResearchResult(
  result: AgentToolResult<unknown>,
  { expanded, isPartial }: ToolRenderResultOptions,
  theme: Theme,
): Component {
  const text = escapeInvisibleCharacters(getContentText(result.content));
  const details: Partial<ResearchDetails> = Object(result.details);
  if (!details.helpers) return new Text(theme.fg("warning", text), 1, 0);

  const container = new Container();
  if (details.warning)
    container.addChild(new Text(theme.fg("warning", escapeInvisibleCharacters(details.warning)), 3, 0));
  const footer = joinNonEmpty(" · ", [formatSingleLine(details.model ?? ""), isPartial && "Esc stops them"]);
  const lines = details.helpers.flatMap((subagent) => formatSubagentLines(subagent, theme));
  for (const line of [...lines, `  ${theme.fg("dim", footer)}`]) container.addChild(new TruncatedText(line, 1, 0));
  if (expanded) container.addChild(new Text(theme.fg("muted", text), 3, 1));
  return container;
}
