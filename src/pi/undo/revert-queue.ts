import type { DiffScope } from "../../core/operations/differences.ts";
import type { DiffSelection } from "../../core/operations/queued-reverts.ts";
import type { DiffNotice } from "../../core/report/revert-notices.ts";
import { getLastBuiltPlan } from "../../core/state/state.ts";
import { waitUntil } from "../../core/state/store.ts";
import { formatSingleLine } from "../../core/text.ts";
import { updateBuildSummary } from "../recording/changes.ts";
import type { UndoDependencies } from "./dependencies.ts";

export interface QueuedRevert extends DiffSelection {
  readonly planId: string;
  readonly diffScope: DiffScope;
  apply(): Promise<DiffNotice>;
}

/** Holds the reverts that were requested while the agent is running, until no tool call is in flight. */
export class RevertQueue {
  readonly #deps: UndoDependencies;
  readonly #reverts: QueuedRevert[] = [];
  #applying: Promise<void> = Promise.resolve();
  /** Set while the diff is open. */
  onApplied?: (notice: DiffNotice) => void;

  constructor(deps: UndoDependencies) {
    this.#deps = deps;
  }

  get reverts(): readonly QueuedRevert[] {
    return this.#reverts;
  }

  add(revert: QueuedRevert): void {
    const { turn, session } = this.#deps;
    this.#reverts.push(revert);
    // The run may already be past its last turn.
    void waitUntil(turn, ({ isRunning }) => !isRunning, session.endSignal).then(() => this.applyAll());
  }

  cancelLast(): QueuedRevert | undefined {
    return this.#reverts.pop();
  }

  /** Call only while no tool call is in flight. Never rejects. */
  applyAll(): Promise<void> {
    if (this.#reverts.length > 0)
      this.#applying = this.#applying.then(() => this.#deps.session.runAndReportErrors(() => this.#drain()));
    return this.#applying;
  }

  async #drain(): Promise<void> {
    const { session, plans } = this.#deps;
    for (let revert = this.#reverts.shift(); revert && !session.isEnded; revert = this.#reverts.shift()) {
      if (getLastBuiltPlan(plans.getState())?.id !== revert.planId) continue;
      const notice = await revert.apply();
      const hasFailed = notice.tone === "warning";
      if (hasFailed || !this.onApplied) session.notify(formatSingleLine(notice.text), hasFailed ? "warning" : "info");
      this.onApplied?.(notice);
    }
    if (!session.isEnded) await updateBuildSummary(this.#deps);
  }
}
