import { type ExtensionContext, parseArgs } from "@earendil-works/pi-coding-agent";
import { parsePromptCommand } from "../../core/command.ts";
import { isGated } from "../../core/state/state.ts";
import { waitUntil } from "../../core/state/store.ts";
import { joinNonEmpty } from "../../core/text.ts";
import { sendTask } from "../runtime/conversation/task.ts";
import { failRun } from "../runtime/output.ts";
import type { HeadlessDependencies } from "./dependencies.ts";
import type { HeadlessBuild } from "./headless-build.ts";
import { PLAN_FLAG, type PlanFlagInput } from "./plan-flag.ts";

const TURN_START_TIMEOUT_MS = 10_000;

/** Handles `pi --plan <task>`. Pi parses the task as the flag's value and discards it, so this class sends it. */
export class PlanFlagLauncher {
  readonly #deps: HeadlessDependencies;
  readonly #headlessBuild: HeadlessBuild;
  #isFirstSession = false;
  #hasFailed = false;
  /** Pi creates `promptCount` prompts from files, stdin and other arguments. `task` is prepended to the first. */
  #pending = { task: "", promptCount: 0 };

  constructor(deps: HeadlessDependencies, headlessBuild: HeadlessBuild) {
    this.#headlessBuild = headlessBuild;
    this.#deps = deps;
  }

  markFirstSession(): void {
    this.#isFirstSession = true;
  }

  async startPlanMode(flag: PlanFlagInput | undefined): Promise<void> {
    const { session, plans, starter } = this.#deps;
    const usesFlag = flag !== undefined && this.#isFirstSession;
    if (!usesFlag && !this.#isEnabledBySetting()) return;

    const { unknownFlags, messages, fileArgs } = parseArgs(process.argv.slice(2));
    const value = usesFlag && unknownFlags.get(PLAN_FLAG);
    const flagTask = typeof value === "string" && value !== "true" ? value : "";
    const hasPipedInput = usesFlag && flag.hasPipedInput && !session.isInteractive;
    const promptCount =
      session.ctx.mode === "rpc" || !this.#isFirstSession
        ? 0
        : messages.length || Number(fileArgs.length > 0 || hasPipedInput);
    const task = promptCount > 0 ? "" : flagTask;
    this.#pending = { task: promptCount > 0 ? flagTask : "", promptCount };

    // `--build` is not a task. Forward the command, so that it is rejected as in any other plan-only run.
    const command = parsePromptCommand(task);
    if (command?.kind === "build" && !session.isInteractive)
      return this.#headlessBuild.runBuildCommand(command, session.ctx);
    if (!session.isInteractive) return void (await (task && this.#runTaskUntilIdle(task)));
    const { plan } = plans.getState();
    const continuesPlan = plan?.phase === "planning" && (plan.task || plan.damaged || !task);
    if (!continuesPlan) await starter.start(task, {});
    else if (task) sendTask(this.#deps, task, plan.id);
    this.#hasFailed = !isGated(plans.getState());
  }

  /** Returns `undefined` if plan mode failed to start, because the prompt must not run with write access. */
  prependPendingTask(prompt: string): string | undefined {
    const { session } = this.#deps;
    const { task, promptCount } = this.#pending;
    if (promptCount === 0) return prompt;
    this.#pending = { task: "", promptCount: promptCount - 1 };
    const fullPrompt = joinNonEmpty("\n\n", [task, prompt]);
    if (!this.#hasFailed) return fullPrompt;
    session.ctx.ui.setEditorText(joinNonEmpty(" ", [session.ctx.ui.getEditorText(), fullPrompt]));
    return undefined;
  }

  reportUnsentTask({ hasUI }: ExtensionContext): void {
    if (this.#pending.task && !hasUI) failUnsentTask(this.#pending.task);
  }

  /** Whether `startInPlanMode` applies: the session is interactive, and has no conversation and no plan yet. */
  #isEnabledBySetting(): boolean {
    const { session, plans } = this.#deps;
    if (!session.settings.startInPlanMode || !session.isInteractive || plans.getState().plan) return false;
    return !session.ctx.sessionManager
      .getEntries()
      .some((entry) => entry.type === "message" && entry.message.role !== "system");
  }

  /** Sends `task` and waits for its turn to end. Without a prompt, print mode would otherwise exit immediately. */
  async #runTaskUntilIdle(task: string): Promise<void> {
    const { session, turn } = this.#deps;
    const { model, modelRegistry } = session.ctx;
    const timeoutMs = model && modelRegistry.hasConfiguredAuth(model) ? TURN_START_TIMEOUT_MS : 0;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), timeoutMs);
    sendTask(this.#deps, task);
    await waitUntil(turn, ({ isRunning }) => isRunning, timeout.signal).finally(() => clearTimeout(timer));
    if (turn.getState().isRunning) await waitUntil(turn, ({ isRunning }) => !isRunning, session.endSignal);
    else failUnsentTask(task);
  }
}

function failUnsentTask(task: string): void {
  failRun(`the task after --${PLAN_FLAG} could not be sent to a model: ${task}`);
}
