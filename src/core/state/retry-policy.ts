// Tracks the model's progress since the last user message, to limit check retries and automatic continuations.

import type { PlanEvent } from "./events.ts";
import { isModelBuildOperation } from "./log.ts";
import { type Build, getFailingChecks, getFirstOpenStepNumber, isStepComplete } from "./state.ts";

export interface RetryState {
  /** The number of consecutive failed check runs with no action between them. */
  readonly failedRunCount: number;
  /** The model changed files for the build after its last step report. */
  readonly hasUnreportedWork: boolean;
  /** The model's last step report had the status `failed`. */
  readonly hasReportedFailure: boolean;
  readonly wasReminded: boolean;
  /** The completed steps and fixed checks. Each is counted once, so that a loop does not count as progress. */
  readonly completedGoals: readonly string[];
  /** The length of `completedGoals` at the last reminder or automatic continuation. */
  readonly goalCountAtLastContinuation: number;
}

export type RetryEvent =
  /** The model made a call that is not read-only, or a file was changed externally. */
  | { readonly type: "acted" }
  | { readonly type: "goals-completed"; readonly goals: readonly string[] }
  | { readonly type: "continued"; readonly continuation: ContinuationKind };

export type ContinuationKind = "remind" | "auto-continue";

/** `again` is the single rerun that detects a flaky check. `recorded` reuses the last result. */
export type CheckRetryAction = "run" | "again" | "recorded" | "end-turn";

export const INITIAL_RETRY_STATE: RetryState = {
  failedRunCount: 0,
  hasUnreportedWork: false,
  hasReportedFailure: false,
  wasReminded: false,
  completedGoals: [],
  goalCountAtLastContinuation: 0,
};

export function reduceRetryState(retryState: RetryState, event: RetryEvent | PlanEvent): RetryState {
  switch (event.type) {
    case "acted":
      return { ...retryState, failedRunCount: 0 };
    case "logged":
      return event.operations.some(isModelBuildOperation) ? { ...retryState, hasUnreportedWork: true } : retryState;
    case "unlogged":
      return { ...retryState, hasUnreportedWork: true };
    case "goals-completed":
      return { ...retryState, completedGoals: [...new Set([...retryState.completedGoals, ...event.goals])] };
    case "continued":
      return {
        ...retryState,
        wasReminded: retryState.wasReminded || event.continuation === "remind",
        goalCountAtLastContinuation: retryState.completedGoals.length,
      };
    case "approved":
      return { ...INITIAL_RETRY_STATE, wasReminded: retryState.wasReminded };
    case "stepped":
      if (event.status === "started") return retryState;
      return { ...retryState, hasUnreportedWork: false, hasReportedFailure: event.status === "failed" };
    case "checked": {
      const failedRunCount = event.results.every(({ outcome }) => outcome === "passed")
        ? 0
        : retryState.failedRunCount + 1;
      return { ...retryState, failedRunCount, hasUnreportedWork: false };
    }
    default:
      return retryState;
  }
}

/** Returns the steps that were completed and the checks that were fixed between `before` and `after`. */
export function findCompletedGoals(before: Build, after: Build): string[] {
  const steps = after.steps.flatMap((step, index) => {
    const earlier = before.steps[index];
    return isStepComplete(step) && !(earlier && isStepComplete(earlier)) ? `step ${index + 1}` : [];
  });
  const passing = after.verification?.results.filter(({ outcome }) => outcome === "passed") ?? [];
  const fixedChecks = getFailingChecks(before).filter((check) =>
    passing.some(({ command }) => command === check.command),
  );
  return [...steps, ...fixedChecks.map(({ command }) => `check ${command}`)];
}

/** Returns the action for a step report that leaves no step open. */
export function getCheckRetryAction({ failedRunCount }: RetryState): CheckRetryAction {
  return (["run", "again", "recorded"] as const)[failedRunCount] ?? "end-turn";
}

/** Returns how to continue after the model ends its turn with open work. `isHeadless` means no user is present. */
export function getContinuationKind(
  build: Build,
  retryState: RetryState,
  isHeadless: boolean,
): ContinuationKind | undefined {
  const isOpen = getFirstOpenStepNumber(build) > 0 || getFailingChecks(build).length > 0;
  if (!isOpen || retryState.hasReportedFailure) return undefined;
  if (isHeadless && retryState.completedGoals.length > retryState.goalCountAtLastContinuation) return "auto-continue";
  return retryState.hasUnreportedWork && !retryState.wasReminded ? "remind" : undefined;
}
