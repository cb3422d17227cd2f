// Derives attribution evidence from the timestamps of changed files.

import type { ObservedChange } from "../core/operations/attribution.ts";
import type { CallChange } from "../core/operations/vcs-attribution.ts";
import { FileInspector } from "./files.ts";

export interface CallTimes {
  /** When the snapshot before the call was taken. */
  readonly takenAt: number;
  /** The tool's start time, which can be much later than `takenAt` if a dialog was open. */
  readonly startedAt?: number;
  readonly exitedAt?: number;
}

/** Returns how many ms a file timestamp can lag the clock. Some file systems have a resolution of 1 or 2 s. */
const getTimestampTolerance = (time: number): number => (time % 10 === 0 ? 2000 : 50);

export function addTimingEvidence(
  changes: readonly CallChange[],
  root: string,
  { takenAt, startedAt = takenAt, exitedAt = Number.POSITIVE_INFINITY }: CallTimes,
): Omit<ObservedChange, "planPath">[] {
  const inspector = new FileInspector(root);
  const knownContents = new Set(changes.map(({ before }) => ("id" in before ? before.id : undefined)));
  const hasLostFile = changes.some(({ before, after }) => "why" in before && after.kind === "absent");
  return changes.map((change) => {
    const { path, after } = change;
    const time = inspector.getChangeTime(path.replace(/\/$/, ""));
    // A file server's clock may be behind the local one, so a time before `takenAt` is not evidence.
    const isBefore = time > takenAt && time + getTimestampTolerance(time) < startedAt;
    const timing = isBefore ? "before-call" : time > exitedAt ? "after-crash" : undefined;

    const stats = inspector.stat(path);
    const predatesSnapshot = (timestamp: number): boolean =>
      timestamp > 0 && timestamp + getTimestampTolerance(timestamp) < takenAt;
    const isPreexisting =
      typeof stats !== "string" &&
      predatesSnapshot(stats.birthtimeMs) &&
      (predatesSnapshot(stats.mtimeMs) || (hasLostFile && change.before.kind === "absent"));
    const movedIn = isPreexisting && after.kind === "content" && !knownContents.has(after.id);
    return { ...change, ...(movedIn && { movedIn }), timing };
  });
}
