import type { ToolCallEvent, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { AllowDecision } from "../../core/gate/decision.ts";
import type { ToolInput } from "../../core/gate/known-tools.ts";
import { SANDBOX_DENIAL_HINTS, SANDBOX_UNAVAILABLE_MESSAGE, SCRATCH_BUSY_MESSAGE } from "../../core/prompts/denials.ts";
import type { Sandbox } from "../../sandbox/index.ts";
import { getContentText } from "../runtime/conversation/messages.ts";
import { guardToolInput } from "../runtime/tool-input-guard.ts";

interface SandboxedRun {
  readonly command: string;
  readonly decision: AllowDecision;
  readonly sandbox: Sandbox;
  /** Returns whether the command ran in the sandbox. Defined only for a probed command. */
  readonly wasSandboxed?: () => boolean;
}

export interface CommandLaunch extends Omit<SandboxedRun, "sandbox"> {
  readonly commandLine: string;
}

/** Tracks allowed calls whose arguments must be re-evaluated, from the start of execution until their results. */
export class SandboxedCallTracker {
  readonly networkDeniedCommands = new Set<string>();
  readonly #guardRemovers = new Map<string, () => void>();
  readonly #commands = new Map<string, SandboxedRun>();
  /** The latest denial hint of a nested call, keyed by the parent call's id. */
  readonly #nestedDenials = new Map<string, string>();
  /** For each write in progress, the function that resumes paused commands. */
  readonly #writes = new Map<string, () => void>();

  /** `prepare` evaluates the final input when the call starts, and throws if it is not allowed. */
  trackCommand(event: ToolCallEvent, sandbox: Sandbox | undefined, prepare: (input: ToolInput) => CommandLaunch): void {
    const removeGuard = guardToolInput(event, { guarded: ["command"], optional: ["timeout"] }, (input) => {
      const { commandLine, ...run } = prepare(input);
      if (sandbox) this.#commands.set(event.toolCallId, { ...run, sandbox });
      return { command: commandLine };
    });
    this.#guardRemovers.set(event.toolCallId, removeGuard);
  }

  /**
   * `resolveTarget` returns the real path, and throws if it is outside the scratch directory. Pi writes the file from
   * outside the sandbox, so commands are paused meanwhile: one could replace the file with a symlink.
   */
  trackWrite(event: ToolCallEvent, sandbox: Sandbox, resolveTarget: (input: ToolInput) => string): void {
    const removeGuard = guardToolInput(event, { guarded: ["path"], optional: [] }, (input) => {
      if (this.#commands.size > 0) throw new Error(SCRATCH_BUSY_MESSAGE);
      const file = resolveTarget(input);
      this.#writes.set(event.toolCallId, sandbox.pauseCommands());
      return { path: file };
    });
    this.#guardRemovers.set(event.toolCallId, removeGuard);
  }

  /** For a partly read-only tool. `check` receives the final input, and throws if it is not allowed. */
  trackOtherCall(event: ToolCallEvent, check: (input: ToolInput) => void): void {
    const removeGuard = guardToolInput(event, { guarded: Object.keys(event.input), optional: [] }, (input) => {
      check(input);
      return input;
    });
    this.#guardRemovers.set(event.toolCallId, removeGuard);
  }

  /** Stops tracking the call, and appends a hint to its result if the sandbox denied an operation. */
  handleResult(event: ToolResultEvent): ToolResultEventResult | undefined {
    const { toolCallId, parentToolCallId, toolName, content, structuredContent } = event;
    takeEntry(this.#guardRemovers, toolCallId)?.();
    takeEntry(this.#writes, toolCallId)?.();
    const nested = takeEntry(this.#nestedDenials, toolCallId);
    // A codemode script receives only its commands' output, so the hint is appended to the script's own result.
    const text = toolName === "codemode" ? nested : this.#explainDenial(takeEntry(this.#commands, toolCallId), event);
    if (text === undefined) return undefined;
    if (parentToolCallId) this.#nestedDenials.set(parentToolCallId, text);
    return { structuredContent, content: [...content, { type: "text", text }] };
  }

  #explainDenial(run: SandboxedRun | undefined, { content, isError }: ToolResultEvent): string | undefined {
    if (run?.wasSandboxed?.() === false) return SANDBOX_UNAVAILABLE_MESSAGE;
    const denial = run?.sandbox.detectDenial(getContentText(content));
    if (!run || !denial) return undefined;
    // A pipeline can mask a failure, so exit status 0 is inconclusive. But a read-only command may be printing a log.
    if (!isError && (denial === "write" ? run.decision.isReadOnly : !run.decision.hasUnknownEffects)) return undefined;
    if (denial === "network") {
      if (!run.decision.hasUnknownEffects) return undefined;
      this.networkDeniedCommands.add(run.command.trim());
    }
    return SANDBOX_DENIAL_HINTS[denial];
  }
}

function takeEntry<Value>(map: Map<string, Value>, key: string): Value | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}
