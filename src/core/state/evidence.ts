// The stored results of the checks on the project.
import { type Static, Type } from "typebox";

const text = Type.String();
const paths = Type.Immutable(Type.Array(text));

export const CHECK_RESULT = Type.Object({
  command: text,
  outcome: Type.Enum(["passed", "failed", "timed-out", "refused", "stopped"]),
  exitCode: Type.Optional(Type.Integer()),
  seconds: Type.Optional(Type.Number()),
  /** The check failed in the previous run, and nothing changed in between. */
  flaky: Type.Optional(Type.Boolean()),
  /** For a failed check: its result with the build reverted, which is `failed` only if the same tests fail. */
  before: Type.Optional(Type.Enum(["passed", "failed"])),
});

const FORMAT_3_TRIAL = Type.Union([
  Type.Object({ outcome: Type.Literal("passed") }),
  Type.Object({ outcome: Type.Literal("failed"), check: text }),
  Type.Object({ outcome: Type.Literal("not-made"), why: text }),
]);

/** No longer written. See core/verification/format-3-verdict.ts. */
export const FORMAT_3_TRIAL_RESULTS = Type.Object({
  withoutWork: FORMAT_3_TRIAL,
  earlierTests: FORMAT_3_TRIAL,
  failedIn: Type.Optional(Type.Enum(["earlierTests", "earlierConfiguration", "withoutNewTests", "failedTests"])),
  earlierFiles: paths,
  amongCode: paths,
  skipsMore: Type.Optional(Type.Boolean()),
});

export type CheckResult = Readonly<Static<typeof CHECK_RESULT>>;
export type Format3TrialResults = Readonly<Static<typeof FORMAT_3_TRIAL_RESULTS>>;

/** A result with its output, which is not stored. */
export interface CheckRun {
  readonly result: CheckResult;
  readonly output: string;
  /** The check's output with the whole build reverted. */
  readonly outputBefore?: string;
}
