// The verdict on a build. The summary, the status, the dashboard and the published events all use it.
import type { CheckResult } from "../state/evidence.ts";
import { type Build, formatStaleChecksReason, getFailingChecks, isStepComplete } from "../state/state.ts";
import type { Finding, TrialResults } from "../state/trial-results.ts";
import { formatCount, formatSingleLine, formatTruncatedList, joinNonEmpty } from "../text.ts";
import { getFormat3Gap } from "./format-3-verdict.ts";

export type VerdictName = "verified" | "checks passed" | "not verified";

/** Why checks that passed do not verify the build, in order of precedence. */
export type VerificationGap = "findings" | "skipped-step" | "trials-running" | "trials-not-run" | "no-dependent-test";

export interface Verdict {
  readonly name: VerdictName;
  /** A clause that states the evidence or the verification gap. */
  readonly reason: string;
  readonly gap?: VerificationGap;
}

/** Reasons for which passing checks verify nothing. */
export const NOT_VERIFIED_REASONS = {
  noChanges: "the build changed nothing",
  unattributedOnly: "no change is attributed to the build; all are unsure",
  changedDuringChecks: "the build's files changed again while the checks ran",
  severalWorktrees: "the build changed more than one worktree, and the checks ran in only this one",
};

export function getOpenFindings({ verification, acceptedIds }: Build): Finding[] {
  return verification?.trials?.findings.filter(({ id }) => !acceptedIds?.includes(id)) ?? [];
}

export function computeVerdict(build: Build): Verdict {
  const reason = getNotVerifiedReason(build);
  if (reason) return { name: "not verified", reason };
  const { trials, findings, predatesTrials } = build.verification ?? {};
  if (predatesTrials) return { name: "verified", reason: `${formatCount(build.checks.length, "check")} passed` };
  const gap = findGap(build);
  if (gap) return { name: "checks passed", ...gap };
  if (findings || !trials) return { name: "verified", reason: "a check fails without the implementation" };
  const acceptedCount = trials.findings.length;
  const acceptance = acceptedCount > 0 && `${formatCount(acceptedCount, "finding")} accepted`;
  return { name: "verified", reason: joinNonEmpty("; ", [formatEvidence(trials, build), acceptance]) };
}

function getNotVerifiedReason(build: Build): string | undefined {
  const { checks, steps, verification } = build;
  const [failing] = getFailingChecks(build);
  const openStepCount = steps.filter((step) => !isStepComplete(step)).length;
  const [invalidCheck] = build.invalidChecks ?? [];
  if (invalidCheck && !failing)
    return `the check ${formatSingleLine(invalidCheck, 80)} is invalid, so its block did not run`;
  if (checks.length === 0) return "the plan has no checks";
  if (!verification) return "the checks have not run";
  const { unverifiedReason, changedSince } = verification;
  const staleSuffix = changedSince.length > 0 ? "; files have changed since" : "";
  if (failing) return `the check ${formatSingleLine(failing.command, 80)} ${formatCheckOutcome(failing)}${staleSuffix}`;
  if (unverifiedReason) return unverifiedReason;
  if (changedSince.length > 0) return formatStaleChecksReason(changedSince);
  return openStepCount > 0
    ? `${formatCount(openStepCount, "step")} ${openStepCount === 1 ? "is" : "are"} still open`
    : undefined;
}

function findGap(build: Build): Pick<Verdict, "gap" | "reason"> | undefined {
  const { trials, trialError, pendingTrials, findings: format3Results } = build.verification ?? {};
  const findingCount = getOpenFindings(build).length;
  if (findingCount > 0)
    return {
      gap: "findings",
      reason: `${formatCount(findingCount, "finding")} ${findingCount === 1 ? "needs" : "need"} your review`,
    };
  const skipped = build.steps.flatMap(({ status }, index) => (status === "skipped" ? `${index + 1}` : []));
  if (skipped.length > 1) return { gap: "skipped-step", reason: `steps ${formatTruncatedList(skipped)} were skipped` };
  if (skipped.length > 0) return { gap: "skipped-step", reason: `step ${skipped[0]} was skipped` };
  if (format3Results) {
    const reason = getFormat3Gap(format3Results);
    return reason === undefined ? undefined : { gap: "trials-not-run", reason };
  }
  if (pendingTrials) return { gap: "trials-running", reason: "the trials are still running in the background" };
  const notRunReason = trialError ?? trials?.incompleteReason;
  if (!trials || notRunReason)
    return { gap: "trials-not-run", reason: joinNonEmpty(": ", ["the trials have not run", notRunReason]) };
  return formatEvidence(trials, build)
    ? undefined
    : { gap: "no-dependent-test", reason: "no test depends on the change" };
}

/** Returns the evidence as a clause with its counts, or `undefined` if there is none. */
function formatEvidence(trials: TrialResults, { declarations }: Build): string | undefined {
  const { passedCount, dependentCount, dependentChecks, preservesTests } = trials;
  const formatDependence = (subject: string, count: number): string =>
    `${subject} ${count === 1 ? "depends" : "depend"} on the change`;
  if (dependentCount > 0)
    return formatDependence(`${dependentCount} of ${formatCount(passedCount, "test")}`, dependentCount);
  if (dependentChecks.length > 0)
    return formatDependence(formatCount(dependentChecks.length, "check"), dependentChecks.length);
  if (!declarations?.isRefactoring || !preservesTests) return undefined;
  return `${formatCount(passedCount, "test")} ${passedCount === 1 ? "passes" : "pass"} with the original expectations, as planned`;
}

/** Returns the predicate of a sentence that starts with "The check". */
export function formatCheckOutcome({ outcome, exitCode, flaky, before }: CheckResult): string {
  // The `before` trial keeps the user's edits since the approval, so "before the build" would be inexact.
  const beforeSuffix = before === "failed" ? ", and already failed without the build" : "";
  switch (outcome) {
    case "failed":
      return `${exitCode === undefined ? "failed" : `failed with exit status ${exitCode}`}${beforeSuffix}`;
    case "timed-out":
      return "timed out";
    case "passed":
      return flaky ? "passed only on a retry, so it is flaky" : outcome;
    default:
      return `was ${outcome}`;
  }
}

/** Returns whether another run of the checks could verify a build that is not verified. */
export function shouldRerunChecks(build: Build): boolean {
  return build.checks.length > 0 && !build.invalidChecks && computeVerdict(build).name === "not verified";
}
