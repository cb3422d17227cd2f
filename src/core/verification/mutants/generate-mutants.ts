// Generates the mutants of a build's implementation changes.
import { describeRevert } from "./descriptions.ts";
import { isExcludedFile } from "./exclusions.ts";
import { collectLines, computeHunks, findMovedRows, getEndRow, type Hunk, splitLines } from "./hunks.ts";
import { findLanguage, type Language } from "./languages.ts";
import { createLineMutants } from "./line-mutants.ts";
import { applyEdits, type Mutant, REVERT_HUNK, type SourceChange } from "./mutant.ts";
import { orderMutants } from "./order-mutants.ts";
import { SourceFile } from "./source-file.ts";
import type { SyntaxNode } from "./syntax.ts";

export interface MutantRequest {
  readonly changes: readonly SourceChange[];
  /** The plan declares unchanged behavior, so a reverted hunk is expected to pass. */
  readonly isRefactoring: boolean;
}

/** The caller must dispose of the tree, which is in WebAssembly memory. */
export type ParseFunction = (text: string, language: Language) => Promise<Disposable & { readonly root: SyntaxNode }>;

interface BuildDiff {
  readonly removedLines: ReadonlySet<string>;
  readonly addedLines: ReadonlySet<string>;
  readonly isRefactoring: boolean;
}

/** Returns the mutants in the order in which to try them. */
export async function generateMutants(
  { changes, isRefactoring }: MutantRequest,
  parse: ParseFunction,
): Promise<Mutant[]> {
  const files = changes
    .filter(({ path, after }) => !isExcludedFile(path, after))
    .map((change) => ({ change, hunks: computeHunks(change) }));
  const allHunks = files.flatMap(({ hunks }) => hunks);
  const diff = {
    removedLines: collectLines(allHunks.map(({ removed }) => removed)),
    addedLines: collectLines(allHunks.map(({ added }) => added)),
    isRefactoring,
  };
  const mutants: Mutant[][] = [];
  for (const { change, hunks } of files)
    if (change.after !== "") mutants.push(await mutateFile(change, hunks, diff, parse));
  return orderMutants(mutants.flat());
}

async function mutateFile(
  change: SourceChange,
  hunks: readonly Hunk[],
  diff: BuildDiff,
  parse: ParseFunction,
): Promise<Mutant[]> {
  const { path, before, after } = change;
  const language = findLanguage(path);
  using oldTree = language && (await parse(before, language));
  using newTree = language && (await parse(after, language));
  const oldFile = new SourceFile(before, language && oldTree && { root: oldTree.root, language });
  const file = new SourceFile(after, language && newTree && { root: newTree.root, language });
  const mutants: Mutant[][] = [];
  for (const hunk of hunks) {
    const { removed, added } = hunk;
    const movedRows = findMovedRows(added, diff.removedLines);
    const removedCode = oldFile.getCode(removed, findMovedRows(removed, diff.addedLines));
    const addedCode = file.getCode(added, movedRows);
    if (removedCode === addedCode || !/[^(){}[\]]/.test(removedCode + addedCode)) continue;
    const lineMutants = language ? createLineMutants({ path, text: after, file, language, hunk, movedRows }) : [];
    mutants.push(lineMutants);
    // The line mutants of an insertion are more precise than its revert. Other code depends on a definition.
    const isCovered = removedCode === "" && lineMutants.length > 0;
    if (diff.isRefactoring || isCovered || file.containsDefinition(added) || oldFile.containsDefinition(removed))
      continue;
    const revert = createRevert(change, hunk);
    using revertedTree = language && (await parse(applyEdits(after, revert.edits), language));
    if (!revertedTree?.root.hasError || newTree?.root.hasError) mutants.push([revert]);
  }
  return mutants.flat();
}

function createRevert({ path, after }: SourceChange, { removed, added }: Hunk): Mutant {
  const lines = splitLines(after);
  const [replacement, addedText] = [removed.lines.join(""), added.lines.join("")];
  const startIndex = lines.slice(0, added.startRow).join("").length;
  // A deletion is shown on the line that follows it.
  const line = Math.min(added.startRow + 1, lines.length);
  return {
    path,
    line,
    endLine: Math.max(line, getEndRow(added)),
    operator: REVERT_HUNK,
    description: describeRevert(replacement, addedText),
    edits: [{ startIndex, endIndex: startIndex + addedText.length, replacement }],
  };
}
