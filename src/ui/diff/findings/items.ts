// Selects a finding or a manual check, and creates its comment and notes.
import { createLabel, type Label } from "../../../core/report/labels.ts";
import { type FindingsReview, isOpenFinding, type ReviewItem } from "../../../core/report/review-items.ts";
import type { LineComment } from "../../../core/state/state.ts";
import { formatCount, joinNonEmpty } from "../../../core/text.ts";
import type { Viewport } from "../../pager/viewport.ts";
import type { DiffListing, ListedItem } from "../listing.ts";

/** Returns `undefined` outside the findings section. */
export function getItemAtCursor({ items }: DiffListing, viewport: Viewport): ListedItem | undefined {
  return items?.findLast(({ headingIndex }) => headingIndex <= viewport.cursorPosition.blockIndex) ?? items?.[0];
}

/** Moves to the item `id`, or else to the first item that is not accepted. */
export function moveToItem({ items = [] }: DiffListing, viewport: Viewport, id?: string): Viewport {
  const item = items.find((each) => each.id === id) ?? items.find(({ isAccepted }) => !isAccepted);
  // The first untested change has a heading above it.
  const row = item?.index === 0 ? item.headingIndex * 2 : 0;
  return item ? viewport.scrollToRow(viewport.getBlockStart(item.headingIndex), row) : viewport;
}

export function createItemComment({ id, kind, subject, description, path = "" }: ReviewItem): LineComment {
  const quote = {
    finding: `Finding: ${subject} ${description}`,
    untested: `Untested change: ${subject}: ${description}`,
    manual: `Manual check: ${subject}`,
  }[kind];
  return { path, line: 0, side: "new", quote, text: "", itemId: id };
}

/** `item` is the state before the key press. The `FindingsReview` argument is the state after the key press. */
export function createAcceptanceNote(item: ReviewItem, { items, headline }: FindingsReview): Label | undefined {
  if (item.kind === "manual") return undefined;
  if (item.isAccepted) return createLabel("Acceptance withdrawn.", "muted");
  const openCount = items.filter(isOpenFinding).length;
  return openCount > 0
    ? createLabel(`Accepted. ${formatCount(openCount, "finding")} left; press Tab for the next.`, "muted")
    : createLabel(joinNonEmpty(" ", [headline.mark, headline.verdict, headline.reason]), headline.tone);
}
