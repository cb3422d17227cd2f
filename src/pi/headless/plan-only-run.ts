import type { ExtensionContext, MessageEndEventResult } from "@earendil-works/pi-coding-agent";
import { SUBMIT_TOOL_INACTIVE_MESSAGE } from "../../core/prompts/tools.ts";
import { getLatestVersion, isGated } from "../../core/state/state.ts";
import { SUBMIT_TOOL } from "../../core/tools.ts";
import { createAdjustedEvent } from "../../core/use-cases/enter-plan.ts";
import { evaluateSubmission } from "../../core/use-cases/submission.ts";
import { getToolCalls, type MessageOf } from "../runtime/conversation/messages.ts";
import { createFinalAnswer, replaceReplyText } from "../runtime/conversation/rewrite-reply.ts";
import { failRun, writeToStdout } from "../runtime/output.ts";
import { parseSubmitArguments } from "../runtime/tool-arguments.ts";
import type { HeadlessDependencies } from "./dependencies.ts";
import { isPlanRequested } from "./plan-flag.ts";

/** Handles print and JSON mode, where no user can approve: the plan is the output, and the gate stays enabled. */
export class PlanOnlyRun {
  readonly #deps: HeadlessDependencies;
  /** Set once the current prompt is expected to produce a plan. */
  #run?: {
    /** The number of the latest version before the current prompt. */
    readonly previousVersion: number;
    /** Whether the turn ended with an assistant answer, which Pi prints itself, instead of a tool result. */
    endsInAnswer?: boolean;
  };

  constructor(deps: HeadlessDependencies) {
    this.#deps = deps;
  }

  /** Whether the run is non-interactive, and a plan was requested or planning has started. */
  get isEnabled(): boolean {
    const { session } = this.#deps;
    return !session.isInteractive && (this.#run !== undefined || isPlanRequested(session.pi));
  }

  /** Enters or continues plan mode before `prompt` runs, if the run is plan-only. */
  handlePrompt(prompt: string): void {
    const { session, plans, dispatcher, starter } = this.#deps;
    if (session.isInteractive || !(this.isEnabled || isGated(plans.getState()))) return;
    if (!starter.entryContext.canSubmit) session.notify(SUBMIT_TOOL_INACTIVE_MESSAGE);
    if (isGated(plans.getState())) this.syncInteractivity();
    else dispatcher.dispatch(starter.createEvent(prompt));
    this.expectPlan();
  }

  expectPlan(): void {
    this.#run = { previousVersion: getLatestVersion(this.#deps.plans.getState().plan)?.number ?? 0 };
  }

  /** Updates the plan's `nonInteractive` option, because a session can be continued in another mode. */
  syncInteractivity(): void {
    const { session, plans, dispatcher } = this.#deps;
    const { plan } = plans.getState();
    const event = plan?.phase === "planning" && createAdjustedEvent(plan, {}, session.isInteractive);
    if (event) dispatcher.dispatch(event);
  }

  /** Replaces the text of `message` with the plan, so that callers read it as the last reply without another request. */
  replaceReplyWithPlan(message: MessageOf<"assistant">): MessageEndEventResult | undefined {
    if (!this.#run) return undefined;
    const delivered = this.#getDeliveredPlan();
    // A message follows the delivery only if `submit_plan` had sibling calls. That message records the turn's abort.
    this.#run.endsInAnswer = delivered !== undefined;
    if (delivered !== undefined) {
      const text = this.#deps.session.ctx.mode === "print" ? delivered.replace(/\n$/, "") : delivered;
      return { message: createFinalAnswer(message, text) };
    }
    const text = this.#findSubmittedPlan(message);
    return text === undefined ? undefined : { message: replaceReplyText(message, text) };
  }

  reportResult({ mode }: ExtensionContext): void {
    if (!this.#run) return;
    const delivered = this.#getDeliveredPlan();
    if (delivered === undefined)
      failRun("this run was plan-only, and the model submitted no plan for its last prompt.");
    else if (mode === "print" && !this.#run.endsInAnswer) writeToStdout(delivered, "plan");
  }

  #getDeliveredPlan(): string | undefined {
    const version = getLatestVersion(this.#deps.plans.getState().plan);
    const isNew = version && this.#run && version.number > this.#run.previousVersion;
    return isNew && version.outcome?.kind === "delivered" ? version.document.text : undefined;
  }

  /** Returns the plan text of the first valid `submit_plan` call in `message`. */
  #findSubmittedPlan(message: MessageOf<"assistant">): string | undefined {
    const { plans, turn } = this.#deps;
    for (const call of getToolCalls(message).filter(({ name }) => name === SUBMIT_TOOL)) {
      const { args } = parseSubmitArguments(call.arguments);
      const submission = args && evaluateSubmission(args, plans.getState().plan, turn.getState(), false);
      if (submission?.kind === "accepted") return submission.text;
    }
    return undefined;
  }
}
