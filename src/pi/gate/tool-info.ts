import type { ExtensionAPI, ToolInfo } from "@earendil-works/pi-coding-agent";
import { joinNonEmpty } from "../../core/text.ts";

export const findTool = (pi: ExtensionAPI, name: string): ToolInfo | undefined =>
  pi.getAllTools().find((tool) => tool.name === name);

/** Checks `sourceInfo.path`, because MCP tools also report their source as `builtin`. */
export const isBuiltinTool = (tool: ToolInfo | undefined): boolean =>
  tool !== undefined && tool.sourceInfo.path === `builtin:${tool.name}`;

export function formatSelfDescription(tool: ToolInfo | undefined): string {
  const hints = Object.entries(tool?.annotations ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return joinNonEmpty("\n", [hints.join(", "), tool?.description]);
}
