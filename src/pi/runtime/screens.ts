// The interface between the Pi adapter and the UI. Its implementation, including React and Ink, is loaded lazily.
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import type { PermissionAnswer, PermissionRequest } from "../../core/permission.ts";
import type { Question, QuestionsResult } from "../../core/questions.ts";
import type { CatalogEntry } from "../../core/report/plan-catalog.ts";
import type { ReviewMetadata } from "../../core/report/review-metadata.ts";
import type { CommitDialogOptions } from "../../core/screens/commit-dialog.ts";
import type { DiffScreenOptions } from "../../core/screens/diff.ts";
import type { ReviewActions } from "../../core/screens/review.ts";
import type { UndoListOptions } from "../../core/screens/undo-list.ts";
import type { State } from "../../core/state/state.ts";
import type { ReadonlyStore } from "../../core/state/store.ts";
import type { TurnState } from "../../core/state/turn.ts";

export interface ScreenHost {
  readonly tui: TUI;
  readonly theme: Theme;
  /** Called when rendering or input handling throws, so that the error does not crash Pi. */
  readonly onError: (error: unknown) => void;
}

export type MountedComponent = Component & { dispose(): void };
type Plans = ReadonlyStore<State>;

export interface ReviewHandle {
  readonly component: MountedComponent;
  /** Returns whether a text input or the external editor is open. */
  isBusy(): boolean;
  /** Returns the number of the displayed plan version. */
  getVersionNumber(): number;
  setCountdown(secondsLeft: number): void;
}

interface LiveStores {
  readonly plans: Plans;
  readonly turn: ReadonlyStore<TurnState>;
}

interface ReviewOptions {
  readonly plans: Plans;
  readonly metadata: ReadonlyStore<ReviewMetadata>;
  readonly actions: ReviewActions;
  /** Enables the step-by-step approval action if the plan has steps. */
  readonly canApproveStepwise: boolean;
  readonly onActivity: () => void;
}

interface DashboardOptions {
  readonly plans: Plans;
  readonly root: string;
  readonly catalog: readonly CatalogEntry[];
  readonly startsAt: "session" | "catalog";
  readonly close: (selected?: CatalogEntry) => void;
}

export interface ScreenFactory {
  mountReview(host: ScreenHost, options: ReviewOptions): ReviewHandle;
  /** `options.close` receives the selected build or saved plan, if any. */
  mountDashboard(host: ScreenHost, options: DashboardOptions): MountedComponent;
  /** The permission and questions dialogs render below the transcript, at the height of their content. */
  mountPermission(
    host: ScreenHost,
    options: { request: PermissionRequest; answer: (answer: PermissionAnswer) => void },
  ): MountedComponent;
  mountQuestions(
    host: ScreenHost,
    options: { questions: readonly Question[]; answer: (answers: QuestionsResult) => void },
  ): MountedComponent;
  mountDiff(host: ScreenHost, options: DiffScreenOptions): MountedComponent;
  mountCommitDialog(host: ScreenHost, options: CommitDialogOptions): MountedComponent;
  mountUndoList(host: ScreenHost, options: UndoListOptions): MountedComponent;
  mountProgress(host: ScreenHost, stores: LiveStores): MountedComponent;
  renderStatusLine(stores: LiveStores, theme: Theme): string;
}

export type UiLoader = () => Promise<ScreenFactory>;
