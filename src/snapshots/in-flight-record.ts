import { type ChildProcess, spawn } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createExecutableResolver } from "../fs/executables.ts";
import type { SnapshotStore } from "./store.ts";

export interface InterruptedCall {
  readonly record: unknown;
  /** When the process exited or, if that is unknown, when it wrote the record. */
  readonly exitTime: number;
  /** Deletes the record. Call after processing it. */
  discard(): void;
}

/** A file that exists only while a tool call runs, so that the next process can detect a crash and its time. */
export class InFlightRecord {
  readonly #directory: string;
  #watchdog?: ChildProcess;

  constructor(store: SnapshotStore) {
    this.#directory = join(store.directory, "running");
  }

  write(record: unknown): void {
    mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    writeFileSync(this.#getFilePath(process.pid, "json"), JSON.stringify(record), { mode: 0o600 });
    this.#watchdog ??= this.#startWatchdog();
  }

  remove(): void {
    rmSync(this.#getFilePath(process.pid, "json"), { force: true });
  }

  /** Call when the agent run ends. */
  stopWatchdog(): void {
    if (!this.#watchdog) return;
    this.#watchdog.kill();
    this.#watchdog = undefined;
    rmSync(this.#getFilePath(process.pid, "died"), { force: true });
  }

  /** Returns the records of processes that have exited. */
  findInterruptedCalls(): InterruptedCall[] {
    const names = existsSync(this.#directory) ? readdirSync(this.#directory) : [];
    return names.flatMap((name) => {
      const pid = Number(/^(\d+)\.json$/.exec(name)?.[1]);
      const [record, exitFile] = [this.#getFilePath(pid, "json"), this.#getFilePath(pid, "died")];
      const exitStats = statSync(exitFile, { throwIfNoEntry: false });
      if (!pid || (!exitStats?.size && isProcessRunning(pid))) return [];
      const time = (exitStats?.size ? exitStats : statSync(record)).mtimeMs;
      const discard = (): void => {
        for (const file of [record, exitFile]) rmSync(file, { force: true });
      };
      return { record: tryParseJson(readFileSync(record, "utf8")), exitTime: time, discard };
    });
  }

  #getFilePath(pid: number, kind: "json" | "died"): string {
    return join(this.#directory, `${pid}.${kind}`);
  }

  /** Spawns a git process that prints when its stdin pipe closes, so the output's mtime is Pi's exit time. */
  #startWatchdog(): ChildProcess | undefined {
    const gitPath = createExecutableResolver(this.#directory).find("git");
    if (!gitPath) return undefined;
    const output = openSync(this.#getFilePath(process.pid, "died"), "w", 0o600);
    const options = { cwd: this.#directory, detached: true, windowsHide: true };
    const watchdog = spawn(gitPath, ["hash-object", "--stdin"], { ...options, stdio: ["pipe", output, "ignore"] });
    closeSync(output);
    // If the watchdog fails to start, the record's mtime is used.
    watchdog.on("error", () => undefined).unref();
    return watchdog;
  }
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Returns undefined for a truncated record. */
function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
