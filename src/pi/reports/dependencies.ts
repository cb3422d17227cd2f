import type { ShellAccess } from "../../core/gate/decision.ts";
import type { PersistedBuildEntry } from "../../core/report/persisted-builds.ts";
import type { State } from "../../core/state/state.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface ReportsDependencies extends Pick<Runtime, "session" | "plans" | "dialogs" | "loadUi"> {
  getShellAccess(): Promise<ShellAccess>;
  /** Updates the build's changed files, and resolves to the resulting state. */
  refreshBuild(): Promise<State>;
  /** Resolves to the notice about another session's build that `/plan resume` would adopt. */
  getUnfinishedBuildNotice(): Promise<string | undefined>;
  listPersistedBuilds(): Promise<PersistedBuildEntry[]>;
  adoptBuild(build: PersistedBuildEntry): Promise<void>;
  openForReview(file: string): Promise<void>;
}
