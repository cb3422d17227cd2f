import type { Plan } from "../../core/state/state.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { CommandContext } from "../runtime/session.ts";

export interface PersistenceDependencies extends Pick<Runtime, "session" | "plans" | "journal" | "dispatcher"> {
  /** Updates the build's changed files in the state. */
  refreshBuild(): Promise<unknown>;
  /** Recovers a tool call or a restore that was interrupted when Pi was killed. */
  recoverBuild(): Promise<void>;
  /** Starts a model turn on this session's build, or notifies the user of the reason that prevents the turn. */
  resumeBuild(ctx: CommandContext): Promise<void>;
  /** Copies the later operations of `parentPlan` into a fork, whose working tree still contains their changes. */
  inheritOperationLog(parentPlan: Plan): void;
}
