import {
  formatTerminalNotification,
  NOTIFICATION_IDLE_MILLISECONDS,
} from "../../../core/report/terminal-notification.ts";
import type { State } from "../../../core/state/state.ts";
import type { SessionStores } from "../stores.ts";
import { TypingMonitor } from "./typing-monitor.ts";

export interface DialogRequest {
  /** Aborting this signal closes the dialog. An example is the signal of the requesting turn. */
  readonly signal?: AbortSignal;
  /** The dialog closes as soon as this returns `false`. */
  readonly isValid?: (state: State) => boolean;
  /** If set, the dialog is deferred while the user is typing, and this text is shown until the dialog opens. */
  readonly notice?: string;
  /** Whether the turn blocks on the answer. The status line then shows the blocked state. */
  readonly blocksTurn?: boolean;
}

/** Shows all pi-plan dialogs one at a time, in request order. */
export class DialogQueue {
  readonly #stores: SessionStores;
  readonly #typingMonitor: TypingMonitor;
  /** The first entry is the visible dialog. */
  #queue: {
    readonly request: DialogRequest;
    readonly closeController: AbortController;
    readonly activate: () => void;
  }[] = [];

  constructor(stores: SessionStores) {
    this.#stores = stores;
    this.#typingMonitor = new TypingMonitor(stores.session);
  }

  /** `open` must close its dialog when its signal is aborted. In that case this resolves to `undefined`. */
  async show<Answer>(
    request: DialogRequest,
    open: (signal: AbortSignal) => Promise<Answer | undefined>,
  ): Promise<Answer | undefined> {
    const { session, turn } = this.#stores;
    const activation = Promise.withResolvers<void>();
    const entry = { request, closeController: new AbortController(), activate: () => activation.resolve() };
    const signal = AbortSignal.any([
      entry.closeController.signal,
      session.endSignal,
      ...(request.signal ? [request.signal] : []),
    ]);
    signal.addEventListener("abort", entry.activate);
    this.#queue.push(entry);
    this.closeStale();
    try {
      if (request.blocksTurn) turn.dispatch({ type: "waiting", waiting: true });
      if (this.#queue[0] !== entry && !signal.aborted) await activation.promise;
      if (request.notice) await this.#typingMonitor.waitForPause(request.notice, signal);
      if (!signal.aborted) this.notifyIdleUser(request.notice ?? "Pi is waiting for your answer.");
      const answer = signal.aborted ? undefined : await open(signal);
      return signal.aborted ? undefined : answer;
    } finally {
      signal.removeEventListener("abort", entry.activate);
      this.#queue = this.#queue.filter((other) => other !== entry);
      this.#queue[0]?.activate();
      turn.dispatch({ type: "waiting", waiting: this.#queue.some((other) => other.request.blocksTurn) });
    }
  }

  closeStale(): void {
    const state = this.#stores.plans.getState();
    for (const { request, closeController } of this.#queue)
      if (request.isValid?.(state) === false) closeController.abort();
  }

  closeAll(): void {
    for (const { closeController } of this.#queue) closeController.abort();
  }

  /** Sends a bell and a desktop notification of `text` to the terminal, unless a key was pressed recently. */
  notifyIdleUser(text: string): void {
    const { ctx, settings } = this.#stores.session;
    if (ctx.mode === "tui" && settings.notify && this.#typingMonitor.idleMilliseconds >= NOTIFICATION_IDLE_MILLISECONDS)
      process.stdout.write(formatTerminalNotification(text, process.env));
  }

  startTypingMonitor(): void {
    this.#typingMonitor.start();
  }

  /** Shows `notice` until the user stops typing or `signal` is aborted. */
  waitForTypingPause(notice: string, signal: AbortSignal | undefined): Promise<void> {
    return this.#typingMonitor.waitForPause(notice, signal);
  }
}
