import { visibleWidth } from "@earendil-works/pi-tui";
import { CHANGE_KIND_MARKS } from "../../core/report/file-report.ts";
import { describeSurvivor } from "../../core/report/untested-changes.ts";
import type { LineComment } from "../../core/state/state.ts";
import { escapeInvisibleCharacters } from "../../core/text.ts";
import { escapeFileName } from "../base/escape-file-name.ts";
import { wrapText, wrapWithMarker } from "../base/text-layout.ts";
import { bold, highlightRanges, italic } from "../base/theme.ts";
import { LayoutCache, type LayoutRow } from "../pager/layout-cache.ts";
import { createCodePattern, findMatchRanges } from "../pager/search-patterns.ts";
import { type CodeStyle, createMatchHighlighter, getGutterWidth, renderCodeRows } from "./code-rows.ts";
import type { AnnotatedListing } from "./comments.ts";
import { renderItemRows } from "./findings/item-rows.ts";
import { Highlighter } from "./highlighter.ts";
import { getFileWarningLabels, getLineCountLabels } from "./labels.ts";
import { clipRangesToRow, computeWrapRanges } from "./line-wrap.ts";
import type { DiffEntry, ListedFile } from "./listing.ts";

/** Adapts a diff listing to `LayoutCache`, so that `Viewport` can scroll it. Entries are laid out lazily. */
export class DiffLayoutCache extends LayoutCache {
  readonly listing: AnnotatedListing;
  readonly #style: CodeStyle;
  readonly #highlighter: Highlighter;
  readonly #rows: (readonly LayoutRow[])[] = [];

  constructor(listing: AnnotatedListing, style: CodeStyle) {
    super({ displayBlocks: listing.entries, ...style });
    this.listing = listing;
    this.#style = style;
    this.#highlighter = new Highlighter(listing.entries, style.theme, style.diffTheme);
  }

  isCurrentFor(listing: AnnotatedListing, style: CodeStyle): boolean {
    return listing === this.listing && this.withOptions({ displayBlocks: listing.entries, ...style }) === this;
  }

  override getRows(blockIndex: number): readonly LayoutRow[] {
    const entry = this.listing.entries[blockIndex];
    if (entry) this.#rows[blockIndex] ??= this.#layOut(entry, blockIndex);
    return this.#rows[blockIndex] ?? [];
  }

  #layOut(entry: DiffEntry, blockIndex: number): LayoutRow[] {
    const comment = this.listing.comments.get(blockIndex);
    const lines = [...this.#renderEntry(entry, blockIndex), ...(comment ? this.#renderComment(entry, comment) : [])];
    return [...(entry.block.hasBlankLineBefore && blockIndex > 0 ? [{}] : []), ...lines.map((text) => ({ text }))];
  }

  #renderEntry(entry: DiffEntry, blockIndex: number): string[] {
    const { theme, width } = this.#style;
    if (entry.role === "line")
      return [
        ...renderCodeRows(entry, this.#highlighter.getLine(blockIndex), this.#style),
        ...this.#renderSurvivors(entry),
      ];
    if (entry.role === "file" && entry.file) return this.#renderFileHeading(entry.file);
    if (entry.role === "item" && entry.item) return renderItemRows(entry.item, theme, width);
    if (entry.role === "message") return this.#renderMessageLine(entry.block.text);
    // Notes and warnings can contain file names.
    const text = escapeFileName(entry.block.text.trim());
    switch (entry.role) {
      case "heading":
        return wrapText(bold(theme.fg("mdHeading", text)), width);
      case "warning":
        return wrapWithMarker(theme.fg("warning", "! "), theme.fg("warning", text), width);
      case "skip":
        return wrapWithMarker(theme.fg("dim", " ⋯ "), theme.fg("dim", text), width);
      default:
        return wrapWithMarker("  ", theme.fg("muted", text), width);
    }
  }

  /** Renders the description of each surviving mutant whose first line is `entry`. */
  #renderSurvivors(entry: DiffEntry): string[] {
    const { theme, width } = this.#style;
    const survivors = entry.survivors?.filter(({ line }) => line === entry.block.line) ?? [];
    return survivors.flatMap((survivor) => {
      const marker = `${" ".repeat(getGutterWidth(entry, width) - 3)}${theme.fg("accent", "└")}  `;
      return wrapWithMarker(marker, theme.fg("accent", describeSurvivor(survivor)), width);
    });
  }

  #renderFileHeading(file: ListedFile): string[] {
    const { theme, width, query } = this.#style;
    const kind = CHANGE_KIND_MARKS[file.kind];
    const name = escapeFileName(file.path);
    const labels = [...getLineCountLabels([file]), ...getFileWarningLabels(file)];
    const matchRanges = query ? findMatchRanges(name, query, createCodePattern) : [];
    const rows = computeWrapRanges(name, width - 2).map((range) =>
      bold(highlightRanges(name.slice(...range), clipRangesToRow(matchRanges, range), createMatchHighlighter(theme))),
    );
    const end = wrapText([rows.pop(), ...labels.map(({ text, tone }) => theme.fg(tone, text))].join(" "), width - 2);
    const last = end.pop() ?? "";
    const ruleWidth = Math.max(0, width - 2 - visibleWidth(last));
    const rule = theme.fg("borderMuted", " ".padEnd(width - 2, "─").slice(0, ruleWidth));
    const mark = bold(theme.fg(kind.tone, kind.text));
    return [...rows, ...end, last + rule].map((row, index) => `${index === 0 ? mark : " "} ${row}`);
  }

  #renderMessageLine(line: string): string[] {
    const { theme, width } = this.#style;
    const text = escapeInvisibleCharacters(line).replaceAll("\t", "  ");
    return wrapText(text, Math.max(1, width - "  │ ".length)).map((row) => theme.fg("dim", "  │ ") + row);
  }

  #renderComment(entry: DiffEntry, { text }: LineComment): string[] {
    const { theme, width } = this.#style;
    const indent = " ".repeat(entry.role === "line" ? getGutterWidth(entry, width) - 2 : 2);
    return wrapWithMarker(
      indent + theme.fg("warning", "✎ "),
      italic(theme.fg("warning", escapeInvisibleCharacters(text).replaceAll("\t", "  "))),
      width,
    );
  }
}
