import { randomUUID } from "node:crypto";
import type { AgentBeforeSettleEvent, AgentBeforeSettleEventResult } from "@earendil-works/pi-coding-agent";
import { formatContinuePrompt } from "../../core/prompts/checks.ts";
import { getContinuationKind } from "../../core/state/retry-policy.ts";
import { MESSAGE_TYPES, type MessageDetails } from "../runtime/conversation/messages.ts";
import type { ProgressDependencies } from "./dependencies.ts";

/** Requests another model turn if the model stopped before finishing. Pi does not emit `event` after Esc. */
export function requestAutoContinue(
  { session, plans, turn }: ProgressDependencies,
  event: AgentBeforeSettleEvent,
): AgentBeforeSettleEventResult | undefined {
  const { plan } = plans.getState();
  const { completed, reply, retryState } = turn.getState();
  const hasModelStopped = completed && !reply.hasCalls && !event.continue;
  if (plan?.phase !== "building" || !hasModelStopped) return undefined;
  const kind = getContinuationKind(plan.build, retryState, plan.posture.autoSubmit === true || !session.isInteractive);
  if (!kind) return undefined;
  turn.dispatch({ type: "continued", continuation: kind });
  const details: MessageDetails = { id: randomUUID(), about: "request" };
  const message = {
    customType: MESSAGE_TYPES.state,
    content: formatContinuePrompt(kind, plan.build),
    display: false,
    details,
  };
  return { entries: [...event.entries, { type: "custom_message", ...message }], continue: true };
}
