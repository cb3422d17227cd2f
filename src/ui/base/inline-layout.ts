import { sliceByColumn, visibleWidth } from "@earendil-works/pi-tui";
import type { Color } from "./theme.ts";

export interface Span {
  readonly text: string;
  readonly color?: Color;
}

export type SpanGroup = readonly Span[];

const SEPARATOR: Span = { text: " · ", color: "dim" };

const measureWidth = (spans: SpanGroup): number => spans.reduce((sum, { text }) => sum + visibleWidth(text), 0);

/** Joins `spanGroups` into at most `height` lines of `width` columns. The last line counts the omitted groups. */
export function layOutInline(
  spanGroups: readonly SpanGroup[],
  width: number,
  height: number,
): { lines: SpanGroup[]; isComplete: boolean } {
  const queue = [...spanGroups];
  const lines: SpanGroup[] = [];
  const createOverflowSuffix = (omittedCount: number): SpanGroup =>
    omittedCount > 0 ? [{ text: ` +${omittedCount} more`, color: "muted" }] : [];
  while (queue.length > 0 && lines.length < height) {
    const isLast = lines.length === height - 1;
    const getAvailableWidth = (remainingCount: number): number =>
      width - (isLast ? measureWidth(createOverflowSuffix(remainingCount)) : 0);
    let line = queue.shift() ?? [];
    if (measureWidth(line) > getAvailableWidth(queue.length)) {
      const [start, rest] = splitAtColumn(line, getAvailableWidth(queue.length) - 1);
      const suffix = isLast ? createOverflowSuffix(queue.length) : [];
      lines.push([...start, { text: isLast ? "…" : "↩", color: "dim" }, ...suffix]);
      queue.unshift(rest);
      continue;
    }
    while (queue[0] && measureWidth([...line, SEPARATOR, ...queue[0]]) <= getAvailableWidth(queue.length - 1))
      line = [...line, SEPARATOR, ...(queue.shift() ?? [])];
    lines.push(isLast ? [...line, ...createOverflowSuffix(queue.length)] : line);
  }
  return { lines, isComplete: queue.length === 0 };
}

function splitAtColumn(spans: SpanGroup, columns: number): [SpanGroup, SpanGroup] {
  let maxWidth = Math.max(0, columns);
  const halves = spans.map((span) => {
    const start = sliceByColumn(span.text, 0, maxWidth, true);
    maxWidth = start === span.text ? maxWidth - visibleWidth(start) : 0;
    return { start: { ...span, text: start }, rest: { ...span, text: span.text.slice(start.length) } };
  });
  return [halves.map(({ start }) => start), halves.map(({ rest }) => rest)];
}
