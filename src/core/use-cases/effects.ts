// Computes the ordered side effects of a state change. The Pi adapter only executes them.

import type { ModelOverride, PlanEvent } from "../state/events.ts";
import {
  findPlanById,
  hasBuild,
  isAmending,
  isBuildActive,
  isGated,
  type Plan,
  type PlanWithBuild,
  type State,
} from "../state/state.ts";
import { createStateEventPayload, hasVerdictChanged, PUBLISHED_CAUSES, type StateEventPayload } from "./state-event.ts";

/** An effect that starts synchronously, before other code can observe the new state. */
export type ImmediateEffect =
  /** Updates the persisted build, which outlives the session. */
  | { readonly kind: "persist-build"; readonly plan: PlanWithBuild; readonly event: PlanEvent }
  | { readonly kind: "close-stale-dialogs" }
  | { readonly kind: "release-sandbox" }
  | { readonly kind: "update-status" }
  | { readonly kind: "publish-state"; readonly payload: StateEventPayload }
  /** The gate was just enabled while this plan's build was active. */
  | { readonly kind: "pause-build"; readonly planId: string }
  | { readonly kind: "capture-baseline"; readonly plan: Plan }
  /** Takes the initial snapshot while the model generates, so that the build's first command is not delayed. */
  | { readonly kind: "prepare-snapshots" }
  | { readonly kind: "name-session"; readonly plan: Plan }
  /** Labels the approval or the end of a step in Pi's session tree. */
  | { readonly kind: "label-entry"; readonly label: string }
  | { readonly kind: "notify-terminal"; readonly plan: PlanWithBuild }
  | { readonly kind: "print-build-summary"; readonly plan: Plan };

/** An effect that runs serially. The next model request waits for all queued effects. */
export type QueuedEffect =
  /** `activeOverride` comes from the previous state, because a newly opened branch may not have recorded it. */
  | { readonly kind: "switch-model"; readonly activeOverride?: ModelOverride }
  | { readonly kind: "notify-model"; readonly event: PlanEvent; readonly plan: Plan; readonly triggersTurn: boolean };

export interface StateEffects {
  readonly immediate: readonly ImmediateEffect[];
  readonly queued: readonly QueuedEffect[];
}

export interface StateChange {
  /** Absent if the change was caused by opening a session or a branch. */
  readonly event?: PlanEvent;
  readonly before: State;
  readonly after: State;
  /** The change was caused by a tool call whose result notifies the model. */
  readonly inToolResult?: boolean;
}

const filterEffects = <Effect>(...effects: (Effect | false | undefined)[]): Effect[] =>
  effects.filter((effect): effect is Effect => Boolean(effect));

export function computeEffects({ event, before, after, inToolResult = false }: StateChange): StateEffects {
  const cause = event?.type ?? "restored";
  const plan = event && findPlanById(after, event.planId);
  const enablesGate = plan && !isGated(before) && isGated(after);
  const startsBuilding = plan && ["approved", "resumed", "reopened", "adopted"].includes(cause);
  const needsModelSwitch = event
    ? getPhaseModelSetting(before) !== getPhaseModelSetting(after)
    : Boolean(getPhaseModelSetting(after) ?? after.modelOverride ?? before.modelOverride);
  // An approval with a fresh context needs its own message, because the tool result is discarded with the research.
  const needsMessage =
    event && needsNotificationMessage(event, plan) && (!inToolResult || (event.type === "approved" && event.fresh));
  return {
    immediate: filterEffects<ImmediateEffect>(
      event && hasBuild(plan) && { kind: "persist-build", plan, event },
      { kind: "close-stale-dialogs" },
      isGated(before) && (!isGated(after) || before.plan?.id !== after.plan?.id) && { kind: "release-sandbox" },
      { kind: "update-status" },
      (PUBLISHED_CAUSES.includes(cause) || hasVerdictChanged(before, after)) && {
        kind: "publish-state",
        payload: createStateEventPayload(event, before, after),
      },
      enablesGate && isBuildActive(before.plan) && { kind: "pause-build", planId: before.plan.id },
      enablesGate && { kind: "capture-baseline", plan },
      startsBuilding && { kind: "prepare-snapshots" },
      (cause === "approved" || cause === "adopted") && plan && { kind: "name-session", plan },
      event?.type === "approved" && { kind: "label-entry", label: `plan v${event.version} approved` },
      event?.type === "stepped" &&
        event.status !== "started" && { kind: "label-entry", label: `step ${event.step} ${event.status}` },
      (cause === "closed" || cause === "summaryShown") && hasBuild(plan) && { kind: "notify-terminal", plan },
      (cause === "closed" || cause === "summaryShown") && plan && { kind: "print-build-summary", plan },
    ),
    queued: filterEffects<QueuedEffect>(
      needsModelSwitch && { kind: "switch-model", activeOverride: before.modelOverride },
      needsMessage && plan && { kind: "notify-model", event, plan, triggersTurn: !inToolResult && triggersTurn(event) },
    ),
  };
}

/** Returns the key of the setting that selects the model for the current phase. */
export function getPhaseModelSetting({ plan }: State): ModelOverride["phase"] | undefined {
  if (plan?.phase === "planning") return "planModel";
  return isBuildActive(plan) ? "buildModel" : undefined;
}

/** `prompts/event-notifications.ts` formats these events. `needsNotificationMessage` has the conditional cases. */
const MODEL_NOTIFICATION_EVENTS: readonly string[] = [
  "entered",
  "asked",
  "rejected",
  "approved",
  "undone",
  "redone",
  "committed",
  "resumed",
  "left",
  "adopted",
  "lost",
  "recovered",
] satisfies PlanEvent["type"][];

/** Returns whether the model must be notified of an event of `type`, even if the original notification is lost. */
export function requiresModelNotification(type: string | undefined, { plan }: State): boolean {
  return type === undefined || MODEL_NOTIFICATION_EVENTS.includes(type) || (type === "submitted" && isAmending(plan));
}

/** Returns whether a notification created in `sentState` would be misleading in `currentState`. */
export function isNotificationStale(sentState: State, currentState: State): boolean {
  const getStateKey = (state: State): string => `${state.plan?.id} ${isGated(state)} ${state.plan?.phase === "left"}`;
  return getStateKey(sentState) !== getStateKey(currentState);
}

function needsNotificationMessage(event: PlanEvent, plan: Plan | undefined): boolean {
  if (event.type === "left") return plan?.phase !== "closed";
  if (event.type === "adjusted") return event.posture !== undefined;
  if (event.type === "submitted") return event.author === "file";
  return event.type !== "recovered" && MODEL_NOTIFICATION_EVENTS.includes(event.type);
}

function triggersTurn(event: PlanEvent): boolean {
  return event.type === "approved" || event.type === "asked" || (event.type === "rejected" && event.how === "revise");
}
