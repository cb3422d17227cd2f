import type { Language } from "../languages.ts";
import type { SyntaxNode } from "../syntax.ts";

export interface Mutation {
  /** The code that the mutation tests. The mutation applies only if the build wrote that code. */
  readonly subject: SyntaxNode;
  /** The offsets that `replacement` replaces. Defaults to those of `subject`. */
  readonly range?: Pick<SyntaxNode, "startIndex" | "endIndex">;
  readonly replacement: string;
  /** Completes "the tests still pass …". */
  readonly description: string;
  /** Further code that the mutation disables. */
  readonly disabled?: SyntaxNode;
}

export interface Operator {
  mutate(node: SyntaxNode, language: Language): Mutation[];
  /** Test cases, each with a file extension, a source text, and all expected mutants of that source. */
  readonly examples: readonly (readonly [extension: string, source: string, ...mutants: string[]])[];
}
