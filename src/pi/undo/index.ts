import type { DiffScope } from "../../core/operations/differences.ts";
import type { UndoTarget } from "../../core/operations/undo-scope.ts";
import type { Plan, State } from "../../core/state/state.ts";
import type { UndoDependencies } from "./dependencies.ts";
import { type DiffRequest, showDiff } from "./diff.ts";
import { RevertQueue } from "./revert-queue.ts";
import { handleTreeNavigation } from "./tree-navigation.ts";
import { type RestoreOutcome, redoLastUndo, undoDiffScope, undoPath, undoTarget } from "./undo.ts";

export interface UndoFeature {
  showDiff(plan: Plan, request: DiffRequest): ReturnType<typeof showDiff>;
  undoTarget(target: UndoTarget, signal?: AbortSignal): Promise<RestoreOutcome>;
  undoDiffScope(diffScope: DiffScope): Promise<RestoreOutcome>;
  runUndoCommand(command: { readonly step?: number; readonly path?: string }): Promise<RestoreOutcome>;
  /** Call between two turns, when no tool call is in flight. */
  applyQueuedReverts(): Promise<void>;
  redoLastUndo(): Promise<RestoreOutcome>;
  handleTreeNavigation(previousState: State): void;
}

export function createUndo(deps: UndoDependencies): UndoFeature {
  const queue = new RevertQueue(deps);
  return {
    applyQueuedReverts: () => queue.applyAll(),
    showDiff: (plan, request) => showDiff(deps, queue, plan, request),
    undoTarget: (target, signal) => undoTarget(deps, target, signal),
    undoDiffScope: (diffScope) => undoDiffScope(deps, diffScope),
    runUndoCommand: ({ step, path }) =>
      path === undefined
        ? undoTarget(deps, step ? { kind: "from-step", step } : { kind: "build" })
        : undoPath(deps, path),
    redoLastUndo: () => redoLastUndo(deps),
    handleTreeNavigation: (previousState) => handleTreeNavigation(deps, previousState),
  };
}
