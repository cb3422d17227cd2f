import type {
  ContextEventResult,
  ExtensionContext,
  SessionEntry,
  TurnEndEvent,
  TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { replayJournal } from "../../../core/persistence/replay.ts";
import type { PlanningCapabilities } from "../../../core/prompts/capabilities.ts";
import { FRESH_CONTEXT_NOTICE } from "../../../core/prompts/context-notices.ts";
import type { IsInContext } from "../../../core/prompts/state-summary.ts";
import { formatStateSummary } from "../../../core/prompts/state-summary.ts";
import { SUBMIT_TOOL } from "../../../core/tools.ts";
import type { PiSession } from "../session.ts";
import {
  getContentText,
  getMessageDetails,
  getToolCalls,
  isCustomMessage,
  MESSAGE_TYPES,
  type Message,
  type MessageOf,
} from "./messages.ts";
import type { ModelMessenger } from "./messenger.ts";
import { isSideRequest } from "./provider-hooks.ts";
import { restoreOriginalReply } from "./rewrite-reply.ts";
import { moveSystemPromptFirst } from "./system-prompt.ts";

/** Transforms the model's context: preserves the plan across compaction, and drops research for a fresh context.  */
export class ContextTransformer {
  readonly #session: PiSession;
  readonly #messenger: ModelMessenger;
  readonly #getCapabilities: () => Promise<PlanningCapabilities>;
  /** The state summary at the last compaction. Cached so that later requests have an identical prefix. */
  #stateSummary?: { readonly compactedAt: number; readonly content?: string };

  constructor(session: PiSession, messenger: ModelMessenger, getCapabilities: () => Promise<PlanningCapabilities>) {
    this.#session = session;
    this.#messenger = messenger;
    this.#getCapabilities = getCapabilities;
  }

  /**
   * Handles `context`, so other extensions' handlers can read and redact the result. Given a new list, Pi merges the
   * system messages into the first, which invalidates the prompt cache at each later tool change. Thus persistent
   * changes mutate `messages` in place, and a list is returned only for a change to a single request.
   */
  async transformMessages(
    messages: readonly Message[],
    ctx: ExtensionContext,
  ): Promise<ContextEventResult | undefined> {
    if (isSideRequest(ctx)) return undefined;
    for (const message of messages) restoreOriginalReply(message);
    const all = [...messages, ...this.#messenger.injectDeferredMessages()];
    const freshIndex = all.findLastIndex((message) => isCustomMessage(message, MESSAGE_TYPES.fresh));
    if (freshIndex < 0) await this.#appendStateSummary(all);
    else if (!all.slice(0, freshIndex).every(isCompactionSummary)) return { messages: all.slice(freshIndex) };
    return all.length > messages.length ? { messages: all } : undefined;
  }

  /** Orders the request's `messages`, including system messages, and removes pi-plan's reports and stale messages. */
  orderMessages(messages: readonly Message[]): ContextEventResult {
    const isFresh = messages.some((message) => isCustomMessage(message, MESSAGE_TYPES.fresh));
    const retained = messages.filter(
      (message) => !isCustomMessage(message, MESSAGE_TYPES.report) && !(isFresh && isCompactionSummary(message)),
    );
    return { messages: removeCancelledPlanMessages(restoreSendOrder(moveSystemPromptFirst(retained))) };
  }

  /**
   * Records a fresh context as a compaction (possible only between turns), so Pi never summarizes the research.
   */
  compactBeforeFreshStart({ context, entries }: TurnEndEvent): TurnEndEventResult | undefined {
    const sources = context.contextEntries.map(({ sourceEntry }) => sourceEntry);
    const index = sources.findLastIndex(
      (entry) => entry.type === "custom_message" && entry.customType === MESSAGE_TYPES.fresh,
    );
    const start = sources[index];
    if (!start || !sources.slice(0, index).some(({ type }) => type === "message")) return undefined;
    return { entries: [...entries, { type: "compaction", summary: FRESH_CONTEXT_NOTICE, firstKeptEntryId: start.id }] };
  }

  async #appendStateSummary(messages: readonly Message[]): Promise<void> {
    const compaction = messages.find(isCompactionSummary);
    if (!compaction) return;
    if (this.#stateSummary?.compactedAt !== compaction.timestamp)
      this.#stateSummary = { compactedAt: compaction.timestamp, content: await this.#formatStateAtCompaction() };
    const { content } = this.#stateSummary;
    // An earlier handler may pass the same object in every request, so append only once.
    if (content && !compaction.summary.endsWith(content)) compaction.summary += `\n\n${content}`;
  }

  async #formatStateAtCompaction(): Promise<string | undefined> {
    const branch = this.#session.ctx.sessionManager.getBranch();
    const index = branch.findLastIndex(({ type }) => type === "compaction");
    const compaction = branch[index];
    if (compaction?.type !== "compaction") return undefined;
    const before = branch.slice(0, index);
    const firstKept = before.findIndex(({ id }) => id === compaction.firstKeptEntryId);
    const retained = [
      compaction.summary,
      ...(firstKept < 0 ? [] : before.slice(firstKept).flatMap(getCandidatePlanTexts)),
    ];
    const isInContext: IsInContext = ({ text }) => retained.some((known) => known.includes(text));
    return formatStateSummary((await replayJournal(before)).state, this.#getCapabilities, isInContext);
  }
}

function isCompactionSummary(message: Message): message is MessageOf<"compactionSummary"> {
  return message.role === "compactionSummary";
}

/** Moves each message with `sentEarlyAt` before the assistant reply that read it. Pi stores it after that reply. */
function restoreSendOrder(messages: readonly Message[]): Message[] {
  const ordered: Message[] = [];
  for (const message of messages) {
    const sentAt = message.role === "custom" ? getMessageDetails(message).sentEarlyAt : undefined;
    const reply = sentAt === undefined ? undefined : ordered.findLast(({ role }) => role === "assistant");
    const wasAnswered = reply && sentAt !== undefined && reply.timestamp >= sentAt;
    ordered.splice(wasAnswered ? ordered.lastIndexOf(reply) : ordered.length, 0, message);
  }
  return ordered;
}

/** Removes the state messages of a plan that was cancelled before any model request, such as a mistaken `--from`. */
function removeCancelledPlanMessages(messages: readonly Message[]): Message[] {
  const retained: Message[] = [];
  for (const message of messages) {
    const isExit = isCustomMessage(message, MESSAGE_TYPES.state) && getMessageDetails(message).about === "left";
    if (isExit) retained.length = retained.findLastIndex((earlier) => !isPlanningOnlyMessage(earlier)) + 1;
    retained.push(message);
  }
  return retained;
}

/** Returns `false` for undo, redo and check notifications, which remain true after a plan is cancelled. */
function isPlanningOnlyMessage(message: Message): boolean {
  return (
    isCustomMessage(message, MESSAGE_TYPES.state) &&
    !["undone", "unrestored", "redone", "checked", "committed"].includes(getMessageDetails(message).about ?? "")
  );
}

function getCandidatePlanTexts(entry: SessionEntry): string[] {
  if (entry.type === "custom_message") return [getContentText(entry.content)];
  if (entry.type !== "message") return [];
  if (entry.message.role === "toolResult")
    return entry.message.toolName === SUBMIT_TOOL ? [getContentText(entry.message.content)] : [];
  return getToolCalls(entry.message).flatMap((call) => (call.name === SUBMIT_TOOL ? String(call.arguments.plan) : []));
}
