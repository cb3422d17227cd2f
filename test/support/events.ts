import type { JsonAgentSessionEvent, RpcExtensionUIRequest, RpcResponse } from "@earendil-works/pi-coding-agent";
import { getContentText } from "./model-server.ts";

/** A line of Pi's output in RPC or JSON mode. */
export type PiEvent = JsonAgentSessionEvent | RpcExtensionUIRequest | RpcResponse;

export interface ToolResult {
  tool: string;
  isError: boolean;
  text: string;
  details: unknown;
}

/** Throws on a line that is not JSON, so every end-to-end test validates Pi's output stream. */
export const parseEvents = (lines: string): PiEvent[] =>
  lines
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const getToolResults = (events: PiEvent[]): ToolResult[] =>
  events
    .filter((event) => event.type === "tool_execution_end")
    .map(({ toolName, isError, result }) => ({
      tool: toolName,
      isError,
      text: getContentText(result.content),
      details: result.details,
    }));
