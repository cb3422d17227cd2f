import { createStore, type StoreApi } from "zustand/vanilla";
import type { PlanEvent } from "./events.ts";
import { reduceState } from "./reducer.ts";
import { INITIAL_STATE, type State } from "./state.ts";

export type ReadonlyStore<Value> = Pick<StoreApi<Value>, "getState" | "getInitialState" | "subscribe">;

export interface PlanStore extends ReadonlyStore<State> {
  /** Reduces, saves, then commits `event`. Returns `false` if it does not apply. Propagates errors from `save`. */
  dispatch(event: PlanEvent): boolean;
  /** Reduces and commits without saving. Returns a function that saves `event`, or undefined if it does not apply. */
  commitUnsaved(event: PlanEvent): (() => void) | undefined;
  /** Replaces the state without saving an event, when another branch is opened. */
  replace(state: State): void;
}

export interface PlanStoreOptions {
  readonly now: () => number;
  readonly save: (event: PlanEvent, at: number) => void;
}

export function createPlanStore({ now, save }: PlanStoreOptions): PlanStore {
  const { getState, getInitialState, setState, subscribe } = createStore<State>(() => INITIAL_STATE);
  return {
    getState,
    getInitialState,
    subscribe,
    replace: (state) => setState(state, true),
    dispatch(event) {
      const at = now();
      const next = reduceState(getState(), event, at);
      if (!next) return false;
      save(event, at);
      setState(next, true);
      return true;
    },
    commitUnsaved(event) {
      const at = now();
      const next = reduceState(getState(), event, at);
      if (!next) return undefined;
      setState(next, true);
      return () => save(event, at);
    },
  };
}

/** Resolves once `predicate` holds for the state of `store`, or `signal` is aborted. */
export function waitUntil<Value>(
  store: ReadonlyStore<Value>,
  predicate: (state: Value) => boolean,
  signal: AbortSignal,
): Promise<void> {
  return new Promise((resolve) => {
    const checkState = (): void => {
      if (!signal.aborted && !predicate(store.getState())) return;
      unsubscribe();
      signal.removeEventListener("abort", checkState);
      resolve();
    };
    const unsubscribe = store.subscribe(checkState);
    signal.addEventListener("abort", checkState);
    checkState();
  });
}
