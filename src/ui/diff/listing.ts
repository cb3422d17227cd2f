import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { Block } from "../../core/document/blocks.ts";
import type { Label } from "../../core/report/labels.ts";
import type { ReviewItem } from "../../core/report/review-items.ts";
import { type Diff, type FileDiff, formatNoChangeNote, type Hunk } from "../../core/state/changes.ts";
import type { SurvivingMutant } from "../../core/state/mutation-results.ts";
import { formatCount } from "../../core/text.ts";
import { getFileSummaryLabels } from "./labels.ts";
import { pairChangedLines } from "./line-pairs.ts";

export interface ListedFile extends FileDiff {
  /** Index into `DiffListing.files`. */
  readonly index: number;
  /** Index of the file's heading in `DiffListing.entries`. */
  readonly headingIndex: number;
  readonly isPlanned: boolean;
  readonly lineNumberWidth: number;
}

export type ListedItem = ReviewItem & Pick<ListedFile, "index" | "headingIndex">;

/** One scrollable item of a diff. `block.text` is unescaped; for role `line`, `block.line` is the line number. */
export interface DiffEntry extends DisplayBlock {
  readonly role: "heading" | "warning" | "note" | "file" | "skip" | "line" | "comment" | "item" | "message";
  /** The finding or manual check for which this entry is the title or evidence. */
  readonly item?: ReviewItem;
  readonly file?: ListedFile;
  /** Set on code lines and on the "No newline at end of file" note. */
  readonly hunk?: Hunk;
  /** Line number in the old file. Unset on added lines. */
  readonly oldLine?: number;
  /** The surviving mutants that cover this code line. */
  readonly survivors?: readonly SurvivingMutant[];
}

export interface DiffListing {
  readonly entries: readonly DiffEntry[];
  readonly files: readonly ListedFile[];
  /** Set in the findings section, which has no `files`. */
  readonly items?: readonly ListedItem[];
  /** Set if the build has untested changes. */
  readonly untestedItems?: readonly ReviewItem[];
  readonly coverageWarnings: readonly string[];
  readonly summaryLabels: readonly Label[];
}

function createVerbatimBlock(text: string, line = 0, hasBlankLineBefore = false): Block {
  return { kind: "verbatim", text, line, hasBlankLineBefore, depth: 0, indent: 0, quoteDepth: 0 };
}

export function createDiffEntry(role: DiffEntry["role"], text: string, file?: ListedFile): DiffEntry {
  return { role, file, block: createVerbatimBlock(text, 0, role === "file" || role === "heading") };
}

export function createDiffListing(
  heading: string,
  diff: Diff,
  isPlanned: (path: string) => boolean,
  preface: readonly DiffEntry[] = [],
): DiffListing {
  const { coverageWarnings } = diff;
  const warnings = coverageWarnings.map((warning) => createDiffEntry("warning", warning));
  const entries = [...preface, createDiffEntry("heading", heading), ...warnings];
  const note = formatNoChangeNote(diff);
  if (note) entries.push(createDiffEntry("note", note));
  const files = diff.files.map((fileDiff, index) => {
    const lineNumberWidth = getLineNumberWidth(fileDiff.hunks);
    const headingIndex = entries.length;
    const file = { ...fileDiff, index, headingIndex, isPlanned: isPlanned(fileDiff.path), lineNumberWidth };
    appendFileEntries(file, entries);
    return file;
  });
  return { entries, files, coverageWarnings, summaryLabels: getFileSummaryLabels(files) };
}

export function getLineNumberWidth(hunks: readonly Hunk[]): number {
  const last = hunks.at(-1);
  return String(last ? Math.max(last.oldStart, last.newStart) + last.lines.length : 0).length;
}

function appendFileEntries(file: ListedFile, entries: DiffEntry[]): void {
  const { path, note, hunks, from, lines } = file;
  entries.push(createDiffEntry("file", path, file));
  if (note) entries.push(createDiffEntry("note", note, file));
  else if (from) entries.push(createDiffEntry("note", `Renamed from ${from}.`, file));
  else if (hunks.length === 0)
    entries.push(createDiffEntry("note", lines ? "No lines changed." : "This file has no text diff.", file));
  let next = 1;
  for (const hunk of hunks) {
    const skippedCount = hunk.newStart - next;
    if (skippedCount > 0) entries.push(createDiffEntry("skip", formatCount(skippedCount, "unchanged line"), file));
    if (hunk.isRevertQueued)
      entries.push({ ...createDiffEntry("warning", "This hunk's revert is queued.", file), hunk });
    next = appendHunkEntries(hunk, file, entries);
  }
}

type MutableEntry = { -readonly [Field in keyof DiffEntry]: DiffEntry[Field] };

/** Appends the lines of `hunk` to `entries`, and returns the next line number in the new file. */
export function appendHunkEntries(hunk: Hunk, file: ListedFile, entries: DiffEntry[]): number {
  let { oldStart: oldLine, newStart: newLine } = hunk;
  let changedLines: MutableEntry[] = [];
  for (const text of hunk.lines) {
    if (text.startsWith("\\")) {
      entries.push({ ...createDiffEntry("note", text.slice(1).trim(), file), hunk });
      continue;
    }
    const change = text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : undefined;
    const line: MutableEntry = {
      role: "line",
      file,
      hunk,
      block: createVerbatimBlock(text.slice(1), change === "removed" ? oldLine : newLine++),
      oldLine: change === "added" ? undefined : oldLine++,
      change,
      counterpart: undefined,
    };
    entries.push(line);
    if (change) {
      changedLines.push(line);
    } else if (changedLines.length > 0) {
      linkCounterparts(changedLines);
      changedLines = [];
    }
  }
  linkCounterparts(changedLines);
  return newLine;
}

function linkCounterparts(changedLines: readonly MutableEntry[]): void {
  const removed = changedLines.filter(({ change }) => change === "removed");
  const added = changedLines.filter(({ change }) => change === "added");
  const getText = ({ block }: MutableEntry): string => block.text;
  for (const [from, to] of pairChangedLines(removed.map(getText), added.map(getText))) {
    const [before, after] = [removed[from], added[to]];
    if (before && after) [before.counterpart, after.counterpart] = [after.block, before.block];
  }
}
