import { isKeyRelease, isKeyRepeat } from "@earendil-works/pi-tui";
import type { Label } from "../../core/report/labels.ts";
import { KEY_DEBOUNCE_MILLISECONDS, TYPING_IDLE_MILLISECONDS, TypingGuard } from "../../core/typing-guard.ts";
import { decodePaste, decodePrintable, findBinding, isKey, isLineBreak, type KeyKind, type KeyTable } from "./keys.ts";

export interface Clock {
  now(): number;
  wait(milliseconds: number): Promise<void>;
}

const TYPING_WARNING: Label = {
  text: `Ignored as typing. Wait ${TYPING_IDLE_MILLISECONDS / 1000} s and retry. Keys are Latin letters.`,
  tone: "warning",
};
export const TOO_SOON_WARNING: Label = { text: "Key ignored: too soon. Press it again.", tone: "warning" };

/** Delay before a key takes effect. Only a following key distinguishes `y` from "you", or Enter from auto-repeat. */
const DELAY_MILLISECONDS_BY_KIND: Partial<Record<KeyKind, number>> = {
  close: 0,
  commit: KEY_DEBOUNCE_MILLISECONDS,
  approve: KEY_DEBOUNCE_MILLISECONDS,
};

const INTENTIONAL = Promise.resolve(true);

const isTextKey = (data: string): boolean =>
  decodePrintable(data) !== undefined || isKey(data, "backspace") || isLineBreak(data);

/** Filters out accidental key presses. All dialog input outside text boxes passes through `handleKey`. */
export class KeyGuard {
  readonly #clock: Clock;
  readonly #typingGuard: TypingGuard;
  readonly #onWarning: (warning: Label | undefined) => void;
  #warning?: Label;
  /** Token of the key press whose debounce delay is running. */
  #pendingKey?: object;
  #previousKey = { data: "", wasIgnored: false };
  #hasRendered = false;

  /** `onWarning` receives the footer warning when a key is ignored, and `undefined` when the warning expires. */
  constructor(clock: Clock, onWarning: (warning: Label | undefined) => void) {
    this.#clock = clock;
    this.#typingGuard = new TypingGuard(clock.now);
    this.#onWarning = onWarning;
  }

  /** Starts the input delay at the first displayed frame, so that slow startup does not shorten it. */
  handleRendered(): void {
    if (!this.#hasRendered) this.restartDelay();
    this.#hasRendered = true;
  }

  /** Cancels the pending key and restarts the input delay. Must be called when the key bindings change meaning. */
  restartDelay(): void {
    this.#pendingKey = undefined;
    this.#typingGuard.restartDelay();
  }

  dispose(): void {
    this.#pendingKey = undefined;
    this.#warning = undefined;
  }

  /**
   * Calls `run` with the action bound to `data` once the key press is known to be intentional. For kind `edit`, `run`
   * is called immediately and must have no side effects until `isIntentional` resolves to true.
   */
  handleKey<Action extends string>(
    table: KeyTable<Action>,
    data: string,
    run: (action: Action, isIntentional: Promise<boolean>) => void,
  ): void {
    if (isKeyRelease(data)) return;
    const previous = this.#previousKey;
    this.#previousKey = { data, wasIgnored: false };
    const binding = findBinding(table, data);
    const kind = binding?.kind ?? "act";
    const risk = kind === "approve" || kind === "edit" ? "approval" : "action";

    if (this.#pendingKey && isKey(data, "enter")) {
      // Enter after a letter (as at a shell's y/n prompt) is a no-op. Enter after Enter is auto-repeat.
      if (isKey(previous.data, "enter")) this.#ignoreKey();
    } else if (decodePaste(data) !== undefined || (isTextKey(data) && (this.#pendingKey || !binding))) {
      this.#ignoreAsTyping();
    } else if (binding && kind === "move") {
      this.#acceptKey(data, kind, (isIntentional) => run(binding.action, isIntentional));
    } else if (binding && !isKeyRepeat(data) && this.#typingGuard.acceptKey(risk)) {
      this.#pendingKey = undefined;
      this.#acceptKey(data, kind, (isIntentional) => run(binding.action, isIntentional));
    } else if (binding) {
      // Detects words such as "yes", in which every letter has a binding.
      if (previous.wasIgnored && previous.data !== data && isTextKey(data)) this.#ignoreAsTyping();
      else this.#ignoreKey();
    }
  }

  #acceptKey(data: string, kind: KeyKind, action: (isIntentional: Promise<boolean>) => void): void {
    if (isTextKey(data)) this.#typingGuard.recordNeutralKey();
    if (this.#warning === TOO_SOON_WARNING) this.#setWarning(undefined);
    const wait = DELAY_MILLISECONDS_BY_KIND[kind];
    if (kind === "edit") action(this.#waitForNoFollowingKey(KEY_DEBOUNCE_MILLISECONDS));
    else if (wait === undefined) action(INTENTIONAL);
    else void this.#waitForNoFollowingKey(wait).then((isOnlyKey) => isOnlyKey && action(INTENTIONAL));
  }

  async #waitForNoFollowingKey(milliseconds: number): Promise<boolean> {
    const token = {};
    this.#pendingKey = token;
    await this.#clock.wait(milliseconds);
    if (this.#pendingKey !== token) return false;
    this.#pendingKey = undefined;
    return true;
  }

  #ignoreAsTyping(): void {
    this.#typingGuard.recordTyping();
    this.#ignoreKey();
  }

  #ignoreKey(): void {
    this.restartDelay();
    this.#previousKey.wasIgnored = true;
    const isNewWarning = this.#warning !== TYPING_WARNING;
    this.#setWarning(this.#typingGuard.remainingIdleMilliseconds > 0 ? TYPING_WARNING : TOO_SOON_WARNING);
    if (isNewWarning) void this.#clearWarningWhenIdle();
  }

  /** Clears `TYPING_WARNING` as soon as approval keys are accepted again. */
  async #clearWarningWhenIdle(): Promise<void> {
    while (this.#warning === TYPING_WARNING && this.#typingGuard.remainingIdleMilliseconds > 0)
      await this.#clock.wait(this.#typingGuard.remainingIdleMilliseconds);
    if (this.#warning === TYPING_WARNING) this.#setWarning(undefined);
  }

  #setWarning(warning: Label | undefined): void {
    this.#warning = warning;
    this.#onWarning(warning);
  }
}
