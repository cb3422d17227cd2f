/** Consecutive lines that can be lexed independently. */
export interface Chunk {
  readonly text: string;
  /** True if the lexer could take quadratic time or overflow the stack on `text`. */
  readonly isPathological: boolean;
}

const PREFERRED_SIZE = 2_000;
const MAX_SIZE = 24_000;
const MAX_LINE_LENGTH = 6_000;
const MAX_BLOCK_LINES = 200;

const FENCE = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const BLOCK_START = /^(?:#{1,6}|[-*+]|\d{1,9}[.)]) /;
const ITEM_START = /^[ \t]*(?:[-*+]|\d{1,9}[.)]) /;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){5}|^[ \t]{32}/;
const MANY_COLUMNS = /^(?:[^|]*\|){32}/;
const LONG_WHITESPACE_RUN = /[ \t]{300}/;

/** Splits `text` between top-level blocks, so that the total lexing time is linear in its length. */
export function splitChunks(text: string): Chunk[] {
  const chunks: Chunk[] = [];
  let start = 0;
  let end = 0;
  let isPathological = false;
  let afterBlank = true;
  let blockLineCount = 0;
  let fence: string | undefined;

  const flushChunk = (): void => {
    if (end > start)
      chunks.push({ text: text.slice(start, end), isPathological: isPathological || end - start > MAX_SIZE });
    start = end;
    isPathological = false;
  };

  for (const line of text.split("\n")) {
    const startsBlock = !fence && ((afterBlank && /^\S/.test(line)) || BLOCK_START.test(line));
    if (startsBlock && (isPathological || end - start > PREFERRED_SIZE)) flushChunk();
    if (line.length > MAX_LINE_LENGTH || LONG_WHITESPACE_RUN.test(line)) {
      isPathological = true;
    } else {
      blockLineCount = startsBlock || fence || ITEM_START.test(line) ? 0 : blockLineCount + 1;
      isPathological ||=
        !fence && (blockLineCount > MAX_BLOCK_LINES || DEEP_NESTING.test(line) || MANY_COLUMNS.test(line));
      fence = getOpenFenceAfter(line, fence);
    }
    afterBlank = line.trim() === "";
    end += line.length + 1;
  }
  flushChunk();
  return chunks;
}

function getOpenFenceAfter(line: string, openFence: string | undefined): string | undefined {
  const [, fenceMarker, rest] = FENCE.exec(line) ?? [];
  if (!openFence) return fenceMarker;
  return fenceMarker?.startsWith(openFence) && !rest?.trim() ? undefined : openFence;
}
