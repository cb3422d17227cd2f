import { findKnownTool, isResearchTool } from "../../../core/gate/known-tools.ts";
import { GATED_DISPATCH_TOOLS, isAllowedBySetting } from "../../../core/gate/tool-policy.ts";
import type { PlanningCapabilities } from "../../../core/prompts/capabilities.ts";
import { PLAN_TOOLS } from "../../../core/tools.ts";

/** Returns whether a subagent is offered the tool `name`. The gate still evaluates each call. */
function isSubagentTool(name: string, allowTools: readonly string[]): boolean {
  if (name === "bash" || isResearchTool(name)) return true;
  // Every other known tool prompts the user, writes or delegates, so `allowTools` does not enable it for subagents.
  if (findKnownTool(name) || PLAN_TOOLS.includes(name) || GATED_DISPATCH_TOOLS.includes(name)) return false;
  return isAllowedBySetting(name, allowTools);
}

/** Returns the subset of the `planner` capabilities that a research subagent has. */
export function getSubagentCapabilities(planner: PlanningCapabilities): PlanningCapabilities {
  const grantedTools = planner.grants.flatMap((grant) => ("tool" in grant ? grant.tool : []));
  const filterTools = (names: readonly string[]): string[] =>
    names.filter((name) => isSubagentTool(name, [...planner.allowedTools, ...grantedTools]));
  return {
    ...planner,
    activeTools: filterTools(planner.activeTools),
    readOnlyTools: filterTools(planner.readOnlyTools),
    allowedTools: filterTools(planner.allowedTools),
    partlyReadOnlyTools: {},
    scratchTools: [],
  };
}
