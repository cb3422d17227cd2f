import type { DiffScope } from "../../core/operations/differences.ts";
import { formatMissingChanges } from "../../core/operations/missing-changes.ts";
import { findUnwrittenUndoPaths } from "../../core/operations/undo.ts";
import { getSnapshotsUnavailableReason } from "../../core/operations/undo-scope.ts";
import { formatResumePrompt } from "../../core/prompts/building.ts";
import { DIFF_COMMENTS_HEADER, formatLineComments, RERUN_CHECKS_INSTRUCTION } from "../../core/prompts/changes.ts";
import { findResumablePlan } from "../../core/state/reducer.ts";
import { getFirstOpenStepNumber, getLastBuiltPlan } from "../../core/state/state.ts";
import { formatTruncatedList, joinNonEmpty } from "../../core/text.ts";
import { shouldRerunChecks } from "../../core/verification/verdict.ts";
import { listMissingChanges, updateBuildSummary } from "../recording/changes.ts";
import { sendTask } from "../runtime/conversation/task.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { ProgressDependencies } from "./dependencies.ts";

export async function resumeBuild(deps: ProgressDependencies, ctx: CommandContext): Promise<void> {
  const { session, plans, turn, dispatcher, messenger } = deps;
  const resumablePlan = findResumablePlan(plans.getState());
  if (resumablePlan?.phase === "planning") await deps.stopPlanning(ctx);
  if (!ctx.isIdle())
    return session.notify("The model is already running. Wait for it to finish, or press Esc to stop it.");
  if (resumablePlan && dispatcher.dispatch({ type: "resumed", planId: resumablePlan.id }) !== "applied") return;

  const { plan } = await updateBuildSummary(deps);
  if (plan?.phase === "planning") return session.notify("No plan is approved yet, so there is nothing to resume.");
  const isUnverified = plan?.phase === "closed" && shouldRerunChecks(plan.build);
  if (plan?.phase !== "building" && !isUnverified)
    return session.notify("No build has an open step, so there is nothing to resume.");
  const missing = await listMissingChanges(deps, plan);
  if (isUnverified && dispatcher.dispatch({ type: "reopened", planId: plan.id }) !== "applied") return;
  await dispatcher.waitForEffects();
  const unwrittenPaths = findUnwrittenUndoPaths(plan);
  const step = getFirstOpenStepNumber(plan.build);
  session.notify(
    joinNonEmpty(" ", [
      step > 0 ? `Resuming the build from step ${step}.` : "Resuming the build.",
      missing.length > 0 && `The build's changes are no longer in ${formatMissingChanges(missing)}.`,
      unwrittenPaths.length > 0 &&
        `The undo did not finish: ${formatTruncatedList(unwrittenPaths)} kept the build's changes.`,
    ]),
    missing.length + unwrittenPaths.length > 0 ? "warning" : "info",
  );
  turn.dispatch({ type: "build-resumed" });
  await messenger.startTurn(formatResumePrompt(plan.build, missing, unwrittenPaths));
}

export async function runDiffCommand(deps: ProgressDependencies, initialScope?: DiffScope | "findings"): Promise<void> {
  const { session, dispatcher, undo } = deps;
  const plan = getLastBuiltPlan(await updateBuildSummary(deps));
  const unavailableReason = getSnapshotsUnavailableReason(plan, session.settings);
  if (!plan || (unavailableReason && initialScope !== "findings"))
    return session.notify(unavailableReason ?? "", "warning");
  const outcome = await undo.showDiff(plan, { initialScope });
  // Reopen the diff if the user declines the undo.
  if (outcome?.diffScope && (await undo.undoDiffScope(outcome.diffScope)) === "declined" && !session.isEnded)
    return runDiffCommand(deps, outcome.diffScope);
  if (outcome?.action !== "send") return;
  const isReopened = dispatcher.dispatch({ type: "reopened", planId: plan.id }) === "applied";
  const hasChecks = Boolean(plan.build?.checks.length);
  sendTask(
    deps,
    joinNonEmpty("\n\n", [
      DIFF_COMMENTS_HEADER,
      formatLineComments(outcome.comments, outcome.words),
      isReopened && hasChecks && RERUN_CHECKS_INSTRUCTION,
    ]),
  );
}
