const MIB = 1024 * 1024;

interface SnapshotLimits {
  /** The maximum size of a stored file. */
  readonly maxFileBytes: number;
  /** For a file of at least this size, intermediate versions are not retained. */
  readonly largeFileBytes: number;
  readonly maxSnapshotBytes: number;
  readonly copyTimeoutMs: number;
  readonly maxUncommittedFiles: number;
  /** An ignored directory in a call's write set is stored only if it has at most this many files. */
  readonly maxIgnoredDirectoryFiles: number;
  /** A repository within both limits is copied in full, so that its snapshots survive any change to `.git`. */
  readonly maxFullCopyFiles: number;
  readonly maxFullCopyBytes: number;
  /** Git compares timestamps in whole seconds, so it can miss a change to a file modified within this window. */
  readonly racyWindowMs: number;
  /** The maximum file size for diffs, merges and line counts. */
  readonly maxDiffBytes: number;
}

export const SNAPSHOT_LIMITS: SnapshotLimits = Object.freeze({
  maxFileBytes: 32 * MIB,
  largeFileBytes: 2 * MIB,
  maxSnapshotBytes: 256 * MIB,
  copyTimeoutMs: 5000,
  maxUncommittedFiles: 100_000,
  maxIgnoredDirectoryFiles: 1000,
  maxFullCopyFiles: 500,
  maxFullCopyBytes: 2 * MIB,
  racyWindowMs: 1000,
  maxDiffBytes: 8 * MIB,
});

export const RETENTION_DAYS = 30;

export const isRetentionExpired = (lastUsedMs: number, nowMs: number): boolean =>
  nowMs - lastUsedMs > RETENTION_DAYS * 24 * 60 * 60 * 1000;

/** The reasons why a file has no blob. Each completes the message "There is no copy: ". */
export const SKIP_REASONS = {
  size: `it is larger than ${SNAPSHOT_LIMITS.maxFileBytes / MIB} MB`,
  budget: `a snapshot copies at most ${SNAPSHOT_LIMITS.maxSnapshotBytes / MIB} MB, for at most ${SNAPSHOT_LIMITS.copyTimeoutMs / 1000} seconds`,
  unreadable: "it could not be read",
  special: "it is not a regular file",
  name: "its name is not valid UTF-8",
  ignored: "git ignores it, and no tool call referenced its path",
  home: "it is in the home directory, and no tool call referenced its path",
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;
