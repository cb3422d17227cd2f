import pLimit, { type LimitFunction } from "p-limit";
import { isUnrecordedChangeInBuild } from "../../core/operations/attribution.ts";
import { isSameState } from "../../core/state/operation.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import { canonicalizePath, toProjectPath } from "../../fs/canonical-paths.ts";
import { resolveSymlinks } from "../../fs/symlinks.ts";
import { formatFileError } from "../../snapshots/file-errors.ts";
import type { FileReadResult } from "../../snapshots/files.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { BackgroundRecorder } from "./background-recorder.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import type { LogWriter } from "./log-writer.ts";
import type { SnapshotRegistry } from "./snapshot-registry.ts";

interface WriteRecorderDependencies extends RecordingDependencies {
  readonly snapshots: SnapshotRegistry;
  readonly writer: LogWriter;
  readonly background: BackgroundRecorder;
}

/** Call with the absolute path when the tool starts. Returns the callback to run when it ends. */
type StartWrite = (file: string) => (succeeded: boolean) => Promise<void>;

/** The state that concurrent calls on one file share. */
interface ActiveWrite {
  last: FileReadResult;
  callCount: number;
  /** Logs the changes in read order, regardless of which blob is stored first. */
  readonly enqueue: LimitFunction;
}

/** Records `write` and `edit` calls by reading only the target file, without waiting for a project snapshot. */
export class WriteRecorder {
  readonly #deps: WriteRecorderDependencies;
  readonly #activeWrites = new Map<string, ActiveWrite>();

  constructor(deps: WriteRecorderDependencies) {
    this.#deps = deps;
  }

  get pathsInProgress(): Iterable<string> {
    return this.#activeWrites.keys();
  }

  async prepareWrite(plan: PlanWithBuild, call: string): Promise<StartWrite> {
    try {
      const snapshots = await this.#deps.snapshots.open(plan);
      return (file) => {
        const path = snapshots.scope.toRecordedPath(resolveSymlinks(file));
        return path
          ? this.#startWrite(plan.id, snapshots, path, call)
          : this.#startUnrecordedWrite(plan.id, file, "it is outside the recorded directory");
      };
    } catch (error) {
      return (file) => this.#startUnrecordedWrite(plan.id, file, formatFileError(error));
    }
  }

  #startWrite(planId: string, snapshots: SnapshotService, path: string, call: string): () => Promise<void> {
    const { writer, background, turn } = this.#deps;
    const write = this.#activeWrites.getOrInsertComputed(path, () => ({
      last: snapshots.readFileSync(path),
      callCount: 0,
      enqueue: pLimit(1),
    }));
    write.callCount++;
    return async () => {
      const [before, after] = [write.last, snapshots.readFileSync(path)];
      write.last = after;
      try {
        if (isSameState(before.state, after.state)) return;
        const stored = snapshots.storeWrittenBlobs(before, after);
        await write.enqueue(async () => {
          await stored;
          await background.recordFileChange(planId, snapshots, path, before.state);
          const activity = { kind: "write", call, writePaths: [], request: turn.getState().request } as const;
          const operations = writer.logChanges(
            planId,
            snapshots,
            [{ path, before: before.state, after: after.state }],
            activity,
          );
          void snapshots.enqueue(() => snapshots.retainOperationBlobs(operations));
        });
      } finally {
        if (--write.callCount === 0) this.#activeWrites.delete(path);
      }
    };
  }

  #startUnrecordedWrite(planId: string, file: string, reason: string): (succeeded: boolean) => Promise<void> {
    const { session, turn, writer, dispatcher } = this.#deps;
    return async (succeeded) => {
      const belongsToBuild = isUnrecordedChangeInBuild(writer.getPlan(planId), turn.getState().request);
      const { cwd } = session.ctx;
      const files = [{ path: canonicalizePath(file, cwd), at: toProjectPath(file, cwd), kind: "modified" } as const];
      if (succeeded && belongsToBuild) dispatcher.dispatchOrDefer({ type: "unlogged", planId, files, why: reason });
    };
  }
}
