import type { BuildLogDependencies } from "../recording/changes.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { UndoFeature } from "../undo/index.ts";
import type { VerificationFeature } from "../verification/index.ts";

export interface ProgressDependencies extends BuildLogDependencies, Pick<Runtime, "turn" | "dialogs" | "messenger"> {
  readonly undo: Pick<UndoFeature, "showDiff" | "undoTarget" | "undoDiffScope">;
  readonly verification: Pick<VerificationFeature, "runFinalChecks">;
  /** Closes the review of an amendment, and aborts the turn that was writing it. */
  stopPlanning(ctx: CommandContext): Promise<void>;
}
