/** The time for which keys are ignored after the screen changes unexpectedly. */
export const INPUT_GUARD_MILLISECONDS = 500;
/** The idle time after which typing is considered finished. Longer than a mid-sentence pause. */
export const TYPING_IDLE_MILLISECONDS = 3_000;
/** Longer than the interval between typed letters or key repeats, and short enough to feel responsive. */
export const KEY_DEBOUNCE_MILLISECONDS = 200;

/** Distinguishes deliberate key presses from typing and key repeats. */
export class TypingGuard {
  readonly #now: () => number;
  #actionsAllowedAt = 0;
  #approvalsAllowedAt = Number.NEGATIVE_INFINITY;

  constructor(now: () => number) {
    this.#now = now;
    this.restartDelay();
  }

  /** The remaining idle time before an approval key is accepted, or 0 if the user is not typing. */
  get remainingIdleMilliseconds(): number {
    return Math.max(0, this.#approvalsAllowedAt - this.#now());
  }

  /** Ignores keys for `INPUT_GUARD_MILLISECONDS`. Call it when the screen changes unexpectedly. */
  restartDelay(): void {
    this.#actionsAllowedAt = this.#now() + INPUT_GUARD_MILLISECONDS;
  }

  /** Records a key that can only be part of typed text. */
  recordTyping(): void {
    this.restartDelay();
    this.#approvalsAllowedAt = this.#now() + TYPING_IDLE_MILLISECONDS;
  }

  /** Records a printable key with no dangerous action, such as Space. Extends the typing period only if active. */
  recordNeutralKey(): void {
    if (this.remainingIdleMilliseconds === 0) return;
    if (this.#now() < this.#actionsAllowedAt) this.restartDelay();
    this.#approvalsAllowedAt = this.#now() + TYPING_IDLE_MILLISECONDS;
  }

  /** Returns whether to act on `key`. A rejected key restarts the delay, so a held key is never accepted. */
  acceptKey(key: "approval" | "action" = "approval"): boolean {
    const isTyping = this.remainingIdleMilliseconds > 0;
    if (this.#now() >= this.#actionsAllowedAt && !(isTyping && key === "approval")) return true;
    if (isTyping) this.recordTyping();
    else this.restartDelay();
    return false;
  }
}
