import type { ToolCallEvent, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { AllowDecision, PolicyDecision } from "../../core/gate/decision.ts";
import type { ToolInput } from "../../core/gate/known-tools.ts";
import type { GatePolicy } from "../../core/gate/tool-policy.ts";
import type { PlanningCapabilities } from "../../core/prompts/capabilities.ts";
import * as denials from "../../core/prompts/denials.ts";
import { isFileWriteTool } from "../../core/tools.ts";
import type { Sandbox } from "../../sandbox/index.ts";
import { type PermissionDependencies, PermissionManager, type PermissionOutcome } from "./permissions.ts";
import { PlanSandbox, type SandboxDependencies } from "./plan-sandbox.ts";
import { SandboxedCallTracker } from "./sandboxed-call-tracker.ts";
import { expandScratchVariable, resolveScratchFile } from "./scratch-file.ts";
import { findTool, formatSelfDescription, isBuiltinTool } from "./tool-info.ts";

export interface ToolCallGateDependencies extends SandboxDependencies, PermissionDependencies {}

export interface EvaluateOptions {
  readonly signal?: AbortSignal | undefined;
  /** The call is gated only because of another call in the same assistant message. The user is not asked. */
  readonly isMessageGated: boolean;
  /** The call comes from a research subagent, which cannot request permission. */
  readonly isSubagentCall?: boolean;
}

/** Evaluates one tool's `input`. `overrides.grants` adds grants, and `overrides.shell` replaces the shell access. */
type InputEvaluator = (input: ToolInput, overrides?: Partial<Pick<GatePolicy, "grants" | "shell">>) => PolicyDecision;

// Loaded lazily: the classifier is large, and a session without a plan does not need it.
const loadPolicy = (): Promise<typeof import("../../core/gate/tool-policy.ts")> =>
  import("../../core/gate/tool-policy.ts");

const LOAD_ORDER_WARNING =
  "A call was blocked: an extension loaded after pi-plan rewrote it into one that requires your permission. " +
  'List pi-plan after that extension, under "packages" or "extensions" in settings.json.';

/** Evaluates tool calls, requests permission for those with unknown effects, and sandboxes allowed commands. */
export class ToolCallGate {
  readonly #deps: ToolCallGateDependencies;
  readonly #sandbox: PlanSandbox;
  readonly #permissions: PermissionManager;
  readonly #shownWarnings = new Set<string>();
  #calls = new SandboxedCallTracker();

  constructor(dependencies: ToolCallGateDependencies) {
    this.#deps = dependencies;
    this.#sandbox = new PlanSandbox(dependencies);
    this.#permissions = new PermissionManager(dependencies);
  }

  /** Starts loading the classifier and probing the sandbox. After a failure, each call is blocked with the error. */
  preload(): void {
    this.getCapabilities().catch(() => {});
  }

  /** Opens the plan's sandbox as a side effect, so call it only while the gate is enabled. */
  async getCapabilities(): Promise<PlanningCapabilities> {
    const { pi } = this.#deps;
    const [policy, sandbox] = await Promise.all([loadPolicy(), this.#sandbox.open()]);
    const { allowTools, allowCommands, allowExactCommands, instructions } = this.#deps.getSettings();
    const activeTools = pi.getActiveTools();
    const { always, partly } = policy.groupReadOnlyTools(activeTools);
    this.#warnAboutDelegation(policy.findAllowedDelegatingTools(activeTools, allowTools));
    return {
      shell: this.#sandbox.getShellAccess(sandbox),
      activeTools,
      readOnlyTools: always,
      partlyReadOnlyTools: partly,
      allowedTools: activeTools.filter((name) => policy.isAllowedBySetting(name, allowTools)),
      scratchTools: activeTools.filter((name) => sandbox && isFileWriteTool(name) && isBuiltinTool(findTool(pi, name))),
      allowCommands,
      allowExactCommands,
      instructions,
      grants: this.#permissions.grants,
    };
  }

  /** Resolves to `undefined` if the call may run. Never rejects. */
  evaluateCall(event: ToolCallEvent, options: EvaluateOptions): Promise<denials.BlockedCall | undefined> {
    return this.#evaluateCall(event, options).catch(denials.formatGateFailure);
  }

  /** Appends sandbox denial hints. Must be called for every tool result, because it also ends the call's tracking. */
  handleResult(event: ToolResultEvent): ToolResultEventResult | undefined {
    return this.#calls.handleResult(event);
  }

  /** Closes the sandbox and removes its scratch directory. Call it when the gate is disabled. */
  release(): Promise<void> {
    this.#calls = new SandboxedCallTracker();
    return this.#sandbox.close();
  }

  async #evaluateCall(event: ToolCallEvent, options: EvaluateOptions): Promise<denials.BlockedCall | undefined> {
    const { signal, isMessageGated, isSubagentCall } = options;
    const calls = this.#calls;
    const usesSandbox = event.toolName === "bash" || isFileWriteTool(event.toolName);
    const sandbox = usesSandbox
      ? await (isMessageGated ? this.#sandbox.getCurrent() : this.#sandbox.open())
      : undefined;
    const evaluate = await this.#createEvaluator(event.toolName, sandbox);

    const initial = evaluate(event.input);
    const shouldAsk = initial.kind === "ask" && !isMessageGated && !isSubagentCall;
    const outcome: PermissionOutcome = shouldAsk
      ? await this.#permissions.resolveDecision(() => evaluate(event.input), signal)
      : { decision: initial };
    if (shouldAsk && calls !== this.#calls) return denials.GATE_DISABLED_DENIAL;
    const decision = applyFallback(outcome.decision);
    if (decision.kind !== "allow") {
      if (outcome.userRefusal) return denials.formatUserDenial(decision.refusal, outcome.userRefusal.reason);
      if (isMessageGated) return denials.formatGatedMessageDenial(decision.refusal);
      return isSubagentCall
        ? denials.formatSubagentDenial(decision.refusal)
        : denials.formatPolicyDenial(decision.refusal);
    }

    if (event.toolName === "bash") {
      const evaluated = event.input.command;
      calls.trackCommand(event, sandbox, (input) => {
        const final =
          input.command === evaluated
            ? decision
            : this.#requireAllowed(applyFallback(evaluate(input, { grants: outcome.grants ?? [] })));
        const isSafeUnsandboxed = (): boolean =>
          evaluate(input, { shell: this.#sandbox.getShellAccess(undefined) }).kind === "allow";
        return this.#sandbox.prepareLaunch(sandbox, String(input.command), final, isSafeUnsandboxed);
      });
    } else if (sandbox) {
      calls.trackWrite(event, sandbox, (input) => this.#requireScratchFile(input, sandbox));
    } else if ((await loadPolicy()).dependsOnArguments(event.toolName, this.#deps.getSettings().allowTools)) {
      const evaluated = JSON.stringify(event.input);
      calls.trackOtherCall(
        event,
        (input) => JSON.stringify(input) === evaluated || this.#requireAllowed(evaluate(input)),
      );
    } else {
      await this.#expandScratchPath(event);
    }
    return undefined;
  }

  /** Expands `$TMPDIR` in `input.path`, because Pi's read-only tools do not expand variables. */
  async #expandScratchPath({ toolName, input }: ToolCallEvent): Promise<void> {
    if (!("path" in input) || typeof input.path !== "string" || !isBuiltinTool(findTool(this.#deps.pi, toolName)))
      return;
    const sandbox = await this.#sandbox.getCurrent();
    if (sandbox) input.path = expandScratchVariable(input.path, sandbox.directories.scratch);
  }

  /** Throws unless `decision` allows the call. A later handler's rewrite is detected too late to ask the user. */
  #requireAllowed(decision: PolicyDecision): AllowDecision {
    if (decision.kind === "allow") return decision;
    if (decision.kind === "ask") this.#warnOnce(LOAD_ORDER_WARNING);
    throw new Error(denials.formatRewrittenCallDenial(decision.refusal).message);
  }

  async #createEvaluator(name: string, sandbox: Sandbox | undefined): Promise<InputEvaluator> {
    const { evaluateToolCall, findAllowedDelegatingTools } = await loadPolicy();
    const tool = findTool(this.#deps.pi, name);
    const settings = this.#deps.getSettings();
    this.#warnAboutDelegation(findAllowedDelegatingTools([name], settings.allowTools));
    const call = { name, isBuiltin: isBuiltinTool(tool), claims: formatSelfDescription(tool) };
    const policy = {
      ...settings,
      shell: this.#sandbox.getShellAccess(sandbox),
      networkDeniedCommands: this.#calls.networkDeniedCommands,
    };
    return (input, overrides = {}) => {
      const isInScratch = name !== "bash" && this.#findScratchFile(input, sandbox) !== undefined;
      const grants = [...this.#permissions.grants, ...(overrides.grants ?? [])];
      return evaluateToolCall({ ...call, input, isInScratch }, { ...policy, ...overrides, grants });
    };
  }

  #findScratchFile({ path }: ToolInput, sandbox: Sandbox | undefined): string | undefined {
    sandbox?.ensureFiles();
    return sandbox && resolveScratchFile(path, this.#deps.getCwd(), sandbox.directories);
  }

  /** Resolves the path again when the write starts, because a symlink may have been created since the evaluation. */
  #requireScratchFile(input: ToolInput, sandbox: Sandbox): string {
    const file = this.#findScratchFile(input, sandbox);
    if (file) return file;
    throw new Error(
      denials.formatPolicyDenial({ part: String(input.path), reason: "resolves outside $TMPDIR", isChange: true })
        .message,
    );
  }

  #warnAboutDelegation(tools: readonly string[]): void {
    for (const tool of tools) {
      this.#warnOnce(
        `plan.allowTools allows ${tool}, which delegates work that plan mode cannot inspect. Files may change while planning.`,
      );
    }
  }

  #warnOnce(text: string): void {
    if (!this.#shownWarnings.has(text)) this.#deps.notify(text, "warning");
    this.#shownWarnings.add(text);
  }
}

const applyFallback = (decision: PolicyDecision): PolicyDecision =>
  (decision.kind === "ask" && decision.nonInteractiveFallback) || decision;
