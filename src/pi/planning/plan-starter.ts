import { type PlanOptionKey, type PlanOptions, resolvePlanOptions } from "../../core/plan-options.ts";
import { SUBMIT_TOOL_INACTIVE_MESSAGE } from "../../core/prompts/tools.ts";
import type { EventOf } from "../../core/state/events.ts";
import { isGated } from "../../core/state/state.ts";
import { waitUntil } from "../../core/state/store.ts";
import { escapeInvisibleCharacters } from "../../core/text.ts";
import { STEP_TOOL, SUBMIT_TOOL } from "../../core/tools.ts";
import { createAdjustedEvent, createEnteredEvent, type EntryContext } from "../../core/use-cases/enter-plan.ts";
import { sendTask } from "../runtime/conversation/task.ts";
import { createPlanId } from "../runtime/plan-id.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { PlanningDependencies } from "./dependencies.ts";

type PlanStarterDependencies = Pick<PlanningDependencies, "session" | "plans" | "turn" | "dispatcher">;

/** Enters plan mode, and stores the session's default plan options. */
export class PlanStarter {
  readonly #deps: PlanStarterDependencies;
  #toggles: PlanOptions = {};

  constructor(deps: PlanStarterDependencies) {
    this.#deps = deps;
  }

  get entryContext(): EntryContext {
    const { pi, isInteractive, settings } = this.#deps.session;
    const canSubmit = pi.getActiveTools().includes(SUBMIT_TOOL);
    return {
      isInteractive,
      canSubmit,
      toggles: this.#toggles,
      env: process.env,
      modelCanEnter: settings.modelCanEnter,
    };
  }

  get defaultOptions(): PlanOptions {
    return resolvePlanOptions({}, this.#toggles, process.env);
  }

  setDefaultOption(key: PlanOptionKey, value: boolean): void {
    this.#toggles = { ...this.#toggles, [key]: value };
  }

  createEvent(task: string, requested: PlanOptions = {}): EventOf<"entered"> {
    return createEnteredEvent(createPlanId(), task, requested, this.entryContext);
  }

  /** Enters plan mode, or applies `requested` (and `task`, if unset) to the current plan. Returns any error message. */
  enablePlanMode(task: string, requested: PlanOptions): string | undefined {
    const { session, plans, dispatcher } = this.#deps;
    const { plan } = plans.getState();
    const { canSubmit, isInteractive } = this.entryContext;
    if (plan?.phase !== "planning" && !canSubmit) return `Plan mode was not started: ${SUBMIT_TOOL_INACTIVE_MESSAGE}`;
    if (plan?.phase !== "planning" && !session.pi.getActiveTools().includes(STEP_TOOL))
      session.notify(
        `${STEP_TOOL} is not an active tool, so steps are not tracked and checks do not run. Add it to --tools.`,
        "warning",
      );
    const event =
      plan?.phase !== "planning"
        ? this.createEvent(task, requested)
        : plan.task
          ? createAdjustedEvent(plan, requested, isInteractive)
          : ({
              ...createAdjustedEvent(plan, requested, isInteractive),
              type: "adjusted",
              planId: plan.id,
              task,
            } as const);
    return !event || dispatcher.dispatch(event) === "applied" ? undefined : "Plan mode was not started.";
  }

  /** Enables plan mode and, if `task` is not empty, sends it to the model. */
  async start(task: string, options: PlanOptions, ctx: CommandContext = this.#deps.session.ctx): Promise<void> {
    const { session, plans, turn, dispatcher } = this.#deps;
    const { plan } = plans.getState();
    if (plan?.phase === "planning" && (plan.task || !task || plan.damaged))
      return this.#returnTaskToEditor(
        task,
        "Already planning. Send a plain message to add to the task, or run /plan exit to start another plan.",
      );
    const errorMessage = this.enablePlanMode(task, options);
    if (errorMessage) return this.#returnTaskToEditor(task, errorMessage);
    const planId = plans.getState().plan?.id;
    await dispatcher.waitForEffects();
    if (session.isEnded) return;
    if (!task)
      return ctx.mode === "tui" ? undefined : session.notify("Plan mode is on. Your next message is the task.");

    // Pi rejects messages during compaction but queues them during a turn, so wait until Pi is idle or running.
    const waitController = new AbortController();
    const signal = AbortSignal.any([waitController.signal, session.endSignal]);
    const turnStarted = waitUntil(turn, ({ isRunning }) => isRunning, signal);
    await Promise.race([ctx.waitForIdle?.(), turnStarted]).finally(() => waitController.abort());
    if (session.isEnded) return;
    // If the user exited plan mode during the wait, the model would implement `task` instead of planning it.
    if (!isGated(plans.getState()) || plans.getState().plan?.id !== planId)
      return this.#returnTaskToEditor(task, "Plan mode was cancelled.");
    sendTask(this.#deps, task, planId);
  }

  #returnTaskToEditor(task: string, reason: string): void {
    const { session } = this.#deps;
    session.notify(task ? `${reason} Your text was not sent: ${escapeInvisibleCharacters(task)}` : reason, "warning");
    if (task) session.ctx.ui.setEditorText(task);
  }
}
