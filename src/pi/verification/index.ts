import type { Plan } from "../../core/state/state.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { EventRenderer } from "../runtime/transcript.ts";
import { findChangedTestsAndConfig } from "./changed-tests.ts";
import { runCheckCommand } from "./check-command.ts";
import type { VerificationDependencies } from "./dependencies.ts";
import { FinalCheckRunner } from "./final-check-runner.ts";
import { reviewFindings } from "./findings-command.ts";
import { renderMutationEntry } from "./mutation/mutation-entry.ts";
import { MutationScheduler } from "./mutation/mutation-scheduler.ts";
import { TrialScheduler } from "./trial-scheduler.ts";

/** Runs a plan's checks and trials. */
export interface VerificationFeature {
  /** Runs the checks after the model reports the last step. */
  readonly runFinalChecks: FinalCheckRunner["run"];
  runCheckCommand(ctx: CommandContext): Promise<void>;
  /** `showScreen` opens the findings section of the diff, in the terminal. */
  reviewFindings(showScreen: () => Promise<void>): Promise<void>;
  /** Runs the mutation testing that the last trials prepared. Print mode does not start it automatically. */
  findUntestedChanges(): Promise<unknown>;
  readonly renderMutationEntry: EventRenderer;
  findChangedTestsAndConfig(plan: Plan): Promise<Map<string, "test" | "configuration">>;
}

export function createVerification(dependencies: VerificationDependencies): VerificationFeature {
  const mutation = new MutationScheduler(dependencies);
  const withTrials = { ...dependencies, mutation, trials: new TrialScheduler(dependencies, mutation) };
  const finalChecks = new FinalCheckRunner(withTrials);
  return {
    runFinalChecks: (plan, call) => finalChecks.run(plan, call),
    runCheckCommand: (ctx) => runCheckCommand(withTrials, ctx),
    reviewFindings: (showScreen) => reviewFindings(dependencies, showScreen),
    findUntestedChanges: () => mutation.run(),
    renderMutationEntry,
    findChangedTestsAndConfig: (plan) => findChangedTestsAndConfig(dependencies, plan),
  };
}
