// Pi builds summarization requests without the `context` events, so reports must be removed from their input.
import type { SessionBeforeCompactEvent, SessionBeforeTreeEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isCustomMessage, MESSAGE_TYPES, type Message } from "./messages.ts";

export function isReportEntry(entry: SessionEntry): boolean {
  return entry.type === "custom_message" && entry.customType === MESSAGE_TYPES.report;
}

export function removeReportsFromCompaction({ preparation }: SessionBeforeCompactEvent): void {
  const isReport = (message: Message): boolean => isCustomMessage(message, MESSAGE_TYPES.report);
  removeInPlace(preparation.messagesToSummarize, isReport);
  removeInPlace(preparation.turnPrefixMessages, isReport);
}

export function removeReportsFromBranchSummary({ preparation }: SessionBeforeTreeEvent): void {
  removeInPlace(preparation.entriesToSummarize, isReportEntry);
}

/** Pi keeps its own reference to `entriesToSummarize`, so assigning a new array would have no effect. */
function removeInPlace<Item>(items: Item[], predicate: (item: Item) => boolean): void {
  for (const [index, item] of [...items.entries()].reverse()) if (predicate(item)) items.splice(index, 1);
}
