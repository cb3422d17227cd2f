// Splits a long block into chunks to bound the time that rendering one block takes.
import type { Block, BlockNesting } from "./block.ts";

const MAX_CHARACTERS = 3_000;
const MAX_LINES = 60;

export function appendChunkedBlock(blocks: Block[], block: Block, textLine: number): void {
  const { text, kind } = block;
  if (getFirstChunk(text) === text) {
    blocks.push(block);
    return;
  }
  const { depth, indent, quoteDepth } = kind === "item" ? getItemContentNesting(block.marker, block) : block;
  const isProse = kind === "item" || kind === "heading" || kind === "row";
  const continuation: Block = isProse
    ? { kind: "paragraph", text, depth, indent, quoteDepth, hasBlankLineBefore: false, line: 0 }
    : block;
  for (let start = 0, line = textLine; start < text.length;) {
    const chunk = getFirstChunk(text.slice(start));
    if (start === 0) blocks.push({ ...block, text: chunk, fullText: text });
    else blocks.push({ ...continuation, text: chunk, fullText: "", hasBlankLineBefore: false, line });
    start += chunk.length;
    line += chunk.split("\n").length - (text[start] === "\n" ? 0 : 1);
    if (text[start] === "\n" || text[start] === " ") start++;
  }
}

export function getItemContentNesting(marker: string, { depth, indent, quoteDepth }: BlockNesting): BlockNesting {
  return { depth: depth + 1, indent: indent + marker.length + 1, quoteDepth };
}

/** Returns the longest prefix of `text` within the limits. Prefers to split at a newline, then at a space. */
export function getFirstChunk(text: string): string {
  if (text.length < MAX_LINES) return text;
  const head = text.slice(0, MAX_CHARACTERS).split("\n", MAX_LINES).join("\n");
  if (head.length === text.length || text[head.length] === "\n") return head;
  const breakIndex = [head.lastIndexOf("\n"), head.lastIndexOf(" ")].find((index) => index > 0);
  return head.slice(0, breakIndex ?? (head.isWellFormed() ? head.length : -1));
}
