import type { PlanOptions } from "../../core/plan-options.ts";
import type { EventOf } from "../../core/state/events.ts";
import type { State } from "../../core/state/state.ts";
import type { EntryContext } from "../../core/use-cases/enter-plan.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface HeadlessDependencies extends Pick<Runtime, "session" | "plans" | "turn" | "dispatcher"> {
  readonly starter: {
    readonly entryContext: EntryContext;
    createEvent(task: string, options?: PlanOptions): EventOf<"entered">;
    start(task: string, options: PlanOptions): Promise<void>;
  };
  /** Updates the build's changed files, and resolves to the resulting state. */
  refreshBuild(): Promise<State>;
  findUntestedChanges(): Promise<unknown>;
}
