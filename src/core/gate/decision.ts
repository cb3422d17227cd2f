import type { PermissionRequest } from "../permission.ts";

/** The protection for shell commands: a sandbox, the classifier only, or `none` if a required sandbox is missing. */
export type ShellAccess =
  | { readonly kind: "sandbox"; readonly name: string; readonly scratchDirectory: string }
  | { readonly kind: "classifier"; readonly nonBashShell?: string | undefined }
  | { readonly kind: "none" };

/** The reason that a call is not classified as read-only. */
export interface Violation {
  /** The offending command fragment or tool name. */
  readonly part: string;
  /** Completes the sentence "`part` …". */
  readonly reason: string;
  /** An allowed alternative, in complete sentences. */
  readonly hint?: string | undefined;
}

/** The kind of operation that the sandbox denied, inferred from a command's output. */
export type SandboxDenialKind = "write" | "network" | "listen" | "database" | "privilege";

export interface BlockReason extends Violation {
  /** True if the call is known to modify state and must be deferred to the plan; false if it is treated as research. */
  readonly isChange: boolean;
}

export interface AllowDecision {
  readonly kind: "allow";
  /** Whether the sandbox permits network access and Unix sockets. */
  readonly network: boolean;
  /** The command runs unclassified code, so it is safe only in the sandbox. */
  readonly hasUnknownEffects?: true;
  /** The command is known to write no file, including in the scratch directory. */
  readonly isReadOnly?: true;
}

export interface BlockDecision {
  readonly kind: "block";
  readonly refusal: BlockReason;
}

export interface AskDecision {
  readonly kind: "ask";
  readonly request: PermissionRequest;
  readonly refusal: BlockReason;
  /** The decision to apply if the user cannot be asked. If undefined, the call is blocked. */
  readonly nonInteractiveFallback?: AllowDecision;
}

export type PolicyDecision = AllowDecision | AskDecision | BlockDecision;

export const ALLOW: AllowDecision = { kind: "allow", network: false };
export const ALLOW_WITH_NETWORK: AllowDecision = { kind: "allow", network: true };

const createBlockDecision = (refusal: BlockReason): BlockDecision => ({ kind: "block", refusal });
export const blockMutatingCall = (cause: Violation): BlockDecision => createBlockDecision({ ...cause, isChange: true });
export const blockNonMutatingCall = (cause: Violation): BlockDecision =>
  createBlockDecision({ ...cause, isChange: false });

export function askPermission(violation: Violation, request: Omit<PermissionRequest, "reason">): AskDecision {
  const reason = `\`${violation.part}\` ${violation.reason}.`;
  return { kind: "ask", request: { ...request, reason }, refusal: { ...violation, isChange: false } };
}
