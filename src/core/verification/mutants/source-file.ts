// One version of a file, reduced to the code that is eligible for mutation.
import { isExcludedNode, stripExcludedText } from "./exclusions.ts";
import { getEndRow, type LineRange } from "./hunks.ts";
import type { Language } from "./languages.ts";
import type { SyntaxNode } from "./syntax.ts";

export interface SyntaxTree {
  readonly root: SyntaxNode;
  readonly language: Language;
}

/** Removes the whitespace and punctuation that a formatter may change. */
export const normalizeCode = (code: string): string => code.replace(/[\s;,"'`]/g, "");

export class SourceFile {
  readonly #text: string;
  readonly #tree: SyntaxTree | undefined;
  #strippedLines: readonly string[] | undefined;

  /** `tree` is absent for a language without a grammar. */
  constructor(text: string, tree: SyntaxTree | undefined) {
    this.#text = text;
    this.#tree = tree;
  }

  /** Returns the nodes that overlap `range` and are not excluded, parents first. */
  findNodes(range: LineRange): SyntaxNode[] {
    if (!this.#tree || range.lines.length === 0) return [];
    const { root, language } = this.#tree;
    const nodes: SyntaxNode[] = [];
    const stack: (SyntaxNode | null | undefined)[] = [root];
    while (stack.length > 0) {
      const node = stack.pop();
      if (!node || node.endPosition.row < range.startRow || node.startPosition.row >= getEndRow(range)) continue;
      if (node.isError || isExcludedNode(node, language)) continue;
      nodes.push(node);
      for (const child of node.children.toReversed()) stack.push(child);
    }
    return nodes;
  }

  /** Returns the normalized code of `range` that is neither excluded nor in `movedRows`. */
  getCode(range: LineRange, movedRows: ReadonlySet<number>): string {
    if (this.#tree) {
      const tokens = this.findNodes(range).filter(
        (node) => node.childCount === 0 && !movedRows.has(node.startPosition.row),
      );
      // Drop colons, since excluding a Python annotation leaves its colon token.
      return normalizeCode(tokens.map(({ text }) => (text === ":" ? "" : text)).join(""));
    }
    this.#strippedLines ??= stripExcludedText(this.#text);
    const lines = this.#strippedLines.slice(range.startRow, getEndRow(range));
    return normalizeCode(lines.filter((_line, index) => !movedRows.has(range.startRow + index)).join(""));
  }

  /** Returns whether `range` contains a complete function or class. */
  containsDefinition(range: LineRange): boolean {
    return this.findNodes(range).some(
      ({ type, isNamed, startPosition, endPosition }) =>
        isNamed &&
        this.#tree?.language.definitions.includes(type) &&
        startPosition.row >= range.startRow &&
        endPosition.row < getEndRow(range),
    );
  }
}
