// Selects the operations that an undo reverts and the steps that it reopens.

import type { Settings } from "../settings.ts";
import {
  type BuildSegment,
  getActiveBuildChanges,
  getBuildOperations,
  isInSegment,
  type OperationLog,
} from "../state/log.ts";
import type { Operation } from "../state/operation.ts";
import type { Build, Plan } from "../state/state.ts";

export type UndoTarget =
  | { readonly kind: "build" }
  /** `step` and all later work. */
  | { readonly kind: "from-step"; readonly step: number }
  | { readonly kind: "part"; readonly segment: BuildSegment }
  /** A file or directory, relative to the recording root. */
  | { readonly kind: "path"; readonly path: string }
  | { readonly kind: "operations"; readonly ids: readonly string[] };

export interface UndoScope {
  readonly operations: ReadonlySet<Operation>;
  coversPath(path: string): boolean;
  /** Set if the user named the path explicitly. */
  readonly includesUnattributed: boolean;
  readonly steps: readonly number[];
}

/** Returns the reason why diff and undo are unavailable, or undefined if they are available. */
export function getSnapshotsUnavailableReason(
  plan: Plan | undefined,
  settings: Pick<Settings, "checkpoints">,
): string | undefined {
  if (!plan) return "Nothing has been built in this session yet.";
  return settings.checkpoints
    ? undefined
    : "The setting plan.checkpoints is false, so no copies of files are stored. Enable it to use diff and undo.";
}

export function getInvalidUndoTargetReason(plan: Plan, target: UndoTarget): string | undefined {
  const stepCount = plan.build?.steps.length ?? 0;
  if (target.kind === "from-step" && target.step > stepCount)
    return `There is no step ${target.step}: ${stepCount > 0 ? `the steps are numbered 1 to ${stepCount}` : "no steps are tracked"}.`;
  if (target.kind !== "path") return undefined;
  const { own, unsure } = getActiveBuildChanges(plan.log);
  const { coversPath } = getUndoScope(plan, target);
  return [...own, ...unsure].some(({ path }) => coversPath(path))
    ? undefined
    : `The build has not changed ${target.path}. Run /plan diff to list the changed files.`;
}

export function getUndoScope({ log, build }: Plan, target: UndoTarget): UndoScope {
  const all = getBuildOperations(log);
  const createScope = (operations: OperationLog, steps: Iterable<number> = []): UndoScope => ({
    operations: new Set(operations),
    coversPath: () => true,
    includesUnattributed: false,
    steps: [...new Set(steps)].filter((step) => wasReported(build, step)).sort((a, b) => a - b),
  });
  const stepNumbers = build?.steps.map((_, index) => index + 1) ?? [];
  switch (target.kind) {
    case "build":
      return createScope(all, stepNumbers);
    case "operations":
      return createScope(all.filter(({ id }) => target.ids.includes(id)));
    case "part": {
      const { segment } = target;
      return createScope(
        all.filter((operation) => isInSegment(operation, segment)),
        segment.kind === "step" ? [segment.step] : [],
      );
    }
    case "path": {
      const coversPath = (path: string): boolean => `${path}/`.startsWith(`${target.path}/`);
      return { ...createScope(all), coversPath, includesUnattributed: true };
    }
    case "from-step": {
      const { isLater, isLaterStep } = createLaterStepPredicates(target.step, log, build);
      const operations = all.filter(isLater);
      const reworked = operations.flatMap(({ kind, step, request }) =>
        kind === "model" && step && !request ? step : [],
      );
      return createScope(operations, [...stepNumbers.filter(isLaterStep), ...reworked]);
    }
  }
}

/** A step that was already checked in the plan's text was never built, so an undo does not reopen it. */
function wasReported(build: Build | undefined, stepNumber: number): boolean {
  const step = build?.steps[stepNumber - 1];
  return step?.status === "started" || step?.reportedAt !== undefined;
}

/**
 * Steps may be built out of order. A higher-numbered step is later unless it ended before `stepNumber` started. An
 * operation of a lower-numbered step is later only if it was logged after `stepNumber` ended.
 */
function createLaterStepPredicates(
  stepNumber: number,
  log: OperationLog,
  build: Build | undefined,
): { isLater(operation: Operation): boolean; isLaterStep(step: number): boolean } {
  const getEndIndex = (step: number): number => build?.steps[step - 1]?.reportedAt ?? Number.POSITIVE_INFINITY;
  const logIndexes = new Map(log.map((operation, logIndex) => [operation, logIndex]));
  const first = log.findIndex((operation) => isInSegment(operation, { kind: "step", step: stepNumber }));
  const start = first >= 0 ? first : getEndIndex(stepNumber) - 0.5;
  const isLaterStep = (step: number): boolean =>
    step === stepNumber || (step > stepNumber && getEndIndex(step) > start);
  return {
    isLaterStep,
    isLater(operation) {
      const logIndex = logIndexes.get(operation) ?? 0;
      if (!operation.step || operation.request) return logIndex > start;
      return isLaterStep(operation.step) || logIndex >= getEndIndex(stepNumber);
    },
  };
}
