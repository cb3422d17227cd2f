import { INPUT_GUARD_MILLISECONDS, KEY_DEBOUNCE_MILLISECONDS } from "../src/core/typing-guard.ts";
import type { View } from "../src/ui/base/view.ts";
import type { Clock } from "../src/ui/components/key-guard.ts";

export const KEYS = {
  enter: "\r",
  escape: "\x1b",
  tab: "\t",
  shiftTab: "\x1b[Z",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};

export const encodePaste = (text: string): string => `\x1b[200~${text}\x1b[201~`;

/** Sends keys to a view, using a fake clock that only `wait` advances. */
export class ViewDriver<Screen extends View> {
  readonly view: Screen;
  readonly #timers = new Map<() => void, number>();
  #now = 0;

  constructor(createView: (clock: Clock) => Screen) {
    this.view = createView({
      now: () => this.#now,
      wait: (milliseconds) => new Promise((resolve) => this.#timers.set(resolve, this.#now + milliseconds)),
    });
    this.view.handleRendered?.();
  }

  async wait(milliseconds: number): Promise<void> {
    this.#now += milliseconds;
    for (const [resolve, deadline] of this.#timers)
      if (deadline <= this.#now && this.#timers.delete(resolve)) resolve();
    await new Promise(setImmediate);
    this.view.handleRendered?.();
  }

  /** Sends `keys` in order, advancing the clock by `intervalMilliseconds` after each. */
  async type(keys: Iterable<string>, intervalMilliseconds: number = 0): Promise<void> {
    for (const key of keys) {
      this.view.handleKey?.(key);
      await this.wait(intervalMilliseconds);
    }
  }

  /** Sends `keys` as intentional presses, waiting for the input delay before each and any debounce delay after it. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.wait(INPUT_GUARD_MILLISECONDS);
      await this.type([key]);
      const deadlines = [...this.#timers.values()];
      if (deadlines.includes(this.#now + KEY_DEBOUNCE_MILLISECONDS)) await this.wait(KEY_DEBOUNCE_MILLISECONDS);
    }
  }
}
