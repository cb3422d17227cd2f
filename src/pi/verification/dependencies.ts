import type { WorkspaceAccess } from "../../core/verification/trials/workspace-access.ts";
import type { BuildLogDependencies } from "../recording/changes.ts";
import type { Runtime } from "../runtime/runtime.ts";

export interface VerificationDependencies
  extends BuildLogDependencies,
    Pick<Runtime, "turn" | "dialogs" | "messenger"> {
  readonly workspaces: WorkspaceAccess;
}
