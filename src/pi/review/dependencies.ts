import type { PlanOptions } from "../../core/plan-options.ts";
import type { Label } from "../../core/report/labels.ts";
import type { FileChangeSet } from "../../core/state/changes.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface ReviewDependencies extends Pick<Runtime, "session" | "plans" | "turn" | "loadUi"> {
  readonly dispatcher: Pick<Runtime["dispatcher"], "dispatch" | "waitForEffects">;
  readonly dialogs: Pick<Runtime["dialogs"], "show" | "waitForTypingPause">;
  readonly messenger: Pick<Runtime["messenger"], "formatNotification" | "hasQueuedDecision">;
  /** Enters plan mode for a plan that is opened from a file. Returns an error message on failure. */
  enablePlanMode(task: string, options: PlanOptions): string | undefined;
  savePlan(): Promise<Label>;
  copyPlan(): Promise<Label>;
  readonly workspaceChanges: {
    /** Returns the files that changed, by any author, since the baseline snapshot at the start of planning. */
    readChanges(): Promise<FileChangeSet>;
    waitForBaseline(): Promise<void>;
  };
}
