import type { Token } from "markdown-it";
import { splitCheckbox } from "../checkboxes.ts";
import type { Block, BlockContent, BlockNesting } from "./block.ts";
import { appendChunkedBlock, getItemContentNesting } from "./chunks.ts";
import { parseTableRow } from "./table.ts";

const TOP_LEVEL: BlockNesting = { depth: 0, indent: 0, quoteDepth: 0 };
const AROUND_LINE_BREAK = /(?<![ \t])[ \t]*\n[ \t]*/g;

/** Converts markdown-it's nested tokens into a flat list of blocks. */
export class BlockFlattener {
  readonly blocks: Block[] = [];
  readonly #lines: readonly string[];
  readonly #containers: BlockNesting[] = [];
  /** The opening token of a list item or heading whose inline text may be the next token. */
  #pendingOpenToken: Token | undefined;
  #table: string[][] = [];

  constructor(lines: readonly string[]) {
    this.#lines = lines;
  }

  addToken(token: Token): void {
    const { type, content, info } = token;
    if (type === "paragraph_open") return;
    const openToken = this.#pendingOpenToken;
    this.#pendingOpenToken = type === "list_item_open" || type === "heading_open" ? token : undefined;
    const prose = type === "inline" ? content.replace(AROUND_LINE_BREAK, "\n") : "";
    if (openToken?.type === "list_item_open") this.#addItem(openToken, prose);
    else if (openToken)
      this.addBlock({ kind: "heading", level: Number(openToken.tag[1]) }, prose, getTokenLine(openToken));

    const line = getTokenLine(token);
    switch (type) {
      case "inline":
        if (!openToken) this.addBlock({ kind: "paragraph" }, prose, line);
        break;
      case "blockquote_open":
        this.#containers.push({ ...this.#nesting, quoteDepth: this.#nesting.quoteDepth + 1 });
        break;
      case "blockquote_close":
      case "list_item_close":
        this.#containers.pop();
        break;
      case "header":
      case "row":
        this.#addRow(token);
        break;
      case "fence":
        this.addBlock({ kind: "code", info }, content, line, line + 1);
        break;
      case "code_block":
        this.addBlock({ kind: "code", info }, content.trimEnd(), line);
        break;
      case "verbatim":
        this.addBlock({ kind: "verbatim" }, content, line);
        break;
      case "hr":
        this.addBlock({ kind: "rule" }, "", line);
    }
  }

  /** `textLine` is the line on which `text` starts: `line + 1` for fenced content. */
  addBlock(content: BlockContent, text: string, line: number, textLine: number = line): void {
    const { depth, indent, quoteDepth } = this.#nesting;
    const followsBlank = line !== this.blocks.at(-1)?.line && /^[\s>]*$/.test(this.#lines[line - 2] ?? "-");
    const hasBlankLineBefore = followsBlank || content.kind === "heading";
    appendChunkedBlock(
      this.blocks,
      { text, depth, indent, quoteDepth, hasBlankLineBefore, line, ...content },
      textLine,
    );
  }

  get #nesting(): BlockNesting {
    return this.#containers.at(-1) ?? TOP_LEVEL;
  }

  #addItem(token: Token, text: string): void {
    const marker = token.info + token.markup;
    const { mark, rest } = splitCheckbox(text);
    this.addBlock({ kind: "item", marker, checkbox: mark }, rest, getTokenLine(token));
    this.#containers.push(getItemContentNesting(marker, this.#nesting));
  }

  #addRow(token: Token): void {
    if (token.type === "header") this.#table = [];
    const { text, cells } = parseTableRow(token.content, this.#table[0]?.length);
    this.addBlock({ kind: "row", table: this.#table, row: this.#table.push(cells) - 1 }, text, getTokenLine(token));
  }
}

function getTokenLine({ map }: Token): number {
  return (map?.[0] ?? 0) + 1;
}
