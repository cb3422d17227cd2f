import { getKeybindings, type KeyId } from "@earendil-works/pi-tui";
import { SETTING_DEFINITIONS } from "../../core/settings.ts";
import { isAwaitingDecision, isGated } from "../../core/state/state.ts";
import { showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import type { CommandContext, PiSession } from "../runtime/session.ts";
import { exitPlanMode } from "./commands.ts";
import type { PlanningDependencies } from "./dependencies.ts";
import type { PlanStarter } from "./plan-starter.ts";

export function registerShortcut(deps: PlanningDependencies, starter: PlanStarter): void {
  const { session, plans, dialogs } = deps;
  const handler = async (ctx: CommandContext): Promise<void> => {
    if (!isGated(plans.getState())) return starter.start("", {}, ctx);
    const warning = isAwaitingDecision(plans.getState().plan)
      ? "A plan awaits your decision."
      : !ctx.isIdle() && "The running turn will be stopped.";
    const confirmExit = (signal: AbortSignal): Promise<boolean> =>
      showConfirm(ctx.ui, "Leave plan mode?", `${warning} Nothing will be built.`, { signal });
    if (!warning || (await dialogs.show({ isValid: isGated }, confirmExit))) await exitPlanMode(deps, ctx);
  };
  for (const key of getShortcutKeys(session))
    session.pi.registerShortcut(key as KeyId, { description: "Enter or leave plan mode", handler });
}

/** Adds `defaultKey` if Pi also binds `configuredKey`, because Pi does not expose which keys are reserved. */
function getShortcutKeys(session: PiSession): string[] {
  const [configuredKey, defaultKey] = [session.settings.shortcut, SETTING_DEFINITIONS.shortcut.defaultValue];
  const boundKeys = session.ctx.mode === "tui" ? Object.values(getKeybindings().getResolvedBindings()).flat() : [];
  if (configuredKey === defaultKey || !boundKeys.some((key) => key?.toLowerCase() === configuredKey.toLowerCase()))
    return [configuredKey];
  session.notify(
    `plan.shortcut is ${configuredKey}, which Pi may reserve. The default shortcut, ${defaultKey}, is also registered.`,
    "warning",
  );
  return [configuredKey, defaultKey];
}
