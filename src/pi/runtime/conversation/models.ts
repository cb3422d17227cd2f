import { isDeepStrictEqual } from "node:util";
import { parseModelName } from "../../../core/model-name.ts";
import type { ModelOverride } from "../../../core/state/events.ts";
import { applyUserModelSelection, selectPhaseModel } from "../../../core/state/model-override.ts";
import { getPhaseModelSetting } from "../../../core/use-cases/effects.ts";
import type { Runtime } from "../runtime.ts";

/** Switches to `planModel` and `buildModel` for their phases, and back. Preserves a model that the user selects. */
export class PhaseModelSwitcher {
  readonly #runtime: Runtime;
  #lastRequestModel: string | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#lastRequestModel = this.#getCurrentModel();
  }

  async switchModel(activeOverride: ModelOverride | undefined): Promise<void> {
    const { session, plans } = this.#runtime;
    const state = plans.getState();
    const phase = getPhaseModelSetting(state);
    const current = this.#getCurrentModel();
    if (!current) return;
    const { target, own } = selectPhaseModel({
      phase,
      settings: session.settings,
      current,
      recorded: state.modelOverride,
      activeOverride,
    });

    const problem = target && (await this.#selectModel(target));
    const isOverridden = phase && target && !problem;
    const userModelProblem = !isOverridden && own !== current && (await this.#selectModel(own));
    this.#saveOverride(isOverridden ? { phase, model: this.#getCurrentModel() ?? target, own } : undefined);
    const fallbackNotice = `Continuing with ${session.ctx.model?.id}.`;
    if (problem) session.notify(`plan.${phase} is ${target}, which ${problem}. ${fallbackNotice}`, "warning");
    if (userModelProblem) session.notify(`Your model ${own} ${userModelProblem}. ${fallbackNotice}`, "warning");
  }

  /**
   * Pi also emits this event for pi-plan's model switches, so the handler is queued after them. Any remaining
   * model difference is then a user selection.
   */
  handleModelSelection(): void {
    const { plans, dispatcher } = this.#runtime;
    dispatcher.enqueue(() => {
      const [{ modelOverride }, current] = [plans.getState(), this.#getCurrentModel()];
      if (modelOverride && current) this.#saveOverride(applyUserModelSelection(modelOverride, current));
    });
  }

  recordRequestModel(): void {
    this.#lastRequestModel = this.#getCurrentModel();
  }

  /** Sends a handover message if the next request goes to a different model than the one that made the tool calls. */
  handleToolResults(): void {
    const { plans, messenger } = this.#runtime;
    const hasChanged = this.#lastRequestModel !== this.#getCurrentModel();
    if (hasChanged && plans.getState().plan) messenger.sendHandoverMessage();
  }

  #getCurrentModel(): string | undefined {
    const { pi, ctx } = this.#runtime.session;
    return ctx.model && `${ctx.model.provider}/${ctx.model.id}:${pi.getThinkingLevel()}`;
  }

  #saveOverride(modelOverride: ModelOverride | undefined): void {
    const { plans, dispatcher } = this.#runtime;
    const state = plans.getState();
    if (!isDeepStrictEqual(modelOverride, state.modelOverride))
      dispatcher.dispatch({ type: "switched", planId: state.plan?.id ?? "", modelOverride });
  }

  /** Selects model `name` for this session only. Returns a description of the problem if that fails. */
  async #selectModel(name: string): Promise<string | undefined> {
    const { pi, ctx } = this.#runtime.session;
    const { provider, id, thinking } = parseModelName(name);
    const model = ctx.modelRegistry.find(provider, id);
    if (!model) return "is not a model that Pi knows";
    const isCurrent = ctx.model?.provider === provider && ctx.model.id === id;
    if (!isCurrent && !(await pi.setModel(model).catch(() => false))) return "has no credentials";
    if (thinking) pi.setThinkingLevel(thinking);
    return undefined;
  }
}
