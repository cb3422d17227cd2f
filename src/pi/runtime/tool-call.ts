import type { AgentToolResult, AgentToolUpdateCallback, ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { Static, TSchema } from "typebox";
import type { ToolCallRenderer, ToolResultRenderer } from "./transcript.ts";

/** A feature's implementation of a tool. It renders only progress and errors; events have their own renderers. */
export interface ToolHandler<Parameters extends TSchema> {
  run(args: Static<Parameters>, call: ToolCallContext<unknown>): Promise<AgentToolResult<unknown>>;
  readonly renderCall?: ToolCallRenderer;
  readonly renderResult: ToolResultRenderer;
}

/** The values that Pi passes to a tool's `execute`, other than its arguments. */
export interface ToolCallContext<Details> {
  readonly ctx: ExtensionToolContext;
  readonly signal: AbortSignal | undefined;
  readonly onUpdate: AgentToolUpdateCallback<Details> | undefined;
}

export function createTextResult<Details>(text: string, details: Details): AgentToolResult<Details> {
  return { content: [{ type: "text", text }], details };
}
