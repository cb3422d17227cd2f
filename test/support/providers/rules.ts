// The rules that a request must follow for every provider to accept it and to reuse its prompt cache and reasoning.
import { isDeepStrictEqual } from "node:util";
import type { Conversation, Item, Protocol } from "./protocol.ts";

export interface Exchange extends Conversation {
  /** "provider/model". */
  model: string;
  headers: Record<string, unknown>;
  /** Empty until the reply is sent, and after an error. */
  reply: Item[];
  violations: string[];
}

const formatPreview = (value: unknown) => JSON.stringify(value)?.slice(0, 200);

export function findStructureViolations({ head, items }: Conversation): string[] {
  const nonSystemItems = items.filter(({ role }) => role !== "system");
  const violations = [];
  if (!head.prompt) violations.push("no system prompt is at the head");
  if (nonSystemItems[0]?.role !== "user" || nonSystemItems.at(-1)?.role !== "user")
    violations.push("the user is not first and last");
  if (items.some(({ kind, text }) => kind === "text" && !text?.trim())) violations.push("a text is empty");

  let unanswered: Item[] = [];
  for (const [index, item] of items.entries()) {
    if (item.kind === "result") {
      if (!unanswered.some(({ id }) => id === item.id)) violations.push(`the result ${item.id} follows no call`);
      unanswered = unanswered.filter(({ id }) => id !== item.id);
    } else if (item.role !== "assistant" || items[index - 1]?.role !== "assistant") {
      violations.push(...unanswered.splice(0).map(({ id }) => `the call ${id} is not followed by its result`));
    }
    if (item.kind === "call") unanswered.push(item);
  }
  return violations;
}

/** A request must start with the conversation's previous request, followed by its unmodified reply. */
export function findHistoryViolations(request: Exchange, earlier: Exchange[], protocol: Protocol): string[] {
  const previous = earlier.findLast((other) => isContinuationOf(request, other));
  if (!previous) return [];
  const violations = [];
  const mayAddTools = protocol.declaresToolsAtHeadOnly;
  const tools = request.head.tools.slice(0, mayAddTools ? previous.head.tools.length : undefined);
  if (request.head.prompt !== previous.head.prompt) violations.push("the system prompt has changed");
  if (!isDeepStrictEqual(tools, previous.head.tools)) violations.push("the tools at the head have changed");
  const expectedItems = [...previous.items, ...previous.reply];
  const changedIndex = expectedItems.findIndex(
    (item, index) => JSON.stringify(item) !== JSON.stringify(request.items[index]),
  );
  if (changedIndex >= 0)
    violations.push(
      `item ${changedIndex} was ${formatPreview(expectedItems[changedIndex])}, and is ${formatPreview(request.items[changedIndex])}`,
    );
  return violations;
}

function isContinuationOf(request: Exchange, other: Exchange): boolean {
  if (request.model !== other.model) return false;
  const firstReplyIndex = other.items.findIndex(({ role }) => role === "assistant");
  const start = other.items.slice(0, firstReplyIndex < 0 ? undefined : firstReplyIndex);
  if (isDeepStrictEqual(request.items.slice(0, start.length), start)) return true;
  // Only compaction may change the prefix that precedes a signed reply.
  const isCompacted = request.items[0]?.text?.includes("<summary>");
  const signed = other.reply.find(({ signature }) => signature);
  return !isCompacted && signed !== undefined && request.items.some(({ signature }) => signature === signed.signature);
}
