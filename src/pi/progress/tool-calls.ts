import type {
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent";
import { createPlannedFilePredicate } from "../../core/document/scope.ts";
import { getRecordedPlan } from "../../core/operations/attribution.ts";
import { formatOutOfScopeError, formatStepReminder } from "../../core/prompts/building.ts";
import { isBuildActive } from "../../core/state/state.ts";
import { isFileWriteTool } from "../../core/tools.ts";
import { canRunTests } from "../../core/verification/trials/test-revisions.ts";
import { canonicalizePath, resolvePath } from "../../fs/canonical-paths.ts";
import type { ProgressDependencies } from "./dependencies.ts";
import { confirmOutOfScopeWrite } from "./scope-dialog.ts";

const STEP_REMINDER_CALL_COUNT = 25;

export async function handleBuildToolCall(
  deps: ProgressDependencies,
  event: ToolCallEvent,
  signal: AbortSignal | undefined,
): Promise<ToolCallEventResult | undefined> {
  const { haltReason, isMessageGated, endsTurn } = deps.turn.getState().reply;
  if (haltReason) return { block: true, reason: haltReason, terminate: endsTurn };
  if (isMessageGated) return undefined;
  const file = await findOutOfScopeFile(deps, event);
  if (file !== undefined) {
    const { allowed, reason } = await confirmOutOfScopeWrite(deps, file, signal);
    if (!allowed) return { block: true, reason: formatOutOfScopeError(file, reason) };
  }
  await deps.recorder.handleToolCall(event);
  return undefined;
}

/** With `scope: "ask"`, returns the call's target file if it is unplanned and the build has not written it yet. */
async function findOutOfScopeFile(
  { session, plans, snapshots }: ProgressDependencies,
  { toolName, input }: ToolCallEvent,
): Promise<string | undefined> {
  const { plan } = plans.getState();
  if (session.settings.scope !== "ask" || !isBuildActive(plan) || !plan.build.files) return undefined;
  if (!isFileWriteTool(toolName) || !("path" in input) || typeof input.path !== "string") return undefined;
  const { cwd } = session.ctx;
  const file = canonicalizePath(resolvePath(input.path, cwd), cwd);
  if (createPlannedFilePredicate(plan.build.files, cwd)(file)) return undefined;
  const scope = (await snapshots.open(plan).catch(() => undefined))?.scope;
  const written = plan.log.flatMap(({ kind, call, changes }) =>
    kind === "model" && isFileWriteTool(call?.split(" ", 1)[0] ?? "")
      ? changes.map(({ path }) => scope?.toDisplayPath(path) ?? path)
      : [],
  );
  return [...written, ...(plan.build.unlogged ?? []).map(({ path }) => path)].some(
    (path) => canonicalizePath(path, cwd) === file,
  )
    ? undefined
    : file;
}

/** Logs a command's file changes before its test result, because the command may have written the test. */
export async function handleBuildToolResult(
  { recorder, plans, dispatcher, turn }: ProgressDependencies,
  event: ToolResultEvent,
): Promise<void> {
  const { toolCallId, toolName, input, isError } = event;
  const wasRecorded = await recorder.handleToolResult(toolCallId, !isError);
  const plan = getRecordedPlan(plans.getState());
  if (!plan || !wasRecorded || turn.getState().check || plan.build.commandLogIndexes?.at(-1) === plan.log.length)
    return;
  if (canRunTests(toolName, input)) dispatcher.dispatchOrDefer({ type: "ran", planId: plan.id });
}

/** Appends a reminder once, after `STEP_REMINDER_CALL_COUNT` calls without a step report. */
export function appendStepReminder(
  { plans, turn }: ProgressDependencies,
  { parentToolCallId, content, structuredContent }: ToolResultEvent,
): ToolResultEventResult | undefined {
  const { plan } = plans.getState();
  const isDue =
    plan?.phase === "building" && !parentToolCallId && turn.getState().callsSinceStep === STEP_REMINDER_CALL_COUNT;
  const text = isDue ? formatStepReminder(plan.build) : undefined;
  return text === undefined ? undefined : { structuredContent, content: [...content, { type: "text", text }] };
}
