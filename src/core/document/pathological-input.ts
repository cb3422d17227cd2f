const MAX_LINE_LENGTH = 6_000;
const MAX_BLOCK_LINES = 200;

const BLOCK_START = /^\s*(?:$|(?:#{1,6}|[-*+]|\d{1,9}[.)]) )/;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){5}|^[ \t]{32}/;
const MANY_COLUMNS = /^(?:[^|]*\|){32}/;
const LONG_WHITESPACE_RUN = /[ \t]{300}/;

/** Returns whether `markdown` could make a general lexer, such as Pi's, take quadratic time or overflow the stack. */
export function isPathologicalMarkdown(markdown: string): boolean {
  let blockLineCount = 0;
  return markdown.split("\n").some((line) => {
    if (line.length > MAX_LINE_LENGTH || LONG_WHITESPACE_RUN.test(line)) return true;
    blockLineCount = BLOCK_START.test(line) ? 0 : blockLineCount + 1;
    return blockLineCount > MAX_BLOCK_LINES || DEEP_NESTING.test(line) || MANY_COLUMNS.test(line);
  });
}
