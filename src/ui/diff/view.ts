import { createStore, type StoreApi } from "zustand/vanilla";
import { AGENT_BUSY_NOTICE, type DiffNotice } from "../../core/report/revert-notices.ts";
import { isOpenFinding } from "../../core/report/review-items.ts";
import {
  type DiffEditResult,
  type DiffOutcome,
  type DiffScreenOptions,
  isFindingsSection,
} from "../../core/screens/diff.ts";
import { formatSingleLine, getBaseName, getErrorMessage } from "../../core/text.ts";
import { escapeFileName } from "../base/escape-file-name.ts";
import type { RenderContext, View } from "../base/view.ts";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { TextPromptController } from "../components/text-input/text-prompts.ts";
import { createSearchPrompt } from "../pager/search.ts";
import type { ScrollPosition } from "../pager/viewport.ts";
import { annotateListing, findCommentAtCursor, formatCommentAnchor, setCommentText } from "./comments.ts";
import { type Direction, moveToFirstChange } from "./cursor.ts";
import { type EditAction, type EditTarget, getViewportAfterEdit, isEditAction, resolveEditTarget } from "./edits.ts";
import { createAcceptanceNote, createItemComment, getItemAtCursor, moveToItem } from "./findings/items.ts";
import type { DiffTheme } from "./highlighter.ts";
import type { DiffAction } from "./keys.ts";
import type { DiffListing } from "./listing.ts";
import { isNavigationAction, NAVIGATION_HANDLERS, scrollByLines, startSearch } from "./navigation.ts";
import { toggleReviewedMark } from "./reviewed-files.ts";
import { SectionListingCache } from "./section-cache.ts";
import { type DiffInputs, type DiffState, getActiveDiffKeys, layOutDiff } from "./state.ts";

export interface DiffViewOptions extends DiffScreenOptions, RenderContext {
  readonly diffTheme: DiffTheme;
  readonly clock: Clock;
}

export class DiffView implements View<DiffState> {
  readonly store: StoreApi<DiffState>;
  readonly #keyGuard: KeyGuard;
  readonly #prompts: TextPromptController;
  readonly #listings: SectionListingCache;
  /** The last cursor position in each section, keyed by section index. */
  readonly #savedPositions = new Map<number, { readonly position: ScrollPosition; readonly row: number }>();
  readonly #options: DiffScreenOptions;
  /** True while an edit is in progress, which makes the displayed listing stale. */
  #isEditing = false;
  #onDone: DiffScreenOptions["done"] | undefined;

  constructor(options: DiffViewOptions) {
    const { title, sections, afterStep, comments, size, theme, diffTheme, clock, done } = options;
    this.#onDone = done;
    this.#options = options;
    this.#keyGuard = new KeyGuard(clock, (warning) => this.#setState({ warning }));
    this.#prompts = new TextPromptController((textInput) => {
      if (!textInput) this.#keyGuard.restartDelay();
      this.#setState({ textInput });
    });
    this.#listings = new SectionListingCache(options, (section, listing) => {
      if (section === this.#state.section) this.#openSection(section, listing);
    });
    const section = Math.max(0, options.initialSectionIndex ?? sections.findIndex(({ step }) => step === afterStep));
    const listing = annotateListing(this.#listings.get(section), comments);
    const reviewed = new Set(options.reviewed);
    const initial = { title, sections, afterStep, diffTheme, reviewed, canUndoRevert: options.canUndoRevert() };
    this.store = createStore(() =>
      layOutDiff({ ...initial, size, theme, section, listing, comments, mode: "reading" }),
    );
    if (listing.items) this.#setState({ viewport: moveToItem(listing, this.#state.viewport) });
    options.onQueuedRevertApplied?.((note) => void this.#reloadSection(note));
  }

  get isTextInputOpen(): boolean {
    return this.#state.textInput !== undefined;
  }

  get #state(): DiffState {
    return this.store.getState();
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleRendered(): void {
    this.#keyGuard.handleRendered();
  }

  handleKey(data: string): void {
    if (!this.#onDone || this.#prompts.handleKey(data)) return;
    this.#keyGuard.handleKey(getActiveDiffKeys(this.#state), data, (action, isIntentional) => {
      if (isEditAction(action)) return void this.#applyEdit(action, isIntentional);
      if (this.#state.note) this.#setState({ note: undefined });
      this.#runAction(action);
    });
  }

  handleWheel(lines: number): void {
    this.#setState(scrollByLines(this.#state, lines));
  }

  dispose(): void {
    this.#onDone = undefined;
    this.#keyGuard.dispose();
  }

  #setState(change: Partial<DiffInputs>): void {
    this.store.setState(layOutDiff({ ...this.#state, ...change }), true);
  }

  #runAction(action: Exclude<DiffAction, EditAction>): void {
    if (isNavigationAction(action)) this.#setState(NAVIGATION_HANDLERS[action](this.#state));
    else if (action === "nextSection") this.#switchSection(1);
    else if (action === "previousSection") this.#switchSection(-1);
    else if (action === "find")
      this.#prompts.openPrompt(createSearchPrompt((query) => this.#setState(startSearch(this.#state, query))));
    else if (action === "comment") this.#openCommentPrompt();
    else if (action === "send") this.#sendComments();
    else if (action === "requestTests") this.#requestTests();
    else if (action === "accept") this.#toggleAcceptance();
    else if (action === "openFinding") this.#openFinding();
    else if (action === "mark") this.#setState(toggleReviewedMark(this.#state, this.#options.setReviewed));
    else if (action === "undo" && this.#options.isBusy()) this.#setState({ note: AGENT_BUSY_NOTICE });
    else this.#submit(action);
    // Restart the input delay, so that an extra Esc does not stop the build.
    if (this.#state.afterStep !== undefined && (action === "back" || action === "endSearch"))
      this.#keyGuard.restartDelay();
  }

  #switchSection(direction: Direction): void {
    const { section, sections, viewport, listing } = this.#state;
    if (!sections[section + direction]) return;
    if (listing.files.length > 0 || listing.items)
      this.#savedPositions.set(section, { position: viewport.cursorPosition, row: viewport.cursor });
    this.#openSection(section + direction, this.#listings.get(section + direction));
  }

  #openFinding(): void {
    const { listing, viewport } = this.#state;
    const id = listing.entries[viewport.cursorPosition.blockIndex]?.item?.id;
    this.#switchSection(-1);
    this.#setState({ viewport: moveToItem(this.#state.listing, this.#state.viewport, id) });
    this.#keyGuard.restartDelay();
  }

  /** Keeps the cursor on the item, so that a repeated key never accepts a finding that the user has not read. */
  #toggleAcceptance(): void {
    const { sections, section, listing, viewport } = this.#state;
    const [findings, item] = [sections[section], getItemAtCursor(listing, viewport)];
    if (!item || !isFindingsSection(findings)) return;
    if (!findings.setAccepted(item.id, !item.isAccepted)) {
      this.#setState({ note: { text: "Could not save the acceptance. Press a to retry.", tone: "warning" } });
      return;
    }
    this.#listings.clear();
    const note = createAcceptanceNote(item, findings.getReview());
    const next = this.#createStateWithListing(this.#listings.get(section), { note });
    const heading = next.viewport.getBlockStart(item.headingIndex);
    const row = viewport.rows.findIndex(({ blockIndex, text }) => blockIndex === item.headingIndex && text);
    this.store.setState({ ...next, viewport: next.viewport.scrollToRow(heading, Math.max(0, row)) }, true);
  }

  #createStateWithListing(unannotated: DiffListing, change: Partial<DiffInputs>): DiffState {
    const listing = annotateListing(unannotated, this.#state.comments);
    return layOutDiff({ ...this.#state, ...change, listing, search: undefined, viewport: undefined });
  }

  #openSection(section: number, unannotated: DiffListing): void {
    const opened = this.#createStateWithListing(unannotated, { section });
    const { listing } = opened;
    const saved = this.#savedPositions.get(section);
    const isSavedValid = saved && saved.position.row < opened.viewport.layout.getRows(saved.position.blockIndex).length;
    const viewport = isSavedValid
      ? opened.viewport.scrollToRow(saved.position, saved.row)
      : (listing.items ? moveToItem : moveToFirstChange)(listing, opened.viewport);
    this.store.setState({ ...opened, viewport }, true);
  }

  async #applyEdit(action: EditAction, isIntentional: Promise<boolean>): Promise<void> {
    const { section, sections } = this.#state;
    const diffSection = sections[section];
    if (isFindingsSection(diffSection)) return;
    const target = resolveEditTarget(action, this.#state, this.#isEditing);
    if (!("edit" in target)) {
      if (await isIntentional) this.#setState({ note: target });
      return;
    }
    this.#isEditing = true;
    const edited = await diffSection?.edit(target.edit, isIntentional).catch(
      (error): DiffEditResult => ({
        note: { text: `The edit failed: ${formatSingleLine(getErrorMessage(error))}`, tone: "warning" },
      }),
    );
    this.#isEditing = false;
    if (edited && this.#onDone) this.#showEditResult(section, target, edited);
  }

  async #reloadSection(note: DiffNotice): Promise<void> {
    const { section, sections } = this.#state;
    const diffSection = sections[section];
    const diff = isFindingsSection(diffSection) ? undefined : await diffSection?.load().catch(() => undefined);
    if (!this.#onDone) return;
    // A key press intended for the previous listing must not revert the hunk that is now at the cursor.
    this.#keyGuard.restartDelay();
    this.#showEditResult(section, this.#state.viewport.cursorPosition, { note, diff });
  }

  #showEditResult(
    editedSection: number,
    target: Pick<EditTarget, "blockIndex">,
    { note, diff, restored }: DiffEditResult,
  ): void {
    const { section, viewport: previous } = this.#state;
    const update = { note, canUndoRevert: this.#options.canUndoRevert() };
    if (!diff) {
      this.#setState(update);
      return;
    }
    this.#listings.replace(editedSection, diff);
    const next = this.#createStateWithListing(this.#listings.get(section), update);
    const viewport =
      section === editedSection
        ? getViewportAfterEdit(next, target, restored, previous.cursor)
        : moveToFirstChange(next.listing, next.viewport);
    this.store.setState({ ...next, viewport }, true);
  }

  #openCommentPrompt(): void {
    const { listing, viewport } = this.#state;
    const target = findCommentAtCursor(listing, viewport.cursorPosition.blockIndex);
    if (!target) {
      this.#setState({ note: { text: "Press Tab to select a line or file to comment on.", tone: "muted" } });
      return;
    }
    const subject = escapeFileName(formatCommentAnchor(target.comment));
    this.#setState({ mode: "reading", viewport: viewport.moveCursorTo(viewport.getBlockStart(target.blockIndex)) });
    this.#prompts.openPrompt({
      draftKey: subject,
      caption: `Comment on ${listing.entries[target.blockIndex]?.item?.subject ?? getBaseName(subject)}`,
      submitHint: "save",
      text: target.comment.text,
      onSubmit: (text) => {
        this.#setState(setCommentText(this.#state, target, text));
        this.#setState({ viewport: this.#state.viewport.scrollBlockIntoView() });
        this.#options.onComments?.(this.#state.comments);
      },
    });
  }

  #requestTests(): void {
    const { comments, listing } = this.#state;
    const uncommented = listing.untestedItems?.filter(({ id }) => !comments.some(({ itemId }) => itemId === id)) ?? [];
    this.#setState({ comments: [...comments, ...uncommented.map(createItemComment)] });
    this.#submit("send");
  }

  #sendComments(): void {
    const { comments, afterStep, listing, viewport } = this.#state;
    const item = listing.entries[viewport.cursorPosition.blockIndex]?.item;
    if (item && isOpenFinding(item) && !comments.some(({ itemId }) => itemId)) {
      this.#setState({ comments: [...comments, createItemComment(item)] });
      this.#submit("send");
    } else if (comments.length > 0) {
      this.#submit("send");
    } else if (afterStep === undefined) {
      this.#setState({ note: { text: "No comments to send. Press c to add one.", tone: "muted" } });
    } else {
      this.#prompts.openPrompt({
        draftKey: "feedback",
        caption: `What should change in step ${afterStep}?`,
        submitHint: "send",
        onSubmit: (message) => message && this.#submit("send", message),
      });
    }
  }

  #submit(action: DiffOutcome["action"], message?: string): void {
    const done = this.#onDone;
    this.dispose();
    const { comments, section } = this.#state;
    done?.({ action, comments, ...(message && { words: message }), ...(action === "undo" && { section }) });
  }
}
