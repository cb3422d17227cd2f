import { randomUUID } from "node:crypto";
import type { MessageEndEventResult } from "@earendil-works/pi-coding-agent";
import type { PlanningCapabilities } from "../../../core/prompts/capabilities.ts";
import {
  formatPlanModeStatus,
  MODEL_SWITCH_NOTICE,
  STALE_NOTIFICATION_CORRECTION,
  STALE_NOTIFICATION_PLACEHOLDER,
} from "../../../core/prompts/context-notices.ts";
import { formatEventNotification } from "../../../core/prompts/event-notifications.ts";
import { formatFreshContextPrompt, formatStateSummary } from "../../../core/prompts/state-summary.ts";
import type { PlanEvent } from "../../../core/state/events.ts";
import { hasBuild, isGated, type Plan, type State } from "../../../core/state/state.ts";
import { isNotificationStale, type QueuedEffect } from "../../../core/use-cases/effects.ts";
import type { SessionStores } from "../stores.ts";
import { findPlanningInstructions, isStateSummaryNeeded } from "./history.ts";
import { getMessageDetails, MESSAGE_TYPES, type MessageDetails, type MessageOf } from "./messages.ts";

type OutgoingMessage = Pick<MessageOf<"custom">, "customType" | "content" | "display"> & {
  readonly details: MessageDetails;
};

interface SentMessage {
  readonly message: OutgoingMessage;
  readonly triggersTurn: boolean;
  readonly state: State;
}

function createMessage(
  about: MessageDetails["about"],
  content: string,
  customType: string = MESSAGE_TYPES.state,
): OutgoingMessage {
  return { customType, content, display: false, details: { id: randomUUID(), about } };
}

/**
 * Notifies the model of each state change exactly once. It only appends to the conversation, because changing the tools
 * or the system prompt would invalidate the provider's prompt cache.
 */
export class ModelMessenger {
  readonly #stores: SessionStores;
  readonly #getCapabilities: () => Promise<PlanningCapabilities>;
  /** The messages passed to Pi. Pi defers a message during a run, and emits no event when it appends it. */
  #sentMessages: SentMessage[] = [];
  /** The state when each turn-triggering message was sent. A queued message can outlive an abort and an exit. */
  readonly #stateByMessageId = new Map<string | undefined, State>();

  constructor(stores: SessionStores, getCapabilities: () => Promise<PlanningCapabilities>) {
    this.#getCapabilities = getCapabilities;
    this.#stores = stores;
  }

  /** Formats the notification for `event`, for use in a message or a tool result. */
  formatNotification(event: PlanEvent, plan: Plan, withTask: boolean = false): Promise<string> {
    return formatEventNotification(event, plan, {
      includeTask: withTask,
      getCapabilities: this.#getCapabilities,
      findPreviousInstructions: () =>
        findPlanningInstructions(this.#stores.session.ctx.sessionManager.buildSessionProjection().messages),
    });
  }

  async notifyModel({ event, plan, triggersTurn }: Extract<QueuedEffect, { kind: "notify-model" }>): Promise<void> {
    if (event.type === "approved" && event.fresh && hasBuild(plan))
      return this.#send(createMessage(event.type, formatFreshContextPrompt(plan), MESSAGE_TYPES.fresh), triggersTurn);
    // During a run the task could be queued behind other messages, so the notification includes it.
    const text = await this.formatNotification(event, plan, this.#stores.turn.getState().isRunning);
    await this.#sendAfterStateSummary(createMessage(event.type, text), triggersTurn);
  }

  /** Sends `text` to the model and starts a turn without a user message. */
  startTurn(text: string): Promise<void> {
    return this.#sendAfterStateSummary(createMessage("request", text), true);
  }

  /** Appends `text` to the model's next request without starting a turn. */
  appendContext(about: MessageDetails["about"], text: string): Promise<void> {
    return this.#sendAfterStateSummary(createMessage(about, text), false);
  }

  async takeStateSummary(): Promise<OutgoingMessage | undefined> {
    const { plans, turn } = this.#stores;
    if (!turn.getState().needsStateSummary) return undefined;
    turn.dispatch({ type: "state-summary-sent" });
    const text = await formatStateSummary(plans.getState(), this.#getCapabilities, () => false);
    return text === undefined ? undefined : createMessage("recap", text);
  }

  /** Whether a turn-triggering message, such as a review decision, is waiting in Pi's queue. */
  get hasQueuedDecision(): boolean {
    return this.#getUndelivered().some(({ triggersTurn }) => triggersTurn);
  }

  /** Whether the model has not been notified of the latest state change. Read at the end of a run. */
  get hasMissedNotification(): boolean {
    const { session, plans } = this.#stores;
    const state = plans.getState();
    return (
      this.hasQueuedDecision ||
      (state.plan !== undefined && isStateSummaryNeeded(session.ctx.sessionManager.getBranch(), state))
    );
  }

  /**
   * Returns the messages that Pi would append only after the next request, such as those sent during a retry delay.
   * Sets `sentEarlyAt` on their `details`, which Pi holds by reference and stores later.
   */
  injectDeferredMessages(): MessageOf<"custom">[] {
    const timestamp = Date.now();
    const deferred = this.#getDeferred();
    for (const { message } of deferred) message.details.sentEarlyAt = timestamp;
    return deferred.map(({ message }) => ({ ...structuredClone(message), role: "custom", timestamp }));
  }

  /**
   * Inserts a message after another model's tool calls. Gemini rejects a request if a call after the last user message
   * lacks its signature, and providers treat any pi-plan message as a user message.
   */
  sendHandoverMessage(): void {
    if (this.#getDeferredAfterResults().length > 0) return;
    const message = { customType: MESSAGE_TYPES.handover, content: MODEL_SWITCH_NOTICE, display: false };
    this.#stores.session.pi.sendMessage(message, { triggerTurn: false });
  }

  /** Sends a correction if the last deferred message is stale. Pi appends it after tool results of a later state. */
  correctStaleDeferredMessages(): void {
    const currentState = this.#stores.plans.getState();
    const last = this.#getDeferredAfterResults().at(-1);
    if (last && isNotificationStale(last.state, currentState))
      this.#send(
        createMessage("recap", `${STALE_NOTIFICATION_CORRECTION} ${formatPlanModeStatus(isGated(currentState))}`),
        false,
      );
  }

  /** Replaces the content of `message` if it is stale, because an extension cannot remove it from Pi's queue. */
  replaceIfStale(message: MessageOf<"custom">): MessageEndEventResult | undefined {
    const { id } = getMessageDetails(message);
    const sentState = this.#stateByMessageId.get(id);
    this.#stateByMessageId.delete(id);
    if (!sentState || !isNotificationStale(sentState, this.#stores.plans.getState())) return undefined;
    return { message: { ...message, customType: MESSAGE_TYPES.stale, content: STALE_NOTIFICATION_PLACEHOLDER } };
  }

  /** Call after Pi has appended or dropped all deferred messages. `isStateSummaryNeeded` detects dropped messages. */
  clearUndelivered(): void {
    this.#sentMessages = [];
  }

  #getDeferred(): readonly SentMessage[] {
    return this.#getUndelivered().filter(({ triggersTurn }) => !triggersTurn);
  }

  /** Excludes messages with `sentEarlyAt`, which precede the assistant reply instead of following its tool results. */
  #getDeferredAfterResults(): readonly SentMessage[] {
    return this.#getDeferred().filter(({ message }) => message.details.sentEarlyAt === undefined);
  }

  #getUndelivered(): readonly SentMessage[] {
    if (this.#sentMessages.length === 0) return [];
    const branch = this.#stores.session.ctx.sessionManager.getBranch();
    const delivered = new Set(branch.map((entry) => entry.type === "custom_message" && getMessageDetails(entry).id));
    this.#sentMessages = this.#sentMessages.filter(({ message }) => !delivered.has(message.details.id));
    return this.#sentMessages;
  }

  /** Sends a pending state summary before `message`. A `before_agent_start` result would follow `message`. */
  async #sendAfterStateSummary(message: OutgoingMessage, triggersTurn: boolean): Promise<void> {
    const stateSummary = await this.takeStateSummary();
    if (stateSummary) this.#send(stateSummary, false);
    this.#send(message, triggersTurn);
  }

  #send(message: OutgoingMessage, triggersTurn: boolean): void {
    const { session, plans } = this.#stores;
    if (session.isEnded) return;
    if (triggersTurn) this.#stateByMessageId.set(message.details.id, plans.getState());
    this.#sentMessages.push({ message, triggersTurn, state: plans.getState() });
    session.pi.sendMessage(message, { triggerTurn: triggersTurn });
  }
}
