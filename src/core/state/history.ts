// A plan's history is the subset of the journal with its `planId`. Another session replays it to adopt the build.
import type { StoredEvent } from "./events.ts";

/** Returns the events of plan `planId` in `journal`, which holds one branch's events, oldest first. */
export function getPlanHistory(journal: readonly StoredEvent[], planId: string): StoredEvent[] {
  const planEvents = journal.filter(
    (event) => event.planId === planId && event.type !== "switched" && event.type !== "lost",
  );
  const adoptionIndex = planEvents.findLastIndex(({ type }) => type === "adopted");
  const adoption = planEvents[adoptionIndex];
  return adoption?.type === "adopted" ? [...adoption.history, ...planEvents.slice(adoptionIndex + 1)] : planEvents;
}

/** Returns the plan id plus the approval timestamp, because two branches can approve the same plan. */
export function getBuildId(history: readonly StoredEvent[]): string | undefined {
  // A plan imported from pandi-plan has no start event, so another session cannot replay and adopt it.
  if (history[0]?.type !== "entered" && history[0]?.type !== "recovered") return undefined;
  const intact = history.slice(history.findLastIndex(({ type }) => type === "recovered") + 1);
  const approval = intact.find(({ type }) => type === "approved");
  return approval && `${approval.planId} ${approval.at}`;
}
