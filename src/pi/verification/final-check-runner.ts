// Runs the checks when the model reports the last step.
import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { STEP_REPORT_ERRORS } from "../../core/prompts/building.ts";
import { CHECKS_NOT_RERUN_MESSAGE, formatCheckResults, RETRIES_EXHAUSTED_MESSAGE } from "../../core/prompts/checks.ts";
import type { CheckResult } from "../../core/state/evidence.ts";
import { getCheckRetryAction } from "../../core/state/retry-policy.ts";
import { findPlanById, isBuildActive, type PlanWithBuild } from "../../core/state/state.ts";
import { joinNonEmpty } from "../../core/text.ts";
import { findPathsChangedSince, withCurrentLog } from "../recording/changes.ts";
import { getShellTool } from "../runtime/shell-tool.ts";
import { type CheckDependencies, type ChecksOutcome, type ChecksProgress, runChecks } from "./run-checks.ts";
import { createModelShell } from "./shells.ts";

interface StepCall {
  readonly ctx: ExtensionToolContext;
  readonly signal: AbortSignal | undefined;
  onProgress(progress: ChecksProgress): void;
}

export interface FinalCheckResult {
  /** The message sent to the model. */
  readonly message: string;
  readonly checks: readonly CheckResult[];
  readonly endsTurn: boolean;
}

/** Caches the last outcome, and returns it for repeated reports with no file change. */
export class FinalCheckRunner {
  readonly #dependencies: CheckDependencies;
  #lastOutcome?: ChecksOutcome;

  constructor(dependencies: CheckDependencies) {
    this.#dependencies = dependencies;
  }

  async run(plan: PlanWithBuild, call: StepCall): Promise<FinalCheckResult> {
    const { plans, turn, dispatcher } = this.#dependencies;
    if (getCheckRetryAction(turn.getState().retryState) !== "run" && (await this.#haveFilesChanged(plan)))
      turn.dispatch({ type: "acted" });
    const retry = getCheckRetryAction(turn.getState().retryState);
    const recorded = retry === "recorded" || retry === "end-turn" ? this.#lastOutcome : undefined;
    const failed = this.#lastOutcome?.event.results.filter(
      ({ outcome }) => outcome === "failed" || outcome === "timed-out",
    );
    const checked = recorded ?? (await this.#runChecks(plan, call, retry === "again" ? failed : undefined));
    this.#lastOutcome = checked;

    const isSaved = dispatcher.dispatch(checked.event) === "applied";
    const build = findPlanById(plans.getState(), plan.id)?.build;
    if (!isSaved || !build) throw new Error(STEP_REPORT_ERRORS.saveFailed);
    this.#dependencies.mutation.startInBackground();
    const endsTurn = retry === "end-turn";
    const report = joinNonEmpty("\n\n", [
      recorded && CHECKS_NOT_RERUN_MESSAGE,
      formatCheckResults(build, checked.runs),
    ]);
    return { message: endsTurn ? RETRIES_EXHAUSTED_MESSAGE : report, checks: checked.event.results, endsTurn };
  }

  async #runChecks(
    plan: PlanWithBuild,
    { ctx, signal, onProgress }: StepCall,
    previousFailures: readonly CheckResult[] = [],
  ): Promise<ChecksOutcome> {
    const { plans, session } = this.#dependencies;
    const buildEnd = new AbortController();
    const unsubscribe = plans.subscribe((state) => {
      if (!isBuildActive(state.plan)) buildEnd.abort();
    });
    return runChecks(this.#dependencies, plan, {
      shell: createModelShell(ctx, getShellTool(session.pi)),
      signal: AbortSignal.any([buildEnd.signal, session.endSignal, ...(signal ? [signal] : [])]),
      previousFailures: previousFailures.map(({ command }) => command),
      onProgress,
    }).finally(unsubscribe);
  }

  /** Returns whether a file differs from the snapshot of the previous run, and false if that cannot be determined. */
  async #haveFilesChanged(plan: PlanWithBuild): Promise<boolean> {
    const snapshot = this.#lastOutcome?.event.snapshot;
    if (!snapshot) return false;
    return withCurrentLog(this.#dependencies, plan, async (_, snapshots) => {
      const checkedSnapshot = await snapshots.loadSnapshot(snapshot);
      return (
        (await findPathsChangedSince(checkedSnapshot, plan, snapshots, this.#dependencies.session.ctx.cwd)).length > 0
      );
    }).catch(() => false);
  }
}
