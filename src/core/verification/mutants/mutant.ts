/** The implementation change of one text file. `before` is empty for a new file, and `after` for a deleted one. */
export interface SourceChange {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

/** Replaces the text between two UTF-16 offsets. */
export interface Edit {
  readonly startIndex: number;
  readonly endIndex: number;
  readonly replacement: string;
}

export interface Mutant {
  readonly path: string;
  /** The first and last line that the mutant tests, from 1. */
  readonly line: number;
  readonly endLine: number;
  /** A key of `OPERATORS`, or `REVERT_HUNK`. */
  readonly operator: string;
  /** Completes "the tests still pass …". */
  readonly description: string;
  /** In ascending order of their offsets. */
  readonly edits: readonly Edit[];
}

export const REVERT_HUNK = "revert-hunk";

export const applyEdits = (text: string, edits: readonly Edit[]): string =>
  edits.reduceRight(
    (result, edit) => result.slice(0, edit.startIndex) + edit.replacement + result.slice(edit.endIndex),
    text,
  );
