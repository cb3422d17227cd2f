import type { State } from "../../core/state/state.ts";
import { type BuildLogDependencies, updateBuildSummary } from "./changes.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import { ChangeRecorder } from "./recorder.ts";
import { SnapshotRegistry } from "./snapshot-registry.ts";
import { WorkspaceChangeTracker } from "./workspace-changes.ts";

export { createLegacySnapshotReader } from "./legacy-snapshots.ts";

export interface RecordingFeature extends Pick<BuildLogDependencies, "snapshots" | "recorder"> {
  readonly workspaceChanges: WorkspaceChangeTracker;
  /** Recomputes the latest build's change summary, and resolves to the resulting state. */
  updateBuildSummary(): Promise<State>;
}

export function createRecording(deps: RecordingDependencies): RecordingFeature {
  const snapshots = new SnapshotRegistry(deps);
  const recorder = new ChangeRecorder(deps, snapshots);
  return {
    snapshots,
    recorder,
    workspaceChanges: new WorkspaceChangeTracker(deps, snapshots),
    updateBuildSummary: () => updateBuildSummary({ ...deps, snapshots, recorder }),
  };
}
