// A model may answer a review question with a text message instead of a submit_plan call.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { getEventEnvelope } from "../../core/state/journal.ts";
import { getLatestVersion, isGated } from "../../core/state/state.ts";
import { SUBMIT_TOOL } from "../../core/tools.ts";
import { getContentText, getMessageDetails, getToolCalls, type MessageOf } from "../runtime/conversation/messages.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import type { ReviewController } from "./review-controller.ts";

/** Records the model's final text as the answer to the open review question, then reopens the review. */
export function recordTextReply(
  { session, plans, dispatcher }: ReviewDependencies,
  controller: ReviewController,
): void {
  const state = plans.getState();
  const version = getLatestVersion(state.plan);
  if (!state.plan || !isGated(state) || !version?.openQuestion || !session.isInteractive) return;

  const messages = getMessagesSinceQuestion(session.ctx.sessionManager.getBranch());
  // Pi retries after an error, so an error ends the turn only if it is the last message.
  const finalMessage =
    messages.find((message) => isEndOfTurn(message) && message.stopReason !== "error") ?? messages.at(-1);
  if (!finalMessage) return;
  if (finalMessage.stopReason === "stop" || finalMessage.stopReason === "length") {
    const text = getContentText(finalMessage.content).trim();
    const dispatched = dispatcher.dispatch({ type: "replied", planId: state.plan.id, version: version.number, text });
    if (dispatched === "applied" && !controller.isOpen) void controller.reopen();
  } else if (finalMessage === messages.at(-1)) {
    session.notify("Your question was not answered. Run /plan review to reopen the plan.");
  }
}

function isEndOfTurn(message: MessageOf<"assistant">): boolean {
  return message.stopReason === "aborted" || getToolCalls(message).length === 0;
}

/** Returns the assistant messages after the latest question, or `[]` if the question is still in Pi's queue. */
function getMessagesSinceQuestion(branch: readonly SessionEntry[]): MessageOf<"assistant">[] {
  const askedIndex = branch.findLastIndex(
    (entry) => entry.type === "custom" && getEventEnvelope(entry)?.type === "asked",
  );
  const deliveredIndex = branch.findIndex((entry, index) => index > askedIndex && isQuestionDelivery(entry));
  const laterEntries = deliveredIndex < 0 ? [] : branch.slice(deliveredIndex);
  return laterEntries.flatMap((entry) =>
    entry.type === "message" && entry.message.role === "assistant" ? entry.message : [],
  );
}

function isQuestionDelivery(entry: SessionEntry): boolean {
  if (entry.type === "custom_message") return getMessageDetails(entry).about === "asked";
  const result = entry.type === "message" && entry.message.role === "toolResult" ? entry.message : undefined;
  return result?.toolName === SUBMIT_TOOL && Object(result.details).status === "asked";
}
