import { setImmediate } from "node:timers/promises";
import type { ExtensionAPI, MessageEndEventResult } from "@earendil-works/pi-coding-agent";
import { WITHDRAWN_TASK_PLACEHOLDER } from "../../../core/prompts/context-notices.ts";
import { findPendingMessage } from "../../../core/state/pending-messages.ts";
import type { Runtime } from "../runtime.ts";
import { isJustEntered } from "./history.ts";
import { getContentText, MESSAGE_TYPES, type MessageOf } from "./messages.ts";

/** Sends `text` as a user message. `planId` is set if `text` is that plan's task. */
export function sendTask({ session, turn }: Pick<Runtime, "session" | "turn">, text: string, planId?: string): void {
  const { pi, ctx } = session;
  turn.dispatch({ type: "message-sent", message: { text, queued: !ctx.isIdle(), taskPlanId: planId } });
  pi.sendUserMessage(text, { deliverAs: "steer", expandPromptTemplates: startsWithTemplate(pi, text) });
}

/** Returns `false` for an extension command, because expanding the prompt would execute that command. */
function startsWithTemplate(pi: ExtensionAPI, text: string): boolean {
  const name = /^\/(\S+)/.exec(text)?.[1];
  const named = name === undefined ? [] : pi.getCommands().filter((command) => command.name === name);
  return named.length > 0 && named.every(({ source }) => source !== "extension");
}

/** Keeps a plan's `task` in sync with the user message that the model receives. */
export class TaskTracker {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Sets the plan's task to `text` if it has no task yet. A previously queued message never becomes the task. */
  handleUserInput(text: string, queued: boolean): void {
    const { plans, turn, dispatcher } = this.#runtime;
    const { plan } = plans.getState();
    const isTask = plan?.phase === "planning" && !plan.task;
    if (isTask) dispatcher.dispatch({ type: "adjusted", planId: plan.id, task: text });
    turn.dispatch({ type: "message-sent", message: { text, queued, taskPlanId: isTask ? plan.id : undefined } });
  }

  /** Replaces the text of a withdrawn task on delivery, because an extension cannot remove it from Pi's queue. */
  handleMessageDelivered(message: MessageOf<"user">): MessageEndEventResult | undefined {
    const { session, turn } = this.#runtime;
    const text = getContentText(message.content);
    const { withdrawn, queued } = findPendingMessage(turn.getState().pendingMessages, text) ?? {};
    turn.dispatch({ type: "message-delivered", text });
    if (!withdrawn) return undefined;
    if (!queued && !session.ctx.hasPendingMessages()) session.ctx.abort();
    return { message: { ...message, content: [{ type: "text", text: WITHDRAWN_TASK_PLACEHOLDER }] } };
  }

  /** Clears the task after a fork or tree navigation to its message, which Pi returns to the editor for rewording. */
  clearUnsentTask(): void {
    const { session, plans, dispatcher } = this.#runtime;
    const { plan } = plans.getState();
    if (plan?.phase === "planning" && plan.task && isJustEntered(session.ctx.sessionManager.getBranch()))
      dispatcher.dispatch({ type: "adjusted", planId: plan.id, task: "" });
  }

  /** Clears a hidden pi-plan message from the editor. Pi copies one into the editor when it is selected in `/tree`. */
  async clearInternalMessageFromEditor(): Promise<void> {
    const { session } = this.#runtime;
    await setImmediate();
    if (session.isEnded || session.ctx.mode !== "tui") return;
    const { ui, sessionManager } = session.ctx;
    const editorText = ui.getEditorText();
    const types: readonly string[] = Object.values(MESSAGE_TYPES);
    const internalMessages = sessionManager
      .getEntries()
      .flatMap((entry) => (entry.type === "custom_message" && types.includes(entry.customType) ? entry : []));
    if (internalMessages.some(({ content }) => getContentText(content) === editorText)) ui.setEditorText("");
  }
}
