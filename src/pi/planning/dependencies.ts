import type { PlanningCapabilities } from "../../core/prompts/capabilities.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface PlanningDependencies extends Pick<Runtime, "session" | "plans" | "turn" | "loadUi"> {
  readonly dispatcher: Pick<Runtime["dispatcher"], "dispatch" | "waitForEffects">;
  readonly dialogs: Pick<Runtime["dialogs"], "show">;
  readonly messenger: Pick<Runtime["messenger"], "formatNotification">;
  getCapabilities(): Promise<PlanningCapabilities>;
  /** Returns whether the gate stays enabled for the rest of this run. */
  isPlanOnly(): boolean;
  /** Marks a non-interactive run as one that must end with a submitted plan. */
  requirePlan(): void;
  closeReview(): void;
  /** Updates the build's list of changed files. */
  refreshBuild(): Promise<unknown>;
}
