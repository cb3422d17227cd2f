// Lists the findings and manual checks, whose evidence is rendered only in the findings section.

import { createLabel, type Label } from "../../../core/report/labels.ts";
import { type FindingsReview, isOpenFinding, type ReviewItem } from "../../../core/report/review-items.ts";
import { MUTATION_HEADING } from "../../../core/report/untested-changes.ts";
import { formatCount } from "../../../core/text.ts";
import {
  appendHunkEntries,
  createDiffEntry,
  type DiffEntry,
  type DiffListing,
  getLineNumberWidth,
} from "../listing.ts";
import { markUntestedLines } from "./untested-lines.ts";

export function createFindingsListing(review: FindingsReview): DiffListing {
  const entries: DiffEntry[] = [];
  const items = review.items.map((item, index) => {
    if (item.kind === "untested" && review.items[index - 1]?.kind !== "untested")
      entries.push(createDiffEntry("heading", `${MUTATION_HEADING}: ${review.mutationOutcome}`));
    const headingIndex = entries.length;
    const heading = createDiffEntry("item", item.subject);
    const hasBlankLineBefore = review.items[index - 1]?.kind !== "manual";
    entries.push({ ...heading, block: { ...heading.block, hasBlankLineBefore }, item });
    for (const entry of createEvidenceEntries(item, headingIndex)) entries.push({ ...entry, item });
    return { ...item, index, headingIndex };
  });
  if (items.length === 0) entries.push(createDiffEntry("note", "No findings."));
  const listing = { entries, files: [], items, coverageWarnings: [], summaryLabels: getSummaryLabels(review) };
  return markUntestedLines(listing, review.items);
}

function createEvidenceEntries(item: ReviewItem, headingIndex: number): DiffEntry[] {
  const entries: DiffEntry[] = [];
  for (const { path, hunks } of item.excerpts) {
    const lineNumberWidth = getLineNumberWidth(hunks);
    const file = { path, hunks, kind: "modified", index: 0, headingIndex, isPlanned: true, lineNumberWidth } as const;
    if (path !== item.path || item.excerpts.length > 1) entries.push(createDiffEntry("note", `In ${path}:`));
    if (hunks.length === 0) entries.push(createDiffEntry("note", "This file has no text diff."));
    for (const [index, hunk] of hunks.entries()) {
      if (index > 0) entries.push(createDiffEntry("skip", `line ${hunk.newStart}`));
      appendHunkEntries(hunk, file, entries);
    }
  }
  const messageLines = item.message?.trimEnd().split(/\r?\n/) ?? [];
  if (messageLines.some(Boolean))
    entries.push(
      createDiffEntry("note", "The failure in the trial:"),
      ...messageLines.map((line) => createDiffEntry("message", line)),
    );
  return entries;
}

function getSummaryLabels({ items, headline }: FindingsReview): Label[] {
  const openCount = items.filter(isOpenFinding).length;
  const manualCount = items.filter(({ kind, isAccepted }) => kind === "manual" && !isAccepted).length;
  return [
    ...(openCount > 0 ? [createLabel(`${openCount} open`, "warning")] : []),
    createLabel(headline.verdict.slice(0, -1).toLowerCase(), headline.tone),
    ...(manualCount > 0 ? [createLabel(`${formatCount(manualCount, "manual check")} left`, "muted")] : []),
  ];
}

/** Returns the entries that precede the diff of the whole build. Empty if `items` contains no finding. */
export function createFindingsPreface({ items }: FindingsReview): DiffEntry[] {
  if (!items.some(({ kind }) => kind === "finding")) return [];
  return [
    createDiffEntry("heading", "Findings"),
    ...items
      .filter(({ kind }) => kind !== "untested")
      .map((item) => ({ ...createDiffEntry("item", item.subject), item })),
  ];
}
