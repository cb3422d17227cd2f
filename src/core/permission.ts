/** A permission from the user, for a tool name or for one exact command. */
export type Grant = { readonly tool: string } | { readonly command: string };

export function getGrantSetting(grant: Grant): [key: "allowTools" | "allowExactCommands", entry: string] {
  return "tool" in grant ? ["allowTools", grant.tool] : ["allowExactCommands", grant.command];
}

/** Asks the user to allow a call whose effects are unknown. */
export interface PermissionRequest {
  readonly tool: string;
  /** The complete command, or the arguments as indented JSON. Not escaped for display. */
  readonly call: string;
  /** A sentence that explains why the call is not classified as read-only. */
  readonly reason: string;
  /** The tool's own description and MCP annotations. Not escaped for display. */
  readonly claims?: string;
  /** A sentence that describes the access that the call gets if it is allowed. */
  readonly consequence: string;
  /** The grants that the choices `plan` and `always` add. If empty, only `once` is offered. */
  readonly grants: readonly Grant[];
}

export interface PermissionAnswer {
  /** `refuse-all` also disables permission requests for this plan; `stop` also aborts the turn. */
  readonly choice: "once" | "plan" | "always" | "refuse" | "refuse-all" | "stop";
  readonly reason?: string;
}

export function isAllowChoice(choice: PermissionAnswer["choice"]): choice is "once" | "plan" | "always" {
  return choice === "once" || choice === "plan" || choice === "always";
}

export const REFUSAL_REASON_PROMPT = "Why not, or what to do instead?";

/** The prefix of the transcript's block reason for a call that the user refused. */
export const USER_REFUSAL_PREFIX = "you did not allow it";
