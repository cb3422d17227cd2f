// Determines how long callers wait for the trials, and tracks the trials that continue in the background.

import { randomUUID } from "node:crypto";
import { formatBackgroundVerdict } from "../../core/prompts/findings.ts";
import { formatVerdictNotice } from "../../core/report/build-summary.ts";
import type { EventOf } from "../../core/state/events.ts";
import type { CheckRun } from "../../core/state/evidence.ts";
import { findPlanById, getLastBuiltPlan, hasBuild, type PlanWithBuild } from "../../core/state/state.ts";
import type { TrialProgress } from "../../core/state/turn.ts";
import { formatSingleLine, getErrorMessage } from "../../core/text.ts";
import type { TrialRun } from "../../core/verification/trials/trial-run.ts";
import { getOpenFindings } from "../../core/verification/verdict.ts";
import { updateBuildSummary } from "../recording/changes.ts";
import type { VerificationDependencies } from "./dependencies.ts";
import type { MutationScheduler } from "./mutation/mutation-scheduler.ts";
import type { TrialSessionOptions } from "./trial-session.ts";

export interface TrialOptions
  extends Pick<TrialSessionOptions, "buildFiles" | "isInOtherWorktree" | "confirmPlainCopy"> {
  /** Skips the trials while the caller waits for them. */
  readonly signal: AbortSignal;
}

type TrialOutcome = Pick<EventOf<"checked">, "trials" | "trialError" | "pendingTrials">;

/** The timeout for determining whether a failure predates the build. The model is blocked meanwhile. */
const BEFORE_BUILD_SECONDS = 30;
const MAX_TIMER_MS = 2 ** 31 - 1;

export class TrialScheduler {
  readonly #dependencies: VerificationDependencies;
  readonly #mutation: MutationScheduler;
  #current?: { readonly id: string; readonly controller: AbortController; isSaved?: boolean };
  /** The last trial before the build. Cached until the approved version changes. */
  #beforeBuild?: { readonly key: string; readonly run: TrialRun };

  constructor(dependencies: VerificationDependencies, mutation: MutationScheduler) {
    this.#mutation = mutation;
    this.#dependencies = dependencies;
    dependencies.plans.subscribe(() => queueMicrotask(() => this.#reconcile()));
  }

  cancel(reason: string): void {
    this.#current?.controller.abort(reason);
    this.#mutation.cancel();
  }

  /** Call if all checks passed. Resolves with `pendingTrials` if the trials continue in the background. */
  async runAfterPass(plan: PlanWithBuild, runs: readonly CheckRun[], options: TrialOptions): Promise<TrialOutcome> {
    const { session } = this.#dependencies;
    const current = { id: randomUUID(), controller: new AbortController() };
    this.#current = current;
    const waitsForEnd = options.confirmPlainCopy !== undefined || !session.isInteractive;
    const waitMs = waitsForEnd ? MAX_TIMER_MS : Math.min(session.settings.trialSeconds * 1000, MAX_TIMER_MS);
    let isBackground = false;
    const skip = (): void => void (isBackground || current.controller.abort("you skipped them"));
    if (options.signal.aborted) skip();
    options.signal.addEventListener("abort", skip, { once: true });

    const outcome = this.#runTrials(plan, {
      ...options,
      checks: runs.map(({ result }) => result),
      signal: AbortSignal.any([current.controller.signal, session.endSignal]),
      foregroundDeadline: Date.now() + waitMs,
      onProgress: (progress) => this.#showProgress({ ...progress, isBackground }),
    }).finally(() => this.#current === current && this.#showProgress(undefined));
    const timeout = Promise.withResolvers<undefined>();
    // With `trialSeconds: 0` no trial starts, and the outcome resolves immediately.
    const timer = waitMs > 0 ? setTimeout(() => timeout.resolve(undefined), waitMs) : undefined;
    const finished = await Promise.race([outcome, timeout.promise]).finally(() => clearTimeout(timer));
    if (finished) return finished;

    isBackground = true;
    const { trials: progress } = this.#dependencies.turn.getState();
    this.#showProgress(progress && { ...progress, isBackground });
    void session.runAndReportErrors(async () =>
      this.#deliver(plan.id, current.id, await outcome, current.controller.signal),
    );
    return { pendingTrials: current.id };
  }

  /** Adds to each failed run whether the same tests failed before the build. Never rejects. */
  async runAfterFailure(
    plan: PlanWithBuild,
    runs: readonly CheckRun[],
    options: TrialOptions,
  ): Promise<readonly CheckRun[]> {
    const { session } = this.#dependencies;
    const checks = runs.map(({ result }) => result);
    const timeoutSeconds = Math.min(
      BEFORE_BUILD_SECONDS,
      options.confirmPlainCopy ? Number.POSITIVE_INFINITY : session.settings.trialSeconds,
    );
    const checkSeconds = checks.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
    if (checkSeconds >= timeoutSeconds || !checks.some(({ outcome }) => outcome === "failed")) return runs;
    try {
      const { openTrialSession, compareFailures } = await import("./trial-session.ts");
      await using trials = await openTrialSession(this.#dependencies, {
        ...options,
        checks,
        signal: AbortSignal.any([options.signal, AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))]),
        foregroundDeadline: Number.POSITIVE_INFINITY,
        onProgress: (progress) => this.#showProgress({ ...progress, isBackground: false }),
      });
      const key = `${plan.id} ${plan.build.version}`;
      const compared = await compareFailures(
        trials,
        runs,
        this.#beforeBuild?.key === key ? this.#beforeBuild.run : undefined,
      );
      if (compared.beforeBuild.notRunReason === undefined) this.#beforeBuild = { key, run: compared.beforeBuild };
      return compared.runs;
    } catch {
      return runs;
    } finally {
      this.#showProgress(undefined);
    }
  }

  async #runTrials({ id, build }: PlanWithBuild, options: TrialSessionOptions): Promise<TrialOutcome> {
    try {
      const { cwd } = this.#dependencies.session.ctx;
      const { openTrialSession, collectTrialResults } = await import("./trial-session.ts");
      await using trialSession = await openTrialSession(this.#dependencies, options);
      const { trials, mutationJob } = await collectTrialResults(trialSession, build.declarations ?? { tests: [] }, cwd);
      if (mutationJob && !options.signal.aborted) this.#mutation.enqueue(id, mutationJob);
      return { trials };
    } catch (error) {
      return { trialError: formatSingleLine(getErrorMessage(error), 200) };
    }
  }

  async #deliver(planId: string, id: string, outcome: TrialOutcome, signal: AbortSignal): Promise<void> {
    const { session, plans, dispatcher, messenger } = this.#dependencies;
    if (session.isEnded || signal.aborted) return;
    // A user edit is visible in an overlay workspace, so it invalidates the results.
    const { verification } = findPlanById(await updateBuildSummary(this.#dependencies, planId), planId)?.build ?? {};
    if (verification?.changedSince.length) return;
    if (dispatcher.dispatch({ type: "tried", planId, pendingTrials: id, ...outcome }) !== "applied") return;
    const plan = findPlanById(plans.getState(), planId);
    if (!hasBuild(plan)) return;
    session.notify(formatVerdictNotice(plan.build), getOpenFindings(plan.build).length > 0 ? "warning" : "info");
    this.#mutation.startInBackground();
    await messenger.appendContext("checked", formatBackgroundVerdict(plan.build));
  }

  /** Cancels stale background trials, and marks pending trials that are no longer running as interrupted. */
  #reconcile(): void {
    const { plans, dispatcher } = this.#dependencies;
    const plan = getLastBuiltPlan(plans.getState());
    const { pendingTrials, changedSince = [] } = plan?.build?.verification ?? {};
    const current = this.#current;
    const isCurrent = current !== undefined && pendingTrials === current.id;
    if (current?.isSaved && (!isCurrent || changedSince.length > 0)) current.controller.abort("the files changed");
    if (isCurrent) current.isSaved = true;
    if (plan && pendingTrials && (!isCurrent || current.controller.signal.aborted))
      dispatcher.dispatch({ type: "tried", planId: plan.id, pendingTrials, trialError: "they were interrupted" });
  }

  #showProgress(progress: TrialProgress | undefined): void {
    this.#dependencies.turn.dispatch({ type: "trials-progressed", progress });
  }
}
