import { visibleWidth } from "@earendil-works/pi-tui";
import type { DisplayBlock } from "../../core/document/block-diff.ts";
import { escapeInvisibleCharacters } from "../../core/text.ts";

const TAB_WIDTH = 4;

/** Escapes a diff line. Whitespace is shown as symbols if it trails a changed line or is the only difference. */
export function formatDiffLine({ block, change, counterpart }: DisplayBlock): string {
  // Show a trailing carriage return only on a changed line whose counterpart has none.
  const showsCarriageReturn = change && !counterpart?.text.endsWith("\r");
  const text = showsCarriageReturn ? block.text : block.text.replace(/\r$/, "");
  const isWhitespaceOnlyChange =
    counterpart && counterpart.text !== block.text && stripWhitespace(counterpart.text) === stripWhitespace(block.text);
  const markerStart = !change ? text.length : isWhitespaceOnlyChange ? 0 : text.trimEnd().length;
  const markedText = text.slice(markerStart).replaceAll(" ", "·").replaceAll("\u00a0", "⍽");
  return (
    escapeInvisibleCharacters(text.slice(0, markerStart)).replaceAll("\t", " ".repeat(TAB_WIDTH)) +
    escapeInvisibleCharacters(markedText).replaceAll("\t", "→".padEnd(TAB_WIDTH))
  );
}

const stripWhitespace = (text: string): string => text.replace(/[ \t\u00a0]/g, "");

/** Returns as many complete trailing segments of `directory` as fit in `width`. */
export function truncateDirectoryStart(directory: string, width: number): string {
  const segments = directory.split("/");
  const suffixes = segments.map((_, start) => [...(start > 0 ? ["…"] : []), ...segments.slice(start)].join("/"));
  return suffixes.find((suffix) => suffix !== "…/" && visibleWidth(suffix) <= width) ?? "";
}
