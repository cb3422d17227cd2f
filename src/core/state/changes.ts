export interface FileChange {
  /** A POSIX path: relative to the working directory if inside it, otherwise absolute. */
  readonly path: string;
  readonly kind: "added" | "modified" | "deleted" | "renamed";
  /** The old path of a rename. */
  readonly from?: string;
  /** Absent for binary and oversized files, and if blobs are not stored. */
  readonly lines?: { readonly added: number; readonly removed: number };
  /** Git ignores this added or renamed file, so a commit will not contain it. */
  readonly ignored?: boolean;
}

export interface UnattributedChange extends FileChange {
  /** The label of the tool call during which the file changed. */
  readonly call: string;
}

export interface FileChangeSet {
  readonly files: readonly FileChange[];
  /** Messages that name the paths which could not be inspected. */
  readonly coverageWarnings: readonly string[];
  /** The comparison failed, so a file missing from `files` may still have changed. */
  readonly uncompared?: boolean;
}

export interface ChangeSummary extends FileChangeSet {
  readonly unsure?: readonly UnattributedChange[];
}

export interface Hunk {
  readonly isRevertQueued?: boolean;
  readonly oldStart: number;
  readonly newStart: number;
  /** Each line starts with " ", "+", "-" or "\". */
  readonly lines: readonly string[];
}

export interface FileDiff extends FileChange {
  /** A revert of the file or of one of its hunks is queued. */
  readonly isRevertQueued?: boolean;
  readonly hunks: readonly Hunk[];
  /** A one-line description of a binary, oversized, renamed or mode-only change. */
  readonly note?: string;
  /** Set if the file is a baseline test or the configuration of a check. */
  readonly verificationRole?: "test" | "configuration";
  /** A hash of the path, both sides and the current content. A "reviewed" mark expires when it changes. */
  readonly diffHash?: string;
}

export interface Diff extends FileChangeSet {
  readonly files: readonly FileDiff[];
}

/** Returns the message for an empty `files` list, or undefined if it is not empty or the comparison failed. */
export function formatNoChangeNote({ files, coverageWarnings, uncompared }: FileChangeSet): string | undefined {
  if (files.length > 0 || uncompared) return undefined;
  return coverageWarnings.length > 0 ? "No other change was detected." : "No file changed.";
}

export function toFileChange({ hunks: _hunks, note: _note, ...change }: FileDiff): FileChange {
  return change;
}
