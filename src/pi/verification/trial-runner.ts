// Runs the checks in trial workspaces: each distinct workspace once, and several at a time.
import { hash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import type { CheckResult } from "../../core/state/evidence.ts";
import type { TrialProgress } from "../../core/state/turn.ts";
import { formatSingleLine, getErrorMessage } from "../../core/text.ts";
import { type CheckOutcome, EMPTY_REPORT, TrialRun } from "../../core/verification/trials/trial-run.ts";
import { getTrialTimeout, type TrialRequest } from "../../core/verification/trials/trials.ts";
import { type Workspace, WorkspaceTimeoutError } from "../../core/verification/trials/workspace-access.ts";
import type { FileReplacements } from "../../core/verification/trials/workspaces.ts";

export interface TrialRunnerOptions {
  /** The results of running the checks on the project. */
  readonly checks: readonly CheckResult[];
  openWorkspace(replacements: FileReplacements, signal: AbortSignal): Promise<Workspace>;
  getScript(command: string): string;
  onProgress(progress: Omit<TrialProgress, "isBackground">): void;
  readonly concurrency: number;
  readonly timeoutSeconds: number;
  /** A check that would end after this time, in milliseconds since the epoch, runs at low priority. */
  readonly foregroundDeadline: number;
  /** Its `reason` is a clause that says why the trials did not finish. */
  readonly signal: AbortSignal;
}

const MAX_OUTPUT_LENGTH = 1500;

export class TrialRunner implements AsyncDisposable {
  readonly #options: TrialRunnerOptions;
  readonly #limit: LimitFunction;
  readonly #runs = new Map<string, Promise<TrialRun>>();
  readonly #running = new Set<TrialRequest>();
  readonly #disposal = new AbortController();
  readonly #signal: AbortSignal;
  readonly #startedAt = Date.now();
  #finishedCount = 0;

  constructor(options: TrialRunnerOptions) {
    this.#options = options;
    this.#limit = pLimit(options.concurrency);
    this.#signal = AbortSignal.any([options.signal, this.#disposal.signal]);
  }

  readonly run = (request: TrialRequest): Promise<TrialRun> => {
    const contents = [...request.replacements].map(([path, file]) => [
      path,
      file?.mode,
      file && hash("sha1", file.bytes),
    ]);
    const key = JSON.stringify([contents.sort(), request.unadaptedChecks]);
    return this.#runs.getOrInsertComputed(key, () => this.#limit(() => this.#runTrial(request)));
  };

  /** Aborts the trials whose results were not awaited, and waits until their workspaces are removed. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposal.abort();
    await Promise.all(this.#runs.values());
  }

  async #runTrial(request: TrialRequest): Promise<TrialRun> {
    const { checks, openWorkspace } = this.#options;
    const outcomes: CheckOutcome[] = [];
    this.#running.add(request);
    try {
      this.#signal.throwIfAborted();
      this.#reportProgress();
      await using workspace = await openWorkspace(request.replacements, this.#signal);
      for (const check of checks) outcomes.push(await this.#runCheck(workspace, check, request));
    } catch (error) {
      outcomes.push(...checks.slice(outcomes.length).map(({ command }) => this.#createNotRunOutcome(command, error)));
    }
    this.#running.delete(request);
    this.#finishedCount++;
    if (this.#running.size > 0) this.#reportProgress();
    return new TrialRun(outcomes);
  }

  async #runCheck(workspace: Workspace, check: CheckResult, request: TrialRequest): Promise<CheckOutcome> {
    const { command, outcome, seconds = 0 } = check;
    const { getScript, timeoutSeconds, foregroundDeadline } = this.#options;
    try {
      // Permission extensions do not evaluate trials, so a trial runs only checks that were already allowed.
      if (outcome === "refused" || outcome === "stopped") throw new Error(`a check was ${outcome}`);
      const startTime = performance.now();
      const { exitCode, output, report } = await workspace.run(getScript(command), {
        timeoutSeconds: getTrialTimeout(request.name, seconds, timeoutSeconds),
        usesAdapters: !request.unadaptedChecks.includes(command),
        hasLowPriority: Date.now() + seconds * 1000 > foregroundDeadline,
      });
      const outputEnd = stripVTControlCharacters(output.slice(-4 * MAX_OUTPUT_LENGTH)).slice(-MAX_OUTPUT_LENGTH);
      return {
        command,
        status: exitCode === 0 ? "passed" : "failed",
        output: outputEnd.trim(),
        report,
        seconds: (performance.now() - startTime) / 1000,
      };
    } catch (error) {
      // A test that failed before the timeout still depends on the implementation.
      return this.#createNotRunOutcome(command, error, request.name === "withoutImplementation");
    }
  }

  #createNotRunOutcome(command: string, error: unknown, keepsPartialReport = false): CheckOutcome {
    const { signal } = this.#options;
    const message = getErrorMessage(signal.aborted ? signal.reason : error);
    const output = message.startsWith("timeout:")
      ? `${formatSingleLine(command, 60)} timed out`
      : formatSingleLine(message, 200);
    const report = error instanceof WorkspaceTimeoutError ? error.report : EMPTY_REPORT;
    return { command, status: "not-run", output, report: keepsPartialReport ? report : EMPTY_REPORT };
  }

  #reportProgress(): void {
    if (this.#signal.aborted) return;
    const running = [...new Set(this.#running.values().map(({ name }) => name))];
    this.#options.onProgress({
      running,
      finishedCount: this.#finishedCount,
      totalCount: this.#runs.size,
      startedAt: this.#startedAt,
    });
  }
}
