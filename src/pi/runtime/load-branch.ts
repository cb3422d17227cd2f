import type { Format2SnapshotReader } from "../../core/migrations/index.ts";
import { replayJournal } from "../../core/persistence/replay.ts";
import type { StoredEvent } from "../../core/state/events.ts";
import { getActivePlan, isGated } from "../../core/state/state.ts";
import { isPlanHistoryTruncated, isStateSummaryNeeded } from "./conversation/history.ts";
import { createPlanId } from "./plan-id.ts";
import type { Runtime } from "./runtime.ts";

/** Rebuilds the state from the current branch. Enables the gate if any entry is unreadable. */
export async function loadBranchState(
  { session, plans, turn, dispatcher }: Runtime,
  journal: { events: StoredEvent[] },
  records: Format2SnapshotReader,
): Promise<void> {
  const { sessionManager } = session.ctx;
  const branch = sessionManager.getBranch();
  const { state, events, unreadable } = await replayJournal(branch, {
    records,
    unreadable: isPlanHistoryTruncated(branch, sessionManager) ? "damaged" : undefined,
  });
  journal.events = [...events];
  dispatcher.replaceState(state);
  if (unreadable) dispatcher.forceDispatch({ type: "recovered", planId: getActivePlan(state)?.id ?? createPlanId() });
  turn.dispatch({
    type: "branch-opened",
    needsStateSummary: unreadable !== undefined || isStateSummaryNeeded(branch, state),
  });

  if (isGated(plans.getState()) && plans.getState().plan?.damaged) {
    const cause = unreadable === "newer" ? "was written by a newer pi-plan" : "could not be read";
    session.notify(
      `Some of this session's plan state ${cause}, so plan mode is on as a precaution. Run /plan exit to leave it.`,
      "warning",
    );
  }
}
