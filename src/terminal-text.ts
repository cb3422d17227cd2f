// Truncates text to a width in terminal columns. Shared by the UI and the Pi adapter, so it imports neither.
import { sliceByColumn, visibleWidth } from "@earendil-works/pi-tui";

/** Unlike Pi's `truncateToWidth`, appends an ANSI reset only to styled `text`, which preserves a tool's background. */
export function truncateEnd(text: string, width: number): string {
  if (visibleWidth(text) <= width) return text;
  return width < 1 ? "" : `${sliceByColumn(text, 0, width - 1, true)}…${text.includes("\x1b") ? "\x1b[0m" : ""}`;
}

/** Replaces the start of unstyled `text` with an ellipsis to fit `width`. Used for paths. */
export function truncateStart(text: string, width: number): string {
  const excess = visibleWidth(text) - width;
  if (excess <= 0) return text;
  return width < 1 ? "" : `…${sliceByColumn(text, excess + 1, width - 1, true)}`;
}
