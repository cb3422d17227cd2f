import type { ToolCallEvent, ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { getGrants, isGated } from "../../core/state/state.ts";
import { formatToolCall } from "../../core/tools.ts";
import type { WorkspaceAccess } from "../../core/verification/trials/workspace-access.ts";
import { type PermissionDialogDependencies, requestPermission } from "./permission-dialog.ts";
import { ToolCallGate } from "./tool-call-gate.ts";
import { createWorkspaceAccess } from "./workspace-access.ts";

interface GateDependencies extends PermissionDialogDependencies {
  /** A plan-only run stays gated even if its `entered` event could not be saved. */
  isPlanOnly(): boolean;
  recordBlockedCall(callId: string, reason: string): void;
}

export interface Gate {
  readonly toolCallGate: ToolCallGate;
  readonly workspaces: WorkspaceAccess;
  /** Evaluates `event` if the gate is enabled. Resolves to `undefined` if the call may run. */
  handleToolCall(event: ToolCallEvent, signal: AbortSignal | undefined): Promise<ToolCallEventResult | undefined>;
}

export function createGate(dependencies: GateDependencies): Gate {
  const { session, plans, turn, dispatcher } = dependencies;
  const toolCallGate = new ToolCallGate({
    pi: session.pi,
    getCwd: () => session.ctx.cwd,
    getSettings: () => session.settings,
    notify: (text, level) => session.notify(text, level),
    getGrants: () => getGrants(plans.getState().plan),
    requestPermission: (request, signal) => requestPermission(dependencies, request, signal),
  });

  return {
    toolCallGate,
    workspaces: createWorkspaceAccess(session),
    async handleToolCall(event, signal) {
      const gated = isGated(plans.getState()) || dependencies.isPlanOnly();
      const { isMessageGated, researchCallIds } = turn.getState().reply;
      if (!gated && !isMessageGated) return undefined;

      const call = formatToolCall(event.toolName, event.input);
      const isSubagentCall = researchCallIds.includes(event.parentToolCallId ?? "");
      const refusal = await toolCallGate.evaluateCall(event, { signal, isMessageGated: !gated, isSubagentCall });
      if (!refusal) return undefined;
      dependencies.recordBlockedCall(event.toolCallId, refusal.reason);
      dispatcher.dispatch({ type: "blocked", planId: plans.getState().plan?.id ?? "", call });
      return { block: true, reason: refusal.message };
    },
  };
}
