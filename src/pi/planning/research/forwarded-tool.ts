import type { AgentTool, AgentToolResult } from "@earendil-works/pi-agent-core";
import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import * as prompts from "../../../core/prompts/research.ts";

// The user cannot see a subagent's output, and one hanging command would block the results of all subagents.
const CALL_TIMEOUT_MINUTES = 5;

export interface ForwardingOptions {
  readonly executeTool: ExtensionToolContext["executeTool"];
  readonly blockImages: boolean;
  isCancelled(): boolean;
}

/** Wraps `tool` so that Pi executes a subagent's calls, through the gate and every other extension's handlers. */
export function createForwardedTool(tool: AgentTool, options: ForwardingOptions): AgentTool {
  const { executeTool, blockImages, isCancelled } = options;
  const { name, label, description, parameters, prepareArguments } = tool;

  async function execute(_id: string, input: unknown, callSignal?: AbortSignal): Promise<AgentToolResult> {
    if (isCancelled()) throw new Error(prompts.RESEARCH_ENDED_MESSAGE);
    const timeout = AbortSignal.timeout(CALL_TIMEOUT_MINUTES * 60_000);
    const signal = callSignal ? AbortSignal.any([callSignal, timeout]) : timeout;
    const { result, isError } = await executeTool(name, input, { signal });
    const content = result.content.map((part) =>
      blockImages && part.type === "image" ? { type: "text" as const, text: prompts.BLOCKED_IMAGE_PLACEHOLDER } : part,
    );
    if (isError && timeout.aborted)
      content.push({ type: "text", text: prompts.formatCallTimeout(CALL_TIMEOUT_MINUTES) });
    // Omit `usage`, which Pi has already counted.
    return { content, details: undefined, isError };
  }

  return { name, label, description, parameters, prepareArguments, execute };
}
