import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { splitChunks } from "./chunks.ts";
import { escapeInvisibleCharacters } from "./invisible-characters.ts";

/** The cells of each table row, header first. */
export type TableRows = readonly (readonly string[])[];

type BlockContent =
  | { readonly kind: "heading"; readonly level: number }
  | { readonly kind: "paragraph" }
  /** The first paragraph of a list item with `marker` (`-`, `3.`). Its other blocks follow at `depth + 1`. */
  | { readonly kind: "item"; readonly marker: string; readonly checked?: boolean }
  | { readonly kind: "code"; readonly info: string }
  | { readonly kind: "row"; readonly table: TableRows; readonly row: number }
  | { readonly kind: "rule" }
  /** HTML, a link definition, or text that cannot be parsed without loss. */
  | { readonly kind: "verbatim" };

interface BlockNesting {
  /** The number of enclosing list items. */
  readonly depth: number;
  readonly quoteDepth: number;
}

/** A Markdown block. Format-1 comments refer to blocks by index. */
export type Block = BlockContent &
  BlockNesting & {
    /** Inline Markdown without block markers, or plain text for code and verbatim blocks. */
    readonly text: string;
    /** The 1-based line number at which the block starts. */
    readonly line: number;
  };

// Text that exceeds either limit is split into several blocks.
const MAX_BLOCK_CHARACTERS = 3_000;
const MAX_BLOCK_LINES = 60;
const PARAGRAPH: BlockContent = { kind: "paragraph" };
const TOP_LEVEL: BlockNesting = { depth: 0, quoteDepth: 0 };

/** Parses `markdown` into a flat list of blocks without dropping any text. Invisible characters are escaped. */
export function parseBlocks(markdown: string): Block[] {
  const list = new BlockList();
  let line = 1;
  // Text copied from a web page can contain no-break spaces where Markdown syntax requires ASCII spaces.
  for (const { text, isPathological } of splitChunks(escapeInvisibleCharacters(markdown).replaceAll("\u00a0", " "))) {
    if (isPathological) list.addBlock({ kind: "verbatim" }, text.trimEnd(), TOP_LEVEL, line);
    else list.addTokens(lexBlocks(text), TOP_LEVEL, line);
    line += countLineBreaks(text);
  }
  return list.blocks;
}

function lexBlocks(text: string): Token[] {
  const lexer = new Lexer({ gfm: true });
  // marked drops a link definition with a duplicate label, so this proxy prevents it from storing labels.
  lexer.tokens.links = new Proxy({}, { set: () => true, get: () => undefined });
  return lexer.blockTokens(text, []);
}

class BlockList {
  readonly blocks: Block[] = [];

  addBlock(content: BlockContent, text: string, nesting: BlockNesting, line: number, textLine: number = line): void {
    const isLiteral = content.kind === "code" || content.kind === "verbatim";
    const [first, ...rest] = splitLongText(isLiteral ? text : text.replace(/[ \t]+$/gm, ""));
    this.blocks.push({ text: first?.text ?? "", ...nesting, line, ...content });
    const continuation = {
      ...(content.kind === "item" ? getItemContentNesting(nesting) : nesting),
      ...(isLiteral ? content : PARAGRAPH),
    };
    for (const fragment of rest)
      this.blocks.push({ text: fragment.text, line: textLine + fragment.linesBefore, ...continuation });
  }

  addTokens(tokens: readonly Token[], nesting: BlockNesting, line: number): void {
    for (const token of tokens) {
      this.#addToken(token as MarkedToken, nesting, line);
      line += countLineBreaks(token.raw);
    }
  }

  #addToken(token: MarkedToken, nesting: BlockNesting, line: number): void {
    switch (token.type) {
      case "space":
        break;
      case "heading":
        this.addBlock({ kind: "heading", level: token.depth }, token.text, nesting, line);
        break;
      case "paragraph":
      case "text":
        this.addBlock(PARAGRAPH, token.text, nesting, line);
        break;
      case "code": {
        const textLine = token.codeBlockStyle === "indented" ? line : line + 1;
        this.addBlock({ kind: "code", info: token.lang ?? "" }, token.text, nesting, line, textLine);
        break;
      }
      case "hr":
        this.addBlock({ kind: "rule" }, "", nesting, line);
        break;
      case "blockquote":
        this.addTokens(token.tokens, { ...nesting, quoteDepth: nesting.quoteDepth + 1 }, line);
        break;
      case "list":
        for (const item of token.items) {
          this.#addItem(item, nesting, line);
          line += countLineBreaks(item.raw);
        }
        break;
      case "table":
        this.#addTable(token, nesting, line);
        break;
      default:
        this.addBlock({ kind: "verbatim" }, token.raw.trimEnd(), nesting, line);
    }
  }

  #addItem(item: Tokens.ListItem, nesting: BlockNesting, line: number): void {
    const marker = /\d+[.)]|[-*+]/.exec(item.raw)?.[0] ?? "-";
    const tokens = item.tokens.filter((token) => token.type !== "checkbox") as MarkedToken[];
    const first = tokens[0];
    const firstParagraph = first?.type === "text" || first?.type === "paragraph" ? first : undefined;
    // In a loose list, marked leaves the checkbox in the paragraph text.
    const text = item.task ? firstParagraph?.text.replace(/^\[[ xX]\] +/, "") : firstParagraph?.text;
    const content: BlockContent = { kind: "item", marker, ...(item.task && { checked: item.checked === true }) };
    this.addBlock(content, text ?? "", nesting, line);
    this.addTokens(
      firstParagraph ? tokens.slice(1) : tokens,
      getItemContentNesting(nesting),
      line + countLineBreaks(firstParagraph?.raw ?? ""),
    );
  }

  #addTable(token: Tokens.Table, nesting: BlockNesting, line: number): void {
    const table = [token.header, ...token.rows].map((row) => row.map((cell) => cell.text));
    const texts = table.map((cells) => cells.join(" | "));
    // marked drops the excess cells of a row that has more cells than the header.
    const isLossless = countCellCharacters(texts.join("")) === countCellCharacters(token.raw);
    if (!isLossless || texts.some((text) => text.length > MAX_BLOCK_CHARACTERS)) {
      this.addBlock({ kind: "verbatim" }, token.raw.trimEnd(), nesting, line);
      return;
    }
    // Add 1 to the line numbers of body rows to skip the delimiter row.
    for (const [row, text] of texts.entries())
      this.addBlock({ kind: "row", table, row }, text, nesting, row === 0 ? line : line + row + 1);
  }
}

function getItemContentNesting({ depth, quoteDepth }: BlockNesting): BlockNesting {
  return { depth: depth + 1, quoteDepth };
}

function countLineBreaks(text: string): number {
  return text.split("\n").length - 1;
}

function countCellCharacters(tableText: string): number {
  return tableText.replace(/[\s|:\\-]+/g, "").length;
}

/** Splits `text` into fragments within the block limits. Prefers to split at a newline, then at a space. */
function splitLongText(text: string): { text: string; linesBefore: number }[] {
  const fragments = [];
  for (let rest = text, linesBefore = 0; ;) {
    const head = rest.slice(0, MAX_BLOCK_CHARACTERS).split("\n", MAX_BLOCK_LINES).join("\n");
    if (head.length === rest.length) return [...fragments, { text: rest, linesBefore }];
    const breakIndex =
      rest[head.length] === "\n"
        ? head.length
        : [head.lastIndexOf("\n"), head.lastIndexOf(" ")].find((index) => index > 0);
    const end = breakIndex ?? (head.isWellFormed() ? head.length : head.length - 1);
    const next = breakIndex === undefined ? end : end + 1;
    fragments.push({ text: rest.slice(0, end), linesBefore });
    linesBefore += countLineBreaks(rest.slice(0, next));
    rest = rest.slice(next);
  }
}
