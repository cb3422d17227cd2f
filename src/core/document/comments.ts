import { joinNonEmpty, truncateText } from "../text.ts";
import type { BlockComparison } from "./block-diff.ts";
import type { Block } from "./blocks.ts";
import { getBlockKey } from "./similarity.ts";

/** A review comment. It is anchored by line and quote, not block index, so it survives changes to the parser. */
export interface Comment {
  /** The 1-based line number at which the commented block starts. */
  readonly line: number;
  /** A quote of the block's text when the comment was created. */
  readonly passage: string;
  readonly text: string;
  /** True once the comment has been sent to the model. */
  readonly sent?: boolean;
}

/** A comment with the index of the block under which it is displayed. */
export type AnchoredComment = Comment & { readonly block: number };

/** `changed-below` means that a heading is unchanged but the content of its section changed. */
export type BlockChangeStatus = "changed" | "changed-below" | "removed" | "untouched";

const MAX_QUOTE_LENGTH = 400;

export function formatBlockQuote(block: Block): string {
  const text =
    joinNonEmpty(" ", [block.kind === "item" && /\d/.test(block.marker) && block.marker, block.text]) || "---";
  return truncateText(text, MAX_QUOTE_LENGTH);
}

export function hasSameAnchor(a: Comment, b: Comment): boolean {
  return a.line === b.line && a.passage === b.passage;
}

export function markCommentSent(comment: Comment): Comment {
  return { ...comment, sent: true };
}

/** Adds or replaces `comment`, or removes it if its text is blank. The result is sorted by line. */
export function upsertComment(comments: readonly Comment[], comment: Comment): Comment[] {
  const others = comments.filter((other) => !hasSameAnchor(other, comment));
  return comment.text.trim() ? [...others, comment].sort((a, b) => a.line - b.line) : others;
}

/** Returns the index of the block that contains `line`. `passage` disambiguates blocks that start on the same line. */
export function findCommentBlockIndex({ line, passage }: Comment, blocks: readonly Block[]): number {
  const quotedIndex = blocks.findIndex((block) => block.line === line && formatBlockQuote(block) === passage);
  const containingIndex = blocks.findLastIndex((block) => block.line <= line);
  return quotedIndex >= 0 ? quotedIndex : Math.max(0, containingIndex);
}

export function anchorComments<T extends Comment>(
  comments: readonly T[],
  blocks: readonly Block[],
): (T & AnchoredComment)[] {
  return comments.map((comment) => ({ ...comment, block: findCommentBlockIndex(comment, blocks) }));
}

/** Returns how the block at `index` in `before` changed in `after`, including its nested blocks. */
export function getBlockChangeStatus(
  index: number,
  before: readonly Block[],
  after: readonly Block[],
  { successors }: BlockComparison,
): BlockChangeStatus {
  const successor = successors.get(index);
  if (successor === undefined) return "removed";
  if (getSubtreeKey(before, index) === getSubtreeKey(after, successor)) return "untouched";
  const [oldBlock, newBlock] = [before[index], after[successor]];
  return oldBlock?.kind === "heading" && newBlock && getBlockKey(oldBlock) === getBlockKey(newBlock)
    ? "changed-below"
    : "changed";
}

function getSubtreeKey(blocks: readonly Block[], index: number): string {
  const head = blocks[index];
  const isDescendant = (block: Block): boolean =>
    head?.kind === "heading"
      ? block.kind !== "heading" || block.level > head.level
      : head?.kind === "item" && block.depth > head.depth;
  const end = blocks.findIndex((block, blockIndex) => blockIndex > index && !isDescendant(block));
  return blocks
    .slice(index, end < 0 ? undefined : end)
    .map(getBlockKey)
    .join("\n");
}

/** Re-anchors `comments` in `after`. A comment on a removed block moves to the preceding block and keeps its quote. */
export function remapComments(
  comments: readonly AnchoredComment[],
  after: readonly Block[],
  { successors }: BlockComparison,
): Comment[] {
  const commentByBlock = new Map<number, Comment>();
  for (const { block, ...comment } of comments) {
    let anchor = block;
    while (anchor > 0 && !successors.has(anchor)) anchor--;
    const index = successors.get(anchor) ?? 0;
    const targetBlock = after[index];
    const passage = targetBlock && successors.has(block) ? formatBlockQuote(targetBlock) : comment.passage;
    const existing = commentByBlock.get(index);
    commentByBlock.set(
      index,
      existing
        ? {
            ...existing,
            text: `${existing.text} (And on “${passage}”: ${comment.text})`,
            sent: existing.sent && comment.sent,
          }
        : { ...comment, line: targetBlock?.line ?? 1, passage },
    );
  }
  return [...commentByBlock.values()].sort((a, b) => a.line - b.line);
}
