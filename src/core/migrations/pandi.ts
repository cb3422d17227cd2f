import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { PlanDocument } from "../document/document.ts";
import { PLAN_OPTION_DEFINITIONS } from "../plan-options.ts";
import { createPlan, pushPlan } from "../state/reducer.ts";
import { isGated, type Plan, type ReviewOutcome, type State } from "../state/state.ts";

const optionalCount = Type.Optional(Type.Integer({ minimum: 0 }));
/** The pandi-plan extension stored a snapshot of the entire plan on each change. */
const PANDI_SNAPSHOT = Type.Object({
  planId: Type.String(),
  task: Type.String(),
  active: Type.Boolean(),
  status: Type.Enum(["planning", "approved", "rejected", "exited", "planned"]),
  submissions: optionalCount,
  rejections: optionalCount,
  lastPlan: Type.Optional(Type.String()),
});

type PandiSnapshot = Static<typeof PANDI_SNAPSHOT>;

export function isPandiSnapshot(data: unknown): data is PandiSnapshot {
  return Value.Check(PANDI_SNAPSHOT, data);
}

export function importPandiSnapshot(state: State, snapshot: PandiSnapshot): State {
  const plan = convertToPlan(snapshot);
  // Importing an inactive plan must not disable the gate of the active plan.
  return isGated(state) && !snapshot.active ? { ...state, earlier: [...state.earlier, plan] } : pushPlan(state, plan);
}

function convertToPlan(snapshot: PandiSnapshot): Plan {
  const { planId, task, active, status, submissions = 0, rejections = 0, lastPlan } = snapshot;
  const posture = Object.fromEntries(
    PLAN_OPTION_DEFINITIONS.map(({ key }) => [key, Reflect.get(snapshot, key) === true]),
  );
  const plan: Plan = {
    ...createPlan(planId, task, posture),
    submissions,
    rejections,
    versions: lastPlan
      ? [
          {
            number: submissions || 1,
            author: "model",
            document: new PlanDocument(lastPlan),
            comments: [],
            outcome: getReviewOutcome(snapshot),
          },
        ]
      : [],
  };
  if (active) return plan;
  if (status !== "approved") return { ...plan, phase: "left" };
  const missed = ["This plan was approved under pandi-plan, which did not record file changes."];
  const build = { version: submissions || 1, steps: [], checks: [], stepwise: false, missed, ended: true };
  return { ...plan, phase: "closed", build };
}

function getReviewOutcome({ status, submissions = 0, rejections = 0 }: PandiSnapshot): ReviewOutcome | undefined {
  if (status === "approved") return { kind: "approved", by: "person", fresh: false };
  if (status === "planned") return { kind: "delivered" };
  return status === "rejected" || rejections >= (submissions || 1) ? { kind: "rejected", how: "declined" } : undefined;
}
