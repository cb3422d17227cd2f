import type { DiffNotice } from "../report/revert-notices.ts";
import type { FindingsReview } from "../report/review-items.ts";
import type { Diff, FileDiff, Hunk } from "../state/changes.ts";
import type { LineComment } from "../state/state.ts";

/** A file change requested from the diff screen. A revert without `hunk` reverts the whole file. */
export type DiffEdit =
  { readonly kind: "revert"; readonly file: FileDiff; readonly hunk?: Hunk } | { readonly kind: "take-back" };

export interface DiffEditResult {
  /** Describes the result of the edit, or the reason it was not applied. */
  readonly note: DiffNotice;
  /** The section's updated diff, if it was reloaded. */
  readonly diff?: Diff;
  /** The location of the restored lines. */
  readonly restored?: { readonly path: string; readonly line: number };
}

/** The diff of the whole build or of one step. */
export interface DiffSection {
  /** "Whole build", or the text of the step. */
  readonly label: string;
  readonly step?: number;
  /** Called when the section is first shown, and again after a failed load or an edit that made it stale. */
  load(): Promise<Diff>;
  /** Prepares `edit` and applies it if `isConfirmed` resolves to `true`. Otherwise resolves to `undefined`. */
  edit(edit: DiffEdit, isConfirmed: Promise<boolean>): Promise<DiffEditResult | undefined>;
}

/** The findings with their evidence, and the manual checks. */
export interface FindingsSection {
  readonly label: string;
  readonly step?: undefined;
  getReview(): FindingsReview;
  /** Accepts the item `id` or withdraws its acceptance. Returns whether the change was saved. */
  setAccepted(id: string, isAccepted: boolean): boolean;
}

export type ScreenSection = DiffSection | FindingsSection;

export const isFindingsSection = (section: ScreenSection | undefined): section is FindingsSection =>
  section !== undefined && "getReview" in section;

export interface DiffOutcome {
  readonly action: "close" | "send" | "continue" | "undo";
  /** The index of the visible section. Set if `action` is "undo". */
  readonly section?: number;
  /** All unsent comments, regardless of `action`. */
  readonly comments: readonly LineComment[];
  /** The reviewer's message about the whole diff. Set if `action` is "send". */
  readonly words?: string;
}

export interface DiffScreenOptions {
  readonly title: string;
  /** A findings section comes first, and its items are also listed above the diff of the next section. */
  readonly sections: readonly ScreenSection[];
  /** Defaults to the index of the section of `afterStep`, or 0. */
  readonly initialSectionIndex?: number;
  isPlanned(path: string): boolean;
  /** Returns whether the agent is running, which disables undo and queues reverts. */
  isBusy(): boolean;
  /** Registers `listener` for the result of each queued revert. */
  onQueuedRevertApplied?(listener: (notice: DiffNotice) => void): void;
  /** Returns whether there is a revert that the `z` key can undo. */
  canUndoRevert(): boolean;
  /** The diff hashes of the files that are marked as reviewed. */
  readonly reviewed: readonly string[];
  /** Marks or unmarks the file with the diff hash `stamp`. Returns whether the change was saved. */
  setReviewed(diffHash: string, isReviewed: boolean): boolean;
  /** The unsent comments from the last time the screen was open. */
  readonly comments: readonly LineComment[];
  /** Called with all comments whenever one is added, edited or removed. */
  onComments?(comments: readonly LineComment[]): void;
  /** In step-by-step approval, the number of the step that just ended and awaits the reviewer's decision. */
  readonly afterStep?: number;
  done(outcome: DiffOutcome): void;
}
