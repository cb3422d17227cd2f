import { visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

export interface TerminalSize {
  readonly columns: number;
  readonly rows: number;
}

export function wrapText(text: string, width: number): string[] {
  return wrapTextWithAnsi(text, Math.max(2, width));
}

/** Wraps `text` to `width`, prefixing the first line with `marker` and the others with `continuationPrefix`. */
export function wrapWithMarker(
  marker: string,
  text: string,
  width: number,
  indent: string = " ".repeat(visibleWidth(marker)),
): string[] {
  return wrapText(text, width - visibleWidth(marker)).map((line, index) => (index === 0 ? marker : indent) + line);
}

export function padToWidth(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - visibleWidth(text)));
}

/** Returns the longest prefix of `items` that fits in `width`. The first item is always included. */
export function takeFittingItems<Item>(
  items: readonly Item[],
  width: number,
  measureWidth: (items: readonly Item[]) => number,
): readonly Item[] {
  if (items.length <= 1 || measureWidth(items) <= width) return items;
  return takeFittingItems(items.slice(0, -1), width, measureWidth);
}
