import type { EventOf } from "../state/events.ts";
import { isBuildActive, type State } from "../state/state.ts";

/** The fields of Pi's `Usage` that pi-plan reads. */
export interface ModelUsage {
  readonly totalTokens: number;
  readonly cost: { readonly total: number };
}

/** Attributes `usage` to the active plan. Returns `undefined` if there is none, or if `usage` is empty or invalid. */
export function createSpentEvent(
  { plan }: State,
  usage: ModelUsage | undefined,
  source: "model" | "subagents",
): EventOf<"spent"> | undefined {
  if (plan?.phase !== "planning" && !isBuildActive(plan)) return undefined;
  // Another extension's tool can return any value as its usage.
  const [tokens = 0, cost = 0] = [usage?.totalTokens, usage?.cost?.total].map((value) =>
    Number.isFinite(value) ? value : 0,
  );
  if (tokens <= 0 && cost <= 0) return undefined;
  const phase = plan.phase === "planning" ? "planning" : "building";
  return { type: "spent", planId: plan.id, category: source === "model" ? phase : source, tokens, cost };
}
