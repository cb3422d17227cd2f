import type { StateBlock } from "markdown-it";
import { getLineText, pushToken, startsWithOneOf } from "./lines.ts";

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})[ \t]*(.*)$/;

/** Parses fenced code. Unlike CommonMark, it accepts under-indented code and nested fences in a `markdown` block. */
export function parseFence(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const opening = startsWithOneOf("`~", state, start) ? FENCE.exec(getLineText(state, start)) : null;
  if (!opening || silent) return opening !== null;
  const [, fenceMarker = "", info = ""] = opening;
  const indent = state.tShift[start] ?? 0;
  const pushFence = (codeEnd: number, next: number): boolean =>
    pushToken(state, "fence", start, next, state.getLines(start + 1, codeEnd, indent, false), info);

  let nestedFenceCount = 0;
  // Code that is indented less than its list item still belongs to the block if the next fence closes it.
  let itemEnd: number | undefined;
  for (let line = start + 1; line < end; line++) {
    const lineIndent = state.sCount[line] ?? 0;
    if (lineIndent < state.blkIndent && !state.isEmpty(line)) itemEnd ??= line;
    const text = getLineText(state, line);
    if (!text.includes(fenceMarker.slice(0, 3))) continue;
    const isFence = text.startsWith(fenceMarker) && lineIndent < indent + 4;
    const lineInfo = isFence ? FENCE.exec(text)?.[2] : undefined;
    if (lineInfo === "" && nestedFenceCount-- === 0) return pushFence(line, line + 1);
    if (itemEnd !== undefined) break;
    // A Markdown example often contains code blocks whose fences have the same length as the outer fence.
    if (lineInfo && /^(?:markdown|md)$/.test(info)) nestedFenceCount++;
  }
  return pushFence(itemEnd ?? end, itemEnd ?? end);
}
