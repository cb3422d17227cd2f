import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { formatPlanModeStatus } from "../../core/prompts/context-notices.ts";
import { NO_DECISION_MESSAGES } from "../../core/prompts/decisions.ts";
import type { EventOf } from "../../core/state/events.ts";
import { isGated, type State } from "../../core/state/state.ts";
import { formatCount } from "../../core/text.ts";
import { evaluateSubmission, type SubmitArguments } from "../../core/use-cases/submission.ts";
import { createTextResult, type ToolCallContext } from "../runtime/tool-call.ts";
import {
  createEmptyComponent,
  createLinesComponent,
  getArgument,
  type ToolCallRenderer,
} from "../runtime/transcript.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import { REVIEW_READY_NOTICE, type ReviewController } from "./review-controller.ts";

export interface SubmitDetails {
  readonly planId: string;
  readonly status: "approved" | "rejected" | "asked" | "plan-only" | "stale";
}

interface SubmitOutcome {
  readonly status: SubmitDetails["status"];
  readonly text: string;
  /** `turn`: Pi returns to the prompt. `message`: Pi continues with the queued user messages. */
  readonly ends?: "turn" | "message";
}

const NO_DECISION_OUTCOMES = {
  stale: { status: "stale", text: NO_DECISION_MESSAGES.stalePlan, ends: "turn" },
  late: { status: "stale", text: NO_DECISION_MESSAGES.stalePlan, ends: "turn" },
  inputPending: { status: "stale", text: NO_DECISION_MESSAGES.inputBeforeReview, ends: "message" },
  unread: { status: "stale", text: NO_DECISION_MESSAGES.inputDuringReview, ends: "message" },
  undecided: { status: "rejected", text: NO_DECISION_MESSAGES.reviewClosed, ends: "turn" },
  repeated: { status: "rejected", text: NO_DECISION_MESSAGES.unchangedPlan, ends: "turn" },
  unsaved: { status: "rejected", text: NO_DECISION_MESSAGES.saveFailed, ends: "turn" },
} as const satisfies Record<string, SubmitOutcome>;

type NoDecisionReason = keyof typeof NO_DECISION_OUTCOMES;

/** Appends the plan mode status, because a failed amendment may or may not have enabled the gate. */
function createNoDecisionOutcome(reason: NoDecisionReason, state: State): SubmitOutcome {
  const outcome = NO_DECISION_OUTCOMES[reason];
  return { ...outcome, text: `${outcome.text} ${formatPlanModeStatus(isGated(state))}` };
}

export async function runSubmitTool(
  deps: ReviewDependencies,
  controller: ReviewController,
  args: SubmitArguments,
  { signal }: ToolCallContext<SubmitDetails>,
): Promise<AgentToolResult<SubmitDetails>> {
  const planId = deps.plans.getState().plan?.id ?? "";
  const outcome = await submitForReview(deps, controller, args, signal);
  const { status, text, ends } =
    typeof outcome === "string" ? createNoDecisionOutcome(outcome, deps.plans.getState()) : outcome;
  if (ends === "turn") deps.turn.dispatch({ type: "reply-halted", endsTurn: true });
  // Wait for the switch to the build model, which must precede the build's first request.
  await deps.dispatcher.waitForEffects();
  return { ...createTextResult(text, { planId, status }), terminate: ends !== undefined };
}

async function submitForReview(
  deps: ReviewDependencies,
  controller: ReviewController,
  args: SubmitArguments,
  signal: AbortSignal | undefined,
): Promise<SubmitOutcome | NoDecisionReason> {
  const { session, plans, turn, dispatcher, dialogs, messenger } = deps;
  const planId = plans.getState().plan?.id;
  // The message that the user is typing may be feedback on this plan.
  await dialogs.waitForTypingPause(REVIEW_READY_NOTICE, signal);
  await dispatcher.waitForEffects();
  if (session.isEnded || plans.getState().plan?.id !== planId) return "stale";

  const submission = evaluateSubmission(args, plans.getState().plan, turn.getState(), session.isInteractive);
  if (submission.kind === "error") throw new Error(submission.message);
  if (session.ctx.hasPendingMessages() || messenger.hasQueuedDecision) return "inputPending";
  if (submission.kind === "repeated") {
    session.notify(
      "The model sent the rejected plan again, unchanged. Say what to change, or use /plan review.",
      "warning",
    );
    return "repeated";
  }

  const { event } = submission;
  const dispatched = dispatcher.dispatch(event);
  if (dispatched !== "applied") return dispatched;
  if (!session.isInteractive) {
    // The process exits after delivering the plan, and a later review needs the baseline snapshot.
    await deps.workspaceChanges.waitForBaseline();
    return dispatchDecision(deps, { type: "delivered", planId: event.planId, version: event.version });
  }
  const reviewResult = await controller.requestDecision(signal);
  return typeof reviewResult === "string" ? reviewResult : dispatchDecision(deps, reviewResult);
}

async function dispatchDecision(
  { plans, dispatcher, messenger }: ReviewDependencies,
  event: EventOf<"approved" | "rejected" | "asked" | "delivered">,
): Promise<SubmitOutcome | NoDecisionReason> {
  const dispatched = dispatcher.dispatch(event, { inToolResult: true });
  const { plan } = plans.getState();
  if (dispatched !== "applied" || !plan) return dispatched === "unsaved" ? dispatched : "late";
  const text = await messenger.formatNotification(event, plan);
  if (event.type === "delivered") return { status: "plan-only", text, ends: "turn" };
  return { status: event.type, text, ends: event.type === "rejected" && event.how === "closed" ? "turn" : undefined };
}

export const renderSubmitCall: ToolCallRenderer = (args, theme, { executionStarted, isPartial }) => {
  if (executionStarted || !isPartial) return createEmptyComponent();
  const plan = String(getArgument(args, "plan") ?? "");
  const progress = plan ? `Writing the plan… ${formatCount(plan.split("\n").length, "line")}` : "Writing the plan…";
  return createLinesComponent(() => [theme.fg("muted", progress)]);
};
