import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { SandboxBackend, WorkspaceMount } from "./backend.ts";
import type { SandboxDirectories } from "./directories.ts";
import { getSandboxVariables } from "./environment.ts";

export interface SandboxSetup {
  readonly backend: SandboxBackend;
  readonly program: string;
  readonly shell: string;
  readonly directories: SandboxDirectories;
  readonly env: NodeJS.ProcessEnv;
  readonly workspace?: WorkspaceMount;
}

/** Linux limits one argument to 128 KiB, and Pi prepends `shellCommandPrefix` to the same argument. */
const MAX_INLINE_BYTES = 64 * 1024;

/** Passes the command in a variable: in the sandbox program's arguments, it would match its own `pgrep -f`. */
const RUN_COMMAND = 'set -- "$PI_PLAN_COMMAND"; unset PI_PLAN_COMMAND; exec "$0" -c "$1"';

export function buildCommandLine(setup: SandboxSetup, command: string, network: boolean): string {
  if (command.includes("\0")) throw new Error("A shell command cannot contain a NUL character.");
  const { backend, program, shell, directories, env, workspace } = setup;
  const policy = { directories, network, workspace };
  const variables = Object.entries({
    ...getSandboxVariables(policy, env),
    ...backend.getVariables?.(directories),
    PI_PLAN_COMMAND: command,
  });
  const exports = `export ${variables.map(([name, value]) => `${name}=${quote([value])}`).join(" ")}`;
  // `exec` makes the sandbox program the process that Pi waits for and kills.
  const launch = `exec ${quote([program])} ${backend.formatOptions(policy)} ${quote([shell, "-c", RUN_COMMAND, shell])}`;
  // Pi extends PATH for each command, so `$PATH` is expanded by the shell at run time.
  const line = `${exports} PATH=${quote([join(directories.root, "bin")])}:"$PATH" && ${launch}`;
  return Buffer.byteLength(line) <= MAX_INLINE_BYTES ? line : writeCommandFile(line, directories);
}

/** Writes `line` to a script and returns a command that sources it. Quoting can make a command five times longer. */
function writeCommandFile(line: string, directories: SandboxDirectories): string {
  const file = join(directories.root, `${randomUUID()}.sh`);
  writeFileSync(file, line);
  return quote([".", file]);
}
