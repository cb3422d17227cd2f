// Identifies the session entries that hold plan state. This module loads in every run, so it must import nothing.
export const JOURNAL_ENTRY_TYPE = "pi-plan";
/** The pandi-plan extension stored its state under this type. */
export const PANDI_ENTRY_TYPE = "plan-state";

/** The fields of a Pi session entry that the journal reads. */
export interface JournalEntry {
  readonly type: string;
  readonly customType?: string;
  readonly data?: unknown;
}

export function isJournalEntry({ type, customType }: JournalEntry): boolean {
  return type === "custom" && (customType === JOURNAL_ENTRY_TYPE || customType === PANDI_ENTRY_TYPE);
}
