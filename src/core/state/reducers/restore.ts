// An undo, a redo or a revert saves two events: `restoring` before any file is written, then one with the result.

import type { EventOf } from "../events.ts";
import { findRelatedRevert } from "../log.ts";
import type { Operation } from "../operation.ts";
import {
  type Build,
  getFirstOpenStepNumber,
  isBuildActive,
  type Plan,
  type PlanPhaseState,
  type UndoneProgress,
} from "../state.ts";

export type RestoreEvent = EventOf<"restoring" | "undone" | "redone" | "unrestored">;

export function reduceRestoreEvent(plan: Plan, event: RestoreEvent, isNewest: boolean): Plan | undefined {
  if (event.type === "restoring")
    return { ...plan, restoring: { operation: event.operation, steps: event.steps, whole: event.whole } };
  const { restoring } = plan;
  if (!restoring) return undefined;
  if (event.type === "unrestored") return { ...plan, restoring: undefined };

  const failed = new Set(event.failed);
  const operation: Operation = {
    ...restoring.operation,
    changes: restoring.operation.changes.filter(({ path }) => !failed.has(path)),
    // Omitting `reverses` after a partial redo lets the user rerun it for the remaining files.
    reverses: failed.size === 0 ? restoring.operation.reverses : undefined,
  };
  const logged = { ...plan, restoring: undefined, log: [...plan.log, operation] };
  if (findRelatedRevert(logged.log, operation)) return markVerdictStale(logged, operation);
  if (event.type === "undone") return reopenSteps(logged, operation, restoring, event.failed, isNewest);
  const undone = plan.undone.find((each) => each.operation === operation.reverses);
  return undone ? restoreSteps(logged, undone, isNewest) : logged;
}

/** Adds the paths of `changes` to `changedSince`. The next `summarized` event corrects the list. */
function markVerdictStale(plan: Plan, { changes }: Operation): Plan {
  const verification = plan.build?.verification;
  if (!plan.build || !verification) return plan;
  const changedSince = [...new Set([...verification.changedSince, ...changes.map(({ path }) => path)])];
  return { ...plan, build: { ...plan.build, verification: { ...verification, changedSince } } };
}

function reopenSteps(
  plan: Plan,
  { id }: Operation,
  { steps: numbers, whole }: NonNullable<Plan["restoring"]>,
  unwrittenPaths: readonly string[],
  isNewest: boolean,
): Plan {
  if (!plan.build || (numbers.length === 0 && !whole)) return plan;
  const { steps, verification, ended } = plan.build;
  const reopened = new Map(steps.flatMap((step, index) => (numbers.includes(index + 1) ? [[index + 1, step]] : [])));
  const open = steps.map((step, index) =>
    reopened.has(index + 1) ? { ...step, status: "open" as const, note: undefined, reportedAt: undefined } : step,
  );
  const next = {
    ...plan,
    build: { ...plan.build, steps: open, verification: undefined },
    undone: [...plan.undone, { operation: id, steps: reopened, phase: plan.phase, verification, unwrittenPaths }],
  };
  // An undo neither disables the gate nor resumes a cancelled build.
  if (plan.phase === "planning" || plan.phase === "left") return next;
  return isNewest && !whole && !ended ? { ...next, phase: "building" } : { ...next, phase: "left", interrupted: true };
}

/** Restores the step progress in `undone`, except for steps that were reported after the undo. */
function restoreSteps(plan: Plan, undone: UndoneProgress, isNewest: boolean): Plan {
  if (!plan.build) return plan;
  const isUntouched = [...undone.steps.keys()].every((number) => plan.build?.steps[number - 1]?.status === "open");
  const steps = plan.build.steps.map((step, index) => (step.status === "open" && undone.steps.get(index + 1)) || step);
  const verification = plan.build.verification ?? (isUntouched ? undone.verification : undefined);
  const build: Build = { ...plan.build, steps, verification };
  const isPaused = plan.phase === "left" && plan.interrupted === true;
  const wasDone = undone.phase === "closed" || undone.phase === "finished";
  const isDone = wasDone && isUntouched && getFirstOpenStepNumber(build) === 0;
  if (isDone && (isBuildActive(plan) || isPaused)) return { ...plan, phase: "closed", build, interrupted: false };
  if (isPaused && isNewest && undone.phase === "building" && !build.ended)
    return { ...plan, phase: "building", build, interrupted: false };
  return { ...plan, ...({ phase: plan.phase, build } as PlanPhaseState) };
}
