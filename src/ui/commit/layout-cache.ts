import type { SkippedFile } from "../../core/operations/undo.ts";
import { type CommitPreview, type PreviewFile, SOURCE_NOTES } from "../../core/report/commit-preview.ts";
import { escapeInvisibleCharacters } from "../../core/text.ts";
import { escapeFileName } from "../base/escape-file-name.ts";
import { wrapText, wrapWithMarker } from "../base/text-layout.ts";
import { bold } from "../base/theme.ts";
import { getLineCountLabels } from "../diff/labels.ts";
import { LayoutCache, type LayoutOptions, type LayoutRow } from "../pager/layout-cache.ts";

export type CommitListItem =
  | { readonly kind: "message"; readonly commitIndex: number }
  | { readonly kind: "file"; readonly commitIndex: number; readonly file: PreviewFile }
  | { readonly kind: "skipped"; readonly commitIndex: number; readonly file: SkippedFile };

/** The width of a checkbox and the space after it. */
const CHECKBOX_WIDTH = 4;

export function createCommitListItems({ commits, skippedFiles }: CommitPreview): CommitListItem[] {
  return [
    ...commits.flatMap(({ files }, commitIndex): CommitListItem[] => [
      { kind: "message", commitIndex },
      ...files.map((file) => ({ kind: "file", commitIndex, file }) as const),
    ]),
    ...skippedFiles.map((file) => ({ kind: "skipped", commitIndex: commits.length - 1, file }) as const),
  ];
}

/** Lazily lays out the messages and files. Checkboxes are rendered separately, so toggling keeps the cache valid. */
export class CommitLayoutCache extends LayoutCache {
  readonly commits: CommitPreview["commits"];
  readonly #items: readonly CommitListItem[];
  readonly #rows: (readonly LayoutRow[])[] = [];

  constructor(commits: CommitPreview["commits"], items: readonly CommitListItem[], options: LayoutOptions) {
    super(options);
    this.commits = commits;
    this.#items = items;
  }

  override getRows(blockIndex: number): readonly LayoutRow[] {
    const item = this.#items[blockIndex];
    if (!item) return [];
    const hasSpacer = item.kind === "message" && blockIndex > 0;
    this.#rows[blockIndex] ??= [...(hasSpacer ? [{}] : []), ...this.#renderItem(item).map((text) => ({ text }))];
    return this.#rows[blockIndex];
  }

  #renderItem(item: CommitListItem): string[] {
    const { theme, width } = this.options;
    if (item.kind === "message") {
      const [subject = "", ...body] = escapeInvisibleCharacters(this.commits[item.commitIndex]?.message ?? "").split(
        "\n",
      );
      const bodyText = body.join("\n").trim().replaceAll("\t", "  ");
      const bodyLines = bodyText ? wrapText(bodyText, width).map((line) => theme.fg("muted", line)) : [];
      return [...wrapText(subject.replaceAll("\t", " "), width).map(bold), ...bodyLines];
    }
    const renderFile = (title: string, note: string | undefined): string[] => [
      ...wrapText(title, width - CHECKBOX_WIDTH),
      ...(note ? wrapWithMarker("  ", theme.fg("warning", escapeFileName(note)), width - CHECKBOX_WIDTH) : []),
    ];
    if (item.kind === "skipped")
      return renderFile(theme.fg("muted", escapeFileName(item.file.path)), `not committed: ${item.file.reason}`);
    const { displayPath, before, after, source } = item.file;
    const counts = getLineCountLabels([item.file]).map(({ text, tone }) => theme.fg(tone, text));
    const kind = after.kind === "absent" ? "deleted" : before.kind === "absent" && "new";
    const title = [escapeFileName(displayPath), ...counts, kind && theme.fg("muted", kind)].filter(Boolean).join(" ");
    return renderFile(title, SOURCE_NOTES[source]);
  }
}
