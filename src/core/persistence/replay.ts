import type { Format2SnapshotReader } from "../migrations/index.ts";
import { isJournalEntry, JOURNAL_ENTRY_TYPE, type JournalEntry } from "../state/entries.ts";
import type { StoredEvent } from "../state/events.ts";
import { FORMAT_VERSION, getEventEnvelope, isStoredEvent, OLDEST_UNMIGRATED_VERSION } from "../state/journal.ts";
import { reduceState } from "../state/reducer.ts";
import { INITIAL_STATE, type State } from "../state/state.ts";

export interface ReplayResult {
  readonly state: State;
  /** The events that produced `state`, migrated to the current format. */
  readonly events: readonly StoredEvent[];
  /** Set if an entry could not be read and no `recovered` event follows it. */
  readonly unreadable?: "damaged" | "newer";
}

export interface ReplayOptions {
  /** The initial value of `ReplayResult.unreadable`, if the branch is already known to be damaged. */
  readonly unreadable?: ReplayResult["unreadable"];
  /** Reads format 2 snapshots. If omitted, a legacy build opens as if its snapshots had been deleted. */
  readonly records?: Format2SnapshotReader;
}

/** Rebuilds the state from `branch`, whose entries are ordered oldest first. */
export async function replayJournal(
  branch: readonly JournalEntry[],
  options: ReplayOptions = {},
): Promise<ReplayResult> {
  const entries = branch.filter(isJournalEntry).map((entry) => ({ ...entry, envelope: getEventEnvelope(entry) }));
  const isLegacyEntry = ({ customType, envelope }: (typeof entries)[number]): boolean =>
    customType !== JOURNAL_ENTRY_TYPE || (envelope !== undefined && envelope.v < OLDEST_UNMIGRATED_VERSION);
  const events: StoredEvent[] = [];
  const applyEvent = (before: State, stored: Readonly<Record<string, unknown>>): State | undefined => {
    if (!isStoredEvent(stored)) return undefined;
    const after = reduceState(before, stored, stored.at);
    if (after)
      events.push(stored.v >= OLDEST_UNMIGRATED_VERSION ? stored : { ...stored, v: OLDEST_UNMIGRATED_VERSION });
    return after;
  };
  // Loaded on demand: the migrations include a parser that few sessions need.
  const migrate = entries.some(isLegacyEntry)
    ? (await import("../migrations/index.ts")).createEntryMigrator(entries, applyEvent, options.records)
    : undefined;

  let { unreadable } = options;
  let state = INITIAL_STATE;
  for (const [index, entry] of entries.entries()) {
    const { envelope } = entry;
    const isNewer = envelope !== undefined && envelope.v > FORMAT_VERSION;
    // Only applied events are stored, so an event that fails to apply indicates a missing predecessor.
    const next = isLegacyEntry(entry)
      ? await migrate?.(state, index)
      : envelope && !isNewer && applyEvent(state, envelope);
    if (!next) unreadable ??= isNewer ? "newer" : "damaged";
    else if (envelope?.type === "recovered") unreadable = undefined;
    state = next || state;
  }
  return { state, events, unreadable };
}
