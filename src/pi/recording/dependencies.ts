import type { Runtime } from "../runtime/runtime.ts";

export interface RecordingDependencies extends Pick<Runtime, "session" | "plans" | "turn" | "dispatcher"> {
  /** Renews the retention period of the persisted build, which must last as long as its snapshot store. */
  markBuildUsed(): void;
}
