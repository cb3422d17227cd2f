// The composition root. Each feature depends only on features that are created before it.

import { type CommandCompletion, completeCommand } from "../core/command.ts";
import type { PlanningCapabilities } from "../core/prompts/capabilities.ts";
import type { TurnStore } from "../core/state/turn.ts";
import { runCommand } from "./commands.ts";
import { type CommitFeature, createCommit } from "./commit/index.ts";
import { createGate, type Gate } from "./gate/index.ts";
import { createHeadless, type HeadlessFeature } from "./headless/index.ts";
import { createUiLoader } from "./load-ui.ts";
import { BuildPersister } from "./persistence/build-persister.ts";
import { copyCurrentPlan, saveCurrentPlan } from "./persistence/export-plan.ts";
import { createPersistence, type PersistenceFeature } from "./persistence/index.ts";
import { createPlanning, type PlanningFeature } from "./planning/index.ts";
import { PlanStarter } from "./planning/plan-starter.ts";
import { createProgress, type ProgressFeature } from "./progress/index.ts";
import { createLegacySnapshotReader, createRecording, type RecordingFeature } from "./recording/index.ts";
import { createReports } from "./reports/index.ts";
import { createReview, type ReviewFeature } from "./review/index.ts";
import { createRuntime, type HostRuntime } from "./runtime/index.ts";
import type { CommandContext, PiSession } from "./runtime/session.ts";
import { createUndo, type UndoFeature } from "./undo/index.ts";
import { createVerification, type VerificationFeature } from "./verification/index.ts";

export interface PlanMode {
  readonly runtime: HostRuntime;
  readonly gate: Gate;
  readonly planning: PlanningFeature;
  readonly review: ReviewFeature;
  readonly recording: RecordingFeature;
  readonly undo: UndoFeature;
  readonly progress: ProgressFeature;
  readonly verification: VerificationFeature;
  readonly persistence: PersistenceFeature;
  readonly headless: HeadlessFeature;
  readonly commit: CommitFeature;
  /** `argument` is the text after `/plan`, here and in `completeCommand`. */
  runCommand(argument: string, ctx: CommandContext): unknown;
  completeCommand(argument: string): CommandCompletion[];
}

export function createPlanMode(
  session: PiSession,
  turn: TurnStore,
  recordBlockedCall: (callId: string, reason: string) => void,
): PlanMode {
  // Only the runtime calls back into features that are created later: for the gate's capabilities and for effects.
  const runtime = createRuntime({
    session,
    turn,
    loadUi: createUiLoader(),
    getCapabilities: () => getCapabilities(),
    getLegacyRecords: () => createLegacySnapshotReader(session.ctx.cwd),
    effects: {
      "persist-build": ({ plan, event }) => persister.persistBuild(plan, event),
      "release-sandbox": () => gate.toolCallGate.release(),
      "pause-build": ({ planId }) => progress.pauseBuild(planId),
      "capture-baseline": ({ plan }) => workspaceChanges.captureBaseline(plan),
      "prepare-snapshots": () => recorder.prepareSnapshots(),
      "print-build-summary": ({ plan }) => headless.headlessBuild.isRunning || progress.printBuildSummary(plan),
    },
  });
  const starter: PlanStarter = new PlanStarter(runtime);
  const persister: BuildPersister = new BuildPersister(runtime);
  const recording: RecordingFeature = createRecording({ ...runtime, markBuildUsed: () => persister.markUsed() });
  const { snapshots, recorder, workspaceChanges, updateBuildSummary: refreshBuild } = recording;
  const findUntestedChanges = (): Promise<unknown> => verification.findUntestedChanges();
  const headless: HeadlessFeature = createHeadless({ ...runtime, starter, refreshBuild, findUntestedChanges });
  const isPlanOnly = (): boolean => headless.planOnly.isEnabled;
  const gate: Gate = createGate({ ...runtime, isPlanOnly, recordBlockedCall });
  const getCapabilities = (): Promise<PlanningCapabilities> => gate.toolCallGate.getCapabilities();
  const buildDependencies = { ...runtime, snapshots, recorder };
  const verification = createVerification({ ...buildDependencies, workspaces: gate.workspaces });
  const undo = createUndo({ ...buildDependencies, findChangedTestsAndConfig: verification.findChangedTestsAndConfig });
  const exportDependencies = { ...runtime, refreshBuild };
  const review = createReview({
    ...runtime,
    workspaceChanges,
    enablePlanMode: (task, options) => starter.enablePlanMode(task, options),
    savePlan: () => saveCurrentPlan(exportDependencies),
    copyPlan: () => copyCurrentPlan(exportDependencies),
  });
  const requirePlan = (): void => headless.planOnly.expectPlan();
  const planning = createPlanning(
    { ...runtime, getCapabilities, isPlanOnly, requirePlan, refreshBuild, closeReview: review.close },
    starter,
  );
  const progress: ProgressFeature = createProgress({
    ...buildDependencies,
    undo,
    verification,
    stopPlanning: planning.stopPlanning,
  });
  const persistence = createPersistence(
    {
      ...exportDependencies,
      recoverBuild: progress.recoverInterruptedBuild,
      resumeBuild: progress.resumeBuild,
      inheritOperationLog: (parentPlan) => undo.handleTreeNavigation({ earlier: [], plan: parentPlan }),
    },
    persister,
  );
  const reports = createReports({
    ...runtime,
    refreshBuild,
    getShellAccess: async () => (await getCapabilities()).shell,
    getUnfinishedBuildNotice: persistence.getUnfinishedBuildNotice,
    listPersistedBuilds: persistence.listBuilds,
    adoptBuild: persistence.adoptBuild,
    openForReview: (file) => review.openPlanFile(file, {}),
  });
  const commit = createCommit(buildDependencies);
  const features = { commit, starter, planning, review, progress, undo, verification, persistence, reports, headless };
  return {
    ...features,
    runtime,
    gate,
    recording,
    completeCommand,
    runCommand: (argument, ctx) => runCommand(runtime, features, argument, ctx),
  };
}
