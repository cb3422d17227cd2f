// `/plan check`: runs the checks and the trials as the user's own command.
import { isDeepStrictEqual } from "node:util";
import { matchesKey } from "@earendil-works/pi-tui";
import { formatManualCheckResults, RUN_CHECKS_PROMPT } from "../../core/prompts/checks.ts";
import type { CheckRun } from "../../core/state/evidence.ts";
import {
  findPlanById,
  getFirstOpenStepNumber,
  getLastBuiltPlan,
  hasBuild,
  isBuildActive,
  type Plan,
  type PlanWithBuild,
} from "../../core/state/state.ts";
import { isVerifying } from "../../core/state/turn.ts";
import { escapeInvisibleCharacters, formatSingleLine } from "../../core/text.ts";
import { updateBuildSummary } from "../recording/changes.ts";
import { showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { VerificationDependencies } from "./dependencies.ts";
import { type CheckDependencies, runChecks } from "./run-checks.ts";
import { createUserShell } from "./shells.ts";

const MAX_OUTPUT_LINES = 15;
const MIN_MUTANTS = 5;
const PLAIN_COPY_WARNING =
  "There is no sandbox. The trials would run the checks again in a copy of the project, with parts of the build " +
  "reverted. A check can still use the network and change files outside that copy.";

export async function runCheckCommand(dependencies: CheckDependencies, ctx: CommandContext): Promise<void> {
  const { session, plans, turn, dispatcher, messenger, workspaces } = dependencies;
  if (!ctx.isIdle()) {
    session.notify("The checks will start as soon as the model stops.");
    await ctx.waitForIdle?.();
  }
  const plan = getLastBuiltPlan(plans.getState());
  if (!hasBuild(plan)) return session.notify("No plan is approved yet, so there is nothing to check.", "warning");
  if (plan.build.checks.length === 0) return session.notify("The plan has no checks.", "warning");
  if (isVerifying(turn.getState())) return session.notify("The checks are already running.");
  if (workspaces.getBashKind() !== "builtin") return requestChecksFromModel(dependencies, plan);

  const { signal, release } = watchForInterruption(dependencies);
  const options = {
    shell: createUserShell(dependencies, signal),
    signal,
    confirmPlainCopy: () => confirmPlainCopy(dependencies, signal),
  };
  const { event, runs } = await runChecks(dependencies, plan, options).finally(release);
  if (event.results.some(({ outcome }) => outcome === "stopped") || turn.getState().isRunning)
    return session.notify("The checks were stopped, so the verdict is unchanged.");
  if (!isDeepStrictEqual(getApprovalIdentity(findPlanById(plans.getState(), plan.id)), getApprovalIdentity(plan)))
    return session.notify("The session moved to another version of the plan, so the results were discarded.");
  if (dispatcher.dispatch(event) !== "applied") return;
  const outputs = runs.flatMap(formatFailureOutput);
  if (outputs.length > 0) session.notify(outputs.join("\n\n"));
  const checked = findPlanById(await updateBuildSummary(dependencies, plan.id), plan.id);
  if (hasBuild(checked)) await messenger.appendContext(event.type, formatManualCheckResults(checked.build, runs));
  await runMutants(dependencies);
  if (session.isEnded || turn.getState().isRunning) return;
  dispatcher.dispatch({ type: checked?.phase === "finished" ? "closed" : "summaryShown", planId: plan.id });
}

/** Esc skips only the mutants, because the verdict is already stored. */
async function runMutants(dependencies: CheckDependencies): Promise<void> {
  const { signal, release } = watchForInterruption(dependencies);
  await dependencies.mutation.run({ signal, minMutants: MIN_MUTANTS }).finally(release);
}

const getApprovalIdentity = (plan: Plan | undefined): unknown => [plan?.build?.version, plan?.build?.checks];

/** Esc aborts the signal, and so does a new model turn, which could change files while the checks run. */
function watchForInterruption({ session, turn }: VerificationDependencies): { signal: AbortSignal; release(): void } {
  const interruption = new AbortController();
  const stopListening = session.ctx.ui.onTerminalInput((data) => {
    if (matchesKey(data, "escape")) interruption.abort();
    return undefined;
  });
  const unsubscribe = turn.subscribe(({ isRunning }) => {
    if (isRunning) interruption.abort();
  });
  return {
    signal: AbortSignal.any([interruption.signal, session.endSignal]),
    release() {
      stopListening();
      unsubscribe();
    },
  };
}

async function confirmPlainCopy({ session, dialogs }: VerificationDependencies, signal: AbortSignal): Promise<boolean> {
  if (!session.isInteractive) return false;
  const answer = await dialogs.show({ signal, notice: "A question is waiting.", blocksTurn: true }, (signal) =>
    showConfirm(session.ctx.ui, "Run the trials on a plain copy?", PLAIN_COPY_WARNING, { signal }),
  );
  return answer === true;
}

function formatFailureOutput({ result, output }: CheckRun): string[] {
  const end = output.trimEnd().split("\n").slice(-MAX_OUTPUT_LINES).join("\n");
  return result.outcome !== "passed" && end
    ? [`$ ${formatSingleLine(result.command)}\n${escapeInvisibleCharacters(end)}`]
    : [];
}

/** Only a tool call can reach another extension's `bash`. */
async function requestChecksFromModel(dependencies: VerificationDependencies, plan: PlanWithBuild): Promise<void> {
  const { session, plans, turn, dispatcher, messenger } = dependencies;
  const isReportable = getFirstOpenStepNumber(plan.build) === 0;
  if (isReportable) dispatcher.dispatch({ type: "reopened", planId: plan.id });
  if (!isReportable || !isBuildActive(plans.getState().plan))
    return session.notify(
      "Another extension provides bash, so the checks run only when the model reports the last step.",
      "warning",
    );
  await dispatcher.waitForEffects();
  session.notify("Another extension provides bash, so the model is asked to run the checks.");
  turn.dispatch({ type: "build-resumed" });
  await messenger.startTurn(RUN_CHECKS_PROMPT);
}
