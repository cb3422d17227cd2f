import { findKnownTool, type ToolInput, WORKFLOW_TOOL } from "../gate/known-tools.ts";
import { GATED_DISPATCH_TOOLS } from "../gate/tool-policy.ts";
import { PLAN_TOOLS } from "../tools.ts";
import type { PathPattern } from "./path-patterns.ts";
import { getCommandWriteSet } from "./shell-write-set.ts";

export interface WriteSet {
  /** The paths as given in the arguments: absolute, starting with `~`, or relative to the working directory. */
  readonly names: readonly PathPattern[];
  /** The call may start a background task that outlives it. */
  readonly delegates?: boolean;
  /** The call may apply any stash entry, which the repository does not record. */
  readonly appliesStash?: boolean;
}

const PATH_PARAMETER = /path|file|dir|folder|glob/i;

/** Returns undefined for a read-only call, and for one that writes only through nested, recorded calls. */
export function getCallWriteSet(tool: string, input: ToolInput): WriteSet | undefined {
  if (PLAN_TOOLS.includes(tool) || GATED_DISPATCH_TOOLS.includes(tool)) return undefined;
  if (tool === "bash") return getCommandWriteSet(String(input.command));
  const known = findKnownTool(tool);
  if (known?.isReadOnly?.(input)) return undefined;
  const paths = Object.entries(input).flatMap(([key, value]) => (PATH_PARAMETER.test(key) ? value : []));
  return {
    names: paths.flatMap((path) => (typeof path === "string" ? { path } : [])),
    delegates: known?.delegates === true || known === WORKFLOW_TOOL,
  };
}
