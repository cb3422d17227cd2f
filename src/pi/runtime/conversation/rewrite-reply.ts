// Scripts read the result of a plan-only run from the last assistant message, so its text is replaced with the plan.
// Providers bind signed reasoning to the parts that follow it, so later requests must contain the original message.
import type { Message, MessageOf } from "./messages.ts";

type AssistantMessage = MessageOf<"assistant">;
type ContentPart = AssistantMessage["content"][number];

/** Stored with the rewritten message, as `piPlanOriginal`. */
interface OriginalContent {
  readonly stopReason: AssistantMessage["stopReason"];
  /** The removed content parts, each with its original index. */
  readonly removed: readonly (readonly [position: number, part: ContentPart])[];
}

type RewrittenMessage = AssistantMessage & { piPlanOriginal?: OriginalContent };

/** Returns `reply` with its text parts replaced by `text`, which precedes its tool calls. */
export function replaceReplyText(reply: AssistantMessage, text: string): RewrittenMessage {
  const nonTextBlocks = reply.content.filter(({ type }) => type !== "text");
  const firstCall = nonTextBlocks.findIndex(({ type }) => type === "toolCall");
  return replaceContent(reply, nonTextBlocks.toSpliced(firstCall, 0, { type: "text", text }));
}

/** Returns `reply` as a final answer whose only content is `text`. */
export function createFinalAnswer(reply: AssistantMessage, text: string): RewrittenMessage {
  return { ...replaceContent(reply, [{ type: "text", text }]), stopReason: "stop", errorMessage: undefined };
}

/** Restores the original content of a rewritten `message`, in place. */
export function restoreOriginalReply(message: Message): void {
  if (message.role !== "assistant") return;
  const reply: RewrittenMessage = message;
  if (!reply.piPlanOriginal) return;
  const { stopReason, removed } = reply.piPlanOriginal;
  const content: ContentPart[] = reply.content.filter(({ type }) => type !== "text");
  for (const [index, part] of removed) content.splice(index, 0, part);
  Object.assign(reply, { content, stopReason, piPlanOriginal: undefined });
}

function replaceContent(reply: AssistantMessage, content: ContentPart[]): RewrittenMessage {
  const removed = [...reply.content.entries()].filter(([, part]) => !content.includes(part));
  return { ...reply, content, piPlanOriginal: { stopReason: reply.stopReason, removed } };
}
