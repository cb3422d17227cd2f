// Schedules mutation testing in the foreground or background, and handles its cancellation.

import { stat } from "node:fs/promises";
import { formatMutationNotice } from "../../../core/report/untested-changes.ts";
import type { MutationResults } from "../../../core/state/mutation-results.ts";
import { findPlanById, type VerificationResult } from "../../../core/state/state.ts";
import { waitUntil } from "../../../core/state/store.ts";
import type { TrialProgress } from "../../../core/state/turn.ts";
import { formatSingleLine, getErrorMessage } from "../../../core/text.ts";
import { updateBuildSummary } from "../../recording/changes.ts";
import type { VerificationDependencies } from "../dependencies.ts";
import type { MutationInput } from "./find-untested-changes.ts";

export interface MutationJob {
  /** The absolute paths of the build's files. */
  readonly watchedPaths: readonly string[];
  readInput(): Promise<MutationInput>;
}

interface RunOptions {
  readonly signal?: AbortSignal;
  readonly minMutants?: number;
  readonly isBackground?: boolean;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

export class MutationScheduler {
  readonly #dependencies: VerificationDependencies;
  #pending?: { readonly planId: string; readonly job: MutationJob };
  #running?: AbortController;

  constructor(dependencies: VerificationDependencies) {
    this.#dependencies = dependencies;
  }

  /** Queues `job` for `run` or `startInBackground`, which are called after the trial results are stored. */
  enqueue(planId: string, job: MutationJob): void {
    if (this.#dependencies.session.settings.mutationSeconds > 0) this.#pending = { planId, job };
  }

  cancel(): void {
    this.#pending = undefined;
    this.#running?.abort();
  }

  /** Starts after the model's turn, to avoid delaying the build summary. Skipped in print mode, which exits first. */
  startInBackground(): void {
    const { session, turn } = this.#dependencies;
    const pending = this.#pending;
    if (!pending || !session.isInteractive) return;
    void session.runAndReportErrors(async () => {
      await waitUntil(turn, ({ isRunning }) => !isRunning, session.endSignal);
      const results = this.#pending === pending && (await this.run({ isBackground: true }));
      // The terminal shows the stored event instead.
      if (results && session.ctx.mode !== "tui") session.notify(formatMutationNotice(results));
    });
  }

  /** Runs the pending job, if there is one. Resolves to its results if they were stored. */
  async run(options: RunOptions = {}): Promise<MutationResults | undefined> {
    const { session, plans, turn } = this.#dependencies;
    const pending = this.#pending;
    const getVerification = (): VerificationResult | undefined =>
      findPlanById(plans.getState(), pending?.planId ?? "")?.build?.verification;
    const { results, snapshot, trials } = getVerification() ?? {};
    if (!pending || !trials || session.isEnded) return undefined;
    this.#pending = undefined;

    const controller = new AbortController();
    this.#running = controller;
    const signal = AbortSignal.any([controller.signal, session.endSignal, ...(options.signal ? [options.signal] : [])]);
    const cancelIfStale = (): void => {
      const verification = getVerification();
      const isStale = verification?.results !== results || Boolean(verification?.changedSince.length);
      if (isStale || turn.getState().isRunning) controller.abort();
    };
    using subscriptions = new DisposableStack();
    for (const store of [plans, turn]) subscriptions.defer(store.subscribe(cancelIfStale));
    cancelIfStale();
    try {
      const mutation = await this.#runJob(pending.job, { ...options, signal }, controller);
      if (mutation.mutantCount === 0) return undefined;
      // Updating the summary detects an edit made while the last mutant was tested.
      await updateBuildSummary(this.#dependencies, pending.planId);
      const event = {
        type: "mutated",
        planId: pending.planId,
        snapshot,
        mutation,
        isBackground: options.isBackground,
      } as const;
      return !signal.aborted && this.#dependencies.dispatcher.dispatch(event) === "applied" ? mutation : undefined;
    } catch (error) {
      if (!signal.aborted)
        session.notify(`Mutation testing stopped: ${formatSingleLine(getErrorMessage(error), 200)}.`);
      return undefined;
    }
  }

  async #runJob(job: MutationJob, options: RunOptions & { readonly signal: AbortSignal }, controller: AbortController) {
    const { session, turn } = this.#dependencies;
    const { signal, minMutants = 0, isBackground } = options;
    const showProgress = (progress?: TrialProgress): void => {
      if (!isBackground) turn.dispatch({ type: "trials-progressed", progress });
    };
    signal.throwIfAborted();
    const [startedAt, signature] = [Date.now(), await readStatSignature(job.watchedPaths)];
    const { findUntestedChanges } = await import("./find-untested-changes.ts");
    return findUntestedChanges(await job.readInput(), {
      signal,
      minMutants,
      timeLimitMs: Math.min(Math.ceil(session.settings.mutationSeconds * 1000), MAX_TIMER_MS),
      async onProgress(finishedCount, totalCount) {
        if ((await readStatSignature(job.watchedPaths)) !== signature) controller.abort();
        showProgress({ running: ["mutant"], finishedCount, totalCount, startedAt, isBackground: false });
      },
    }).finally(showProgress);
  }
}

async function readStatSignature(paths: readonly string[]): Promise<string> {
  const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
  return stats.map((each) => `${each?.size} ${each?.mtimeMs}`).join();
}
