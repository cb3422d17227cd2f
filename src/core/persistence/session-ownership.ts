// A build is owned by one session at a time. Ownership is resolved when a session that contains the build is opened.
import type { BuildOwner } from "./build-metadata.ts";

export interface CandidateSession {
  readonly session: string;
  /** The path of the session file that this session was forked or cloned from. */
  readonly parent?: string;
}

export interface OwnershipRecord {
  readonly holder: BuildOwner;
  readonly former: readonly string[];
  /** Another Pi process, or another session in this process, has the build open. */
  readonly isInUse: boolean;
}

/** `inherited` means that ownership passes from the parent session to its fork or clone. */
export type SessionOwnership = "own" | "inherited" | "lost";

export function resolveSessionOwnership(
  { session, parent }: CandidateSession,
  { holder, former, isInUse }: OwnershipRecord,
): SessionOwnership {
  if (isInUse) return "lost";
  if (holder.session === session) return "own";
  // A fork that previously owned the build does not inherit it again after its parent has adopted it.
  return holder.file === parent && !former.includes(session) ? "inherited" : "lost";
}
