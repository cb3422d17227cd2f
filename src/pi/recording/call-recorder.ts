import { Type } from "typebox";
import { Value } from "typebox/value";
import { getAttributedRequest } from "../../core/operations/attribution.ts";
import { addDroppedStashContent } from "../../core/operations/displaced-lines.ts";
import type { PathPattern } from "../../core/operations/path-patterns.ts";
import type { WriteSet } from "../../core/operations/write-set.ts";
import { getLatestStatesSince } from "../../core/state/log.ts";
import type { PlanWithBuild } from "../../core/state/state.ts";
import type { UserRequest } from "../../core/state/turn.ts";
import { formatCoverageWarnings } from "../../snapshots/compare.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { FreshSnapshot, Snapshot } from "../../snapshots/snapshot.ts";
import { addTimingEvidence, type CallTimes } from "../../snapshots/timing.ts";
import type { BackgroundRecorder } from "./background-recorder.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import type { LogWriter } from "./log-writer.ts";
import { getTrackedPatterns, toRecordedPatterns } from "./recorded-paths.ts";
import type { SnapshotRegistry } from "./snapshot-registry.ts";

interface CallRecorderDependencies extends RecordingDependencies {
  readonly snapshots: SnapshotRegistry;
  readonly writer: LogWriter;
  readonly background: BackgroundRecorder;
  getPathsBeingWritten(): Iterable<string>;
}

interface RecordedCall extends WriteSet {
  readonly label: string;
  /** When the tool started executing, if known. */
  startedAt?: number;
}

/** The period from a snapshot to the end of a call. Concurrent calls share one interval. */
interface RecordingInterval {
  readonly planId: string;
  readonly snapshots: SnapshotService;
  readonly snapshot: Snapshot;
  readonly takenAt: number;
  /** The log length when `snapshot` was taken. */
  readonly position: number;
  readonly calls: Map<string, RecordedCall>;
}

/** The data that the next process needs to close an interval that a crash interrupted. */
const IN_FLIGHT_RECORD = Type.Object({
  snapshot: Type.String(),
  takenAt: Type.Number(),
  position: Type.Integer(),
  request: Type.Optional(Type.Object({ words: Type.String(), id: Type.Optional(Type.String()) })),
  calls: Type.Array(
    Type.Object({
      label: Type.String(),
      appliesStash: Type.Optional(Type.Boolean()),
      names: Type.Immutable(Type.Array(Type.Object({ path: Type.String(), fileOnly: Type.Optional(Type.Boolean()) }))),
    }),
  ),
});

/** Records a call that may write any file, by comparing snapshots before and after it. */
export class CallRecorder {
  readonly #deps: CallRecorderDependencies;
  #interval?: RecordingInterval;
  /** The warnings of the latest call's snapshot. Undefined until this process has recorded a call. */
  coverageWarnings?: readonly string[];

  constructor(deps: CallRecorderDependencies) {
    this.#deps = deps;
  }

  get isRunning(): boolean {
    return this.#interval !== undefined;
  }

  /** Never rejects, because a recording failure must not fail the tool call. */
  async beginCall(plan: PlanWithBuild, id: string, label: string, writeSet: WriteSet): Promise<void> {
    const { session, writer } = this.#deps;
    try {
      const snapshots = await this.#deps.snapshots.open(plan);
      const names = toRecordedPatterns(writeSet.names, snapshots.scope, session.ctx.cwd);
      await snapshots.enqueue(async () => {
        const openInterval = this.#interval;
        const interval = openInterval
          ? { ...openInterval, snapshot: await snapshots.extendSnapshot(openInterval.snapshot, names) }
          : await this.#openInterval(plan, snapshots, names);
        interval.calls.set(id, { ...writeSet, label, names });
        this.#interval = interval;
        await this.#writeInFlightRecord(interval);
      });
    } catch (error) {
      writer.logRecordingFailure(plan.id, error);
    }
  }

  /** Records the start time of call `id`, which other extensions' dialogs can delay after `beginCall`. */
  markStarted(id: string): void {
    const call = this.#interval?.calls.get(id);
    if (call) call.startedAt = Date.now();
  }

  async endCall(id: string): Promise<void> {
    if (!this.#interval?.calls.has(id)) return;
    const { planId, snapshots } = this.#interval;
    try {
      await snapshots.enqueue(() => this.#closeInterval(id));
    } catch (error) {
      this.#deps.writer.logRecordingFailure(planId, error);
      this.discardCall(id);
    }
  }

  /** Discards the blocked call `id`, which changed nothing. Without `id`, discards all pending calls. */
  discardCall(id?: string): void {
    const interval = this.#interval;
    if (id === undefined) interval?.calls.clear();
    else interval?.calls.delete(id);
    if (!interval || interval.calls.size > 0 || this.#deps.session.isEnded) return;
    this.#interval = undefined;
    interval.snapshots.inFlightRecord.remove();
  }

  /** Logs the changes of calls that were running when Pi crashed. */
  async recoverInterruptedCalls(plan: PlanWithBuild, snapshots: SnapshotService): Promise<void> {
    for (const { record: note, exitTime: time, discard } of snapshots.inFlightRecord.findInterruptedCalls()) {
      try {
        if (!Value.Check(IN_FLIGHT_RECORD, note))
          throw new Error("Pi exited during a tool call, and the call's record is damaged");
        const calls = new Map(note.calls.map((call, index) => [String(index), call]));
        const interval = {
          ...note,
          planId: plan.id,
          snapshots,
          snapshot: await snapshots.loadSnapshot(note.snapshot),
          calls,
        };
        await this.#logChanges(interval, note.request, { exitedAt: time });
      } catch (error) {
        this.#deps.writer.logRecordingFailure(plan.id, error);
      }
      discard();
    }
  }

  async #openInterval(
    plan: PlanWithBuild,
    snapshots: SnapshotService,
    writePaths: readonly PathPattern[],
  ): Promise<RecordingInterval> {
    const { session, writer, background } = this.#deps;
    const current = writer.getPlan(plan.id) ?? plan;
    const snapshot = await snapshots.takeSnapshot({
      writePaths,
      trackedPaths: getTrackedPatterns(current, snapshots.scope, session.ctx.cwd),
    });
    await background
      .recordProjectChanges(plan.id, snapshots, snapshot)
      .catch((error: unknown) => writer.logRecordingFailure(plan.id, error));
    return {
      planId: plan.id,
      snapshots,
      snapshot,
      takenAt: Date.now(),
      position: current.log.length,
      calls: new Map(),
    };
  }

  async #closeInterval(id: string): Promise<void> {
    const { writer, dispatcher } = this.#deps;
    const interval = this.#interval;
    const call = interval?.calls.get(id);
    if (!interval || !call) return;
    const { planId, snapshots, takenAt } = interval;
    const position = writer.getPlan(planId)?.log.length ?? 0;
    const startedAt = Math.min(...[...interval.calls.values()].map((each) => each.startedAt ?? takenAt));
    const snapshot = await this.#logChanges(interval, getAttributedRequest(this.#deps.turn.getState()), { startedAt });
    if (call.delegates)
      dispatcher.dispatchOrDefer({
        type: "handedOn",
        planId,
        call: call.label,
        snapshot: await snapshots.saveSnapshot(snapshot),
      });
    this.#interval = { ...interval, snapshot, position };
    this.discardCall(id);
    if (this.#interval) await this.#writeInFlightRecord(this.#interval);
  }

  /** Resolves to the snapshot that ends `interval`. */
  async #logChanges(
    interval: RecordingInterval,
    request: UserRequest | undefined,
    times: Omit<CallTimes, "takenAt">,
  ): Promise<FreshSnapshot> {
    const { session, writer, getPathsBeingWritten } = this.#deps;
    const { planId, snapshots, snapshot: baseline, takenAt } = interval;
    const plan = writer.getPlan(planId);
    const calls = [...interval.calls.values()];
    const names = calls.flatMap((call) => call.names);
    const trackedPaths = plan ? getTrackedPatterns(plan, snapshots.scope, session.ctx.cwd) : [];
    const contended = [...getPathsBeingWritten()];
    const current = await snapshots.takeSnapshot({ writePaths: names, trackedPaths, baseline });
    const loggedStates = getLatestStatesSince(plan?.log ?? [], interval.position);
    const detected = await snapshots.findChanges(
      baseline,
      current,
      loggedStates,
      calls.some(({ appliesStash }) => appliesStash),
    );

    // Exclude files of concurrent `write` and `edit` calls, which `WriteRecorder` logs.
    const concurrentlyLoggedPaths = getLatestStatesSince(
      writer.getPlan(planId)?.log ?? [],
      plan?.log.length ?? 0,
    ).keys();
    const written = new Set([...contended, ...getPathsBeingWritten(), ...concurrentlyLoggedPaths]);
    const timedChanges = addTimingEvidence(
      detected.changes.filter(({ path }) => !written.has(path)),
      snapshots.scope.root,
      { ...times, takenAt },
    );
    const changes = await addDroppedStashContent(timedChanges, detected.droppedStashes, plan?.log ?? [], snapshots);
    const call = calls.map(({ label }) => label).join(", ");
    await snapshots.retainOperationBlobs(
      writer.logChanges(planId, snapshots, changes, { ...detected, kind: "call", call, writePaths: names, request }),
    );
    this.coverageWarnings = formatCoverageWarnings(current, (path) => snapshots.scope.toDisplayPath(path));
    return current;
  }

  /** Ignores failures: the record is only needed after a crash. */
  async #writeInFlightRecord({ snapshots, snapshot, takenAt, position, calls }: RecordingInterval): Promise<void> {
    const request = getAttributedRequest(this.#deps.turn.getState());
    try {
      const note = {
        snapshot: await snapshots.saveSnapshot(snapshot),
        takenAt,
        position,
        request,
        calls: [...calls.values()],
      };
      snapshots.inFlightRecord.write(note satisfies Type.Static<typeof IN_FLIGHT_RECORD>);
    } catch {
      snapshots.inFlightRecord.remove();
    }
  }
}
