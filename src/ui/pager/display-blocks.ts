// Converts plain text to display blocks without parsing it as Markdown.

import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { Block } from "../../core/document/blocks.ts";
import { escapeInvisibleCharacters, formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import type { Definition } from "../components/definition-list/layout.ts";

const TOP_LEVEL = { depth: 0, indent: 0, quoteDepth: 0, hasBlankLineBefore: false, line: 0 } as const;

export const RULE_BLOCK: DisplayBlock = { block: { ...TOP_LEVEL, kind: "rule", text: "" } };

export function createHeadingBlock(text: string): DisplayBlock {
  return { block: { ...TOP_LEVEL, kind: "heading", level: 3, text, hasBlankLineBefore: true } };
}

/** Returns one code block per line of `code`, so that only the visible lines are laid out. */
export function createCodeBlocks(code: string): DisplayBlock[] {
  // Split on line feeds only: a shell treats the carriage return of a CRLF as a literal character.
  const lines = code.split("\n").map(escapeInvisibleCharacters);
  return lines.map((text): DisplayBlock => ({ block: { ...TOP_LEVEL, kind: "code", info: "", text } }));
}

/** Returns one block per line of `text`. Later lines are indented, so they cannot be mistaken for another item. */
export function createVerbatimBlocks(text: string): DisplayBlock[] {
  return escapeInvisibleCharacters(text)
    .split("\n")
    .map((line, row): Block => ({ ...TOP_LEVEL, kind: "verbatim", text: line, indent: row === 0 ? 0 : 2 }))
    .map((block) => ({ block }));
}

export function createDefinitionBlocks(definitions: readonly Definition[]): DisplayBlock[] {
  return definitions.flatMap(({ label, text, suffix }) =>
    createVerbatimBlocks(joinNonEmpty(" · ", [`${label.text}: ${text}`, suffix && formatSingleLine(suffix)])),
  );
}
