import { getLatestStatesSince } from "../../core/state/log.ts";
import { type FileState, isSameState } from "../../core/state/operation.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { FreshSnapshot } from "../../snapshots/snapshot.ts";
import type { LogWriter } from "./log-writer.ts";

/** Records the files that change between tool calls, after a call has delegated a background task. */
export class BackgroundRecorder {
  readonly #writer: LogWriter;

  constructor(writer: LogWriter) {
    this.#writer = writer;
  }

  /** `current` must have been taken while no call was running. */
  async recordProjectChanges(planId: string, snapshots: SnapshotService, current: FreshSnapshot): Promise<void> {
    const plan = this.#writer.getPlan(planId);
    const delegation = plan?.build.handedOn;
    if (!plan || !delegation || plan.build.ended) return;
    const loggedStates = getLatestStatesSince(plan.log, delegation.position);
    const { changes } = await snapshots.findChanges(
      await snapshots.loadSnapshot(delegation.snapshot),
      current,
      loggedStates,
      false,
    );
    await snapshots.retainOperationBlobs(
      this.#writer.logChanges(planId, snapshots, changes, {
        kind: "background",
        call: delegation.call,
        writePaths: [],
      }),
    );
  }

  /** Records a background change to `path`, which is about to be written and has the state `after`. */
  async recordFileChange(planId: string, snapshots: SnapshotService, path: string, after: FileState): Promise<void> {
    const plan = this.#writer.getPlan(planId);
    const delegation = plan?.build.handedOn;
    if (!plan || !delegation) return;
    try {
      const before =
        getLatestStatesSince(plan.log, delegation.position).get(path) ??
        (await snapshots.readSnapshotState(await snapshots.loadSnapshot(delegation.snapshot), path));
      if (!before || before.kind === "unseen" || isSameState(before, after)) return;
      this.#writer.logChanges(planId, snapshots, [{ path, before, after }], {
        kind: "background",
        call: delegation.call,
        writePaths: [],
      });
    } catch (error) {
      this.#writer.logRecordingFailure(planId, error);
    }
  }
}
