import { type DiffScope, getChangesInDiffScope } from "../../core/operations/differences.ts";
import { proposeRestoreToEntry } from "../../core/operations/tree-navigation.ts";
import {
  createRestoreOperation,
  proposePathUndo,
  proposeRedo,
  proposeUndo,
  type RestoreProposal,
} from "../../core/operations/undo.ts";
import {
  getInvalidUndoTargetReason,
  getSnapshotsUnavailableReason,
  getUndoScope,
  type UndoTarget,
} from "../../core/operations/undo-scope.ts";
import {
  formatNothingToRestore,
  formatRestoreReport,
  formatUndoTitle,
  getDefaultSelection,
  getSkippedFiles,
  type UndoPreview,
} from "../../core/report/undo-messages.ts";
import { findLastRevert, findLastUndo } from "../../core/state/log.ts";
import { isSameState, type Operation } from "../../core/state/operation.ts";
import { findResumablePlan } from "../../core/state/reducer.ts";
import { getLastBuiltPlan, type Plan, type State } from "../../core/state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../../core/text.ts";
import { formatFileError } from "../../snapshots/file-errors.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { updateBuildSummary, withCurrentLog } from "../recording/changes.ts";
import { createOperationId } from "../recording/log-writer.ts";
import { toRecordedPatterns } from "../recording/recorded-paths.ts";
import type { DialogRequest } from "../runtime/dialogs/queue.ts";
import type { UndoDependencies } from "./dependencies.ts";
import { executeRestore } from "./restore.ts";
import { selectFilesToRestore } from "./undo-dialog.ts";

interface RestoreRequest {
  readonly kind: "undo" | "redo";
  readonly title: string;
  /** Resolves to a message for the user if there is no proposal. */
  propose(plan: Plan, snapshots: SnapshotService): Promise<(RestoreProposal & Pick<Operation, "reverses">) | string>;
  readonly whole?: boolean;
  readonly followsTree?: boolean;
  /** The dialog closes when this returns false. */
  readonly isValid?: DialogRequest["isValid"];
  /** The signal of the blocked turn, in step-by-step approval. If undefined, Pi must be idle. */
  readonly signal?: AbortSignal;
}

/** For `unchanged`, the user has already been notified of the reason. */
export type RestoreOutcome = "written" | "declined" | "unchanged";

export function undoTarget(deps: UndoDependencies, target: UndoTarget, signal?: AbortSignal): Promise<RestoreOutcome> {
  return runRestoreRequest(deps, {
    kind: "undo",
    title: formatUndoTitle(target),
    whole: target.kind === "build",
    signal,
    propose: async (plan, snapshots) =>
      getInvalidUndoTargetReason(plan, target) ?? proposeUndo(plan, getUndoScope(plan, target), snapshots),
  });
}

export function undoDiffScope(deps: UndoDependencies, diffScope: DiffScope): Promise<RestoreOutcome> {
  if (diffScope.kind !== "unsure")
    return undoTarget(deps, diffScope.kind === "build" ? diffScope : { kind: "part", segment: diffScope });
  const unsure = getChangesInDiffScope(getLastBuiltPlan(deps.plans.getState())?.log ?? [], diffScope);
  return undoTarget(deps, { kind: "operations", ids: unsure.map(({ operation }) => operation.id) });
}

/** Restores the files to the session tree entry at which the log had `logLength` operations. */
export function restoreToTreeEntry(deps: UndoDependencies, logLength: number): Promise<RestoreOutcome> {
  const getStateKey = (state: State): string =>
    `${getLastBuiltPlan(state)?.log.length} ${state.plan?.id} ${state.plan?.submissions}`;
  const initialKey = getStateKey(deps.plans.getState());
  return runRestoreRequest(deps, {
    kind: "undo",
    title: "Restore the files to this point in the session?",
    // The dialog is unrequested, so it must not block later dialogs if an RPC client never answers.
    isValid: (state) => getStateKey(state) === initialKey,
    followsTree: true,
    propose: (plan, snapshots) => proposeRestoreToEntry(plan.log, logLength, snapshots),
  });
}

/** `inputPath` is the path as the user typed it. */
export function undoPath(deps: UndoDependencies, inputPath: string): Promise<RestoreOutcome> {
  return runRestoreRequest(deps, {
    kind: "undo",
    title: `Undo the build's changes to ${formatSingleLine(inputPath, 80)}?`,
    async propose(plan, snapshots) {
      const spellings = [inputPath, inputPath.replace(/^@/, "")].map((path) => ({ path }));
      const targets = toRecordedPatterns(spellings, snapshots.scope, deps.session.ctx.cwd).map(
        ({ path }) => ({ kind: "path", path }) as const,
      );
      const target = targets.find((each) => getInvalidUndoTargetReason(plan, each) === undefined);
      return target
        ? proposePathUndo(plan, target.path, snapshots)
        : `"${formatSingleLine(inputPath, 80)}" is not a step number, or a file or directory that the build has changed.\nUsage: /plan undo [N|PATH]. Run /plan diff to list the changed files.`;
    },
  });
}

export function redoLastUndo(deps: UndoDependencies): Promise<RestoreOutcome> {
  return runRestoreRequest(deps, {
    kind: "redo",
    title: "Redo the changes that the last undo removed?",
    async propose(plan, snapshots) {
      const undone = findLastUndo(plan.log);
      return undone
        ? { ...(await proposeRedo(plan, undone, snapshots)), reverses: undone.id }
        : `There is no undo to redo.${findLastRevert(plan.log) ? " To undo the last revert, press z in /plan diff." : ""}`;
    },
  });
}

async function runRestoreRequest(deps: UndoDependencies, request: RestoreRequest): Promise<RestoreOutcome> {
  const { session, plans } = deps;
  const { kind, title, whole, followsTree, signal, isValid } = request;
  const rejectRequest = (reason: string): RestoreOutcome => {
    session.notify(reason, "warning");
    return "unchanged";
  };
  const built = getLastBuiltPlan(plans.getState());
  const unavailableReason = getSnapshotsUnavailableReason(built, session.settings);
  if (!built || unavailableReason) return rejectRequest(unavailableReason ?? "");

  const prepared = await withCurrentLog(deps, built, async (plan, snapshots) => {
    const proposal = await request.propose(plan, snapshots);
    return typeof proposal === "string"
      ? proposal
      : { plan, snapshots, proposal, preview: await createPreview(proposal, plan, snapshots, whole) };
  }).catch((error: unknown) => `The files cannot be restored: ${formatFileError(error)}. No file was changed.`);
  if (typeof prepared === "string") return rejectRequest(prepared);
  const { plan, snapshots, proposal, preview } = prepared;
  const isAlreadyRestored =
    proposal.candidates.length > 0 && preview.candidates.length + preview.skippedFiles.length === 0;
  // Only the terminal's checklist lets the user select more files.
  const choiceCount = session.ctx.mode === "tui" ? preview.candidates.length : getDefaultSelection(preview).size;
  if (choiceCount === 0 && !isAlreadyRestored)
    return rejectRequest(formatNothingToRestore(`to ${kind}`, getSkippedFiles(preview, new Set())));

  const selectedPaths = await selectFilesToRestore(
    deps,
    { signal, isValid, blocksTurn: signal !== undefined },
    title,
    preview,
  );
  if (!selectedPaths) return "declined";
  const isBusy = !signal && !session.ctx.isIdle();
  if (isBusy || getLastBuiltPlan(plans.getState())?.log.length !== plan.log.length)
    return rejectRequest(
      "The build continued while the dialog was open, so no file was changed. Run the command again.",
    );

  const toDisplayPath = (path: string): string => snapshots.scope.toDisplayPath(path);
  const paths = proposal.candidates.flatMap(({ path, before, after }) =>
    selectedPaths.has(toDisplayPath(path)) || isSameState(before, after) ? path : [],
  );
  // A redo with deselected files is not marked complete, so it can be repeated for those files.
  const reverses = paths.length === proposal.candidates.length ? proposal.reverses : undefined;
  const operation = {
    ...createRestoreOperation(createOperationId(), kind, proposal, new Set(paths)),
    reverses,
    followsTree,
  };
  const skipped = getSkippedFiles(preview, selectedPaths, kind === "undo" && !followsTree);
  const failures = await snapshots.enqueue(() =>
    executeRestore(deps, plan, snapshots, { operation, steps: proposal.steps, whole }, skipped),
  );
  if (!failures) return "unchanged";
  await updateBuildSummary(deps, plan.id);

  const failed = failures.map(({ path, reason }) => ({ path: toDisplayPath(path), reason }));
  const written = preview.candidates.filter(
    ({ path }) => selectedPaths.has(path) && !failed.some((each) => each.path === path),
  );
  const hint = joinNonEmpty(" ", [
    formatNextStepHint(kind, written.length > 0, failed.length > 0),
    // After a full undo, no progress widget shows the resume hint.
    whole &&
      failed.length === 0 &&
      findResumablePlan(plans.getState())?.id === plan.id &&
      "Run /plan resume to build the plan again.",
  ]);
  session.notify(formatRestoreReport(written, skipped, failed, hint), failed.length > 0 ? "warning" : "info");
  return written.length > 0 ? "written" : "unchanged";
}

function formatNextStepHint(kind: RestoreRequest["kind"], hasWritten: boolean, hasFailed: boolean): string {
  if (!hasFailed) return kind === "undo" ? "Run /plan redo to reverse this undo." : "The redo is complete.";
  if (!hasWritten) return "Nothing has changed.";
  return kind === "undo"
    ? "Run the same command to retry the remaining files, or /plan redo to reverse this undo."
    : "Run /plan redo to retry the remaining files.";
}

/** Converts `proposal` for display: uses display paths, adds line counts, and omits no-op candidates. */
async function createPreview(
  proposal: RestoreProposal,
  { build }: Plan,
  snapshots: SnapshotService,
  isFullUndo?: boolean,
): Promise<UndoPreview> {
  const withDisplayPath = <File extends { readonly path: string }>(file: File): File => ({
    ...file,
    path: snapshots.scope.toDisplayPath(file.path),
  });
  const candidates = proposal.candidates.filter(({ before, after }) => !isSameState(before, after));
  const lines = new Map(
    (await snapshots.computeFileDiffs(candidates, "counts")).map((file) => [file.path, file.lines]),
  );
  const unlogged = isFullUndo || proposal.steps.length > 0 ? (build?.unlogged ?? []) : [];
  return {
    ...proposal,
    candidates: candidates
      .map(withDisplayPath)
      .map((candidate) => ({ ...candidate, lines: lines.get(candidate.path) })),
    skippedFiles: [
      ...proposal.skippedFiles.map(withDisplayPath),
      ...unlogged.map(({ path, at = path, why }) => ({ path: at, reason: why })),
    ],
  };
}
