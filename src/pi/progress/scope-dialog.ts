import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { REFUSAL_REASON_PROMPT } from "../../core/permission.ts";
import type { State } from "../../core/state/state.ts";
import { formatSingleLine } from "../../core/text.ts";
import { detectCancelKeys, showConfirm, showInput } from "../runtime/dialogs/builtin-dialogs.ts";
import type { ProgressDependencies } from "./dependencies.ts";

interface WriteDecision {
  readonly allowed: boolean;
  readonly reason?: string;
  /** The user aborted the turn. */
  readonly stopped?: boolean;
}

const DENIED: WriteDecision = { allowed: false };

/** Asks the user whether the build may change `file`, which the plan does not list. */
export async function confirmOutOfScopeWrite(
  { session, turn, dialogs }: ProgressDependencies,
  file: string,
  signal: AbortSignal | undefined,
): Promise<WriteDecision> {
  const call = `change ${file}`;
  if (!session.isInteractive || turn.getState().refusedCalls.includes(call)) return DENIED;
  const isValid = ({ plan }: State): boolean => plan?.phase !== "planning";
  const request = { signal, isValid, notice: "A file change is waiting for your approval.", blocksTurn: true };
  const decision = await dialogs.show(request, (closeSignal) => showScopeDialog(session.ctx.ui, file, closeSignal));
  if (decision?.allowed === false) turn.dispatch({ type: "call-refused", call });
  if (decision?.stopped) session.ctx.abort();
  return decision ?? DENIED;
}

async function showScopeDialog(ui: ExtensionUIContext, file: string, signal: AbortSignal): Promise<WriteDecision> {
  const question = `The approved plan does not name ${formatSingleLine(file)}. Allow changing it?`;
  const choice = await detectCancelKeys(ui, () =>
    showConfirm(ui, "Change a file outside the plan?", question, { signal }),
  );
  if (choice.answer || choice.stopped || choice.escaped || signal.aborted)
    return { allowed: choice.answer, stopped: choice.stopped };
  const { answer: reason, stopped } = await detectCancelKeys(ui, () =>
    showInput(ui, REFUSAL_REASON_PROMPT, { signal }),
  );
  return { allowed: false, reason, stopped };
}
