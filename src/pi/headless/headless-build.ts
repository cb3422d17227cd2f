import { isDeepStrictEqual } from "node:util";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { type PlanCommand, parsePromptCommand } from "../../core/command.ts";
import { getPlanDocument } from "../../core/document/document.ts";
import { formatPublicSummary } from "../../core/report/build-summary.ts";
import { getPlanTitle } from "../../core/report/labels.ts";
import { formatOwnershipLostNotice } from "../../core/report/persisted-builds.ts";
import {
  findPlanById,
  findTransferredPlan,
  getLastBuiltPlan,
  getLatestVersion,
  hasBuild,
  isGated,
} from "../../core/state/state.ts";
import { waitUntil } from "../../core/state/store.ts";
import { formatCount, formatSingleLine } from "../../core/text.ts";
import { STEP_TOOL } from "../../core/tools.ts";
import { computeApprovalFields, getCheckErrors } from "../../core/use-cases/approval.ts";
import { createSubmittedEvent } from "../../core/use-cases/submission.ts";
import { computeVerdict } from "../../core/verification/verdict.ts";
import { canonicalizePlannedFiles } from "../../fs/canonical-paths.ts";
import { type OpenedPlan, openPlan } from "../../storage/saved-plans.ts";
import { showReport } from "../runtime/output.ts";
import type { CommandContext } from "../runtime/session.ts";
import type { HeadlessDependencies } from "./dependencies.ts";
import { getCommandLinePrompts, wasStartedByPi } from "./process-origin.ts";
import { getSkippedSettingsReason } from "./project-settings.ts";

type BuildCommand = Extract<PlanCommand, { kind: "build" }>;

const EXIT_FAILED = 1;
const EXIT_REFUSED = 2;
const EXIT_CHECKS_PASSED = 3;
const VERDICT_EXIT_STATUS = { verified: 0, "checks passed": EXIT_CHECKS_PASSED, "not verified": EXIT_FAILED };
/** Most severe first. A run with several prompts exits with its most severe status. */
const EXIT_STATUS_BY_SEVERITY = [EXIT_REFUSED, EXIT_FAILED, EXIT_CHECKS_PASSED, 0];

/** Runs `pi -p "/plan --build <file>"`. The command-line argument is the approval, so nothing else may start a build. */
export class HeadlessBuild {
  readonly #deps: HeadlessDependencies;
  readonly #isPlanOnly: () => boolean;
  /** The command-line prompts that have not been used yet. Each approves one build. */
  #unusedCommands?: PlanCommand[];
  #isRunning = false;

  constructor(deps: HeadlessDependencies, isPlanOnly: () => boolean) {
    this.#deps = deps;
    this.#isPlanOnly = isPlanOnly;
  }

  /** While `true`, this class prints the build summary instead of the usual effect. */
  get isRunning(): boolean {
    return this.#isRunning;
  }

  async runBuildCommand(command: BuildCommand, ctx: CommandContext): Promise<void> {
    const { session } = this.#deps;
    if (session.isInteractive)
      return session.notify(
        `--build works only with pi -p. To review the plan here, run /plan --from ${formatSingleLine(command.file)}`,
        "warning",
      );
    await setExitStatus(async () => {
      const reason = this.#getRefusalReason(ctx) ?? this.#consumeApproval(command);
      return reason ? this.#refuse(`Nothing was built: ${reason}.`) : this.#buildPlan(command, ctx);
    });
  }

  /** Runs `action`, which is `/plan resume` or `/plan check`. In print and JSON mode it exits as `--build` does. */
  async runWithExitStatus(action: () => Promise<void>, ctx: CommandContext): Promise<void> {
    const { session, plans, refreshBuild } = this.#deps;
    if (session.isInteractive) return action();
    await setExitStatus(async () => {
      const lostPlan = findTransferredPlan(plans.getState());
      if (lostPlan) return this.#refuse(formatOwnershipLostNotice(getPlanTitle(lostPlan)));
      const reason = this.#getRefusalReason(ctx);
      if (reason) return this.#refuse(`Nothing was built or checked: ${reason}.`);
      await action();
      await this.#waitUntilIdle(ctx);
      const plan = session.isEnded ? undefined : getLastBuiltPlan(await refreshBuild());
      return hasBuild(plan) ? VERDICT_EXIT_STATUS[computeVerdict(plan.build).name] : EXIT_FAILED;
    });
  }

  /** Runs `commit`. In print and JSON mode nobody can confirm it, so `command` must be a command-line prompt. */
  async runCommitCommand(command: PlanCommand, commit: () => Promise<boolean>, ctx: CommandContext): Promise<void> {
    if (this.#deps.session.isInteractive) return void (await commit());
    await setExitStatus(async () => {
      const reason = this.#getRefusalReason(ctx) ?? this.#consumeApproval(command);
      if (reason) return this.#refuse(`Nothing was committed: ${reason}.`);
      return (await commit()) ? 0 : EXIT_FAILED;
    });
  }

  #refuse(message: string): number {
    this.#deps.session.notify(message);
    return EXIT_REFUSED;
  }

  /** Print mode exits as soon as the command handler returns, so the handler must wait for the turn. */
  async #waitUntilIdle(ctx: CommandContext): Promise<void> {
    const { session, turn, dispatcher } = this.#deps;
    await dispatcher.waitForEffects();
    await ctx.waitForIdle?.();
    await waitUntil(turn, ({ isRunning }) => !isRunning, session.endSignal);
  }

  #getRefusalReason(ctx: CommandContext): string | undefined {
    if (this.#isPlanOnly()) return "this run is plan-only";
    if (isGated(this.#deps.plans.getState()))
      return "this conversation is in plan mode. Approve or cancel its plan first, or omit -c";
    return getSkippedSettingsReason(ctx);
  }

  /** Marks the command-line prompt that equals `command` as used. Returns the refusal reason if there is none. */
  #consumeApproval(command: PlanCommand): string | undefined {
    const [effect, usage] =
      command.kind === "build"
        ? ["--build approves a plan", "--build <file>"]
        : ["nobody can confirm the commit", "commit"];
    if (wasStartedByPi()) return `${effect}, so it is refused in a Pi that another Pi started`;
    this.#unusedCommands ??= getCommandLinePrompts().flatMap((prompt) => parsePromptCommand(prompt) ?? []);
    const index = this.#unusedCommands.findIndex((candidate) => isDeepStrictEqual(candidate, command));
    if (index < 0 || this.#isRunning)
      return `${effect}, so it is accepted only as a prompt on Pi's command line: pi -p "/plan ${usage}"`;
    this.#unusedCommands.splice(index, 1);
    return undefined;
  }

  async #buildPlan(command: BuildCommand, ctx: CommandContext): Promise<number> {
    const { session, refreshBuild } = this.#deps;
    const opened = await openPlan(command.file, ctx.cwd, getAgentDir());
    const problem = opened.problem ?? this.#getSetupError();
    if (problem) session.notify(`Nothing was built: ${problem}.`);
    if (problem || opened.problem !== undefined) return EXIT_FAILED;
    const checkErrors = getCheckErrors(getPlanDocument(opened.text), session.settings).map(
      ({ command, problem }) => `\n  ${formatSingleLine(command)} ${problem}`,
    );
    if (checkErrors.length > 0)
      return this.#refuse(
        `Nothing was built. Fix these checks in ${opened.name} or in plan.checks:${checkErrors.join("")}`,
      );
    this.#isRunning = true;
    try {
      const planId = this.#approvePlan(opened, command);
      if (!planId) return EXIT_FAILED;
      await this.#waitUntilIdle(ctx);
      await this.#deps.findUntestedChanges();
      if (session.isEnded) return EXIT_FAILED;
      const plan = findPlanById(await refreshBuild(), planId);
      if (!hasBuild(plan)) return EXIT_FAILED;
      this.#reportModelError();
      showReport(session, formatPublicSummary(plan, ctx.cwd));
      return VERDICT_EXIT_STATUS[computeVerdict(plan.build).name];
    } finally {
      this.#isRunning = false;
    }
  }

  #getSetupError(): string | undefined {
    const { pi, ctx } = this.#deps.session;
    if (!ctx.model || !ctx.modelRegistry.hasConfiguredAuth(ctx.model))
      return "no model is configured, or it has no API key";
    if (!pi.getActiveTools().includes(STEP_TOOL)) return `${STEP_TOOL} is not an active tool. Add it to --tools`;
    return undefined;
  }

  /** Dispatches `entered`, `submitted` and `approved` for the plan file. Returns the plan id, or `undefined` on failure. */
  #approvePlan({ name, text, comments, outdated, warning }: OpenedPlan, { posture }: BuildCommand): string | undefined {
    const { session, plans, dispatcher, starter } = this.#deps;
    // The model is notified only of the approval, because it has nothing to plan.
    const withoutNotification = { inToolResult: true };
    const entered = starter.createEvent(`Carry out the plan in ${name}`, posture);
    const enteredEvent = { ...entered, posture: { ...entered.posture, nonInteractive: false } };
    const emptyPlan = dispatcher.dispatch(enteredEvent, withoutNotification) === "applied" && plans.getState().plan;
    if (!emptyPlan) return undefined;
    dispatcher.dispatch({ ...createSubmittedEvent(emptyPlan, "file", text), comments, outdated }, withoutNotification);
    const { plan } = plans.getState();
    const version = getLatestVersion(plan);
    if (!plan || !version) return undefined;

    if (warning) session.notify(warning);
    if (comments.length > 0)
      session.notify(
        `${formatCount(comments.length, "comment")} saved with ${name} will be sent to the model with the approval.`,
      );
    const approvalFields = computeApprovalFields(
      plan,
      version,
      session.settings,
      (files) => canonicalizePlannedFiles(files, session.ctx.cwd),
      "command-line",
    );
    const approval = { type: "approved", planId: plan.id, version: version.number, by: "command-line" } as const;
    return dispatcher.dispatch({ ...approval, fresh: false, ...approvalFields }) === "applied" ? plan.id : undefined;
  }

  /** Pi prints a provider error only if it is the last message, but the build summary follows it. */
  #reportModelError(): void {
    const { session } = this.#deps;
    const messages = session.ctx.sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "message" ? entry.message : []));
    const lastReply = messages.findLast((message) => message.role === "assistant");
    if (lastReply?.stopReason === "error") session.notify(`The model's request failed: ${lastReply.errorMessage}`);
  }
}

/** Sets `process.exitCode` to the worse of its current value and the status that `run` resolves to. */
async function setExitStatus(run: () => Promise<number>): Promise<void> {
  const previousStatus = Number(process.exitCode ?? 0);
  // A run that throws or is interrupted must not exit with 0.
  process.exitCode = EXIT_FAILED;
  const status = await run();
  process.exitCode = EXIT_STATUS_BY_SEVERITY.find((candidate) => candidate === status || candidate === previousStatus);
}
