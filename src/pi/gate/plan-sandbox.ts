import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { AllowDecision, ShellAccess } from "../../core/gate/decision.ts";
import type { Settings } from "../../core/settings.ts";
import { expandHome } from "../../fs/canonical-paths.ts";
import { createExecutableResolver } from "../../fs/executables.ts";
import { openSandbox, type Sandbox } from "../../sandbox/index.ts";
import { createProbedCommand, wrapsBuiltinBash } from "./custom-bash.ts";
import type { CommandLaunch } from "./sandboxed-call-tracker.ts";
import { findTool, isBuiltinTool } from "./tool-info.ts";

export interface SandboxDependencies {
  readonly pi: ExtensionAPI;
  getCwd(): string;
  getSettings(): Settings;
  notify(text: string, level: "warning"): void;
}

/** Owns one sandbox per plan, opened on first use and closed when the gate is disabled. */
export class PlanSandbox {
  readonly #deps: SandboxDependencies;
  #current: Promise<Sandbox | undefined> | undefined;
  #hasWarned = false;
  /** Where another extension's bash tool was detected to run during this plan. */
  #customBashLocation: "local" | "remote" | undefined;

  constructor(dependencies: SandboxDependencies) {
    this.#deps = dependencies;
  }

  async open(): Promise<Sandbox | undefined> {
    const { pi } = this.#deps;
    if (this.#deps.getSettings().sandbox === "off") return undefined;
    // Another extension's bash tool may run on a remote host, where the local sandbox has no effect.
    const bash = findTool(pi, "bash");
    const isRemote = this.#customBashLocation === "remote";
    if (!isBuiltinTool(bash) && (isRemote || !wrapsBuiltinBash(bash, this.#deps.getCwd()))) {
      if (pi.getActiveTools().includes("bash")) this.#warnNoSandbox(CUSTOM_BASH_REASON);
      return undefined;
    }
    this.#current ??= this.#probe();
    return this.#current;
  }

  async getCurrent(): Promise<Sandbox | undefined> {
    return this.#current && this.open();
  }

  prepareLaunch(
    sandbox: Sandbox | undefined,
    command: string,
    decision: AllowDecision,
    isSafeUnsandboxed: () => boolean,
  ): CommandLaunch {
    if (!sandbox) return { command, decision, commandLine: command };
    if (this.#customBashLocation === "local" || isBuiltinTool(findTool(this.#deps.pi, "bash"))) {
      return { command, decision, commandLine: sandbox.wrapCommand(command, decision) };
    }
    const { commandLine, wasSandboxed } = createProbedCommand(sandbox, command, decision, isSafeUnsandboxed());
    return { command, decision, commandLine, wasSandboxed: () => this.#recordBashLocation(wasSandboxed()) };
  }

  getShellAccess(sandbox: Sandbox | undefined): ShellAccess {
    if (sandbox) return { kind: "sandbox", name: sandbox.name, scratchDirectory: sandbox.directories.scratch };
    if (this.#deps.getSettings().sandbox === "required") return { kind: "none" };
    return { kind: "classifier", nonBashShell: findNonBashShell(this.#shellPath) };
  }

  async close(): Promise<void> {
    const closing = this.#current;
    this.#current = undefined;
    this.#customBashLocation = undefined;
    (await closing?.catch(() => undefined))?.close();
  }

  get #shellPath(): string | undefined {
    const { shellPath } = this.#deps.pi.getSettings();
    return shellPath && expandHome(shellPath);
  }

  async #probe(): Promise<Sandbox | undefined> {
    const shellPath = this.#shellPath;
    const cwd = this.#deps.getCwd();
    // Spawning a process blocks the event loop, so yield first to let Pi render the plan mode status.
    await setTimeout();
    const probe = await openSandbox({ cwd, env: process.env, shellPath, agentDirectory: getAgentDir() });
    if (!probe.sandbox) this.#warnNoSandbox(`${probe.reason} ${probe.fixHint}`);
    return probe.sandbox;
  }

  #recordBashLocation(wasSandboxed: boolean): boolean {
    this.#customBashLocation ??= wasSandboxed ? "local" : "remote";
    if (this.#customBashLocation === "remote") this.#warnNoSandbox(CUSTOM_BASH_REASON);
    return this.#customBashLocation === "local";
  }

  #warnNoSandbox(reason: string): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const isRequired = this.#deps.getSettings().sandbox === "required";
    const effect = isRequired ? "bash is blocked" : "bash runs only read-only commands and those that you allow";
    this.#deps.notify(`Plan mode has no sandbox, so ${effect}. ${reason}`, "warning");
  }
}

/** Returns the name of Pi's shell, or `undefined` if it is bash. Pi falls back to `sh` if bash is not installed. */
function findNonBashShell(shellPath: string | undefined): string | undefined {
  // On Windows, Pi searches only for bash, and the search is slow and may throw.
  if (!shellPath && process.platform === "win32") return undefined;
  const name = basename(shellPath || createExecutableResolver(process.cwd()).findShell() || "sh");
  return /^bash(-?[\d.]+)?(\.exe)?$/i.test(name) ? undefined : name;
}

const CUSTOM_BASH_REASON =
  "Another extension provides the bash tool and may run it remotely. Disable that tool to use the sandbox.";
