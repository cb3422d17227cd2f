import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import type { Static } from "typebox";
import { getPlanOptionsFromArguments } from "../../core/plan-options.ts";
import { ALREADY_PLANNING_MESSAGE, ENTER_ERRORS } from "../../core/prompts/tools.ts";
import type { EventOf } from "../../core/state/events.ts";
import { joinNonEmpty } from "../../core/text.ts";
import { createAdjustedEvent, getEntryDenialReason } from "../../core/use-cases/enter-plan.ts";
import { createTextResult } from "../runtime/tool-call.ts";
import type { ENTER_PARAMETERS } from "../runtime/tool-parameters.ts";
import {
  createEmptyComponent,
  type EventRenderer,
  getArgument,
  renderResultAsWarning,
  type ToolResultRenderer,
} from "../runtime/transcript.ts";
import type { PlanningDependencies } from "./dependencies.ts";
import type { PlanStarter } from "./plan-starter.ts";

export type EnterDetails =
  { readonly entered: true; readonly planId: string } | { readonly entered: false; readonly reason: string };

export async function runEnterTool(
  deps: PlanningDependencies,
  starter: PlanStarter,
  parameters: Static<typeof ENTER_PARAMETERS>,
): Promise<AgentToolResult<EnterDetails>> {
  const { session, plans, dispatcher, messenger } = deps;
  const createErrorResult = (reason: keyof typeof ENTER_ERRORS): AgentToolResult<EnterDetails> =>
    createTextResult(ENTER_ERRORS[reason], { entered: false, reason });

  async function dispatchEvent(event: EventOf<"entered" | "adjusted">): Promise<AgentToolResult<EnterDetails>> {
    const plan = dispatcher.dispatch(event, { inToolResult: true }) === "applied" && plans.getState().plan;
    if (!plan) return { ...createErrorResult("not-saved"), terminate: true };
    if (!session.isInteractive && event.type === "entered") deps.requirePlan();
    return createTextResult(await messenger.formatNotification(event, plan), { entered: true, planId: plan.id });
  }

  const { plan } = plans.getState();
  const requested = getPlanOptionsFromArguments(parameters);
  if (plan?.phase !== "planning") {
    const errorCode = getEntryDenialReason(requested, starter.entryContext);
    const task = parameters.task.trim() ? parameters.task : "(not stated)";
    return errorCode ? createErrorResult(errorCode) : dispatchEvent(starter.createEvent(task, requested));
  }
  if (session.isInteractive)
    return createTextResult(ALREADY_PLANNING_MESSAGE, { entered: false, reason: "already-planning" });
  // The gate was enabled before this call. Apply `requested`, except an option that would end the plan-only run.
  const event = createAdjustedEvent(plan, requested, false);
  return event ? dispatchEvent(event) : createTextResult(ALREADY_PLANNING_MESSAGE, { entered: true, planId: plan.id });
}

export const renderEnterResult: ToolResultRenderer = (result, _options, theme) =>
  getArgument(result.details, "entered") === true ? createEmptyComponent() : renderResultAsWarning(result, theme);

export const renderEnteredEvent: EventRenderer = ({ task }, _expanded, theme) => {
  const notice = "◇ Plan mode is on: read-only until you approve a plan.";
  return new Text(theme.fg("muted", joinNonEmpty(" ", [notice, !task && "Your next message is the task."])), 1, 0);
};
