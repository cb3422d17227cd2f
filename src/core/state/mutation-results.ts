// The stored results of mutation testing. docs/format.md describes them.
import { type Static, Type } from "typebox";

const count = Type.Integer({ minimum: 0 });

/** A mutant on which no test failed. */
const SURVIVOR = Type.Object({
  /** Relative to Pi's working directory. */
  path: Type.String(),
  line: count,
  endLine: count,
  /** Completes "the tests still pass …". */
  description: Type.String(),
  /** The source text starting at `line`, possibly truncated. */
  lines: Type.Immutable(Type.Array(Type.String())),
});

export const MUTATION_RESULTS = Type.Object({
  mutantCount: count,
  triedCount: count,
  /** The tried mutants that did not compile or load. */
  inconclusiveCount: count,
  survivors: Type.Immutable(Type.Array(SURVIVOR)),
});

/** The `itemId` prefix of a comment on an untested change. */
export const UNTESTED_ID_PREFIX = "untested ";

export type SurvivingMutant = Readonly<Static<typeof SURVIVOR>>;
export type MutationResults = Readonly<Static<typeof MUTATION_RESULTS>>;
