import type { Format2SnapshotReader } from "../../core/migrations/index.ts";
import type { PlanningCapabilities } from "../../core/prompts/capabilities.ts";
import { formatBuildVerdict } from "../../core/report/build-summary.ts";
import { getPlanTitle } from "../../core/report/labels.ts";
import { JOURNAL_ENTRY_TYPE } from "../../core/state/entries.ts";
import type { StoredEvent } from "../../core/state/events.ts";
import { encodeEvent } from "../../core/state/journal.ts";
import { isGated } from "../../core/state/state.ts";
import { createPlanStore } from "../../core/state/store.ts";
import type { TurnStore } from "../../core/state/turn.ts";
import { formatSingleLine } from "../../core/text.ts";
import { STATE_CHANNEL } from "../../core/use-cases/state-event.ts";
import { createSpentEvent, type ModelUsage } from "../../core/use-cases/usage.ts";
import { ContextTransformer } from "./conversation/context.ts";
import { ModelMessenger } from "./conversation/messenger.ts";
import { PhaseModelSwitcher } from "./conversation/models.ts";
import { TaskTracker } from "./conversation/task.ts";
import { DialogQueue } from "./dialogs/queue.ts";
import { Dispatcher, type EffectHandlers } from "./dispatch.ts";
import { loadBranchState } from "./load-branch.ts";
import type { Runtime } from "./runtime.ts";
import type { UiLoader } from "./screens.ts";
import type { PiSession } from "./session.ts";
import { SessionLabeler } from "./session-labels.ts";
import { StatusDisplay } from "./status-display.ts";

type RuntimeEffectKind =
  | "close-stale-dialogs"
  | "update-status"
  | "publish-state"
  | "switch-model"
  | "notify-model"
  | "name-session"
  | "label-entry"
  | "notify-terminal";

interface RuntimeDependencies {
  readonly session: PiSession;
  readonly turn: TurnStore;
  readonly loadUi: UiLoader;
  /** Returns the capabilities that the gate permits, for the planning prompt. */
  getCapabilities(): Promise<PlanningCapabilities>;
  /** Returns a reader for format 2 snapshots, which the migration of legacy builds needs. */
  getLegacyRecords(): Format2SnapshotReader;
  /** The handlers of the effects that features implement. */
  readonly effects: Omit<EffectHandlers, RuntimeEffectKind>;
}

/** `Runtime` plus the members that only `event-handlers.ts` and the loader use. */
export interface HostRuntime extends Runtime {
  readonly context: ContextTransformer;
  readonly labeler: SessionLabeler;
  readonly models: PhaseModelSwitcher;
  readonly status: StatusDisplay;
  readonly tasks: TaskTracker;
  isGated(): boolean;
  recordUsage(usage: ModelUsage | undefined, source: "model" | "subagents"): void;
  loadBranchState(): Promise<void>;
}

export function createRuntime({
  session,
  turn,
  loadUi,
  getCapabilities,
  getLegacyRecords,
  effects,
}: RuntimeDependencies): HostRuntime {
  const { pi } = session;
  const journal: { events: StoredEvent[] } = { events: [] };
  const plans = createPlanStore({
    now: Date.now,
    save(event, at) {
      const stored = encodeEvent(event, at);
      pi.appendEntry(JOURNAL_ENTRY_TYPE, stored);
      journal.events.push(stored);
    },
  });
  const stores = { session, plans, turn };
  const dialogs = new DialogQueue(stores);
  const messenger = new ModelMessenger(stores, getCapabilities);
  const status = new StatusDisplay(stores, loadUi);
  const labeler = new SessionLabeler(session);
  const dispatcher = new Dispatcher(stores, {
    ...effects,
    "close-stale-dialogs": () => dialogs.closeStale(),
    "update-status": () => status.update(),
    "publish-state": ({ payload }) => pi.events.emit(STATE_CHANNEL, payload),
    "switch-model": ({ activeOverride }) => models.switchModel(activeOverride),
    "name-session": ({ plan }) => labeler.nameSession(formatSingleLine(getPlanTitle(plan), 100)),
    "label-entry": ({ label }) => labeler.queueLabel(label),
    "notify-terminal": ({ plan }) => dialogs.notifyIdleUser(`Build ${formatBuildVerdict(plan)}`),
    "notify-model": (effect) => messenger.notifyModel(effect),
  });
  const runtime: Runtime = { ...stores, journal, dispatcher, dialogs, messenger, loadUi };
  const models: PhaseModelSwitcher = new PhaseModelSwitcher(runtime);
  return {
    ...runtime,
    context: new ContextTransformer(session, messenger, getCapabilities),
    labeler,
    models,
    status,
    tasks: new TaskTracker(runtime),
    isGated: () => isGated(plans.getState()),
    recordUsage(usage, source) {
      const event = createSpentEvent(plans.getState(), usage, source);
      if (event) dispatcher.dispatch(event);
    },
    loadBranchState: () => loadBranchState(runtime, journal, getLegacyRecords()),
  };
}
