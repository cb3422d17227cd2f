import { createLabel, type Label } from "../../../core/report/labels.ts";
import type { ReviewItem } from "../../../core/report/review-items.ts";
import { UNTESTED_MARK } from "../../../core/report/untested-changes.ts";
import { formatSingleLine, joinNonEmpty } from "../../../core/text.ts";
import { wrapWithMarker } from "../../base/text-layout.ts";
import { bold, type Theme } from "../../base/theme.ts";

export function getItemMark({ kind, isAccepted }: ReviewItem): Label {
  if (kind === "untested") return createLabel(UNTESTED_MARK, "accent");
  if (kind === "manual") return createLabel(isAccepted ? "☑" : "□", "accent");
  return isAccepted ? createLabel("✓", "muted") : createLabel("!", "warning");
}

export function renderItemRows(item: ReviewItem, theme: Theme, width: number): string[] {
  const { text, tone } = getItemMark(item);
  const subject = formatSingleLine(item.subject);
  if (item.kind === "manual") return wrapWithMarker(theme.fg(tone, `${text} `), subject, width);
  // An untested change needs no description: its code lines follow, each with its surviving mutants.
  if (item.kind === "untested") return wrapWithMarker(theme.fg(tone, `${text} `), bold(subject), width);
  const description = joinNonEmpty("; ", [formatSingleLine(item.description ?? ""), item.isAccepted && "accepted"]);
  return [
    ...wrapWithMarker(bold(theme.fg(tone, `${text} `)), bold(subject), width),
    ...wrapWithMarker("  ", theme.fg(tone, description), width),
  ];
}
