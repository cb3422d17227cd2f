// Queries over the entries of a Pi session.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { READ_ONLY_RULE } from "../../../core/prompts/planning.ts";
import { isJournalEntry } from "../../../core/state/entries.ts";
import { getEventEnvelope } from "../../../core/state/journal.ts";
import type { State } from "../../../core/state/state.ts";
import type { ModelToolCall } from "../../../core/state/turn.ts";
import { ENTER_TOOL, SUBMIT_TOOL } from "../../../core/tools.ts";
import { requiresModelNotification } from "../../../core/use-cases/effects.ts";
import {
  getBlockReason,
  getContentText,
  getMessageDetails,
  getToolCalls,
  isBranchTruncated,
  isCustomMessage,
  MESSAGE_TYPES,
  type Message,
} from "./messages.ts";

/** Returns whether the last state change on `branch` is not followed by a notification to the model. */
export function isStateSummaryNeeded(branch: readonly SessionEntry[], state: State): boolean {
  // pandi-plan entries and unreadable entries have no event type, and count as state changes.
  const changesState = (entry: SessionEntry): boolean =>
    isJournalEntry(entry) && requiresModelNotification(getEventEnvelope(entry)?.type, state);
  const last = branch.findLast(
    (entry) => entry.type === "branch_summary" || isStateNotification(entry) || changesState(entry),
  );
  return last !== undefined && !isStateNotification(last);
}

function isStateNotification(entry: SessionEntry): boolean {
  if (entry.type === "custom_message")
    return entry.customType === MESSAGE_TYPES.state || entry.customType === MESSAGE_TYPES.fresh;
  if (entry.type !== "message") return entry.type === "compaction";
  const { message } = entry;
  return message.role === "toolResult" && !message.isError && [ENTER_TOOL, SUBMIT_TOOL].includes(message.toolName);
}

/** Returns the text of the last of `messages` with planning instructions, if later requests will still include it. */
export function findPlanningInstructions(messages: readonly Message[]): string | undefined {
  let isRetained = false;
  for (const message of messages.toReversed()) {
    if (isCustomMessage(message, MESSAGE_TYPES.fresh)) return undefined;
    if (message.role === "assistant" || message.role === "user") isRetained = true;
    const isState = isCustomMessage(message, MESSAGE_TYPES.state);
    if (!isState && !(message.role === "toolResult" && message.toolName === ENTER_TOOL)) continue;
    // Requests omit the messages of a plan that was cancelled before the conversation continued.
    if (isState && getMessageDetails(message).about === "left") isRetained = false;
    const text = getContentText(message.content);
    if (text.startsWith(READ_ONLY_RULE) && (isRetained || !isState)) return text;
  }
  return undefined;
}

/** Returns whether `branch` has no message and no submitted plan after the last `entered` event. */
export function isJustEntered(branch: readonly SessionEntry[]): boolean {
  for (const entry of branch.toReversed()) {
    if (entry.type === "message" && entry.message.role !== "system") return false;
    const type = entry.type === "custom" && getEventEnvelope(entry)?.type;
    if (type === "entered" || type === "submitted") return type === "entered";
  }
  return false;
}

export function hasRepliedToRejection(branch: readonly SessionEntry[]): boolean {
  const isReply = (entry: SessionEntry): boolean =>
    entry.type === "message" && entry.message.role === "assistant" && entry.message.content.length > 0;
  const isRejection = (entry: SessionEntry): boolean =>
    entry.type === "custom" && getEventEnvelope(entry)?.type === "rejected";
  return branch.findLast((entry) => isReply(entry) || isRejection(entry))?.type === "message";
}

/** Returns whether `branch` is truncated and the session has any plan entry. The missing entry may have been a plan event. */
export function isPlanHistoryTruncated(
  branch: readonly SessionEntry[],
  sessionManager: ExtensionContext["sessionManager"],
): boolean {
  const isPlanEntry = (entry: SessionEntry): boolean =>
    isJournalEntry(entry) || (entry.type !== "compaction" && isStateNotification(entry));
  return isBranchTruncated(branch) && sessionManager.getEntries().some(isPlanEntry);
}

/** Returns the tool calls on `branch` that the gate did not block, and the calls nested in them (`codemode`). */
export function getAllowedToolCalls(branch: readonly SessionEntry[]): Omit<ModelToolCall, "id">[] {
  const messages = branch.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const results = messages.filter((message) => message.role === "toolResult");
  const blockedIds = new Set(results.flatMap(({ toolCallId, details }) => (getBlockReason(details) ? toolCallId : [])));
  const nested = results.flatMap(({ nestedCalls }) => nestedCalls?.calls ?? []);
  return [
    ...messages.flatMap(getToolCalls).filter(({ id }) => !blockedIds.has(id)),
    ...nested.map(({ name, arguments: input = {} }) => ({ name, arguments: input })),
  ];
}
