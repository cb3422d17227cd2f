import { formatSkippedHooksWarning, SUBAGENTS_DENIED_MESSAGE } from "../../../core/prompts/research.ts";
import { detectCancelKeys, showConfirm } from "../../runtime/dialogs/builtin-dialogs.ts";
import type { PlanningDependencies } from "../dependencies.ts";

/** Asks the user, once per session, whether subagent requests may bypass other extensions' provider hooks. */
export class SubagentConsent {
  readonly #deps: PlanningDependencies;
  #isAllowed: boolean | undefined;

  constructor(deps: PlanningDependencies) {
    this.#deps = deps;
  }

  /** Rejects with an error message for the model unless the user allows bypassing `hooks`. */
  async requireConsent(hooks: readonly string[], signal: AbortSignal): Promise<void> {
    const { session, dialogs } = this.#deps;
    if (session.isInteractive) {
      const request = { signal, blocksTurn: true, notice: "A question about research subagents is waiting." };
      this.#isAllowed ??= await dialogs.show(request, async (dialogSignal) => {
        const { ui } = session.ctx;
        const { answer, stopped } = await detectCancelKeys(ui, () =>
          showConfirm(ui, "Start research subagents?", formatSkippedHooksWarning(hooks), { signal: dialogSignal }),
        );
        // Aborting the turn is not an answer, so it is not cached.
        if (stopped) session.ctx.abort();
        return stopped ? undefined : answer;
      });
    }
    if (!this.#isAllowed) throw new Error(SUBAGENTS_DENIED_MESSAGE);
  }
}
