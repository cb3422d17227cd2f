import type { PlanOptions } from "../plan-options.ts";
import type { EventOf, PlanEvent, StoredEvent } from "./events.ts";
import { reduceAccepted, reduceBuildingEvent, reduceChecked, reduceMutated, reduceTried } from "./reducers/building.ts";
import { reduceLogEvent } from "./reducers/log.ts";
import { reducePlanningEvent, reduceSubmitted } from "./reducers/planning.ts";
import { reduceRestoreEvent } from "./reducers/restore.ts";
import {
  findPlanById,
  getActivePlan,
  getLastBuiltPlan,
  hasBuild,
  INITIAL_STATE,
  isBuildActive,
  isGated,
  type Plan,
  type PlanWithBuild,
  type State,
} from "./state.ts";

/** Returns the next state, or `undefined` if `event` is stale or targets another plan or version. */
export function reduceState(state: State, event: PlanEvent, now: number): State | undefined {
  const { plan } = state;
  switch (event.type) {
    case "entered":
      return plan?.phase === "planning"
        ? undefined
        : pushPlan(state, createPlan(event.planId, event.task, event.posture));
    case "recovered":
      return plan?.id === event.planId
        ? { ...state, plan: revokeApproval(plan) }
        : pushPlan(state, { ...createPlan(event.planId, "", {}), damaged: true });
    case "resumed":
      return reduceResumed(state, event.planId);
    case "adopted":
      return reduceAdopted(state, event);
    case "lost":
      return reduceLost(state, event);
    case "carried":
      return reduceCarried(state, event);
    case "switched":
      return { ...state, modelOverride: event.modelOverride };
    default: {
      const subject = findPlanById(state, event.planId);
      const next = subject && reducePlan(subject, event, subject === plan, now);
      return next && replacePlan(state, subject, next);
    }
  }
}

function replacePlan(state: State, subject: Plan, next: Plan): State {
  return subject === state.plan
    ? { ...state, plan: next }
    : { ...state, earlier: state.earlier.map((each) => (each === subject ? next : each)) };
}

function reducePlan(plan: Plan, event: PlanEvent, isNewest: boolean, now: number): Plan | undefined {
  switch (event.type) {
    case "recording":
    case "logged":
    case "unlogged":
    case "missed":
    case "handedOn":
    case "ran":
    case "tested":
    case "summarized":
    case "annotated":
    case "marked":
      return reduceLogEvent(plan, event);
    case "restoring":
    case "undone":
    case "redone":
    case "unrestored":
      return reduceRestoreEvent(plan, event, isNewest);
    case "checked":
      return hasBuild(plan) ? reduceChecked(plan, event) : undefined;
    case "tried":
      return hasBuild(plan) ? reduceTried(plan, event) : undefined;
    case "mutated":
      return hasBuild(plan) ? reduceMutated(plan, event) : undefined;
    case "accepted":
      return hasBuild(plan) ? reduceAccepted(plan, event) : undefined;
    case "committed":
      return plan.build && { ...plan, committedFiles: [...(plan.committedFiles ?? []), ...event.files] };
    case "summaryShown":
      return plan.build && { ...plan, shownSummaries: [...plan.shownSummaries, { at: now, build: plan.build }] };
    case "left":
      return reduceLeft(plan);
    case "submitted":
      return isNewest && (plan.phase === "planning" || isBuildActive(plan)) ? reduceSubmitted(plan, event) : undefined;
    case "reopened":
      return isNewest && plan.phase === "closed" && !plan.lost
        ? { ...plan, phase: "finished", build: { ...plan.build, ended: false } }
        : undefined;
    case "spent": {
      const { tokens = 0, cost = 0 } = plan.usage?.[event.category] ?? {};
      const total = { tokens: tokens + event.tokens, cost: cost + event.cost };
      return { ...plan, usage: { ...plan.usage, [event.category]: total } };
    }
    case "answered":
      return { ...plan, answers: [...plan.answers, ...event.answers] };
    default:
      if (plan.phase === "planning") return reducePlanningEvent(plan, event);
      return isBuildActive(plan) && (isNewest || event.type === "closed")
        ? reduceBuildingEvent(plan, event, now)
        : undefined;
  }
}

/** Cancels the plan and ends its operation log. A closed build keeps the phase `closed`. */
function reduceLeft(plan: Plan): Plan | undefined {
  if (!plan.build) return plan.phase === "planning" ? { ...plan, phase: "left" } : undefined;
  if (plan.build.ended || plan.phase === "finished") return undefined;
  const build = { ...plan.build, ended: true };
  return { ...plan, phase: plan.phase === "closed" ? "closed" : "left", build, interrupted: false };
}

/** Returns `plan` to the planning phase, because its approval may depend on damaged entries. */
function revokeApproval(plan: Plan): Plan {
  const versions = plan.versions.map((version) =>
    version.outcome?.kind === "approved" ? { ...version, outcome: undefined } : version,
  );
  return { ...plan, phase: "planning", build: undefined, versions, undone: [], damaged: true };
}

/** Returns the plan that `/plan resume` continues: one being amended, or an interrupted one if none is active. */
export function findResumablePlan(state: State): Plan | undefined {
  const active = getActivePlan(state);
  if (active) return active.phase === "planning" && active.build ? active : undefined;
  const built = getLastBuiltPlan(state);
  return built?.interrupted ? built : undefined;
}

function reduceResumed(state: State, planId: string): State | undefined {
  const plan = findResumablePlan(state);
  if (!hasBuild(plan) || plan.id !== planId || !state.plan) return undefined;
  const earlier = [...state.earlier, state.plan].filter((other) => other !== plan);
  return { ...state, earlier, plan: resumeBuild(plan) };
}

function resumeBuild(plan: PlanWithBuild): Plan {
  const approved = plan.build.version;
  const versions = plan.versions.map((each) => (each.number > approved ? { ...each, dropped: true as const } : each));
  return { ...plan, phase: "building", build: { ...plan.build, ended: false }, versions, interrupted: false };
}

/** Replays one plan's `history`. Returns `undefined` if an event does not apply or the plan has no build. */
export function replayBuildHistory(history: readonly StoredEvent[]): PlanWithBuild | undefined {
  let state: State | undefined = INITIAL_STATE;
  for (const event of history) {
    const plan: Plan | undefined = state?.plan;
    // The build may have been interrupted by another plan, whose events are not in `history`.
    if (event.type === "resumed" && hasBuild(plan)) state = { ...INITIAL_STATE, plan: resumeBuild(plan) };
    else state &&= reduceState(state, event, event.at);
  }
  return hasBuild(state?.plan) && state.earlier.length === 0 ? state.plan : undefined;
}

/** Replaces this session's copy of the plan with the adopted one. Does not apply while the gate is enabled. */
function reduceAdopted(state: State, { planId, history }: EventOf<"adopted">): State | undefined {
  const plan = replayBuildHistory(history);
  if (plan?.id !== planId || isGated(state)) return undefined;
  const known = findPlanById(state, planId);
  const next = pushPlan(state, { ...plan, inherited: known ? known.inherited : plan.log.length });
  return { ...next, earlier: next.earlier.filter(({ id }) => id !== planId) };
}

/** Adds the plan to `earlier`, because it was never active on this branch. */
function reduceCarried(state: State, { planId, task, inherited }: EventOf<"carried">): State | undefined {
  if (findPlanById(state, planId)) return undefined;
  return { ...state, earlier: [...state.earlier, { ...createPlan(planId, task, {}), phase: "left", inherited }] };
}

function reduceLost(state: State, { planId, successor }: EventOf<"lost">): State | undefined {
  const plan = findPlanById(state, planId);
  if (!hasBuild(plan) || plan.lost || (plan.phase === "planning") !== (successor !== undefined)) return undefined;
  const phase = plan.phase === "closed" ? "closed" : "left";
  const next = replacePlan(state, plan, {
    ...plan,
    phase,
    build: { ...plan.build, ended: true },
    interrupted: false,
    lost: true,
  });
  return successor === undefined ? next : pushPlan(next, createPlan(successor, plan.task, plan.posture));
}

export function createPlan(id: string, task: string, posture: PlanOptions): Plan {
  return {
    id,
    task,
    posture,
    phase: "planning",
    versions: [],
    submissions: 0,
    rejections: 0,
    blockedCount: 0,
    blocked: [],
    allowed: [],
    answers: [],
    log: [],
    undone: [],
    shownSummaries: [],
  };
}

export function pushPlan(state: State, plan: Plan): State {
  const previous = state.plan;
  if (!previous) return { ...state, plan };
  const superseded: Plan = getActivePlan(state)
    ? { ...previous, phase: "left", interrupted: previous.phase === "building" }
    : previous;
  return { ...state, earlier: [...state.earlier, superseded], plan };
}
