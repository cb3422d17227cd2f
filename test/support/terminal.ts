import xterm from "@xterm/headless";
import { encodeKey, type Key } from "./keys.ts";
import { type LaunchOptions, Program } from "./program.ts";

export interface Size {
  columns: number;
  rows: number;
}

type Pattern = string | RegExp;

// A URL, because `--import` parses the drive letter of a Windows path as a protocol.
const FAKE_TTY_URL = new URL("fake-tty.mjs", import.meta.url).href;

/** Longer than the review's typing guard, which an ignored key may restart. */
const KEY_RETRY_INTERVAL_MS = 800;
/** While this hint is on screen, another key press would restart the typing guard. */
const TYPING_GUARD_HINT = "Wait 3 s";

/** Drives Pi's TUI through a terminal emulator. */
export class Terminal extends Program {
  /** Gives access to colours, the cursor and scrollback, which `screen` omits. */
  readonly emulator: xterm.Terminal;
  /** The visible rows of the latest complete frame. */
  screen = "";
  title = "";

  constructor({ args, cwd, env }: LaunchOptions, { columns, rows }: Size) {
    const ttyEnv = { ...env, TERM: "xterm-256color", COLUMNS: `${columns}`, LINES: `${rows}` };
    super({ args: ["--import", FAKE_TTY_URL, ...args], cwd, env: ttyEnv }, "ipc");
    this.emulator = new xterm.Terminal({ cols: columns, rows, convertEol: true, allowProposedApi: true });
    this.emulator.onData((answer) => this.type(answer));
    this.emulator.onTitleChange((title) => {
      this.title = title;
    });
    this.child.stdout.on("data", (output: string) => this.emulator.write(output, () => this.#captureScreen()));
  }

  /** Writes `text`, which may contain escape sequences, to stdin. */
  type(text: string): void {
    this.child.stdin.write(text);
  }

  press(...keys: Key[]): void {
    this.type(keys.map(encodeKey).join(""));
  }

  paste(text: string): void {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  /** Types a line and presses Enter. */
  submit(line: string): void {
    this.type(line);
    this.press("enter");
  }

  resize({ columns, rows }: Size): void {
    this.emulator.resize(columns, rows);
    this.child.send({ columns, rows });
  }

  hasText(pattern: Pattern): boolean {
    return typeof pattern === "string" ? this.screen.includes(pattern) : pattern.test(this.screen);
  }

  async waitForText(pattern: Pattern): Promise<void> {
    await this.waitUntil(`${pattern} to be on screen`, () => this.hasText(pattern));
  }

  async waitForTextGone(pattern: Pattern): Promise<void> {
    await this.waitUntil(`${pattern} to leave the screen`, () => !this.hasText(pattern));
  }

  /** Presses `key` repeatedly until `condition` holds, because the typing guard silently ignores early keys. */
  async pressUntil(key: Key, condition: Pattern | (() => unknown)): Promise<void> {
    const isConditionMet = typeof condition === "function" ? condition : () => this.hasText(condition);
    this.press(key);
    const retryTimer = setInterval(() => this.hasText(TYPING_GUARD_HINT) || this.press(key), KEY_RETRY_INTERVAL_MS);
    await this.waitUntil(`${key} to lead to ${condition}`, isConditionMet).finally(() => clearInterval(retryTimer));
  }

  override formatDiagnostics(): string {
    return `The screen:\n${this.screen}\n${super.formatDiagnostics()}`;
  }

  #captureScreen(): void {
    const { buffer, modes, rows } = this.emulator;
    if (modes.synchronizedOutputMode) return;
    const getRowText = (row: number) =>
      buffer.active
        .getLine(buffer.active.baseY + row)
        ?.translateToString()
        .trimEnd();
    this.screen = Array.from({ length: rows }, (_, row) => getRowText(row)).join("\n");
  }
}
