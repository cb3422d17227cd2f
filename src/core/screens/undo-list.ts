import type { UndoPreview } from "../report/undo-messages.ts";

/** The options of the screen that confirms an undo or a redo. */
export interface UndoListOptions {
  readonly title: string;
  readonly preview: UndoPreview;
  /** Called with the selected paths, or with `undefined` if the user cancels. */
  answer(selectedPaths?: ReadonlySet<string>): void;
}
