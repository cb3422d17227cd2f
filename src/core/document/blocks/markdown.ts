// Configures markdown-it's block parser, which reports line numbers. The custom rules preserve text that HTML output
// would omit, and tolerate common syntax errors that would change a plan's steps.
import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { parseFence } from "./fence.ts";
import { getLineText, pushToken, startsWithOneOf } from "./lines.ts";
import { parseTable } from "./table.ts";

/** A nested list adds two levels: one for the list and one for the item. */
const MAX_NESTING_LEVEL = 32;
const CODE_INDENT = 4;
/** Matches a line of HTML tags, an HTML comment or a link definition. */
const MARKUP = /^(?:<!--|<\/?[a-z][\w-]*(?=[\s/>]).*>$|\[[^\]]+\]:[ \t]*\S+(?:$| +["'(]))/i;
const INTERRUPTS_PARAGRAPH = { alt: ["paragraph"] };

const parser = new MarkdownIt({ maxNesting: Number.POSITIVE_INFINITY }).disable(["table", "reference", "html_block"]);
const { ruler } = parser.block;
ruler.before("code", "too_deep", parseOverNestedLine);
ruler.before("code", "shallow_details", normalizeItemIndent);
ruler.before("code", "markup", parseMarkup, INTERRUPTS_PARAGRAPH);
ruler.before("code", "formula", parseFormula, INTERRUPTS_PARAGRAPH);
ruler.at("fence", parseFence, INTERRUPTS_PARAGRAPH);
ruler.before("lheading", "rows", parseTable, INTERRUPTS_PARAGRAPH);
ruler.push("later_item", startsNumberedItem, INTERRUPTS_PARAGRAPH);
// Disable lazy continuation lines in block quotes, because scanning for them takes quadratic time.
ruler.push("unquoted", () => true, { alt: ["blockquote"] });

/** Streams minimal tokens to `onToken`. Allocating and retaining markdown-it's `Token`s costs more than parsing. */
class StreamingState extends parser.block.State {
  readonly onToken: (token: Token) => void;
  pendingToken: Token | undefined;

  constructor(markdown: string, onToken: (token: Token) => void) {
    super(markdown, parser, { lastCommentEnd: markdown.lastIndexOf("-->") }, []);
    this.onToken = onToken;
  }

  override push(type: string, tag: string, nesting: -1 | 0 | 1): Token {
    if (this.pendingToken) this.onToken(this.pendingToken);
    this.level += nesting;
    this.pendingToken = { type, tag, map: null, content: "", markup: "", info: "" } as Token;
    return this.pendingToken;
  }
}

export function tokenizeMarkdown(markdown: string, onToken: (token: Token) => void): void {
  const state = new StreamingState(markdown, onToken);
  parser.block.tokenize(state, 0, state.lineMax);
  if (state.pendingToken) onToken(state.pendingToken);
}

/** Treats a line nested beyond `MAX_NESTING_LEVEL` as text. markdown-it's `maxNesting` would drop later lines. */
function parseOverNestedLine(state: StateBlock, start: number): boolean {
  return state.level >= MAX_NESTING_LEVEL && pushToken(state, "inline", start, start + 1, getLineText(state, start));
}

/** Keeps lines in a list item if indented by at least two spaces, although CommonMark requires the content offset. */
function normalizeItemIndent(state: StateBlock, start: number, end: number): boolean {
  if (!(state instanceof StreamingState) || state.pendingToken?.type !== "list_item_open") return false;
  const lineStart = state.bMarks[start] ?? 0;
  const minIndent = Math.max(state.skipSpaces(lineStart) - lineStart, state.listIndent) + 2;
  for (let line = start + 1; line < end && minIndent < state.blkIndent; line++) {
    const indent = state.sCount[line] ?? 0;
    if (indent < minIndent && !state.isEmpty(line)) break;
    state.sCount[line] = Math.max(indent, state.blkIndent);
  }
  return false;
}

/** Lets an item numbered 1 to 99 interrupt a paragraph. CommonMark allows only 1; "404. Then" remains a sentence. */
function startsNumberedItem(state: StateBlock, line: number): boolean {
  return startsWithOneOf("123456789", state, line) && /^\d\d?[.)] /.test(getLineText(state, line));
}

/** Parses consecutive `MARKUP` lines. Unlike in an HTML block, the text between tag lines is parsed as Markdown. */
function parseMarkup(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!startsWithOneOf("<[", state, start) || !MARKUP.test(getLineText(state, start))) return false;
  if (silent) return true;
  const continuesMarkup = (line: number): boolean => {
    const indent = (state.sCount[line] ?? 0) - state.blkIndent;
    return !state.isEmpty(line) && (indent >= CODE_INDENT || (indent >= 0 && MARKUP.test(getLineText(state, line))));
  };
  let next = start;
  do next = findCommentEndLine(state, next, end) + 1;
  while (next < end && continuesMarkup(next));
  return pushToken(state, "verbatim", start, next, state.getLines(start, next, state.blkIndent, false));
}

/** Parses a `$$` math block as verbatim text, so that a leading `-` or `+` in it does not start a list. */
function parseFormula(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (!startsWithOneOf("$", state, start) || getLineText(state, start) !== "$$") return false;
  const isInside = (line: number): boolean =>
    line < end && !state.isEmpty(line) && (state.sCount[line] ?? 0) >= state.blkIndent;
  let last = start + 1;
  while (isInside(last) && getLineText(state, last) !== "$$") last++;
  if (!isInside(last)) return false;
  if (silent) return true;
  return pushToken(state, "verbatim", start, last + 1, state.getLines(start, last + 1, state.blkIndent, false));
}

/** Returns the last line of the HTML comment at `start`, or `start` if there is none or it is unterminated. */
function findCommentEndLine(state: StateBlock, start: number, end: number): number {
  const isTerminated = (state.bMarks[start] ?? 0) < Number(state.env.lastCommentEnd);
  if (!isTerminated || !getLineText(state, start).startsWith("<!--")) return start;
  let line = start;
  while (line + 1 < end && !getLineText(state, line).includes("-->")) line++;
  return line;
}
