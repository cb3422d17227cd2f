// The input and the intermediate result of the findings.
import type { Finding } from "../../state/trial-results.ts";
import type { TrialRun } from "../trials/trial-run.ts";
import type { TestChanges } from "./test-changes.ts";
import type { NamedTest } from "./test-names.ts";

/** A revision of the tests that was on disk while a model command or a check ran. */
export interface RevisionData {
  /** The diff from this test revision to the current tests. */
  readonly changes: TestChanges;
  /** The run of this test revision against the current implementation. */
  readonly run: TrialRun;
  /** The runs against each implementation version that was recorded during this test revision. */
  readonly historicalRuns: readonly TrialRun[];
}

/** A trial whose workspace equals the control workspace reuses the control run. */
export interface TrialData {
  /** The diff from the tests at approval to the current tests. */
  readonly changes: TestChanges;
  readonly control: TrialRun;
  readonly withoutImplementation: TrialRun;
  /** Whether the `withoutImplementation` workspace equals the project state at approval. */
  readonly isFullRevert: boolean;
  readonly baseline: TrialRun;
  /** `baselineConfiguration` and `beforeBuild` run only to diagnose a check that fails in `baseline`. */
  readonly baselineConfiguration?: TrialRun;
  readonly beforeBuild?: TrialRun;
  readonly revisions: readonly RevisionData[];
}

/** A change that the build made to a test. Reported as a finding unless the plan declares the change. */
export interface TestDifference extends Omit<Finding, "id"> {
  /** Differences with the same subject are about one test, and only the first is reported. */
  readonly subject: string;
  /** The names by which a declaration may refer to the test. */
  readonly names: readonly NamedTest[];
  /** If true, a `(changed)` declaration does not cover this difference. */
  readonly needsRemovedDeclaration?: boolean;
  /** The current text that an acceptance applies to. */
  readonly fingerprint: string;
}
