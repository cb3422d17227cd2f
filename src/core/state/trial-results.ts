// The stored results of the trials, and the tests that a plan declares. docs/format.md describes them.
import { type Static, type TSchema, Type } from "typebox";

const text = Type.String();
const integer = Type.Integer({ minimum: 0 });
const listOf = <Item extends TSchema>(item: Item) => Type.Immutable(Type.Array(item));

export const TEST_DECLARATIONS = Type.Object({
  /** The entries of the plan's `Tests:` lines. A name refers to a test, a suite, a test file or a configuration file. */
  tests: listOf(Type.Object({ name: text, change: Type.Enum(["new", "changed", "removed"]) })),
  /** The plan says `Tests: unchanged`, and has no other entry. */
  isRefactoring: Type.Optional(Type.Boolean()),
});

/** Old and new lines of one file. Each line starts with " ", "-" or "+". */
const EXCERPT = Type.Object({
  path: text,
  hunks: listOf(Type.Object({ oldStart: integer, newStart: integer, lines: listOf(text) })),
});

/** A test, or a whole file if `test` is absent. Paths are relative to Pi's working directory. */
const TEST_LOCATION = { test: Type.Optional(text), file: Type.Optional(text), line: Type.Optional(integer) };

const FINDING = Type.Object({
  /** Changes when the test is modified again, which invalidates the finding's acceptance. */
  id: text,
  kind: Type.Enum([
    "missing",
    "changed-failing",
    "changed-not-compiling",
    "masking",
    "removed",
    "skipped",
    "not-run",
    "edited-after-failure",
    "not-compared",
  ]),
  ...TEST_LOCATION,
  /** The test or the file no longer exists. */
  isDeleted: Type.Optional(Type.Boolean()),
  /** The fixtures, helpers or configuration that changed, if the test itself did not. */
  causes: Type.Optional(listOf(text)),
  /** The runner's failure message. */
  message: Type.Optional(text),
  excerpts: listOf(EXCERPT),
});

export const TRIAL_RESULTS = Type.Object({
  findings: listOf(FINDING),
  /** The number of tests that pass in the control trial. */
  passedCount: integer,
  /** The number of passing tests that fail without the implementation. */
  dependentCount: integer,
  /** The checks without a test report that fail without the implementation. */
  dependentChecks: listOf(text),
  /** The checks that yield no test report, and are evaluated by exit status. */
  exitStatusChecks: listOf(text),
  /** Existing tests ran and pass, and no expectation changed. */
  preservesTests: Type.Boolean(),
  /** The tests whose definitions the build added, changed or removed, declared or not. */
  testChanges: listOf(Type.Object({ change: Type.Enum(["new", "changed", "removed"]), ...TEST_LOCATION })),
  /** The reason that a trial required for the verdict did not run. */
  incompleteReason: Type.Optional(text),
});

export type TestDeclarations = Readonly<Static<typeof TEST_DECLARATIONS>>;
export type TestDeclaration = TestDeclarations["tests"][number];
export type FindingExcerpt = Readonly<Static<typeof EXCERPT>>;
export type Finding = Readonly<Static<typeof FINDING>>;
export type TrialResults = Readonly<Static<typeof TRIAL_RESULTS>>;
