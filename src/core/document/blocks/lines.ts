import type { StateBlock } from "markdown-it";

/** Returns the text of `line` without indentation and without enclosing list or block quote markers. */
export function getLineText({ src, bMarks, tShift, eMarks }: StateBlock, line: number): string {
  return src.slice((bMarks[line] ?? 0) + (tShift[line] ?? 0), eMarks[line] ?? 0).trimEnd();
}

/** Tests the first character of `line` without allocating, since markdown-it calls every rule on every line. */
export function startsWithOneOf(characters: string, { src, bMarks, tShift }: StateBlock, line: number): boolean {
  return characters.includes(src.at((bMarks[line] ?? 0) + (tShift[line] ?? 0)) ?? "\n");
}

/** Pushes a token for the lines from `start` to `end` (exclusive) and advances `state.line` to `end`. */
export function pushToken(
  state: StateBlock,
  type: string,
  start: number,
  end: number,
  content: string,
  info = "",
): true {
  Object.assign(state.push(type, "", 0), { map: [start, end], content, info });
  state.line = end;
  return true;
}
