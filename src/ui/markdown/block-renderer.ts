import type { Block, TableRows } from "../../core/document/blocks.ts";
import { joinNonEmpty } from "../../core/text.ts";
import { wrapText, wrapWithMarker } from "../base/text-layout.ts";
import { applyBaseColor, bold, type Theme, underline } from "../base/theme.ts";
import { renderInlineMarkdown } from "./inline.ts";
import { computeColumnWidths, renderTableRecord, renderTableRow } from "./table.ts";

const BULLETS = ["•", "◦"];
/** Column widths are computed from this many leading rows, so that a long table does not delay the first frame. */
const MAX_MEASURED_ROWS = 200;

/** Renders in two stages, `styleBlock` and `layOutBlock`, so that callers can highlight words before wrapping. */
export class BlockRenderer {
  readonly #theme: Theme;
  readonly #width: number;
  readonly #columnWidthCache = new Map<TableRows, number[] | undefined>();

  constructor(theme: Theme, width: number) {
    this.#theme = theme;
    this.#width = width;
  }

  /** Returns the styled, unwrapped text of `block`: one segment per cell for a table row, otherwise one segment. */
  styleBlock(block: Block): string[] {
    const theme = this.#theme;
    switch (block.kind) {
      case "heading": {
        const heading = bold(applyBaseColor(theme, "mdHeading", renderInlineMarkdown(block.text, theme)));
        return [block.level === 1 ? underline(heading) : heading];
      }
      case "code":
        return [theme.highlight(expandTabs(block.text), block.info.split(/\s/)[0] || undefined).join("\n")];
      case "front-matter":
        return [theme.highlight(expandTabs(block.text), "yaml").join("\n")];
      case "verbatim":
        return [expandTabs(block.text)];
      case "row":
        return this.#styleCells(block.table, block.row);
      default:
        return [renderInlineMarkdown(block.text, theme)];
    }
  }

  layOutBlock(block: Block, segments: readonly string[]): string[] {
    const indent = Math.min(block.indent, Math.floor(this.#width / 3));
    const quoteDepth = Math.min(block.quoteDepth, 4);
    const margin =
      " ".repeat(indent) + (quoteDepth > 0 ? this.#theme.fg("mdQuoteBorder", "┃ ".repeat(quoteDepth)) : "");
    return this.#wrapBlock(block, segments, Math.max(4, this.#width - indent - 2 * quoteDepth)).map(
      (line) => margin + line,
    );
  }

  #wrapBlock(block: Block, segments: readonly string[], width: number): string[] {
    const theme = this.#theme;
    const [text = ""] = segments;
    switch (block.kind) {
      case "item": {
        const number = /\d/.test(block.marker) && block.marker;
        const checkbox = block.checkbox !== undefined && `[${block.checkbox}]`;
        const marker = joinNonEmpty(" ", [number, checkbox]) || BULLETS[block.depth % BULLETS.length];
        return wrapWithMarker(theme.fg("mdListBullet", `${marker} `), text, width);
      }
      case "code":
        return this.#renderCodeBlock(block.info, text, width);
      case "front-matter":
        return this.#renderCodeBlock("front matter", text, width);
      case "row": {
        const widths = this.#getColumnWidths(block.table, width);
        if (widths) return renderTableRow(segments, widths, block.row === 0, theme);
        return renderTableRecord(segments, block.row > 0 ? this.#styleCells(block.table, 0) : undefined, width, theme);
      }
      case "rule":
        return [theme.fg("borderMuted", "╌".repeat(width))];
      default:
        return wrapText(text, width);
    }
  }

  #renderCodeBlock(caption: string, code: string, width: number): string[] {
    const styleBorder = (mark: string): string => this.#theme.fg("mdCodeBlockBorder", mark);
    const top = caption ? wrapWithMarker(styleBorder("╭ "), this.#theme.fg("dim", expandTabs(caption)), width) : [];
    const rows = code.split("\n").flatMap((line) => wrapWithMarker(styleBorder("│ "), line, width, styleBorder("↳ ")));
    return [...top, ...rows];
  }

  #styleCells(table: TableRows, row: number): string[] {
    const cells = (table[row] ?? []).map((cell) => renderInlineMarkdown(cell, this.#theme));
    return row === 0 ? cells.map((cell) => cell && bold(cell)) : cells;
  }

  #getColumnWidths(table: TableRows, width: number): number[] | undefined {
    return this.#columnWidthCache.getOrInsertComputed(table, () => {
      const rows = table.slice(0, MAX_MEASURED_ROWS).map((_, row) => this.#styleCells(table, row));
      return computeColumnWidths(rows, width);
    });
  }
}

function expandTabs(text: string): string {
  return text.replaceAll("\t", "    ");
}
