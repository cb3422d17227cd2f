// Identifies a process by its pid and start time, because the operating system reuses pids.
import { readFileSync } from "node:fs";
import { uptime } from "node:os";

export interface ProcessIdentity {
  readonly pid: number;
  /** On Linux, the boot id and the start time in clock ticks. Elsewhere, the start time in epoch milliseconds. */
  readonly started: string;
}

let currentProcess: ProcessIdentity | undefined;

export function getCurrentProcess(): ProcessIdentity {
  currentProcess ??= {
    pid: process.pid,
    started: readProcessStart(process.pid) ?? String(Math.round(performance.timeOrigin)),
  };
  return currentProcess;
}

/** Call directly after starting the child process `pid`. */
export function identifyChildProcess(pid: number): ProcessIdentity {
  return { pid, started: readProcessStart(pid) ?? String(Date.now()) };
}

export function isProcessAlive({ pid, started }: ProcessIdentity): boolean {
  if (pid === process.pid) return started === getCurrentProcess().started;
  if (readProcessStart(process.pid) !== undefined) return readProcessStart(pid) === started;
  try {
    return Number(started) > Date.now() - uptime() * 1000 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Returns `undefined` if /proc is unavailable or process `pid` has exited, including as a zombie. */
function readProcessStart(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The fields follow the parenthesized command name, which can itself contain spaces and parentheses.
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return state === "Z" ? undefined : `${bootId} ${fields[18]}`;
  } catch {
    return undefined;
  }
}
