// Registers exactly one handler per Pi event, so that each handler defines the order in which features run.
import type { ExtensionAPI, ExtensionContext, MessageEndEventResult } from "@earendil-works/pi-coding-agent";
import { ENTER_TOOL, PLAN_TOOLS, SUBMIT_TOOL } from "../core/tools.ts";
import type { PlanFlag } from "./headless/plan-flag.ts";
import type { PlanModeLoader } from "./loader.ts";
import type { PlanMode } from "./plan-mode.ts";
import { getContentText, getToolCalls, type Message } from "./runtime/conversation/messages.ts";
import { removeReportsFromBranchSummary, removeReportsFromCompaction } from "./runtime/conversation/report-filter.ts";
import { registerPandiGuard } from "./runtime/pandi-guard.ts";

export function registerEventHandlers(pi: ExtensionAPI, loader: PlanModeLoader, flag: PlanFlag): void {
  const { session, turn, blockedCalls } = loader;
  const unregisterGuard = registerPandiGuard({
    isGated: () => loader.loaded?.runtime.isGated() ?? false,
    isEnded: () => session.isEnded,
    cleanUp: () => void loader.loaded?.gate.toolCallGate.release(),
  });

  /** Wraps `handler` so that it is skipped in a run that has not loaded plan mode. */
  const withPlanMode =
    <Event, Result>(handler: (mode: PlanMode, event: Event, ctx: ExtensionContext) => Result) =>
    async (event: Event, ctx: ExtensionContext): Promise<Awaited<Result> | undefined> => {
      const mode = await loader.loadIfNeeded(ctx);
      return mode && (await handler(mode, event, ctx));
    };

  pi.on(
    "session_start",
    withPlanMode(({ runtime, planning, headless }, { reason }) => {
      if (reason === "startup") headless.launcher.markFirstSession();
      if (reason === "fork") runtime.tasks.clearUnsentTask();
      if (!session.isInteractive) return;
      headless.planOnly.syncInteractivity();
      runtime.dialogs.startTypingMonitor();
      planning.registerShortcut();
    }),
  );

  // Fires after every extension's `session_start`, so all their tools are registered before the first request.
  pi.on(
    "resources_discover",
    withPlanMode(async ({ headless, persistence }) => {
      await session.runBeforeRedraw(() => headless.launcher.startPlanMode(flag.readInput()));
      // Deferred so that it does not delay Pi's startup.
      if (session.isInteractive) setImmediate(() => session.runAndReportErrors(persistence.notifyUnfinishedBuild));
    }),
  );

  pi.on(
    "session_tree",
    withPlanMode(({ runtime, undo, headless, persistence }) =>
      session.runBeforeRedraw(async () => {
        const before = runtime.plans.getState();
        runtime.dialogs.closeAll();
        runtime.messenger.clearUndelivered();
        await runtime.loadBranchState();
        await persistence.handleBranchOpened();
        runtime.tasks.clearUnsentTask();
        if (session.isInteractive) headless.planOnly.syncInteractivity();
        undo.handleTreeNavigation(before);
        void session.runAndReportErrors(() => runtime.tasks.clearInternalMessageFromEditor());
      }),
    ),
  );

  pi.on("session_before_tree", removeReportsFromBranchSummary);
  pi.on("session_before_compact", removeReportsFromCompaction);

  pi.on("session_compact", ({ compactionEntry }) => {
    // A state summary is appended to the compaction summary, so a pending one would be a duplicate.
    turn.dispatch({ type: "state-summary-sent" });
    loader.loaded?.runtime.recordUsage(compactionEntry?.usage, "model");
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    const mode = loader.loaded;
    if (reason !== "quit") mode?.runtime.status.clear();
    mode?.headless.launcher.reportUnsentTask(ctx);
    mode?.headless.planOnly.reportResult(ctx);
    mode?.persistence.persister.releaseBuild();
    session.end();
    unregisterGuard();
    await Promise.all([mode?.gate.toolCallGate.release(), loader.pruning]);
  });

  pi.on("input", async (event, ctx) => {
    const mode = await loader.loadIfNeeded(ctx);
    if (event.source === "extension") return undefined;
    // Pi ends a command name only at a space, so it would send `/plan` plus a newline to the model ungated.
    if (/^\/plan\s/.test(event.text)) {
      await session.runAndReportErrors(async () =>
        (await loader.load(ctx)).runCommand(event.text.slice("/plan".length), ctx),
      );
      return { action: "handled" } as const;
    }
    if (!mode) return undefined;
    const text = mode.headless.launcher.prependPendingTask(event.text);
    if (text === undefined) return { action: "handled" } as const;
    mode.runtime.tasks.handleUserInput(text, event.streamingBehavior !== undefined);
    return text === event.text ? undefined : ({ action: "transform", text } as const);
  });

  pi.on(
    "before_agent_start",
    withPlanMode(async ({ runtime, headless }, event) => {
      headless.planOnly.handlePrompt(event.messageType === "user" ? event.prompt : "");
      await runtime.dispatcher.waitForEffects();
      const message = await runtime.messenger.takeStateSummary();
      return message && { message };
    }),
  );

  pi.on("agent_start", async (_event, ctx) => {
    const mode = await loader.loadIfNeeded(ctx);
    if (!turn.getState().isRunning) void mode?.recording.recorder.prepareSnapshots();
    turn.dispatch({ type: "run-started" });
    await mode?.runtime.dispatcher.waitForEffects();
  });

  pi.on("turn_start", async (_event, ctx) => {
    const mode = await loader.loadIfNeeded(ctx);
    const gated = mode?.runtime.isGated() ?? false;
    turn.dispatch({ type: "request-started", gated });
    mode?.runtime.models.recordRequestModel();
    if (gated) mode?.gate.toolCallGate.preload();
  });

  pi.on(
    "context",
    withPlanMode(async ({ runtime }, { messages }, ctx) => {
      await runtime.dispatcher.waitForEffects();
      return runtime.context.transformMessages(messages, ctx);
    }),
  );
  pi.on(
    "context_with_system",
    withPlanMode(({ runtime }, { messages }) => runtime.context.orderMessages(messages)),
  );

  pi.on("message_end", async ({ message }, ctx) => {
    // Load now, so that the gate also applies to the calls that precede a pi-plan tool call in this message.
    const callsPlanTool = getToolCalls(message).some(({ name }) => PLAN_TOOLS.includes(name));
    const mode = await (callsPlanTool ? loader.load(ctx) : loader.loadIfNeeded(ctx));
    return mode && handleMessageEnd(mode, message);
  });

  function handleMessageEnd(
    { runtime, recording, progress, headless }: PlanMode,
    message: Message,
  ): MessageEndEventResult | undefined {
    switch (message.role) {
      case "user":
        progress.handleUserMessage(getContentText(message.content));
        return runtime.tasks.handleMessageDelivered(message);
      case "assistant": {
        runtime.recordUsage(message.usage, "model");
        const completed = message.stopReason !== "aborted" && message.stopReason !== "error";
        turn.dispatch({
          type: "model-replied",
          calls: getToolCalls(message),
          text: getContentText(message.content),
          completed,
        });
        return headless.planOnly.replaceReplyWithPlan(message);
      }
      case "custom":
        return runtime.messenger.replaceIfStale(message);
      case "toolResult":
        runtime.recordUsage(message.usage, "subagents");
        turn.dispatch({ type: "call-ended", name: message.toolName, isError: message.isError });
        recording.recorder.discardCall(message.toolCallId);
        return blockedCalls.tagResult(message);
      default:
        return undefined;
    }
  }

  pi.on(
    "tool_call",
    // The gate runs last, because plan mode may have been entered while the build's scope dialog was open.
    withPlanMode(
      async ({ progress, gate }, event, { signal }) =>
        (await progress.handleToolCall(event, signal)) ?? gate.handleToolCall(event, signal),
    ),
  );

  pi.on(
    "tool_result",
    withPlanMode(async ({ runtime, progress, gate }, event) => {
      const { toolName: name, isError } = event;
      // A nested call has no `toolResult` message that would dispatch `call-ended`.
      turn.dispatch(event.parentToolCallId ? { type: "call-ended", name, isError } : { type: "call-ran", name });
      await progress.handleToolResult(event);
      if (name === ENTER_TOOL || name === SUBMIT_TOOL) runtime.messenger.correctStaleDeferredMessages();
      return gate.toolCallGate.handleResult(event) ?? progress.appendStepReminder(event);
    }),
  );

  pi.on(
    "turn_end",
    withPlanMode(async ({ runtime, recording, undo }, event, ctx) => {
      // A result's `terminate` takes effect only if every call in the message sets it.
      if (turn.getState().reply.endsTurn && event.toolResults.length > 1) ctx.abort();
      recording.recorder.discardCall();
      await session.runAndReportErrors(() => runtime.labeler.applyLabels());
      await undo.applyQueuedReverts();
      // The model switch and the state notification must finish before the next request.
      await runtime.dispatcher.waitForEffects();
      if (event.toolResults.length > 0) runtime.models.handleToolResults();
      return runtime.context.compactBeforeFreshStart(event);
    }),
  );

  pi.on(
    "agent_before_settle",
    withPlanMode(({ progress }, event) => progress.requestAutoContinue(event)),
  );

  pi.on("agent_settled", async (_event, ctx) => {
    const mode = await loader.loadIfNeeded(ctx);
    await session.runAndReportErrors(() => mode?.progress.handleRunEnd());
    await mode?.runtime.dispatcher.waitForEffects();
    if (session.isEnded) return;
    const needsStateSummary = mode?.runtime.messenger.hasMissedNotification ?? false;
    mode?.runtime.messenger.clearUndelivered();
    turn.dispatch({ type: "run-ended", needsStateSummary, queueIsEmpty: !ctx.hasPendingMessages() });
    mode?.review.handleRunEnd();
    // A call in a gated message may have recreated the sandbox after the approval released it.
    if (mode && !mode.runtime.isGated()) await mode.gate.toolCallGate.release();
  });

  pi.on(
    "model_select",
    withPlanMode(({ runtime }, { source }) =>
      source === "restore" ? undefined : runtime.models.handleModelSelection(),
    ),
  );
  pi.on(
    "thinking_level_select",
    withPlanMode(({ runtime }) => runtime.models.handleModelSelection()),
  );
}
