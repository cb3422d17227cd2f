import { setImmediate, setTimeout } from "node:timers/promises";
import { TYPING_IDLE_MILLISECONDS } from "../../../core/typing-guard.ts";
import type { PiSession } from "../session.ts";

const WAITING_WIDGET = "plan-waiting";

const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** Tracks the last key press, and delays a dialog while the user is typing a message. */
export class TypingMonitor {
  readonly #session: PiSession;
  readonly #createdAt = performance.now();
  #lastKeyAt = Number.NEGATIVE_INFINITY;
  #nextKey = new AbortController();

  constructor(session: PiSession) {
    this.#session = session;
  }

  /** The time since the last key press, or since the session started. */
  get idleMilliseconds(): number {
    return performance.now() - Math.max(this.#lastKeyAt, this.#createdAt);
  }

  start(): void {
    const { mode, ui } = this.#session.ctx;
    if (mode !== "tui") return;
    ui.onTerminalInput((data) => {
      if (FOCUS_REPORTS.includes(data)) return undefined;
      this.#lastKeyAt = performance.now();
      this.#nextKey.abort();
      return undefined;
    });
  }

  async waitForPause(notice: string, signal: AbortSignal = this.#session.endSignal): Promise<void> {
    const { mode, ui } = this.#session.ctx;
    const getRemainingMilliseconds = (): number =>
      signal.aborted || this.#session.isEnded || ui.getEditorText() === ""
        ? 0
        : this.#lastKeyAt + TYPING_IDLE_MILLISECONDS - performance.now();
    if (mode !== "tui" || getRemainingMilliseconds() <= 0) return;

    ui.setWidget(WAITING_WIDGET, [
      ui.theme.fg("warning", `${notice} It opens when you stop typing; your draft is kept.`),
    ]);
    while (getRemainingMilliseconds() > 0) {
      // A key may submit or clear the editor text, which ends the wait early.
      this.#nextKey = new AbortController();
      await setTimeout(getRemainingMilliseconds(), undefined, {
        signal: AbortSignal.any([signal, this.#nextKey.signal]),
      }).catch(() => {});
      await setImmediate();
    }
    if (!this.#session.isEnded) ui.setWidget(WAITING_WIDGET, undefined);
  }
}
