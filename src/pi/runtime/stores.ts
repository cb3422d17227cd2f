import type { State } from "../../core/state/state.ts";
import type { ReadonlyStore } from "../../core/state/store.ts";
import type { TurnStore } from "../../core/state/turn.ts";
import type { PiSession } from "./session.ts";

/** A Pi session and its state stores. */
export interface SessionStores {
  readonly session: PiSession;
  /** The persisted plan state. Only the dispatcher modifies it. */
  readonly plans: ReadonlyStore<State>;
  /** The transient state of the model's current turn. */
  readonly turn: TurnStore;
}
