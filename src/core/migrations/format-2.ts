// Format 2 stored marks: a snapshot id and the author (`by`) of the changes since the previous mark. Each mark by the
// build becomes an operation, so a migrated build retains its diff and undo.
import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import { getCurrentStepAssignment } from "../operations/attribution.ts";
import { findLastUndo, getActiveChanges } from "../state/log.ts";
import type { FileState, FileTransition, Operation } from "../state/operation.ts";
import type { Plan } from "../state/state.ts";

/** Reads format-2 snapshots. Each method rejects if a snapshot is missing or corrupt. */
export interface Format2SnapshotReader {
  /** Returns the stored manifest of snapshot `id`. */
  read(
    id: string,
  ): Promise<{ readonly root: string; readonly beforeWrite?: readonly (readonly [string, FileState])[] }>;
  /** `known` supplies the state at `from` of files that the `from` snapshot does not cover. */
  compare(
    from: string,
    to: string,
    known: ReadonlyMap<string, FileState>,
  ): Promise<{ changes: FileTransition[]; committed: boolean }>;
}

type RawEvent = Readonly<Record<string, unknown>>;
export type Envelope = RawEvent & {
  readonly v: number;
  readonly at: number;
  readonly planId: string;
  readonly type: string;
};

const { Optional: optional } = Type;
const text = Type.String();
const MARK = Type.Object({
  checkpoint: text,
  by: text,
  step: optional(Type.Integer()),
  restored: optional(Type.Integer()),
});
const RECORDED = Type.Object({ marks: Type.Array(MARK) });
const UNDONE = Type.Object({ steps: Type.Array(Type.Integer()), files: Type.Array(text) });
type Mark = Static<typeof MARK>;

const NO_COPY_REASON = "an earlier version of pi-plan stored no copy of it";
const getMarks = (event: Envelope): Mark[] =>
  event.type === "recorded" && Value.Check(RECORDED, event) ? event.marks : [];

/** Migrates the events of one plan, which must be passed in chronological order. */
export class Format2Migrator {
  readonly #snapshots: Format2SnapshotReader | undefined;
  /** The marks since approval. `id` is the id of the operation created from the mark, if any. */
  #marks: (Mark & { readonly id: string })[] = [];
  #store: string | undefined;
  #hasSnapshots = false;

  constructor(snapshots: Format2SnapshotReader | undefined) {
    this.#snapshots = snapshots;
  }

  /** Converts the format-2 `event` to events of the current format. Resolves to `undefined` if `event` is invalid. */
  async migrateEvent(
    event: Envelope,
    plan: Plan | undefined,
    getLaterEvents: () => Envelope[],
  ): Promise<RawEvent[] | undefined> {
    switch (event.type) {
      case "switched":
        return [{ ...event, modelOverride: event.standIn }];
      case "began":
        return [...(await this.#openStore(String(event.checkpoint))), { ...event, snapshot: event.checkpoint }];
      case "approved": {
        if (!plan?.build) this.#marks = [];
        // Changes by commands after the last step report were recorded only if the build was closed.
        const isIncompletelyRecorded =
          event.unrecorded !== undefined && !getLaterEvents().some(({ type }) => type === "closed");
        return [event, ...(isIncompletelyRecorded ? [{ type: "missed", why: event.unrecorded }] : [])];
      }
      case "unrecorded":
        return [{ type: "missed", why: event.why }];
      case "wrote": {
        const files = [{ path: event.file, at: event.unrecordedAt, kind: "modified" }];
        const why = event.unrecordedAt ? "it is outside the project" : NO_COPY_REASON;
        return this.#hasSnapshots && !event.unrecordedAt ? [] : [{ type: "unlogged", files, why }];
      }
      case "surveyed": {
        const summary = { files: event.files, coverageWarnings: event.gaps, uncompared: event.uncompared };
        if (this.#hasSnapshots) return [{ type: "summarized", summary }];
        const unlogged = { type: "unlogged", files: event.files, why: NO_COPY_REASON, earlier: true };
        return [unlogged, { type: "summarized", summary: { ...summary, files: [] } }];
      }
      case "checked":
        return [{ ...event, snapshot: event.checkpoint, predatesTrials: true }];
      case "closed":
        return [{ ...event, unverifiedReason: event.doubt }];
      case "recorded":
        return plan && Value.Check(RECORDED, event) ? this.#migrateRecorded(event, plan, getLaterEvents) : undefined;
      case "undone":
        return plan && Value.Check(UNDONE, event)
          ? this.#migrateUndone(event, plan, getLaterEvents().flatMap(getMarks)[0])
          : undefined;
      case "unrestored":
        return [];
      case "redone":
        return plan && this.#migrateRedone(event, plan);
      default:
        return [event];
    }
  }

  async #openStore(checkpoint: string): Promise<RawEvent[]> {
    const [store] = checkpoint.split("/");
    const manifest = await this.#snapshots?.read(checkpoint).catch(() => undefined);
    this.#hasSnapshots = manifest !== undefined;
    if (!manifest || store === this.#store) return [];
    this.#store = store;
    return [{ type: "recording", store, root: manifest.root }];
  }

  async #migrateRecorded(event: Envelope, plan: Plan, getLaterEvents: () => Envelope[]): Promise<RawEvent[]> {
    const events: RawEvent[] = [];
    for (const mark of getMarks(event)) {
      const previous = this.#marks.at(-1);
      const id = `${event.at}-${this.#marks.length}`;
      this.#marks.push({ ...mark, id });
      if (!previous) events.push(...(await this.#openStore(mark.checkpoint)));
      if (!previous || mark.by !== "build") continue;
      const { changes, committed } = await this.#compareMarks(previous, mark);
      const operation: Operation = {
        id,
        kind: "model",
        changes,
        committed,
        ...getStepAssignment(mark, plan, getLaterEvents()),
      };
      if (changes.length > 0 || committed) events.push({ type: "logged", operations: [operation] });
    }
    return events;
  }

  /** Format 2 stored `undone` before writing the files, so the `next` mark contains the result. */
  async #migrateUndone(
    event: Envelope & Static<typeof UNDONE>,
    { log }: Plan,
    next: Mark | undefined,
  ): Promise<RawEvent[]> {
    const { changes } = await this.#compareMarks(this.#marks.at(-1), next);
    const isListed = ({ path }: FileTransition): boolean => event.files.some((file) => `/${path}`.endsWith(`/${file}`));
    const afterTarget = new Set(this.#marks.slice((next?.restored ?? -1) + 1).map(({ id }) => id));
    // An interrupted undo did not record its target mark, so infer the reverted operations from `event.steps`.
    const isReverted = ({ id, kind, step }: Operation): boolean =>
      kind === "model" && (next?.restored === undefined ? !step || event.steps.includes(step) : afterTarget.has(id));
    const revertedChanges = getActiveChanges(log).filter(({ operation }) => isReverted(operation));
    const written = changes.filter((change) => next?.by === "undo" || isListed(change));
    const operation: Operation = {
      id: `${event.at}-${this.#marks.length}-undo`,
      kind: "undo",
      changes: written.map((change) => ({
        ...change,
        takesBack: revertedChanges.flatMap(({ path, operation }) => (path === change.path ? operation.id : [])),
      })),
    };
    return [
      { type: "restoring", operation, steps: event.steps },
      { ...event, failed: [] },
    ];
  }

  /** Format 2 stored `redone` after writing the files, so the last mark contains the result. */
  async #migrateRedone(event: Envelope, { log }: Plan): Promise<RawEvent[] | undefined> {
    const undo = findLastUndo(log);
    if (!undo) return undefined;
    const { changes } = await this.#compareMarks(this.#marks.at(-2), this.#marks.at(-1));
    const operation: Operation = {
      id: `${event.at}-${this.#marks.length}-redo`,
      kind: "redo",
      reverses: undo.id,
      changes: changes.map((change) => ({ ...change, takesBack: [undo.id] })),
    };
    return [
      { type: "restoring", operation, steps: [] },
      { ...event, failed: [], files: [] },
    ];
  }

  async #compareMarks(from: Mark | undefined, to: Mark | undefined): ReturnType<Format2SnapshotReader["compare"]> {
    const noChanges = { changes: [], committed: false };
    if (!this.#snapshots || !this.#hasSnapshots || !from || !to || from.checkpoint === to.checkpoint) return noChanges;
    try {
      // Format 2 copied a git-ignored file just before its first write and stored the copy in the next manifest.
      const [fromManifest, toManifest] = await Promise.all([
        this.#snapshots.read(from.checkpoint),
        this.#snapshots.read(to.checkpoint),
      ]);
      const alreadyCovered = new Map(fromManifest.beforeWrite);
      const known = new Map(toManifest.beforeWrite?.filter(([path]) => !alreadyCovered.has(path)));
      return await this.#snapshots.compare(from.checkpoint, to.checkpoint, known);
    } catch {
      this.#hasSnapshots = false;
      return noChanges;
    }
  }
}

/** Format 2 attributed changes without a `step` to the next reported step. */
function getStepAssignment(
  { step }: Mark,
  { build }: Plan,
  laterEvents: readonly Envelope[],
): Pick<Operation, "step" | "fix"> {
  const next = laterEvents.find(
    ({ type, status }) => type === "approved" || type === "undone" || (type === "stepped" && status !== "started"),
  );
  const number = step ?? (next?.type === "stepped" ? Number(next.step) : undefined);
  return number === undefined ? (build ? getCurrentStepAssignment(build) : {}) : { step: number };
}
