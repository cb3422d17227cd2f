// Runs the approved checks on the project, reruns them if they changed the build's files, and then runs their trials.

import { stripVTControlCharacters } from "node:util";
import type { EventOf } from "../../core/state/events.ts";
import type { CheckResult, CheckRun } from "../../core/state/evidence.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import type { RunningCheck } from "../../core/state/turn.ts";
import { NOT_VERIFIED_REASONS } from "../../core/verification/verdict.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import { takeCheckSnapshot } from "../recording/changes.ts";
import {
  type BuildFiles,
  findChangedWorktrees,
  findNoChangesReason,
  haveOwnFilesChanged,
  readBuildFiles,
} from "./build-files.ts";
import type { VerificationDependencies } from "./dependencies.ts";
import type { MutationScheduler } from "./mutation/mutation-scheduler.ts";
import { type CheckShell, createCheckScript } from "./shells.ts";
import type { TrialOptions, TrialScheduler } from "./trial-scheduler.ts";

export interface CheckDependencies extends VerificationDependencies {
  readonly trials: TrialScheduler;
  readonly mutation: MutationScheduler;
}

/** The completed checks and the running check, for display in the transcript. */
export interface ChecksProgress {
  readonly checks: readonly CheckResult[];
  readonly running?: RunningCheck & { readonly output: string };
}

export interface RunChecksOptions extends Pick<TrialOptions, "signal" | "confirmPlainCopy"> {
  readonly shell: CheckShell;
  /** The checks that failed in the previous run, with no file change since. Such a check is flaky if it passes. */
  readonly previousFailures?: readonly string[];
  onProgress?(progress: ChecksProgress): void;
}

export interface ChecksOutcome {
  readonly event: EventOf<"checked">;
  readonly runs: readonly CheckRun[];
}

export async function runChecks(
  dependencies: CheckDependencies,
  plan: PlanWithBuild,
  options: RunChecksOptions,
): Promise<ChecksOutcome> {
  const { session, trials } = dependencies;
  const { cwd } = session.ctx;
  trials.cancel("the checks ran again");
  const initialFiles = await readBuildFiles(dependencies, plan);
  const worktrees = initialFiles ? findChangedWorktrees(initialFiles, cwd) : [];
  const otherWorktree = worktrees.length === 1 && worktrees[0] !== resolveSymlinks(cwd) ? worktrees[0] : undefined;
  const runOnce = async (filesBefore: BuildFiles | undefined) => {
    const runs = await runEachCheck(dependencies, plan.build.checks, otherWorktree, options);
    // The results apply to the file state after the checks, including a formatter's changes.
    const snapshot = await takeCheckSnapshot(dependencies, plan);
    const buildFiles = await readBuildFiles(dependencies, plan);
    return { runs, snapshot, buildFiles, haveFilesChanged: haveOwnFilesChanged(filesBefore, buildFiles) };
  };
  const first = await runOnce(initialFiles);
  const last = first.haveFilesChanged && !options.signal.aborted ? await runOnce(first.buildFiles) : first;
  const { snapshot, buildFiles } = last;
  const unverifiedReason =
    (worktrees.length > 1 && NOT_VERIFIED_REASONS.severalWorktrees) ||
    (last.haveFilesChanged && NOT_VERIFIED_REASONS.changedDuringChecks) ||
    (buildFiles && (await findNoChangesReason(plan, buildFiles, cwd))) ||
    undefined;

  options.onProgress?.({ checks: last.runs.map(({ result }) => result) });
  const trialOptions = { ...options, buildFiles, isInOtherWorktree: otherWorktree !== undefined };
  const haveAllPassed = last.runs.every(({ result }) => result.outcome === "passed");
  const runs =
    haveAllPassed || session.isEnded ? last.runs : await trials.runAfterFailure(plan, last.runs, trialOptions);
  const needsTrials = haveAllPassed && !unverifiedReason && !session.isEnded;
  const trialOutcome = needsTrials ? await trials.runAfterPass(plan, runs, trialOptions) : undefined;
  const results = runs.map(({ result }) => result);
  return { runs, event: { type: "checked", planId: plan.id, results, snapshot, unverifiedReason, ...trialOutcome } };
}

async function runEachCheck(
  { session, turn }: VerificationDependencies,
  checks: readonly string[],
  directory: string | undefined,
  { shell, signal, previousFailures, onProgress }: RunChecksOptions,
): Promise<CheckRun[]> {
  using cleanup = new DisposableStack();
  cleanup.defer(() => turn.dispatch({ type: "checking" }));
  const timeoutSeconds = session.settings.checkSeconds;
  const runs: CheckRun[] = [];
  for (const [index, command] of checks.entries()) {
    if (signal.aborted) {
      runs.push({ result: { command, outcome: "stopped" }, output: "" });
      continue;
    }
    const running = { command, number: index + 1, total: checks.length };
    const showOutput = (output: string): void =>
      onProgress?.({ checks: runs.map(({ result }) => result), running: { ...running, output } });
    turn.dispatch({ type: "checking", check: running });
    showOutput("");
    const script = createCheckScript(session, command, directory);
    const startTime = performance.now();
    const { output, ...shellResult } = await shell(script, timeoutSeconds, showOutput);
    const seconds = Math.round(performance.now() - startTime) / 1000;
    const wasKilled = shellResult.outcome !== "passed" && shellResult.exitCode === undefined;
    const outcome =
      wasKilled && signal.aborted
        ? "stopped"
        : wasKilled && seconds >= timeoutSeconds
          ? "timed-out"
          : shellResult.outcome;
    const flaky = (outcome === "passed" && previousFailures?.includes(command)) || undefined;
    runs.push({
      result: { ...shellResult, command, outcome, seconds, flaky },
      output: stripVTControlCharacters(output),
    });
  }
  return runs;
}
