import { Type } from "typebox";
import { Value } from "typebox/value";
import type { Comment } from "../../document/comments.ts";
import { getLatestVersion, type Plan } from "../../state/state.ts";
import { type Format1Plan, parseFormat1Plan } from "./parser/index.ts";

const count = Type.Integer({ minimum: 0 });
const comment = Type.Object({ block: count, passage: Type.String(), text: Type.String() });
const createTypeProperty = <const Name extends string>(type: Name) => ({ type: Type.Literal(type) });

// These schemas cover only the fields that the migration reads. The journal validates the migrated event.
const SUBMITTED = Type.Object({
  ...createTypeProperty("submitted"),
  text: Type.Optional(Type.String()),
  sameAs: Type.Optional(count),
  comments: Type.Array(comment),
});
const COMMENTED = Type.Object({ ...createTypeProperty("commented"), comment });
const APPROVED = Type.Object({
  ...createTypeProperty("approved"),
  // Bounds the allocation that a corrupt entry can cause. A 1 MiB plan has fewer than 2 ** 19 steps.
  steps: Type.Integer({ minimum: 0, maximum: 2 ** 19 }),
  baseline: Type.Optional(Type.Unknown()),
});
const SURVEYED = Type.Object({
  ...createTypeProperty("surveyed"),
  files: Type.Array(Type.String()),
  blindSpot: Type.Optional(Type.String()),
});

type RawEvent = Readonly<Record<string, unknown>>;

/** Converts the format-1 event `stored` to format 2. `plan` is the state before the event. */
export type Format1Migrator = (stored: RawEvent, plan: Plan | undefined) => RawEvent;

/** Creates a migrator for one session replay. It caches parsed plans by text. */
export function createFormat1Migrator(): Format1Migrator {
  const parsed = new Map<string, Format1Plan>();
  const getParsedPlan = (text: string = ""): Format1Plan => parsed.getOrInsertComputed(text, parseFormat1Plan);
  const migrateComment = ({ block, passage, text }: Type.Static<typeof comment>, planText?: string): Comment => ({
    line: getParsedPlan(planText).getBlockLine(block),
    passage,
    text,
  });

  return (stored, plan) => {
    const version = getLatestVersion(plan);
    if (stored.type === "amended") return { ...stored, type: "adjusted" };
    if (stored.type === "switched") return { ...stored, standIn: stored.loan };
    if (stored.type === "rejected") return { ...stored, sent: version?.comments ?? [] };
    if (Value.Check(COMMENTED, stored))
      return { ...stored, comment: migrateComment(stored.comment, version?.document.text) };
    if (Value.Check(SUBMITTED, stored)) {
      const text = stored.text ?? plan?.versions.find(({ number }) => number === stored.sameAs)?.document.text;
      return { ...stored, comments: stored.comments.map((storedComment) => migrateComment(storedComment, text)) };
    }
    if (Value.Check(SURVEYED, stored)) {
      const files = stored.files.map((path) => ({ path, kind: "modified" }));
      return { ...stored, files, gaps: stored.blindSpot ? [stored.blindSpot] : [] };
    }
    if (Value.Check(APPROVED, stored)) {
      const { steps, paths } = getParsedPlan(version?.document.text);
      return {
        ...stored,
        steps: Array.from({ length: stored.steps }, (_, index) => ({ text: steps[index]?.text ?? "" })),
        files: stored.baseline ? paths.map((path) => ({ path, isNew: false, mentioned: false })) : undefined,
        // Format-1 approvals did not authorize running the plan's commands.
        checks: [],
        unrecorded: "This build was approved by an earlier version of pi-plan, which took no snapshots.",
      };
    }
    return stored;
  };
}
