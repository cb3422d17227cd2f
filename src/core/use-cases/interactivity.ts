import type { Settings } from "../settings.ts";
import type { Plan } from "../state/state.ts";

export type RunMode = "tui" | "rpc" | "json" | "print";

/** Returns whether a user or an RPC client can answer dialogs in `mode`. */
export function isInteractiveMode(mode: RunMode): boolean {
  return mode === "tui" || mode === "rpc";
}

/** Returns whether dialogs other than the review may open. With `autoSubmit`, the user is assumed to be away. */
export function canAskUser(mode: RunMode, plan: Plan): boolean {
  return isInteractiveMode(mode) && !plan.posture.autoSubmit;
}

export function canRequestPermission(mode: RunMode, plan: Plan, { askToAllow }: Pick<Settings, "askToAllow">): boolean {
  return plan.phase === "planning" && askToAllow && !plan.silenced && canAskUser(mode, plan);
}
