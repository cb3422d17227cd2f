import { formatSkipReason, formatUnsureReason, isDeletion, type UndoPreview } from "../../core/report/undo-messages.ts";
import { escapeFileName } from "../base/escape-file-name.ts";
import { wrapText, wrapWithMarker } from "../base/text-layout.ts";
import { getLineCountLabels } from "../diff/labels.ts";
import { createDiffEntry } from "../diff/listing.ts";
import { LayoutCache, type LayoutOptions, type LayoutRow } from "../pager/layout-cache.ts";

/** Returns one block per file: the restore candidates, followed by the skipped files. */
export function createUndoBlocks({ candidates, skippedFiles }: UndoPreview): LayoutOptions["displayBlocks"] {
  return [...candidates, ...skippedFiles].map(({ path }) => createDiffEntry("note", path));
}

/** Lazily lays out the files of an undo. Checkboxes are rendered separately, so toggling one keeps the cache valid. */
export class UndoLayoutCache extends LayoutCache {
  readonly #preview: UndoPreview;
  readonly #rows: (readonly LayoutRow[])[] = [];

  constructor(preview: UndoPreview, options: LayoutOptions) {
    super(options);
    this.#preview = preview;
  }

  override getRows(blockIndex: number): readonly LayoutRow[] {
    if (this.displayBlocks[blockIndex])
      this.#rows[blockIndex] ??= this.#renderFile(blockIndex).map((text) => ({ text }));
    return this.#rows[blockIndex] ?? [];
  }

  #renderFile(blockIndex: number): string[] {
    const { theme, width } = this.options;
    const { candidates, skippedFiles } = this.#preview;
    // A reason can contain a file name or a tool call's arguments.
    const renderReason = (text: string | undefined): string[] =>
      text ? wrapWithMarker("  ", theme.fg("warning", escapeFileName(text)), width) : [];
    const [candidate, skipped] = [candidates[blockIndex], skippedFiles[blockIndex - candidates.length]];
    if (!candidate)
      return skipped
        ? [
            ...wrapText(theme.fg("muted", escapeFileName(skipped.path)), width),
            ...renderReason(`skipped: ${formatSkipReason(skipped)}`),
          ]
        : [];

    const actionLabel = isDeletion(candidate)
      ? theme.fg("error", "delete")
      : candidate.before.kind === "absent" && theme.fg("success", "recreate");
    const counts = getLineCountLabels([candidate]).map(({ text, tone }) => theme.fg(tone, text));
    return [
      ...wrapText([escapeFileName(candidate.path), ...counts, actionLabel].filter(Boolean).join(" "), width),
      ...renderReason(candidate.deselectedReason),
      ...renderReason(candidate.changedDuring && formatUnsureReason(candidate.changedDuring)),
    ];
  }
}
