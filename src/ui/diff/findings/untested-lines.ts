import type { ReviewItem } from "../../../core/report/review-items.ts";
import type { DiffEntry, DiffListing } from "../listing.ts";

/** Marks the lines of `listing` that have a surviving mutant. The text must match, because a revert moves lines. */
export function markUntestedLines(listing: DiffListing, items: readonly ReviewItem[]): DiffListing {
  const changes = items.flatMap(({ untested }) => untested ?? []);
  if (changes.length === 0) return listing;
  const survivors = changes.flatMap((change) => change.survivors);
  const survivorsByPath = Map.groupBy(survivors, ({ path }) => path);
  const markEntry = (entry: DiffEntry): DiffEntry => {
    const { role, file, change, block } = entry;
    if (role !== "line" || change === "removed") return entry;
    const covering = survivorsByPath.get(file?.path ?? "")?.filter(({ line, lines }) => {
      const text = lines[block.line - line];
      return text !== undefined && block.text.startsWith(text);
    });
    return covering?.length ? { ...entry, survivors: covering } : entry;
  };
  return {
    ...listing,
    entries: listing.entries.map(markEntry),
    untestedItems: items.filter(({ untested }) => untested),
  };
}
