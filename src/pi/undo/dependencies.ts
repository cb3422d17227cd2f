import type { FileDiff } from "../../core/state/changes.ts";
import type { Plan } from "../../core/state/state.ts";
import type { BuildLogDependencies } from "../recording/changes.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface UndoDependencies extends BuildLogDependencies, Pick<Runtime, "turn" | "dialogs" | "loadUi"> {
  /** Returns the baseline tests and check configuration that the build changed, keyed by display path. */
  findChangedTestsAndConfig(plan: Plan): Promise<ReadonlyMap<string, FileDiff["verificationRole"]>>;
}
