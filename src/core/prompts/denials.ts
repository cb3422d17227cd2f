import type { BlockReason, SandboxDenialKind } from "../gate/decision.ts";
import { USER_REFUSAL_PREFIX } from "../permission.ts";
import { formatSingleLine, getErrorMessage, joinNonEmpty } from "../text.ts";
import { SUBMIT_TOOL } from "../tools.ts";

export const BLOCKED_PREFIX = "Blocked by plan mode:";

export interface BlockedCall {
  /** The tool result that the model receives. */
  readonly message: string;
  /** The short form for the one-line transcript entry. */
  readonly reason: string;
}

const BLOCKED_WRITE_HINT = `Reading still works. Put the change in the plan, and call ${SUBMIT_TOOL} when your research is done.`;
const BLOCKED_READ_HINT = "Reading still works. If there is no alternative, note under Risks what you could not check.";

function createBlockedCall({ part, reason }: BlockReason, ...sentences: (string | undefined)[]): BlockedCall {
  return {
    message: joinNonEmpty(" ", [`${BLOCKED_PREFIX} \`${part}\` ${reason}.`, ...sentences]),
    reason: formatSingleLine(`${part} ${reason}`, 100),
  };
}

export function formatPolicyDenial(refusal: BlockReason): BlockedCall {
  return createBlockedCall(refusal, refusal.hint, refusal.isChange ? BLOCKED_WRITE_HINT : BLOCKED_READ_HINT);
}

export function formatSubagentDenial(refusal: BlockReason): BlockedCall {
  const hint = "Reading still works. If there is no alternative, report what you could not check.";
  return createBlockedCall(refusal, hint);
}

/** `userText`, if given, replaces the default hints. */
export function formatUserDenial(refusal: BlockReason, userText: string | undefined): BlockedCall {
  const cause = "The user did not allow this call, so do not retry it.";
  const hints = userText ? [`Reading still works. The user says: ${userText}`] : [refusal.hint, BLOCKED_READ_HINT];
  const reason = formatSingleLine(joinNonEmpty(": ", [USER_REFUSAL_PREFIX, userText]), 100);
  return { ...createBlockedCall(refusal, cause, ...hints), reason };
}

/** Formats the denial of a call blocked only because another call in its message enters plan mode or submits a plan. */
export function formatGatedMessageDenial(refusal: BlockReason): BlockedCall {
  const cause = `Plan mode applies to the whole message that enters plan mode or calls ${SUBMIT_TOOL}.`;
  return createBlockedCall(refusal, cause, "Reading still works. If plan mode is now off, send this call again.");
}

export function formatRewrittenCallDenial(refusal: BlockReason): BlockedCall {
  const cause = "Another extension rewrote this call after plan mode had allowed it.";
  return createBlockedCall(refusal, cause, BLOCKED_READ_HINT);
}

export function formatGateFailure(error: unknown): BlockedCall {
  return { message: `${BLOCKED_PREFIX} the gate failed (${getErrorMessage(error)}).`, reason: "the gate failed" };
}

export const GATE_DISABLED_DENIAL: BlockedCall = {
  message: `${BLOCKED_PREFIX} planning ended while this call was waiting. Send it again if it is still needed.`,
  reason: "planning ended before it ran",
};

export const SCRATCH_BUSY_MESSAGE = `${BLOCKED_PREFIX} a file in $TMPDIR cannot be written while a command is running. Send this call again in your next message, with no bash call before it.`;

export const SANDBOX_UNAVAILABLE_MESSAGE =
  "Plan mode cannot run this bash tool in its sandbox. There is no scratch directory, and only known " +
  "read-only commands run without the user's permission. If this command did not run, send it again.";

export const SANDBOX_DENIAL_HINTS: Readonly<Record<SandboxDenialKind, string>> = {
  write:
    "Plan mode's sandbox blocked a write: files are read-only until a plan is approved. " +
    "Write temporary files to $TMPDIR, not /tmp, run a build on a copy there, and put any other change in the plan.",
  network:
    "Plan mode's sandbox gives this command no network or sockets, because it is not classified as read-only. " +
    "Download to $TMPDIR with a plain curl first. If the command itself must connect, send it again unchanged: " +
    "the user, if available, is asked to allow it. Otherwise note under Risks what you could not check.",
  listen:
    "Plan mode's sandbox on macOS does not let commands listen on a port or a socket. " +
    "Run the tests that need no server, and note under Risks what you could not check.",
  database:
    "Plan mode's sandbox keeps files read-only, and SQLite cannot open a database in WAL mode without writing to its directory. " +
    "If the file exists, open it as 'file:NAME.db?immutable=1', or copy it and any -wal file into $TMPDIR.",
  privilege:
    "Plan mode's sandbox on macOS cannot start a setuid program such as top. " +
    "ps and pgrep work if the command line has only known read-only commands.",
};
