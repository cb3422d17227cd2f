import { type TSchema, Type } from "typebox";
import { Compile, type Validator } from "typebox/compile";
import { JOURNAL_ENTRY_TYPE, type JournalEntry } from "./entries.ts";
import { EVENT_SCHEMAS, type EventType, type PlanEvent, type StoredEvent } from "./events.ts";
import { replayBuildHistory } from "./reducer.ts";
import type { PlanWithBuild } from "./state.ts";

export const FORMAT_VERSION = 4;
/** Later formats only add events and optional fields, so events of this format need no migration. */
export const OLDEST_UNMIGRATED_VERSION = 3;

/** The event fields common to all format versions. */
const ENVELOPE_SCHEMA = Type.Object({
  v: Type.Integer({ minimum: 1 }),
  at: Type.Integer(),
  planId: Type.String(),
  type: Type.String(),
});

export type EventEnvelope = Type.Static<typeof ENVELOPE_SCHEMA> & Readonly<Record<string, unknown>>;

export function encodeEvent(event: PlanEvent, at: number): StoredEvent {
  return { v: FORMAT_VERSION, at, ...event };
}

/** Returns the entry's data if it is a pi-plan event of any format version, otherwise `undefined`. */
export function getEventEnvelope({ customType, data }: JournalEntry): EventEnvelope | undefined {
  return customType === JOURNAL_ENTRY_TYPE && matchesSchema(ENVELOPE_SCHEMA, data) ? data : undefined;
}

export type ParsedHistory =
  | { readonly history: readonly StoredEvent[]; readonly plan: PlanWithBuild; readonly problem?: undefined }
  | { readonly history?: undefined; readonly plan?: undefined; readonly problem: "damaged" | "newer" };

/** Parses a persisted build's history. Unlike a session replay, it fails if any event is unreadable. */
export function parseBuildHistory(stored: readonly unknown[]): ParsedHistory {
  if (stored.some((event) => matchesSchema(ENVELOPE_SCHEMA, event) && event.v > FORMAT_VERSION))
    return { problem: "newer" };
  const history = stored.filter(isHistoryEvent);
  const plan = history.length === stored.length ? replayBuildHistory(history) : undefined;
  return plan ? { history, plan } : { problem: "damaged" };
}

function isHistoryEvent(stored: unknown): stored is StoredEvent {
  return (
    matchesSchema(ENVELOPE_SCHEMA, stored) &&
    stored.v >= OLDEST_UNMIGRATED_VERSION &&
    stored.v <= FORMAT_VERSION &&
    stored.type !== "adopted" &&
    isStoredEvent(stored)
  );
}

export function isStoredEvent(stored: Readonly<Record<string, unknown>>): stored is StoredEvent {
  const type = stored.type as EventType;
  if (!Object.hasOwn(EVENT_SCHEMAS, type) || !matchesSchema(EVENT_SCHEMAS[type], stored)) return false;
  return type !== "adopted" || (stored as { history: readonly unknown[] }).history.every(isHistoryEvent);
}

const validators = new Map<TSchema, Validator>();

/** Compiles `schema` on first use and caches it, because a long session has thousands of entries of few types. */
function matchesSchema<Schema extends TSchema>(schema: Schema, value: unknown): value is Type.Static<Schema> {
  return validators.getOrInsertComputed(schema, () => Compile(schema)).Check(value);
}
