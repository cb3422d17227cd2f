import { escapeInvisibleCharacters } from "../text.ts";
import type { Block } from "./blocks/block.ts";
import { BlockFlattener } from "./blocks/flatten.ts";
import { tokenizeMarkdown } from "./blocks/markdown.ts";
import { countFrontMatterLines } from "./front-matter.ts";

export type { Block, BlockContent, BlockNesting, TableRows } from "./blocks/block.ts";

/** Parses `markdown` into a flat list of blocks without dropping any text. Invisible characters are escaped. */
export function parseBlocks(markdown: string): Block[] {
  const lines = markdown.split(/\r?\n/).map(normalizeCharacters).map(expandIndent);
  const bodyStart = countFrontMatterLines(lines);
  const flattener = new BlockFlattener(lines);
  if (bodyStart > 0) flattener.addBlock({ kind: "front-matter" }, lines.slice(1, bodyStart - 1).join("\n"), 1, 2);
  // Replace the front matter with blank lines to preserve the line numbers of the body.
  tokenizeMarkdown("\n".repeat(bodyStart) + lines.slice(bodyStart).join("\n"), (token) => flattener.addToken(token));
  return flattener.blocks;
}

function normalizeCharacters(line: string): string {
  // Text copied from a web page can contain no-break spaces where Markdown syntax requires ASCII spaces.
  return /[^\t -~]/.test(line) ? escapeInvisibleCharacters(line).replaceAll("\u00a0", " ") : line;
}

function expandIndent(line: string): string {
  return line.includes("\t") ? line.replace(/^[ \t]+/, (indent) => indent.replace(/ {0,3}\t| {4}/g, "    ")) : line;
}

/** Returns the text of `block` before it was split into chunks, or "" if `block` is a continuation chunk. */
export function getFullText(block: Block): string {
  return block.fullText ?? block.text;
}
