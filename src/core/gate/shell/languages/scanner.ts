export class Scanner {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get isDone(): boolean {
    return this.#offset >= this.#text.length;
  }

  next(): string {
    return this.#text[this.#offset++] ?? "";
  }

  /** Consumes and returns the match of the sticky `pattern` at the current offset. Overwrites `pattern.lastIndex`. */
  consume(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const match = pattern.exec(this.#text)?.[0];
    this.#offset += match?.length ?? 0;
    return match;
  }
}
