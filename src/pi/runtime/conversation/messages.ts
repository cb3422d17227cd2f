import type { ContextEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { EventType } from "../../../core/state/events.ts";
import type { ModelToolCall } from "../../../core/state/turn.ts";

export type Message = ContextEvent["messages"][number];
export type MessageOf<Role extends Message["role"]> = Extract<Message, { role: Role }>;

/** The `customType` values of the messages that pi-plan adds to the conversation. */
export const MESSAGE_TYPES = {
  /** Notifies the model of the plan state. */
  state: "pi-plan-state",
  /** The handoff prompt for a fresh context. All earlier messages are excluded from the model's context. */
  fresh: "pi-plan-fresh",
  /** Replaces a `state` or `fresh` message that was stale when Pi delivered it. */
  stale: "pi-plan-overtaken",
  /** Separates one model's tool calls from the next model's first request. */
  handover: "pi-plan-handover",
  /** A report in JSON or print mode. It is never sent to the model. */
  report: "pi-plan-report",
} as const;

/** The `details` that identify a pi-plan message to the model. */
export interface MessageDetails {
  readonly id: string;
  readonly about: EventType | "recap" | "request";
  /** The timestamp at which the message was injected into a request before Pi appended it to the conversation. */
  sentEarlyAt?: number;
}

export function getMessageDetails({ details }: { readonly details?: unknown }): Partial<MessageDetails> {
  return Object(details);
}

/** The key in a tool result's `details` that holds the reason why the gate blocked the call. */
export const BLOCK_REASON_KEY = "blockedByPlanMode";

export function getBlockReason(details: unknown): string | undefined {
  const reason: unknown = Object(details)[BLOCK_REASON_KEY];
  return typeof reason === "string" ? reason : undefined;
}

export function isCustomMessage(message: Message, type: string): message is MessageOf<"custom"> {
  return message.role === "custom" && message.customType === type;
}

export function getToolCalls(message: Message): ModelToolCall[] {
  return message.role === "assistant" ? message.content.filter((part) => part.type === "toolCall") : [];
}

/** Pi skips a session line that it cannot parse, which leaves the first entry of `branch` with a missing parent. */
export function isBranchTruncated(branch: readonly SessionEntry[]): boolean {
  return Boolean(branch[0]?.parentId);
}

export function getContentText(content: string | readonly { readonly type: string; readonly text?: string }[]): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}
