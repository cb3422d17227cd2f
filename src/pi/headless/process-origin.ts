// Pi does not tell a command handler who sent the command, so `/plan --build` inspects the process instead.
import { parseArgs } from "@earendil-works/pi-coding-agent";

const ROOT_PID_VARIABLE = "PI_PLAN_FIRST_PID";

/** Sets an environment variable that every descendant process inherits, whichever tool or extension starts it. */
export function markDescendantProcesses(): void {
  process.env[ROOT_PID_VARIABLE] ??= String(process.pid);
}

/** Pi's shell tools set `PI_SESSION_ID`, which also reveals a parent Pi that does not load pi-plan. */
export function wasStartedByPi(): boolean {
  return process.env[ROOT_PID_VARIABLE] !== String(process.pid) || process.env.PI_SESSION_ID !== undefined;
}

/** Returns the prompts in Pi's command-line arguments, without piped text and attached files. */
export function getCommandLinePrompts(): string[] {
  return parseArgs(process.argv.slice(2)).messages;
}
