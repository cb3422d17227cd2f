// The metadata of a persisted build: its owner, and the fields that startup needs without replaying its history.
import { type Static, Type } from "typebox";
import { isStepComplete, type PlanWithBuild } from "../state/state.ts";

export const BUILD_METADATA_VERSION = 1;

const OWNER_SCHEMA = Type.Object({
  session: Type.String(),
  /** The path of the session file, which a fork matches against its parent session. */
  file: Type.Optional(Type.String()),
  /** The Pi process that has the session open. It may have crashed since. */
  process: Type.Optional(Type.Object({ pid: Type.Integer({ minimum: 1 }), started: Type.String() })),
});

/** The fields common to all metadata versions. */
export const BUILD_METADATA_ENVELOPE_SCHEMA = Type.Object({ v: Type.Integer({ minimum: 1 }), holder: OWNER_SCHEMA });

export const BUILD_METADATA_SCHEMA = Type.Object({
  v: Type.Literal(BUILD_METADATA_VERSION),
  holder: OWNER_SCHEMA,
  /** The ids of the sessions that previously owned the build. */
  former: Type.Array(Type.String()),
  /** The number of events in the history, used to detect truncation. */
  events: Type.Integer(),
  /** The timestamp of the last event. */
  at: Type.Integer(),
  /** The hash of the owner's working directory. Differs from the hash in the build's name if the project moved. */
  pathHash: Type.Optional(Type.String()),
  title: Type.String(),
  done: Type.Integer(),
  total: Type.Integer(),
  unfinished: Type.Boolean(),
});

export type BuildOwner = Static<typeof OWNER_SCHEMA>;
export type BuildMetadata = Static<typeof BUILD_METADATA_SCHEMA>;
export type BuildProgress = Pick<BuildMetadata, "title" | "done" | "total" | "unfinished">;

/** A closed, ended or entirely undone build is finished, unless an interrupted restore may have left files half written. */
export function isBuildUnfinished({ phase, build, log, interrupted, restoring }: PlanWithBuild): boolean {
  const isUndone = interrupted === true && log.at(-1)?.kind === "undo" && !build.steps.some(isStepComplete);
  return restoring !== undefined || (phase !== "closed" && !build.ended && !isUndone);
}
