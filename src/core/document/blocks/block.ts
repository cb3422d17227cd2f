/** The cells of each table row, header first. No row has more cells than the header. */
export type TableRows = readonly (readonly string[])[];

export type BlockContent =
  | { readonly kind: "heading"; readonly level: number }
  | { readonly kind: "paragraph" }
  /** The first paragraph of a list item with `marker` (`-`, `3.`). Its other blocks follow at `depth + 1`. */
  | {
      readonly kind: "item";
      readonly marker: string;
      /** The text between the brackets of the item's checkbox. */
      readonly checkbox?: string;
    }
  | { readonly kind: "code"; readonly info: string }
  | { readonly kind: "row"; readonly table: TableRows; readonly row: number }
  | { readonly kind: "rule" }
  | { readonly kind: "front-matter" }
  /** HTML or a link definition, which is displayed without formatting. */
  | { readonly kind: "verbatim" };

export interface BlockNesting {
  /** The number of enclosing list items. */
  readonly depth: number;
  /** The total width in columns of the enclosing list markers. */
  readonly indent: number;
  readonly quoteDepth: number;
}

/** A Markdown block of a plan: the unit of layout, diffing and commenting. */
export type Block = BlockContent &
  BlockNesting & {
    /** Inline Markdown without block markers, or plain text for code, front matter and verbatim blocks. */
    readonly text: string;
    readonly hasBlankLineBefore: boolean;
    /** The 1-based line number at which the block starts. */
    readonly line: number;
    /** Set if the block was split into chunks: the unsplit text in the first chunk, and "" in the others. */
    readonly fullText?: string;
  };
