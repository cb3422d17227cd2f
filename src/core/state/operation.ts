// Schemas of the operation log's stored entries. See docs/format.md.
import { type Static, Type } from "typebox";
import { SKIP_REASONS, type SkipReason } from "./limits.ts";

const { Optional: optional } = Type;
const text = Type.String();
const flag = Type.Boolean();
const permissions = Type.Integer({ minimum: 0, maximum: 0o777 });
const owner = Type.String({ pattern: "^\\d+:\\d+$" });
const skipReason = Type.Unsafe<SkipReason>(Type.Enum(Object.keys(SKIP_REASONS)));

export const LINK_MODE = "120000";
export const EXECUTABLE_MODE = "100755";
export const FILE_MODE = "100644";

const FILE_CONTENT = Type.Object({
  kind: Type.Literal("content"),
  /** The git blob id. It is passed to git as an argument, so the pattern accepts only a hash. */
  id: Type.String({ pattern: "^[0-9a-f]{40}$" }),
  mode: Type.String({ pattern: "^[0-7]{6}$" }),
  /** Absent if the state was read from git history only. */
  permissions: optional(permissions),
  /** `uid:gid`. This field and the next two are ignored when states are compared. */
  owner: optional(owner),
  /** The file's inode number, if it had more than one hard link. */
  linkedInode: optional(Type.Number()),
  /** Before a deletion: the owner of each ancestor directory whose owner differs from its parent's. */
  directoryOwners: optional(Type.Record(text, owner)),
});

const FILE_STATE = Type.Union([
  FILE_CONTENT,
  Type.Object({ kind: Type.Literal("absent") }),
  /** The file existed but has no blob. `stamp` holds its size and mtime, to detect changes. */
  Type.Object({ kind: Type.Literal("uncopied"), why: skipReason, stamp: text }),
  /** The file was not inspected. */
  Type.Object({ kind: Type.Literal("unseen"), why: skipReason }),
]);

const FILE_TRANSITION = Type.Object({
  /** A POSIX path relative to the recording root. */
  path: text,
  before: FILE_STATE,
  after: FILE_STATE,
  /** The file predates the call that created this path, so this may be its only copy. */
  movedIn: optional(flag),
  /** The ids of the operations whose change to `path` this transition reverts. */
  takesBack: optional(Type.Immutable(Type.Array(text))),
  /** For a hunk revert: each operation that wrote the hunk, and the file state after reverting its lines. */
  amends: optional(Type.Immutable(Type.Array(Type.Object({ operation: text, after: FILE_STATE })))),
});

/** Uncommitted content that a call moved from a file into the stash entry `stash`. */
const STASHED_CHANGE = Type.Object({ stash: text, path: text, before: FILE_STATE, after: FILE_STATE });

const REQUEST = Type.Object({
  id: text,
  words: text,
  /** This operation changed a build file, which makes the whole request part of the build. */
  joinsBuild: optional(flag),
});

export const OPERATION = Type.Object({
  id: text,
  /** `model` and `unsure` are attributions. Changes that are known to be external are not logged. */
  kind: Type.Enum(["model", "unsure", "undo", "redo", "revert"]),
  changes: Type.Immutable(Type.Array(FILE_TRANSITION)),
  /** A one-line label of the running tool call. */
  call: optional(text),
  /** The changed paths were outside the call's write set. */
  unnamed: optional(flag),
  /** The assigned step number, or 0 if an amendment removed the step. */
  step: optional(Type.Integer({ minimum: 0 })),
  /** No step was open, as when the model fixes a failing check. */
  fix: optional(flag),
  /** The follow-up request that the operation belongs to. If set, `step` and `fix` do not apply. */
  request: optional(REQUEST),
  /** The call created a git commit. */
  committed: optional(flag),
  /** Not part of the build. Recorded so that the content can be restored if a later call drops the stash entry. */
  stashed: optional(Type.Immutable(Type.Array(STASHED_CHANGE))),
  /** The non-default permissions of the directories that the operation removed. */
  folders: optional(Type.Record(text, permissions)),
  /** For a redo: the id of the operation that it fully reverses. */
  reverses: optional(text),
  /** For a hunk revert: the number of the first changed line. */
  line: optional(Type.Integer({ minimum: 0 })),
  /** Set if this undo restored the file state at an entry of the session tree. */
  followsTree: optional(flag),
});

export type FileContent = Readonly<Static<typeof FILE_CONTENT>>;
export type FileState = Readonly<Static<typeof FILE_STATE>>;
export type FileTransition = Readonly<Static<typeof FILE_TRANSITION>>;
export type StashedChange = Readonly<Static<typeof STASHED_CHANGE>>;
export type Operation = Readonly<Static<typeof OPERATION>>;

export const ABSENT_FILE = { kind: "absent" } as const;
export type RestorableState = FileContent | typeof ABSENT_FILE;

/** Returns whether the operation is an undo, a redo or a revert. */
export function isRestoration({ kind }: Operation): boolean {
  return kind !== "model" && kind !== "unsure";
}

export function isSameState(a: FileState, b: FileState): boolean {
  if (a.kind === "content" && b.kind === "content") {
    const samePermissions = (a.permissions ?? b.permissions) === (b.permissions ?? a.permissions);
    return a.id === b.id && a.mode === b.mode && samePermissions;
  }
  if (a.kind === "uncopied" && b.kind === "uncopied") return a.stamp === b.stamp;
  return a.kind === b.kind;
}

export function isRestorable(state: FileState): state is RestorableState {
  return state.kind === "content" || state.kind === "absent";
}
