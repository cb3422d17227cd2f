import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";

const WAIT_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 10;

export interface LaunchOptions {
  /** Node's arguments: its options, a script, and the script's arguments. */
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface ProcessResult {
  /** `null` if a signal terminated the process. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A running Node process, usually Pi. Subclasses add a protocol: RPC or a terminal. */
export class Program {
  stdout = "";
  stderr = "";
  readonly exited: Promise<ProcessResult>;
  protected readonly child: ChildProcessWithoutNullStreams;
  #isRunning = true;

  constructor({ args, cwd, env }: LaunchOptions, ...extraStdio: "ipc"[]) {
    const stdio = ["pipe" as const, "pipe" as const, "pipe" as const, ...extraStdio];
    this.child = spawn(process.execPath, args, { cwd, env, stdio }) as ChildProcessWithoutNullStreams;
    for (const stream of ["stdout", "stderr"] as const) {
      this.child[stream].setEncoding("utf8").on("data", (text: string) => {
        this[stream] += text;
      });
    }
    // Ignores EPIPE after an exit, which the next `waitUntil` reports with diagnostics.
    this.child.stdin.on("error", () => {});
    this.exited = new Promise((resolve) => {
      this.child.on("close", (code) => {
        this.#isRunning = false;
        resolve({ code, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  /** Polls `probe` until it returns a truthy value. Throws with diagnostics on timeout or if the process exits. */
  async waitUntil<T>(description: string, probe: () => T): Promise<NonNullable<T>> {
    const deadline = performance.now() + WAIT_TIMEOUT_MS;
    for (;;) {
      const result = probe();
      if (result) return result;
      if (!this.#isRunning) throw new Error(`The program exited before ${description}.\n${this.formatDiagnostics()}`);
      if (performance.now() > deadline)
        throw new Error(
          `Timed out after ${WAIT_TIMEOUT_MS} ms waiting for ${description}.\n${this.formatDiagnostics()}`,
        );
      await setTimeout(POLL_INTERVAL_MS);
    }
  }

  /** Writes `input`, closes stdin to request a clean shutdown, and waits for the exit. */
  close(input: string = ""): Promise<ProcessResult> {
    this.child.stdin.end(input);
    return this.exited;
  }

  /** Closes the read end of the stdout pipe. */
  closeOutput(): void {
    this.child.stdout.destroy();
  }

  /** The default `signal` simulates a crash: no cleanup handler runs. */
  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<ProcessResult> {
    this.child.kill(signal);
    return this.exited;
  }

  /** Returns the text to print when a test fails. */
  formatDiagnostics(): string {
    return this.stderr && `stderr:\n${this.stderr}`;
  }
}
