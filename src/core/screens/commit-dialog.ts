import type { CommitPreview, PreviewCommit } from "../report/commit-preview.ts";

/** The options of the screen that confirms `/plan commit`. */
export interface CommitDialogOptions {
  readonly preview: CommitPreview;
  onMessageEdited(commit: PreviewCommit): void;
  /** Called with the edited commits and their selected files, or with `undefined` if the user cancels. */
  answer(commits?: readonly PreviewCommit[]): void;
}
