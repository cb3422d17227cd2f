// Layout of the metadata panel. It is below the plan, so that asynchronously loaded notes do not shift the text.

import { createLabel, type Label } from "../../../core/report/labels.ts";
import type { ReviewNote, ReviewNoteItem } from "../../../core/report/review-metadata.ts";
import { formatCount, formatSingleLine } from "../../../core/text.ts";
import { layOutInline, type SpanGroup } from "../../base/inline-layout.ts";

export interface MetadataRow {
  readonly name?: Label;
  readonly spans: SpanGroup;
}

export interface MetadataLayout {
  readonly nameWidth: number;
  readonly rows: readonly MetadataRow[];
  /** One short summary for each note that was allocated no row. */
  readonly summaries: readonly Label[];
  /** If true, items were omitted, and the footer offers the details page. */
  readonly isTruncated: boolean;
}

interface TopicStyle {
  readonly name: string;
  /** Formats the summary that replaces the note if it gets no row. */
  readonly formatSummary: (count: number) => string;
  readonly bullet?: string;
  /** Replaces the heading of a note without items. Must fit in one row at 40 columns. */
  readonly emptyText?: string;
  /** Prefixes the items with the note's heading, for topics whose `name` is not self-explanatory. */
  readonly showsHeading?: true;
}

const TOPIC_STYLES: Readonly<Record<ReviewNote["topic"], TopicStyle>> = {
  checks: {
    name: "Will run",
    formatSummary: (count) => formatCount(count, "check"),
    bullet: "$ ",
    emptyText: "no checks: not verified",
  },
  invalidChecks: { name: "Ignores", formatSummary: (count) => `${count} ignored`, bullet: "$ " },
  tests: { name: "Tests", formatSummary: (count) => formatCount(count, "test") },
  droppedTests: { name: "Drops", formatSummary: (count) => `${formatCount(count, "test")} dropped` },
  reopened: { name: "Reopens", formatSummary: (count) => `${formatCount(count, "step")} reopened` },
  removedChecks: { name: "Removes", formatSummary: (count) => `${formatCount(count, "check")} removed`, bullet: "$ " },
  outdated: { name: "Outdated", formatSummary: (count) => `${count} outdated`, showsHeading: true },
  workspaceChanges: {
    name: "Project",
    formatSummary: (count) => `${formatCount(count, "file")} changed`,
    showsHeading: true,
  },
  coverageWarnings: { name: "Unscanned", formatSummary: () => "scan incomplete" },
  files: { name: "Files", formatSummary: (count) => formatCount(count, "file") },
  allowed: { name: "Allowed", formatSummary: (count) => `${count} allowed` },
  answers: { name: "Answers", formatSummary: (count) => formatCount(count, "answer") },
  unread: { name: "Unread", formatSummary: (count) => `${count} unread` },
  modelMessage: { name: "Model", formatSummary: () => "1 message" },
};

/** Independent of which notes have loaded, so that the columns do not shift. */
const NAME_WIDTH = Math.max(...Object.values(TOPIC_STYLES).map(({ name }) => name.length)) + 1;
const ALWAYS_VISIBLE_TOPICS: readonly ReviewNote["topic"][] = ["removedChecks", "invalidChecks", "tests"];
/** Below this width, the mark of a test precedes its name, so that truncation does not hide the mark. */
const MIN_COLUMNS_FOR_TRAILING_MARK = 70;
const MIN_COLUMNS_FOR_FULL_SUMMARY = 80;

const isUnchangedProjectNote = ({ topic, items }: ReviewNote): boolean =>
  topic === "workspaceChanges" && items.length === 0;

/** Checks get up to `maxCheckRows` rows, and `ALWAYS_VISIBLE_TOPICS` at least one. Other notes share `height`. */
export function layOutMetadata(
  notes: readonly ReviewNote[],
  columns: number,
  height: number,
  maxCheckRows: number,
): MetadataLayout {
  const width = columns - NAME_WIDTH - 2;
  const listed = notes
    .filter((note) => !isUnchangedProjectNote(note))
    .map((note) => ({ note, spanGroups: getSpanGroups(note, columns) }));
  let remainingRows = height;
  const laidOut = listed.map(({ note, spanGroups }, index) => {
    const remainingNoteCount = listed.length - index - 1;
    const minRows = ALWAYS_VISIBLE_TOPICS.includes(note.topic) ? 1 : 0;
    const maxRows =
      note.topic === "checks"
        ? maxCheckRows
        : Math.max(minRows, Math.min(remainingRows, Math.max(1, remainingRows - remainingNoteCount)));
    const { lines, isComplete } = layOutInline(spanGroups, width, maxRows);
    remainingRows -= lines.length;
    return { note, lines, isComplete };
  });
  const summaries = laidOut.flatMap(({ note, lines }) => (lines.length > 0 ? [] : getSummaryLabels(note)));
  const unchangedNote = notes.find(isUnchangedProjectNote);
  const showsFullSummary = summaries.length === 0 && columns >= MIN_COLUMNS_FOR_FULL_SUMMARY;
  if (unchangedNote)
    summaries.push(
      createLabel(`✓ ${showsFullSummary ? unchangedNote.heading.replace(/\.$/, "") : "project unchanged"}`, "success"),
    );
  const rows = laidOut.flatMap(({ note, lines }) => {
    const name = createLabel(TOPIC_STYLES[note.topic].name, note.tone);
    return lines.map((spans, row) => ({ name: row === 0 ? name : undefined, spans }));
  });
  return { nameWidth: NAME_WIDTH, rows, summaries, isTruncated: laidOut.some(({ isComplete }) => !isComplete) };
}

const hasWarning = ({ mark }: ReviewNoteItem): boolean => mark?.tone === "warning";

function getSummaryLabels({ topic, tone, items }: ReviewNote): Label[] {
  const warningCount = items.filter(hasWarning).length;
  const summaryLabel = createLabel(TOPIC_STYLES[topic].formatSummary(items.length), tone);
  return warningCount > 0
    ? [summaryLabel, createLabel(formatCount(warningCount, "warning"), "warning")]
    : [summaryLabel];
}

function getSpanGroups({ topic, heading, tone, items }: ReviewNote, columns: number): SpanGroup[] {
  const { bullet, showsHeading, emptyText = heading } = TOPIC_STYLES[topic];
  if (items.length === 0) return [[{ text: emptyText, color: tone === "warning" ? tone : "muted" }]];
  // Commands stay in execution order. Other items are sorted with warnings first.
  const ordered = bullet ? items : items.toSorted((a, b) => Number(hasWarning(b)) - Number(hasWarning(a)));
  const spanGroups = ordered.map(
    ({ text, mark }): SpanGroup =>
      mark && topic === "tests" && columns < MIN_COLUMNS_FOR_TRAILING_MARK
        ? [{ text: `${mark.text}: `, color: mark.tone }, { text: formatSingleLine(text) }]
        : [
            ...(bullet ? [{ text: bullet, color: "accent" } as const] : []),
            { text: formatSingleLine(text) },
            ...(mark ? [{ text: ` (${mark.text})`, color: mark.tone }] : []),
          ],
  );
  return showsHeading
    ? spanGroups.with(0, [{ text: `${heading}: `, color: tone }, ...(spanGroups[0] ?? [])])
    : spanGroups;
}
