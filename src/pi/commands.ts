// Routes each `/plan` subcommand to its feature.
import { HELP_TEXT, type PlanCommand, parseCommand } from "../core/command.ts";
import { getPlanTitle } from "../core/report/labels.ts";
import { formatNoBuildNotice, formatOwnershipLostNotice } from "../core/report/persisted-builds.ts";
import { findTransferredPlan, getActivePlan, getAllPlans, isAwaitingDecision } from "../core/state/state.ts";
import type { CommitFeature } from "./commit/index.ts";
import type { HeadlessFeature } from "./headless/index.ts";
import type { PersistenceFeature } from "./persistence/index.ts";
import type { PlanningFeature } from "./planning/index.ts";
import type { PlanStarter } from "./planning/plan-starter.ts";
import type { ProgressFeature } from "./progress/index.ts";
import type { ReportsFeature } from "./reports/index.ts";
import type { ReviewFeature } from "./review/index.ts";
import { showOutcome, showReport } from "./runtime/output.ts";
import type { Runtime } from "./runtime/runtime.ts";
import type { CommandContext } from "./runtime/session.ts";
import type { UndoFeature } from "./undo/index.ts";
import type { VerificationFeature } from "./verification/index.ts";

interface Features {
  readonly starter: PlanStarter;
  readonly planning: PlanningFeature;
  readonly review: ReviewFeature;
  readonly progress: ProgressFeature;
  readonly undo: UndoFeature;
  readonly commit: CommitFeature;
  readonly verification: VerificationFeature;
  readonly persistence: PersistenceFeature;
  readonly reports: ReportsFeature;
  readonly headless: HeadlessFeature;
}

const INTERACTIVE_COMMANDS: readonly PlanCommand["kind"][] = ["start", "from", "review", "undo", "redo"];
const BUILD_COMMANDS: readonly PlanCommand["kind"][] = ["check", "findings", "diff", "undo", "redo", "commit"];
const INTERACTIVE_MODE_REQUIRED =
  "this command requires the terminal or RPC mode, where a user can approve. " +
  'To print a plan without approval, run pi --plan -p "<task>" or set PI_PLAN_NONINTERACTIVE=1.';

/** Runs the subcommand in `argument`, the text after `/plan`. */
export function runCommand(
  { session, plans }: Runtime,
  { starter, planning, review, progress, undo, commit, verification, persistence, reports, headless }: Features,
  argument: string,
  ctx: CommandContext,
): unknown {
  const command = parseCommand(argument);
  const rejectCommand = (message: string): void => {
    session.notify(message, "warning");
    if (!session.isInteractive) process.exitCode = 2;
  };
  if (!session.isInteractive && INTERACTIVE_COMMANDS.includes(command.kind))
    return rejectCommand(INTERACTIVE_MODE_REQUIRED);
  const transferredPlan = findTransferredPlan(plans.getState());
  if (transferredPlan && BUILD_COMMANDS.includes(command.kind))
    return rejectCommand(formatOwnershipLostNotice(getPlanTitle(transferredPlan)));
  // If this session has no plan, the user probably means another session's unfinished build, so point to it.
  const runBuildCommand = async (run: () => unknown): Promise<unknown> => {
    const hasNoPlans = getAllPlans(plans.getState()).length === 0;
    const unfinished = session.isInteractive && hasNoPlans && (await persistence.getUnfinishedBuildNotice());
    return unfinished ? rejectCommand(formatNoBuildNotice(unfinished)) : run();
  };
  switch (command.kind) {
    case "bare":
      if (session.isInteractive && isAwaitingDecision(plans.getState().plan)) return review.reopen();
      return !session.isInteractive || getActivePlan(plans.getState())
        ? reports.showStatus()
        : starter.start("", {}, ctx);
    case "start":
      return starter.start(command.task, command.posture, ctx);
    case "toggle":
      return planning.togglePlanOption(command.option, command.value);
    case "exit":
    case "cancel":
      return planning.exitPlanMode(ctx);
    case "from":
      return review.openPlanFile(command.file, command.posture);
    case "build":
      return headless.headlessBuild.runBuildCommand(command, ctx);
    case "review":
      return review.reopen();
    case "resume":
      return headless.headlessBuild.runWithExitStatus(() => persistence.resumeBuild(ctx), ctx);
    case "check":
      return runBuildCommand(() =>
        headless.headlessBuild.runWithExitStatus(() => verification.runCheckCommand(ctx), ctx),
      );
    case "findings":
      return runBuildCommand(() => verification.reviewFindings(() => progress.runDiffCommand("findings")));
    case "diff":
      return runBuildCommand(() => progress.runDiffCommand());
    case "undo":
    case "redo":
      if (!ctx.isIdle())
        return rejectCommand(`The model is still running. Stop it, then run /plan ${command.kind} again.`);
      return runBuildCommand(() => (command.kind === "undo" ? undo.runUndoCommand(command) : undo.redoLastUndo()));
    case "commit":
      if (!ctx.isIdle()) return rejectCommand("The model is still running. Stop it, then run /plan commit again.");
      return runBuildCommand(() =>
        headless.headlessBuild.runCommitCommand(command, () => commit.runCommitCommand(command.bySteps === true), ctx),
      );
    case "status":
      return reports.showStatus();
    case "dashboard":
      return reports.showDashboard();
    case "list":
      return reports.showPlanList();
    case "save":
    case "copy":
      return (command.kind === "save" ? persistence.savePlan() : persistence.copyPlan()).then((outcome) =>
        showOutcome(session, outcome),
      );
    case "help":
      return showReport(session, HELP_TEXT);
    case "usage":
      return rejectCommand(command.message);
  }
}
