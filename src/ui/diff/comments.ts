import type { LineComment } from "../../core/state/state.ts";
import { createItemComment } from "./findings/items.ts";
import { createDiffEntry, type DiffEntry, type DiffListing } from "./listing.ts";

type CommentAnchor = Omit<LineComment, "text">;

export interface AnnotatedListing extends DiffListing {
  /** Keyed by index into `entries`. */
  readonly comments: ReadonlyMap<number, LineComment>;
}

/** A comment and the index of the entry that it is rendered under. A new comment has empty `text`. */
export interface CommentTarget {
  readonly blockIndex: number;
  readonly comment: LineComment;
}

/** Gets or creates the comment for the finding or code line at `cursor`. Any other entry targets its file. */
export function findCommentAtCursor(
  { entries, comments }: AnnotatedListing,
  cursor: number,
): CommentTarget | undefined {
  const { item } = entries[cursor] ?? {};
  if (item) {
    const blockIndex = entries.findIndex((entry) => entry.item === item);
    return { blockIndex, comment: comments.get(blockIndex) ?? createItemComment(item) };
  }
  const index = entries[cursor]?.role === "skip" ? cursor + 1 : cursor;
  const { role, file, block, change } = entries[index] ?? {};
  const blockIndex = file && role !== "line" ? file.headingIndex : index;
  const existing = comments.get(blockIndex);
  if (existing) return { blockIndex, comment: existing };
  if (!file || !block) return undefined;
  const [line, quote] = role === "line" ? [block.line, block.text] : [0, ""];
  const side = change === "removed" ? "old" : "new";
  return { blockIndex, comment: { path: file.path, line, side, quote, text: "" } };
}

type CommentState = { readonly listing: AnnotatedListing; readonly comments: readonly LineComment[] };

/** Returns the state with the text of `comment` set to `text`. An empty `text` removes the comment. */
export function setCommentText(
  { listing, comments }: CommentState,
  { blockIndex, comment }: CommentTarget,
  text: string,
): CommentState {
  const replacement = text ? [{ ...comment, text }] : [];
  const commentsByIndex = new Map(listing.comments);
  if (replacement[0]) commentsByIndex.set(blockIndex, replacement[0]);
  else commentsByIndex.delete(blockIndex);
  const allComments = comments.includes(comment)
    ? comments.toSpliced(comments.indexOf(comment), 1, ...replacement)
    : [...comments, ...replacement];
  return { listing: { ...listing, comments: commentsByIndex }, comments: allComments };
}

export function formatCommentAnchor({ path, line, side, quote, itemId }: CommentAnchor): string {
  if (itemId) return quote;
  return line === 0 ? path : `${path}:${line}${side === "old" ? " (removed)" : ""}`;
}

/** Attaches each comment to its line in `listing`. Unmatched comments are appended, so that none is hidden. */
export function annotateListing(listing: DiffListing, allComments: readonly LineComment[]): AnnotatedListing {
  const comments = new Map<number, LineComment>();
  const unmatchedComments = allComments.filter((comment) => {
    const blockIndex = findCommentLineIndex(listing, comment, comments);
    if (blockIndex !== undefined) comments.set(blockIndex, comment);
    return blockIndex === undefined;
  });
  if (unmatchedComments.length === 0) return { ...listing, comments };

  const entries = listing.entries.concat(createDiffEntry("heading", "Comments on lines outside this diff"));
  for (const comment of unmatchedComments) {
    comments.set(entries.length, comment);
    entries.push(createDiffEntry("comment", formatCommentAnchor(comment)));
  }
  return { ...listing, entries, comments };
}

/** Returns the unoccupied entry nearest to `line` whose text is `quote`. Line numbers differ between sections. */
function findCommentLineIndex(
  { entries, files }: DiffListing,
  { path, line, side, quote, itemId }: CommentAnchor,
  occupied: ReadonlyMap<number, unknown>,
): number | undefined {
  const itemIndex = itemId ? entries.findIndex(({ item }) => item?.id === itemId) : -1;
  if (itemId) return itemIndex >= 0 ? itemIndex : undefined;
  const file = files.find((candidate) => candidate.path === path);
  if (!file) return undefined;
  if (line === 0) return occupied.has(file.headingIndex) ? undefined : file.headingIndex;
  let nearest: { blockIndex: number; distance: number } | undefined;
  for (let blockIndex = file.headingIndex; entries[blockIndex]?.file === file; blockIndex++) {
    const { role, block, change } = entries[blockIndex] as DiffEntry;
    const isOnSameSide = (change === "removed") === (side === "old");
    if (role !== "line" || block.text !== quote || !isOnSameSide || occupied.has(blockIndex)) continue;
    const distance = Math.abs(block.line - line);
    if (!nearest || distance < nearest.distance) nearest = { blockIndex, distance };
  }
  // A `quote` without letters or digits, such as a lone brace, is ambiguous and must match `line` exactly.
  return nearest && (nearest.distance === 0 || /[\p{L}\d]/u.test(quote)) ? nearest.blockIndex : undefined;
}
