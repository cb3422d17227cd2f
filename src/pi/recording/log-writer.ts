import { randomBytes } from "node:crypto";
import { attributeChanges, type ObservedChange, type RecordingActivity } from "../../core/operations/attribution.ts";
import type { Operation } from "../../core/state/operation.ts";
import { findPlanById, hasBuild, type PlanWithBuild, type State } from "../../core/state/state.ts";
import { canonicalizeChangedFiles } from "../../fs/canonical-paths.ts";
import { formatFileError } from "../../snapshots/file-errors.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { RecordingDependencies } from "./dependencies.ts";

export const createOperationId = (): string => randomBytes(6).toString("hex");

export function findPlanWithBuild(state: State, planId: string): PlanWithBuild | undefined {
  const plan = findPlanById(state, planId);
  return hasBuild(plan) ? plan : undefined;
}

/** Appends to a plan's operation log. */
export class LogWriter {
  readonly #deps: RecordingDependencies;

  constructor(deps: RecordingDependencies) {
    this.#deps = deps;
  }

  getPlan(planId: string): PlanWithBuild | undefined {
    return findPlanWithBuild(this.#deps.plans.getState(), planId);
  }

  /** Attributes `changes` and logs the resulting operations. */
  logChanges(
    planId: string,
    { scope }: SnapshotService,
    changes: readonly Omit<ObservedChange, "planPath">[],
    activity: RecordingActivity,
  ): Operation[] {
    const { session } = this.#deps;
    const plan = this.getPlan(planId);
    if (!plan || session.isEnded) return [];
    const { cwd } = session.ctx;
    const located = canonicalizeChangedFiles(
      changes.map(({ path }) => ({ path: scope.toDisplayPath(path) })),
      cwd,
    );
    const observed = changes.map((change, index) => ({ ...change, planPath: located[index]?.path ?? change.path }));
    const operations = attributeChanges(observed, activity, plan, { cwd, createId: createOperationId });
    if (operations.length > 0) this.#deps.dispatcher.dispatchOrDefer({ type: "logged", planId, operations });
    return operations;
  }

  /** Logs that `error` prevented the detection of a call's changes. */
  logRecordingFailure(planId: string, error: unknown): void {
    const reason = `Some changes made by commands could not be recorded: ${formatFileError(error)}.`;
    const build = this.getPlan(planId)?.build;
    const isNewFailure =
      !build?.missed?.includes(reason) || (build.verification && !build.verification.unverifiedReason);
    if (isNewFailure) this.#deps.dispatcher.dispatchOrDefer({ type: "missed", planId, why: reason });
  }
}
