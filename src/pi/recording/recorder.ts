import { randomUUID } from "node:crypto";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { getRecordedPlan } from "../../core/operations/attribution.ts";
import type { WriteSet } from "../../core/operations/write-set.ts";
import { isBuildActive, type PlanWithBuild } from "../../core/state/state.ts";
import { formatToolCall, isFileWriteTool } from "../../core/tools.ts";
import { resolvePath } from "../../fs/canonical-paths.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import type { FreshSnapshot } from "../../snapshots/snapshot.ts";
import { guardToolInput } from "../runtime/tool-input-guard.ts";
import { BackgroundRecorder } from "./background-recorder.ts";
import { CallRecorder } from "./call-recorder.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import { LogWriter } from "./log-writer.ts";
import { getTrackedPatterns } from "./recorded-paths.ts";
import type { SnapshotRegistry } from "./snapshot-registry.ts";
import { watchExternalWorktrees } from "./worktree-watcher.ts";
import { WriteRecorder } from "./write-recorder.ts";

const HOME_DIRECTORY_NOTICE =
  "pi-plan does not record your whole home directory. Diff and undo cover the files that the plan or a tool call names";

/** Records the file changes of each tool call after approval. */
export class ChangeRecorder {
  readonly #deps: RecordingDependencies;
  readonly #snapshots: SnapshotRegistry;
  readonly #writer: LogWriter;
  readonly #background: BackgroundRecorder;
  readonly #writes: WriteRecorder;
  readonly #calls: CallRecorder;
  /** The callback to run when each pending call ends, by call id. */
  readonly #endCallbacks = new Map<string, (succeeded: boolean) => Promise<void>>();
  #activeSnapshots?: SnapshotService;
  #hasShownHomeNotice = false;

  constructor(deps: RecordingDependencies, snapshots: SnapshotRegistry) {
    this.#deps = deps;
    this.#snapshots = snapshots;
    const writer = new LogWriter(deps);
    this.#writer = writer;
    this.#background = new BackgroundRecorder(writer);
    const recorderDependencies = { ...deps, snapshots, writer, background: this.#background };
    this.#writes = new WriteRecorder(recorderDependencies);
    this.#calls = new CallRecorder({
      ...recorderDependencies,
      getPathsBeingWritten: () => this.#writes.pathsInProgress,
    });
  }

  get coverageWarnings(): readonly string[] | undefined {
    return this.#calls.coverageWarnings;
  }

  /** Performs the slow initial scan while the model generates its reply. */
  async prepareSnapshots(): Promise<void> {
    const plan = getRecordedPlan(this.#deps.plans.getState());
    if (!isBuildActive(plan)) return;
    try {
      const snapshots = await this.#openSnapshots(plan);
      const wasPrepared = snapshots.isPrepared;
      const snapshot = await snapshots.enqueue(() => this.#takeSnapshot(plan, snapshots));
      if (wasPrepared) await snapshots.scanPermissions(snapshot);
    } catch {
      // The first call's snapshot retries, and reports the error.
    }
  }

  async handleToolCall(event: ToolCallEvent): Promise<void> {
    const { session, turn } = this.#deps;
    const plan = getRecordedPlan(this.#deps.plans.getState());
    if (!plan) return;
    const { toolCallId: id, toolName, input } = event;
    const label = formatToolCall(toolName, input);
    if (isFileWriteTool(toolName) && "path" in input) {
      turn.dispatch({ type: "acted" });
      const start = await this.#writes.prepareWrite(plan, label);
      // Read the file when the tool starts, so that a user's edit during a dialog is not attributed to the call.
      const removeGuard = guardToolInput(event, { guarded: ["path"], optional: [] }, (finalInput) => {
        const end = start(resolvePath(String(finalInput.path), session.ctx.cwd));
        this.#endCallbacks.set(id, (succeeded) => end(succeeded).finally(removeGuard));
        return finalInput;
      });
      return;
    }
    const writeSet = (await import("../../core/operations/write-set.ts")).getCallWriteSet(toolName, input);
    if (!writeSet) return;
    const isCheck = turn.getState().check !== undefined;
    if (!isCheck) turn.dispatch({ type: "acted" });
    await this.#beginCall(plan, id, label, isCheck ? { ...writeSet, names: [] } : writeSet);
    const endWatch = isCheck ? undefined : await watchExternalWorktrees(this.#deps, this.#writer, plan.id, input);
    const markStarted = <Input>(finalInput: Input): Input => {
      this.#calls.markStarted(id);
      return finalInput;
    };
    const removeGuard =
      toolName === "bash" || toolName === "powershell"
        ? guardToolInput(event, { guarded: ["command"], optional: ["timeout"] }, markStarted)
        : undefined;
    this.#endCallbacks.set(id, () => this.#calls.endCall(id).then(endWatch).finally(removeGuard));
  }

  /** Resolves to whether call `id` was recorded. Read-only calls are not. */
  async handleToolResult(id: string, succeeded: boolean): Promise<boolean> {
    const end = this.#endCallbacks.get(id);
    this.#endCallbacks.delete(id);
    await end?.(succeeded);
    return end !== undefined;
  }

  /** Records the changes that `run` makes, for a `/plan check` command that is not a tool call. */
  async recordCheck<Result>(command: string, run: () => Promise<Result>): Promise<Result> {
    const plan = getRecordedPlan(this.#deps.plans.getState());
    if (!plan) return run();
    const id = randomUUID();
    await this.#beginCall(plan, id, formatToolCall("bash", { command }), { names: [] });
    try {
      return await run();
    } finally {
      await this.#calls.endCall(id);
      if (!this.#deps.turn.getState().isRunning) this.handleRunEnd();
    }
  }

  /** Discards call `id`, whose tool never ran. Without `id`, discards all pending calls. */
  discardCall(id?: string): void {
    if (id === undefined) this.#endCallbacks.clear();
    else this.#endCallbacks.delete(id);
    this.#calls.discardCall(id);
  }

  handleRunEnd(): void {
    this.discardCall();
    this.#activeSnapshots?.inFlightRecord.stopWatchdog();
  }

  /**
   * Logs the changes made outside this process's calls: by a call that a crash interrupted, or by a background task.
   */
  async recordMissedChanges(planId: string, snapshots: SnapshotService): Promise<void> {
    this.#deps.dispatcher.saveBacklog();
    const plan = this.#writer.getPlan(planId);
    if (!plan || this.#calls.isRunning) return;
    await this.#calls.recoverInterruptedCalls(plan, snapshots);
    if (!plan.build.handedOn || plan.build.ended) return;
    try {
      await this.#background.recordProjectChanges(planId, snapshots, await this.#takeSnapshot(plan, snapshots));
    } catch (error) {
      this.#writer.logRecordingFailure(planId, error);
    }
  }

  async #beginCall(plan: PlanWithBuild, id: string, label: string, writeSet: WriteSet): Promise<void> {
    await this.#calls.beginCall(plan, id, label, writeSet);
    await this.#openSnapshots(plan).catch(() => undefined);
  }

  #takeSnapshot(plan: PlanWithBuild, snapshots: SnapshotService): Promise<FreshSnapshot> {
    return snapshots.takeSnapshot({
      trackedPaths: getTrackedPatterns(plan, snapshots.scope, this.#deps.session.ctx.cwd),
    });
  }

  async #openSnapshots(plan: PlanWithBuild): Promise<SnapshotService> {
    const snapshots = await this.#snapshots.open(plan);
    const { fullyRecordedDirectory: directory } = snapshots.scope;
    if (directory !== "" && !this.#hasShownHomeNotice) {
      this.#hasShownHomeNotice = true;
      this.#deps.session.notify(`${HOME_DIRECTORY_NOTICE}${directory ? ", and the working directory" : ""}.`);
    }
    if (this.#activeSnapshots !== snapshots) this.#activeSnapshots?.inFlightRecord.stopWatchdog();
    this.#activeSnapshots = snapshots;
    return snapshots;
  }
}
