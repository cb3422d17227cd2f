import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { isJournalEntry } from "../core/state/entries.ts";
import { createTurnStore, type TurnStore } from "../core/state/turn.ts";
import { getErrorMessage } from "../core/text.ts";
import { pruneTemporaryDirectories } from "../fs/temporary-directories.ts";
import { pruneStores } from "../snapshots/prune.ts";
import { pruneBuilds } from "../storage/prune-builds.ts";
import { BlockedCallRenderer } from "./gate/blocked-calls.ts";
import { isPlanRequested } from "./headless/plan-flag.ts";
import type { PlanMode } from "./plan-mode.ts";
import { isBranchTruncated } from "./runtime/conversation/messages.ts";
import { isReportEntry } from "./runtime/conversation/report-filter.ts";
import type { PiSession } from "./runtime/session.ts";

/** Includes report entries, because plan mode must filter them out of the model's context. */
function isPiPlanEntry(entry: SessionEntry): boolean {
  return isJournalEntry(entry) || isReportEntry(entry);
}

/** Loads plan mode lazily, because most `pi -p` runs never use it. */
export class PlanModeLoader {
  readonly session: PiSession;
  /** `turn` and `blockedCalls` track the session from its start, even before plan mode is loaded. */
  readonly turn: TurnStore = createTurnStore();
  readonly blockedCalls: BlockedCallRenderer = new BlockedCallRenderer();
  /** The cleanup of expired builds and snapshots. It runs at every startup, even if plan mode is never loaded. */
  pruning?: Promise<unknown>;
  #starting?: Promise<unknown>;
  #loading?: Promise<PlanMode>;
  #loaded?: PlanMode;

  constructor(session: PiSession) {
    this.session = session;
  }

  get loaded(): PlanMode | undefined {
    return this.#loaded;
  }

  /**
   * Resolves to plan mode if the session requires it. The first event starts the session, because the SDK sends
   * `session_start` only after `bindExtensions()`. After a load failure this always rejects, which blocks every call.
   */
  async loadIfNeeded(ctx: ExtensionContext): Promise<PlanMode | undefined> {
    this.#starting ??= this.session.runBeforeRedraw(() => this.#start(ctx));
    await this.#starting;
    return this.#loading;
  }

  async load(ctx: ExtensionContext): Promise<PlanMode> {
    return (await this.loadIfNeeded(ctx)) ?? this.#load();
  }

  async #start(ctx: ExtensionContext): Promise<void> {
    const { session, blockedCalls } = this;
    session.start(ctx);
    this.pruning = Promise.all(
      [pruneStores, pruneBuilds, pruneTemporaryDirectories].map((prune) => prune(getAgentDir())),
    );
    blockedCalls.restoreReasons(ctx.mode === "tui" ? ctx.sessionManager.getEntries() : []);
    const mayHavePlans =
      ctx.sessionManager.getEntries().some(isPiPlanEntry) || isBranchTruncated(ctx.sessionManager.getBranch());
    if (session.isInteractive || mayHavePlans || isPlanRequested(session.pi)) await this.#load();
  }

  #load(): Promise<PlanMode> {
    this.#loading ??= this.#initialize().catch((error: unknown) => {
      this.session.notify(
        `Plan mode could not start (${getErrorMessage(error)}), so tool calls are blocked. Run /reload to retry.`,
        "error",
      );
      if (!this.session.isInteractive) process.exitCode = 1;
      throw error;
    });
    return this.#loading;
  }

  async #initialize(): Promise<PlanMode> {
    const { createPlanMode } = await import("./plan-mode.ts");
    const mode = createPlanMode(this.session, this.turn, (callId, reason) =>
      this.blockedCalls.recordReason(callId, reason),
    );
    this.#loaded = mode;
    await mode.runtime.loadBranchState();
    await this.session.runAndReportErrors(() => mode.persistence.handleBranchOpened());
    await this.session.runAndReportErrors(() => mode.progress.recoverInterruptedBuild());
    return mode;
  }
}
