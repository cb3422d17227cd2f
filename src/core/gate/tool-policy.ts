import type { Grant } from "../permission.ts";
import type { Settings } from "../settings.ts";
import { PLAN_TOOLS } from "../tools.ts";
import {
  ALLOW,
  askPermission,
  blockMutatingCall,
  blockNonMutatingCall,
  type PolicyDecision,
  type ShellAccess,
} from "./decision.ts";
import { findKnownTool, getReadOnlyLevel, type ToolInput, WORKFLOW_TOOL } from "./known-tools.ts";
import { evaluateCommand } from "./shell/command-policy.ts";

export interface ToolCall {
  readonly name: string;
  readonly input: ToolInput;
  readonly isBuiltin: boolean;
  /** The tool's own description and annotations. Shown to the user, but never trusted by the gate. */
  readonly claims?: string | undefined;
  /** `input.path` resolves, after following symlinks, to a file in the scratch directory. */
  readonly isInScratch?: boolean;
}

export interface GatePolicy extends Pick<Settings, "allowTools" | "allowCommands" | "allowExactCommands"> {
  readonly shell: ShellAccess;
  readonly grants: readonly Grant[];
  readonly networkDeniedCommands?: ReadonlySet<string>;
}

// Pi's built-in versions route every nested call through the gate. An extension's tool of the same name might not.
export const GATED_DISPATCH_TOOLS = ["codemode", "tool_search"];

/** Decides whether `call` may run while planning. The first matching rule applies. */
export function evaluateToolCall(call: ToolCall, policy: GatePolicy): PolicyDecision {
  const { name, input, isBuiltin } = call;
  if (PLAN_TOOLS.includes(name) || (isBuiltin && GATED_DISPATCH_TOOLS.includes(name))) return ALLOW;
  switch (name) {
    case "bash":
      return evaluateBashCall(input, policy);
    case "write":
    case "edit":
      return evaluateFileWrite(call, policy.shell);
    case "powershell":
      return askPermission(
        {
          part: name,
          reason: "runs commands that plan mode cannot classify",
          hint: "Use the read-only tools instead.",
        },
        {
          tool: name,
          call: typeof input.command === "string" ? input.command : formatInput(input),
          consequence: "The command runs unsandboxed, with all of your permissions.",
          grants: [],
        },
      );
    default:
      return evaluateOtherTool(call, policy);
  }
}

function evaluateBashCall({ command }: ToolInput, policy: GatePolicy): PolicyDecision {
  const { shell, allowCommands, allowExactCommands, grants, networkDeniedCommands } = policy;
  if (shell.kind === "none") {
    const reason = "needs a sandbox because plan.sandbox is 'required', and none is available";
    return blockNonMutatingCall({ part: "bash", reason, hint: "Use the read-only tools instead." });
  }
  if (typeof command !== "string")
    return blockNonMutatingCall({ part: "bash", reason: "was called without a command" });
  return evaluateCommand(command, {
    scratchDirectory: shell.kind === "sandbox" ? shell.scratchDirectory : undefined,
    nonBashShell: shell.kind === "classifier" ? shell.nonBashShell : undefined,
    allowCommands,
    allowExactCommands: allowExactCommands.concat(grants.flatMap((grant) => ("command" in grant ? grant.command : []))),
    wasNetworkDenied: networkDeniedCommands?.has(command.trim()) ?? false,
  });
}

function evaluateFileWrite({ name, isBuiltin, isInScratch }: ToolCall, shell: ShellAccess): PolicyDecision {
  const hasScratch = isBuiltin && shell.kind === "sandbox";
  if (hasScratch && isInScratch) return ALLOW;
  const hint = hasScratch ? "To experiment, write to a path under $TMPDIR/." : undefined;
  return blockMutatingCall({ part: name, reason: "changes files", hint });
}

function evaluateOtherTool({ name, input, claims }: ToolCall, { allowTools, grants }: GatePolicy): PolicyDecision {
  const knownTool = findKnownTool(name, input);
  if (knownTool?.isReadOnly?.(input) || isAllowedBySetting(name, allowTools)) return ALLOW;
  if (knownTool?.changeReason)
    return blockMutatingCall({ part: name, reason: knownTool.changeReason, hint: knownTool.hint });

  const request = { tool: name, call: formatInput(input), ...(claims && { claims }) };
  if (knownTool?.delegates || name === "codemode") {
    return askPermission(
      { part: name, reason: "delegates work that plan mode cannot inspect", hint: knownTool?.hint },
      { ...request, consequence: "Plan mode cannot inspect the delegated work, which may change files.", grants: [] },
    );
  }
  if (grants.some((grant) => "tool" in grant && grant.tool === name)) return ALLOW;
  return askPermission(
    { part: name, reason: "is not known to be read-only" },
    {
      ...request,
      consequence: "The tool runs unsandboxed, and plan mode cannot inspect its effects.",
      // In `allowTools`, a `*` in the name would act as a wildcard and match other tools.
      grants: name.includes("*") ? [] : [{ tool: name }],
    },
  );
}

export function findAllowedDelegatingTools(names: readonly string[], allowTools: readonly string[]): string[] {
  return names.filter((name) => findKnownTool(name)?.delegates && isAllowedBySetting(name, allowTools));
}

/** Splits `names` into the `always` read-only tools and the `partly` read-only tools, each with its hint. */
export function groupReadOnlyTools(names: readonly string[]): { always: string[]; partly: Record<string, string> } {
  const { always = [], partly = [] } = Object.groupBy(names, getReadOnlyLevel);
  return { always, partly: Object.fromEntries(partly.map((name) => [name, findKnownTool(name)?.hint ?? ""])) };
}

export function dependsOnArguments(name: string, allowTools: readonly string[]): boolean {
  return getReadOnlyLevel(name) === "partly" && !isAllowedBySetting(name, allowTools);
}

export function isAllowedBySetting(name: string, allowTools: readonly string[]): boolean {
  if (["bash", "write", "edit", "powershell", ...WORKFLOW_TOOL.names].includes(name)) return false;
  return allowTools.some((pattern) => {
    const literals = pattern.split("*").map(RegExp.escape);
    return new RegExp(`^${literals.join(".*")}$`).test(name);
  });
}

const formatInput = (input: ToolInput): string => JSON.stringify(input, undefined, 2);
