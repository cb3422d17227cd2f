import type { ModelRequest, ToolCall } from "../model-server.ts";

export type Tool = ModelRequest["tools"][number];

/** A provider-independent conversation item. */
export interface Item {
  role: "system" | "user" | "assistant";
  kind: "text" | "reasoning" | "call" | "result" | "tools";
  /** The provider's item id. A result has the id of its call. */
  id?: string;
  text?: string;
  call?: ToolCall;
  tools?: Tool[];
  /** The provider's reasoning signature. */
  signature?: string;
}

export interface Conversation {
  /** The system prompt and tools that are in the provider's dedicated request fields. */
  head: { prompt: string; tools: Tool[] };
  items: Item[];
}

/** A request body, or a part of one, in the provider's wire format. */
// biome-ignore lint/suspicious/noExplicitAny: each protocol reads its own shapes
export type Wire = any;

export interface Protocol {
  parseRequest(body: Wire): Conversation;
  /** `serial` is the number of the request, which makes ids and signatures unique. */
  createResponse(reply: (string | ToolCall)[], requestNumber: number): { events: Wire[]; items: Item[] };
  /** Returns the provider-specific protocol violations in `body`. */
  findViolations(body: Wire): string[];
  /** If set, a dynamically loaded tool can be declared only in `head`. */
  declaresToolsAtHeadOnly?: true;
}

export const signature = (requestNumber: number) => btoa(`signature of reply ${requestNumber}`);

/** Splits tool arguments into streaming fragments, which are not valid JSON individually. */
export const splitArguments = (input: object) => JSON.stringify(input).match(/.{1,40}/gsu) ?? [];
