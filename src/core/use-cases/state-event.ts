import type { EventType, PlanEvent } from "../state/events.ts";
import type { CheckResult } from "../state/evidence.ts";
import { countSteps, getLatestVersion, isAmending, isGated, type Plan, type State } from "../state/state.ts";
import { computeVerdict, type Verdict } from "../verification/verdict.ts";

export const STATE_CHANNEL = "pi-plan:state";

/** The payload of `pi-plan:state` on `pi.events`. It is a public API: causes and fields may only be added. */
export interface StateEventPayload {
  /** The event type, or `restored` if a session or a branch was opened. */
  readonly cause: EventType | "restored";
  readonly gated: boolean;
  readonly planId?: string;
  /** Set if the event concerns a plan that precedes `planId`, for example an undo of its build. */
  readonly earlierPlanId?: string;
  readonly phase?: Plan["phase"];
  readonly version?: number;
  readonly steps?: { readonly done: number; readonly total: number };
  /** Set if the event concerns an amendment. */
  readonly amendment?: true;
  readonly checks?: readonly CheckResult[];
  /** `verdict` and `verdictReason` are set once the plan has been approved. */
  readonly verdict?: Verdict["name"];
  readonly verdictReason?: string;
}

/** Events outside `PUBLISHED_CAUSES`, such as a logged follow-up edit, are published if they change the verdict. */
export function hasVerdictChanged(before: State, after: State): boolean {
  const [previousVerdict, currentVerdict] = [before, after].map(
    ({ plan }) => plan?.build && computeVerdict(plan.build).name,
  );
  return previousVerdict !== currentVerdict;
}

export const PUBLISHED_CAUSES: readonly StateEventPayload["cause"][] = [
  "entered",
  "submitted",
  "asked",
  "replied",
  "rejected",
  "delivered",
  "approved",
  "stepped",
  "checked",
  "tried",
  "accepted",
  "closed",
  "reopened",
  "undone",
  "redone",
  "resumed",
  "left",
  "adopted",
  "lost",
  "recovered",
  "restored",
];

export function createStateEventPayload(event: PlanEvent | undefined, before: State, after: State): StateEventPayload {
  const { plan } = after;
  const cause = event?.type ?? "restored";
  const checks = plan?.build?.verification?.results;
  const verdict = plan?.build && computeVerdict(plan.build);
  const amendment = isAmending(plan) || (cause !== "restored" && isAmending(before.plan));
  return {
    cause,
    gated: isGated(after),
    planId: plan?.id,
    phase: plan?.phase,
    version: getLatestVersion(plan)?.number,
    steps: plan?.build && { done: countSteps(plan.build, "done"), total: plan.build.steps.length },
    ...(event && event.planId !== plan?.id && { earlierPlanId: event.planId }),
    ...(amendment && { amendment }),
    ...(checks && { checks }),
    ...(verdict && { verdict: verdict.name, verdictReason: verdict.reason }),
  };
}
