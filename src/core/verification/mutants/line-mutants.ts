// Applies the operators to the lines that one hunk adds.
import { isExcludedNode } from "./exclusions.ts";
import { getEndRow, type Hunk } from "./hunks.ts";
import type { Language } from "./languages.ts";
import type { Edit, Mutant } from "./mutant.ts";
import { OPERATORS } from "./operators/index.ts";
import type { Mutation } from "./operators/operator.ts";
import { normalizeCode, type SourceFile } from "./source-file.ts";
import type { SyntaxNode } from "./syntax.ts";

export interface LineMutantOptions {
  readonly path: string;
  readonly text: string;
  readonly file: SourceFile;
  readonly language: Language;
  readonly hunk: Hunk;
  readonly movedRows: ReadonlySet<number>;
}

export function createLineMutants({ path, text, file, language, hunk, movedRows }: LineMutantOptions): Mutant[] {
  const removedCode = normalizeCode(hunk.removed.lines.join(""));
  const endRow = getEndRow(hunk.added);
  const isNewCode = (subject: SyntaxNode): boolean => {
    const { row } = subject.startPosition;
    if (row < hunk.added.startRow || row >= endRow || movedRows.has(row)) return false;
    // A literal alone is too short to identify, so it is compared with its parent.
    const context =
      subject.namedChildCount === 0 && subject.type !== "identifier" ? (subject.parent ?? subject) : subject;
    return !removedCode.includes(normalizeCode(context.text)) && !isExcludedNode(subject, language);
  };
  const createMutant = (operator: string, mutation: Mutation): Mutant => {
    const { subject, range = subject, replacement, description, disabled = subject } = mutation;
    const lastRow = Math.max(subject.endPosition.row, disabled.endPosition.row);
    const edit = { startIndex: range.startIndex, endIndex: range.endIndex, replacement };
    return {
      path,
      line: subject.startPosition.row + 1,
      endLine: Math.min(lastRow + 1, endRow),
      operator,
      description,
      edits: [...createPreambleEdits(text, language), edit],
    };
  };
  const nodes = file.findNodes(hunk.added).filter(({ isNamed }) => isNamed);
  return Object.entries(OPERATORS).flatMap(([name, operator]) =>
    nodes
      .flatMap((node) => operator.mutate(node, language))
      .filter(({ subject }) => isNewCode(subject))
      .map((mutation) => createMutant(name, mutation)),
  );
}

function createPreambleEdits(text: string, { preamble }: Language): Edit[] {
  const index = /^\uFEFF?(?:#!.*\r?\n)?/.exec(text)?.[0].length ?? 0;
  return preamble ? [{ startIndex: index, endIndex: index, replacement: preamble }] : [];
}
