import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { createBashToolDefinition, type ToolInfo } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import type { AllowDecision } from "../../core/gate/decision.ts";
import type { Sandbox } from "../../sandbox/index.ts";

/** Returns whether `tool` has the schema of Pi's bash. Such a wrapper may restyle calls or run them remotely. */
export function wrapsBuiltinBash(tool: ToolInfo | undefined, cwd: string): boolean {
  return isDeepStrictEqual(tool?.parameters, createBashToolDefinition(cwd).parameters);
}

/** A command line that is safe on any host, and records whether it ran in the sandbox. */
export interface ProbedCommand {
  readonly commandLine: string;
  wasSandboxed(): boolean;
}

/**
 * Writes the sandboxed `command` to a local script, which the returned command line sources and which exits the shell.
 * On a remote host the script is missing, so `command` runs directly if `isSafeUnsandboxed`, and otherwise not at all.
 */
export function createProbedCommand(
  sandbox: Sandbox,
  command: string,
  decision: AllowDecision,
  isSafeUnsandboxed: boolean,
): ProbedCommand {
  const name = randomUUID();
  const script = join(sandbox.directories.root, `${name}.sh`);
  const marker = join(sandbox.directories.scratch, `.${name}`);
  writeFileSync(script, `${sandbox.wrapCommand(`: > ${quote([marker])}; ${command}`, decision)}\nexit 1\n`);
  return {
    commandLine: `[ -e ${quote([script])} ] && . ${quote([script])}\n${isSafeUnsandboxed ? command : "exit 1"}`,
    wasSandboxed() {
      const found = existsSync(marker);
      rmSync(marker, { force: true, recursive: true });
      return found;
    },
  };
}
