import { createStore, type StoreApi } from "zustand/vanilla";
import type { Label } from "../../core/report/labels.ts";
import type { ReviewMetadata } from "../../core/report/review-metadata.ts";
import type { ReviewActions } from "../../core/screens/review.ts";
import type { State } from "../../core/state/state.ts";
import type { ReadonlyStore } from "../../core/state/store.ts";
import type { RenderContext, View } from "../base/view.ts";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { TextPromptController } from "../components/text-input/text-prompts.ts";
import { isScrollAction } from "../pager/scroll-keys.ts";
import type { Bookmark } from "./bookmark.ts";
import { REVIEW_COMMANDS, type ReviewControls } from "./commands.ts";
import { getReviewContent, type ReviewContent } from "./content.ts";
import { moveToFirstChange } from "./cursor.ts";
import { getActiveReviewKeys, type ReviewAction } from "./keys.ts";
import { layOutReview } from "./layout.ts";
import { applyScroll } from "./navigation.ts";
import type { SeenBlockTracker } from "./read-progress.ts";
import { READING_MODE, type ReviewInputs, type ReviewState, type ReviewUpdate } from "./state.ts";

export interface ReviewOptions extends RenderContext {
  readonly plans: ReadonlyStore<State>;
  readonly metadata: ReadonlyStore<ReviewMetadata>;
  readonly actions: ReviewActions;
  readonly clock: Clock;
  readonly seenBlockTracker: SeenBlockTracker;
  readonly bookmark: Bookmark;
  readonly canApproveStepwise?: boolean;
}

/** Dispatches keys to review commands, and synchronizes the review state with the plan and metadata stores. */
export class ReviewView implements View<ReviewState> {
  readonly store: StoreApi<ReviewState>;
  readonly #seenBlockTracker: SeenBlockTracker;
  readonly #keyGuard: KeyGuard;
  readonly #controls: ReviewControls;
  readonly #subscriptions: readonly (() => void)[];
  readonly #prompts = new TextPromptController((textInput) =>
    textInput ? this.#setState({ mode: { kind: "textInput", ...textInput } }) : this.#resumeReading(),
  );

  constructor(options: ReviewOptions) {
    const { plans, metadata, actions, clock, seenBlockTracker, bookmark } = options;
    const { canApproveStepwise = false, size, theme } = options;
    const readContent = (previous?: ReviewContent): ReviewContent | undefined =>
      getReviewContent(plans.getState(), metadata.getState(), previous);
    const content = readContent();
    if (!content) throw new Error("Cannot open the review: the session has no submitted plan version.");
    this.#seenBlockTracker = seenBlockTracker;
    this.#keyGuard = new KeyGuard(clock, (warning) => this.#setWarning(warning));
    this.#controls = {
      actions,
      saveScrollPosition: () => bookmark.save(this.#state),
      update: (change) => this.#setState(typeof change === "function" ? change(this.#state) : change),
      resume: (change) => this.#resumeReading(change),
      openPrompt: (prompt) => this.#prompts.openPrompt(prompt),
    };
    const opened = this.#createInitialState(content, { size, theme, canApproveStepwise, mode: READING_MODE });
    this.store = createStore(() => bookmark.restore(opened) ?? opened);
    const syncState = (): void => this.#syncState(readContent(this.#state.content));
    this.#subscriptions = [plans.subscribe(syncState), metadata.subscribe(syncState)];
  }

  get #state(): ReviewState {
    return this.store.getState();
  }

  get isTextInputOpen(): boolean {
    return this.#state.mode.kind === "textInput";
  }

  /** Whether a text box or the editor is open, which pauses the auto-submit countdown. */
  get isBusy(): boolean {
    return this.isTextInputOpen || this.#state.mode.kind === "editing";
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleRendered(): void {
    const { mode, readProgress, viewport } = this.#state;
    this.#keyGuard.handleRendered();
    if (mode.kind !== "page") readProgress.recordViewport(viewport);
  }

  /** Precomputes the next page, which fills the layout cache. */
  handleIdle(): void {
    this.#state.viewport.scroll("pageDown");
  }

  setCountdown(secondsLeft: number): void {
    if (secondsLeft !== this.#state.secondsLeft) this.#setState({ secondsLeft });
  }

  handleWheel(lines: number): void {
    this.#setState(applyScroll(this.#state, (viewport) => viewport.scrollBy(lines)));
  }

  handleKey(data: string): void {
    if (this.#state.mode.kind === "editing" || this.#prompts.handleKey(data)) return;
    this.#keyGuard.handleKey(getActiveReviewKeys(this.#state), data, (action) => this.#runAction(action));
  }

  dispose(): void {
    this.#keyGuard.dispose();
    for (const unsubscribe of this.#subscriptions) unsubscribe();
  }

  #runAction(action: ReviewAction): void {
    if (isScrollAction(action)) {
      this.#setState(applyScroll(this.#state, (viewport) => viewport.scroll(action)));
      return;
    }
    if (this.#state.note) this.#setState({ note: undefined });
    REVIEW_COMMANDS[action](this.#state, this.#controls);
  }

  /** A warning also cancels the fresh-context confirmation, so that a later `f` in a typed word cannot approve. */
  #setWarning(warning: Label | undefined): void {
    const { mode } = this.#state;
    this.#setState(
      warning ? { warning, note: undefined, mode: mode.kind === "confirmingFresh" ? READING_MODE : mode } : { warning },
    );
  }

  #syncState(content: ReviewContent | undefined): void {
    const { size, theme, canApproveStepwise, mode, secondsLeft, warning, content: previous } = this.#state;
    if (content?.analysis === previous.analysis) {
      this.#setState({ content });
      return;
    }
    this.#keyGuard.restartDelay();
    const preserved = { size, theme, canApproveStepwise, mode, secondsLeft, warning };
    if (content) this.store.setState(this.#createInitialState(content, preserved), true);
  }

  /** Creates the state for a newly displayed version. A revision opens at its first change, with changes shown. */
  #createInitialState(
    content: ReviewContent,
    rest: Omit<ReviewInputs, "content" | "readProgress" | "showChanges">,
  ): ReviewState {
    const readProgress = this.#seenBlockTracker.trackVersion(content.planId, content.document.blocks);
    const showChanges = content.analysis.revision !== undefined;
    const state = layOutReview({ ...rest, content, readProgress, showChanges });
    return layOutReview({ ...state, ...moveToFirstChange(state.viewport) }, state);
  }

  #resumeReading(change: ReviewUpdate = {}): void {
    this.#keyGuard.restartDelay();
    this.#setState({ mode: READING_MODE, note: undefined, ...change });
  }

  #setState(change: ReviewUpdate): void {
    this.store.setState(layOutReview({ ...this.#state, ...change }, this.#state), true);
  }
}
