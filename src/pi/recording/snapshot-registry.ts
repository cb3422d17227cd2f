import { homedir } from "node:os";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { getLastBuiltPlan, type Plan } from "../../core/state/state.ts";
import { getDirectoryId } from "../../fs/directory-id.ts";
import { hasCommitRecord } from "../../snapshots/commit/transaction.ts";
import { InFlightRecord } from "../../snapshots/in-flight-record.ts";
import { SnapshotService } from "../../snapshots/index.ts";
import { SnapshotStore } from "../../snapshots/store.ts";
import type { RecordingDependencies } from "./dependencies.ts";

/** Opens one `SnapshotService` per plan, and saves its store name and root in the session. */
export class SnapshotRegistry {
  readonly #deps: RecordingDependencies;
  readonly #services = new Map<string, Promise<SnapshotService>>();

  constructor(deps: RecordingDependencies) {
    this.#deps = deps;
  }

  /** Rejects if git cannot be started, or `plan` was built in another directory. */
  async open(plan: Plan): Promise<SnapshotService> {
    const { session, plans, dispatcher, markBuildUsed } = this.#deps;
    const opening = this.#services.getOrInsertComputed(plan.id, () => this.#createService(plan));
    const snapshots = await opening.catch((error: unknown) => {
      this.#services.delete(plan.id);
      throw error;
    });
    snapshots.store.markUsed();
    markBuildUsed();
    const records = { store: snapshots.store.name, root: snapshots.scope.root };
    const state = plans.getState();
    const saved = [state.plan, getLastBuiltPlan(state)].find((each) => each?.id === plan.id);
    if (saved && saved.records?.root !== records.root && !session.isEnded)
      dispatcher.dispatch({ type: "recording", planId: plan.id, ...records, rootId: getDirectoryId(records.root) });
    return snapshots;
  }

  /** Returns whether Pi crashed during one of the plan's calls. Spawns no git process, to keep startup fast. */
  hasInterruptedCall({ records }: Plan): boolean {
    return (
      records !== undefined &&
      new InFlightRecord(new SnapshotStore(getAgentDir(), records.store)).findInterruptedCalls().length > 0
    );
  }

  hasInterruptedCommit({ records }: Plan): boolean {
    return records !== undefined && hasCommitRecord(new SnapshotStore(getAgentDir(), records.store));
  }

  #createService({ id, records }: Plan): Promise<SnapshotService> {
    const { session, plans } = this.#deps;
    // A service caches megabytes for a large project, and only the latest build's service is reused.
    for (const other of this.#services.keys())
      if (other !== getLastBuiltPlan(plans.getState())?.id) this.#services.delete(other);
    return SnapshotService.open({
      cwd: session.ctx.cwd,
      agentDir: getAgentDir(),
      homeDir: homedir(),
      store: records?.store ?? SnapshotStore.getNameForPlan(id),
      root: records?.root,
      rootId: records?.rootId,
      storesBlobs: session.settings.checkpoints,
    });
  }
}
