// All state changes go through the dispatcher: reduce, save, commit, then run the effects in order.

import type { PlanEvent } from "../../core/state/events.ts";
import { reduceState } from "../../core/state/reducer.ts";
import type { State } from "../../core/state/state.ts";
import type { PlanStore } from "../../core/state/store.ts";
import { getErrorMessage } from "../../core/text.ts";
import {
  computeEffects,
  type ImmediateEffect,
  type QueuedEffect,
  type StateChange,
} from "../../core/use-cases/effects.ts";
import type { SessionStores } from "./stores.ts";

/** `stale`: the event no longer applies. `unsaved`: saving failed and the user was notified. Neither changes state. */
export type DispatchResult = "applied" | "stale" | "unsaved";

type Effect = ImmediateEffect | QueuedEffect;
export type EffectHandlers = {
  readonly [Kind in Effect["kind"]]: (effect: Extract<Effect, { kind: Kind }>) => unknown;
};

interface Stores extends SessionStores {
  readonly plans: PlanStore;
}

export class Dispatcher {
  readonly #stores: Stores;
  readonly #effects: EffectHandlers;
  #queue: Promise<void> = Promise.resolve();
  /** Events that are committed but not saved, oldest first. Their effects run once they are saved. */
  #backlog: { readonly change: StateChange; save(): void }[] = [];

  constructor(stores: Stores, effects: EffectHandlers) {
    this.#stores = stores;
    this.#effects = effects;
  }

  /** Set `inToolResult` if the caller's tool result notifies the model, so that no message is sent. */
  dispatch(event: PlanEvent, { inToolResult }: Pick<StateChange, "inToolResult"> = {}): DispatchResult {
    const { session, plans: store, turn } = this.#stores;
    if (session.isEnded) return "stale";
    if (!this.saveBacklog()) return "unsaved";
    const before = store.getState();
    try {
      if (!store.dispatch(event)) return "stale";
    } catch (error) {
      this.#notifySaveFailure(error);
      return "unsaved";
    }
    turn.dispatch({ type: "plan-changed", event });
    this.#runEffects({ event, before, after: store.getState(), inToolResult });
    return "applied";
  }

  /** Dispatches `events` for completed file changes. An unsaved event is committed and added to the backlog. */
  dispatchOrDefer(...events: readonly PlanEvent[]): void {
    const { session, plans: store, turn } = this.#stores;
    for (const event of events) {
      if (this.dispatch(event) !== "unsaved") continue;
      const before = store.getState();
      const save = store.commitUnsaved(event);
      if (!save) continue;
      this.#backlog.push({ change: { event, before, after: store.getState() }, save });
      turn.dispatch({ type: "plan-changed", event });
      void session.runAndReportErrors(() => this.#runEffect({ kind: "update-status" }));
    }
  }

  /** Saves the deferred events in order. Returns false, after notifying the user, if one cannot be saved. */
  saveBacklog(): boolean {
    for (let [entry] = this.#backlog; entry && !this.#stores.session.isEnded; [entry] = this.#backlog) {
      try {
        entry.save();
      } catch (error) {
        this.#notifySaveFailure(error);
        return false;
      }
      this.#backlog.shift();
      this.#runEffects(entry.change);
    }
    return true;
  }

  /** Applies `event` even if saving fails. Use it only for events that the next startup would derive again. */
  forceDispatch(event: PlanEvent): void {
    const state = this.#stores.plans.getState();
    if (this.dispatch(event) === "unsaved") this.#setState(reduceState(state, event, Date.now()) ?? state);
  }

  /** Replaces the current state with the `state` of a newly opened session or branch. */
  replaceState(state: State): void {
    // The backlog belongs to the previous branch. Tree navigation copies its operations from the previous state.
    this.#backlog = [];
    this.#setState(state);
  }

  /** Runs `task` after all effects that are currently queued. */
  enqueue(task: () => unknown): void {
    const { session } = this.#stores;
    this.#queue = this.#queue.then(() => (session.isEnded ? undefined : session.runAndReportErrors(task)));
  }

  /** Resolves when the effect queue is empty. An effect must not await this, or it deadlocks. */
  async waitForEffects(): Promise<void> {
    for (let awaited: unknown; awaited !== this.#queue;) {
      awaited = this.#queue;
      await awaited;
    }
  }

  #setState(state: State): void {
    const { plans: store } = this.#stores;
    const before = store.getState();
    store.replace(state);
    this.#runEffects({ before, after: state });
  }

  #notifySaveFailure(error: unknown): void {
    const hint = "Free disk space or make the session file writable, then try again.";
    this.#stores.session.notify(`Plan mode could not save the session (${getErrorMessage(error)}). ${hint}`, "error");
  }

  #runEffects(change: StateChange): void {
    const { immediate, queued } = computeEffects(change);
    for (const effect of immediate) void this.#stores.session.runAndReportErrors(() => this.#runEffect(effect));
    for (const effect of queued) this.enqueue(() => this.#runEffect(effect));
  }

  #runEffect(effect: Effect): unknown {
    const handler = this.#effects[effect.kind] as (effect: Effect) => unknown;
    return handler(effect);
  }
}
