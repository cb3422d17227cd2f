// Decides whether a build closes, and what the user is shown, when an agent run ends.
import { hasBuild, isBuildActive, type Plan } from "../state/state.ts";
import type { TurnState } from "../state/turn.ts";

/** `close` shows the build summary. `stalled` and `followed-up` each show a one-line notice. */
export type RunEndAction = "close" | "stalled" | "followed-up";

/** A build closes when the run ends, not at the last step report, because files may change after that report. */
export function getRunEndAction(
  plan: Plan | undefined,
  { completed, hasBuildProgress: hasBuilt }: TurnState,
): RunEndAction | undefined {
  if (!hasBuild(plan) || plan.phase === "planning") return undefined;
  if (plan.phase === "finished") return "close";
  if (!isBuildActive(plan)) return hasBuilt && plan.phase === "closed" ? "followed-up" : undefined;
  if (plan.build.steps.length === 0) return completed ? "close" : undefined;
  return hasBuilt ? "stalled" : undefined;
}

/** Detects a finished build that was not closed, because Pi was killed or the gate was enabled before the run ended. */
export function isFinishedPhase(plan: Plan | undefined): plan is Plan & { readonly phase: "finished" } {
  return plan?.phase === "finished";
}
