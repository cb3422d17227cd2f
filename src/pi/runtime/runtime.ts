import type { StoredEvent } from "../../core/state/events.ts";
import type { ModelMessenger } from "./conversation/messenger.ts";
import type { DialogQueue } from "./dialogs/queue.ts";
import type { Dispatcher } from "./dispatch.ts";
import type { UiLoader } from "./screens.ts";
import type { SessionStores } from "./stores.ts";

/** The services shared by all features: the stores, the dispatcher, dialogs and messages to the model. */
export interface Runtime extends SessionStores {
  /** The saved events that produced the state, oldest first, in the current format. */
  readonly journal: { readonly events: readonly StoredEvent[] };
  readonly dispatcher: Dispatcher;
  readonly dialogs: DialogQueue;
  readonly messenger: ModelMessenger;
  readonly loadUi: UiLoader;
}
