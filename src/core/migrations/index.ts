// The entry point for migrating earlier formats and pandi-plan entries. It never rewrites stored entries.
import { type JournalEntry, PANDI_ENTRY_TYPE } from "../state/entries.ts";
import { findPlanById, type State } from "../state/state.ts";
import { createFormat1Migrator } from "./format-1/migrate.ts";
import { type Envelope, Format2Migrator, type Format2SnapshotReader } from "./format-2.ts";
import { importPandiSnapshot, isPandiSnapshot } from "./pandi.ts";

export type { Format2SnapshotReader };

type Entry = JournalEntry & { readonly envelope?: Envelope };

/** Resolves to the state after the entry at `index`, or to `undefined` if that entry is invalid. */
type EntryMigrator = (state: State, index: number) => Promise<State | undefined>;

/** Creates a migrator for one replay of `entries`. `applyEvent` validates and reduces a current-format event. */
export function createEntryMigrator(
  entries: readonly Entry[],
  applyEvent: (state: State, event: Readonly<Record<string, unknown>>) => State | undefined,
  snapshots: Format2SnapshotReader | undefined,
): EntryMigrator {
  const migrateFormat1Event = createFormat1Migrator();
  const migratorByPlanId = new Map<string, Format2Migrator>();
  const pandiPlans = entries.flatMap(({ customType, data }) =>
    customType === PANDI_ENTRY_TYPE && isPandiSnapshot(data) ? data : [],
  );
  const latestPandiSnapshots = new Set(new Map(pandiPlans.map((data) => [data.planId, data])).values());

  return async (state, index) => {
    const { data, envelope } = entries[index] ?? {};
    if (!envelope)
      return isPandiSnapshot(data)
        ? latestPandiSnapshots.has(data)
          ? importPandiSnapshot(state, data)
          : state
        : undefined;

    const { planId, at } = envelope;
    const plan = findPlanById(state, planId);
    const stored = envelope.v === 1 ? { ...envelope, ...migrateFormat1Event(envelope, plan) } : envelope;
    const getLaterEvents = (): Envelope[] =>
      entries.slice(index + 1).flatMap((entry) => (entry.envelope?.planId === planId ? entry.envelope : []));
    const migrator = migratorByPlanId.getOrInsertComputed(planId, () => new Format2Migrator(snapshots));
    const events = await migrator.migrateEvent(stored, plan, getLaterEvents);
    return events?.reduce<State | undefined>(
      (next, event) => next && applyEvent(next, { ...event, planId, at }),
      state,
    );
  };
}
