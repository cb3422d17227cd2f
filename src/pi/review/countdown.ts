const TICK_INTERVAL_MS = 1000;

export interface CountdownOptions {
  readonly seconds: number;
  readonly onTick?: (remainingSeconds: number) => void;
  readonly onExpiry: () => void;
  /** While this returns true, every tick resets the countdown to `seconds`. */
  readonly isPaused?: () => boolean;
}

/** The auto-submit timer. It counts ticks instead of wall-clock time, so system sleep cannot cause an approval. */
export class Countdown {
  readonly #options: CountdownOptions;
  #timer?: NodeJS.Timeout;
  #isStopped = false;

  constructor(options: CountdownOptions) {
    this.#options = options;
  }

  restart(): void {
    if (!this.#isStopped) this.#scheduleTick(this.#options.seconds * 1000);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  #scheduleTick(remainingMs: number): void {
    const { onTick, onExpiry, isPaused } = this.#options;
    clearTimeout(this.#timer);
    const delayMs = Math.min(TICK_INTERVAL_MS, remainingMs);
    this.#timer = setTimeout(() => {
      if (isPaused?.()) this.restart();
      else if (remainingMs > delayMs) this.#scheduleTick(remainingMs - delayMs);
      else onExpiry();
    }, delayMs);
    onTick?.(Math.ceil(remainingMs / 1000));
  }
}
