import { createStore, type StoreApi } from "zustand/vanilla";
import {
  type CommitPreview,
  formatUncheckedWarning,
  getDefaultCommitSelection,
  getSelectionKey,
  type PreviewCommit,
  selectCommits,
} from "../../core/report/commit-preview.ts";
import { createLabel, type Label } from "../../core/report/labels.ts";
import type { CommitDialogOptions } from "../../core/screens/commit-dialog.ts";
import type { RenderContext, View } from "../base/view.ts";
import { FRAME_ROWS } from "../components/Frame.tsx";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { getNoteHeight } from "../components/Note.tsx";
import { getTextInputHeight } from "../components/text-input/TextInput.tsx";
import { type TextInputState, TextPromptController } from "../components/text-input/text-prompts.ts";
import { createDiffEntry } from "../diff/listing.ts";
import { Viewport } from "../pager/viewport.ts";
import { COMMIT_KEYS, type CommitAction } from "./keys.ts";
import { CommitLayoutCache, type CommitListItem, createCommitListItems } from "./layout-cache.ts";

interface CommitInputs extends RenderContext {
  /** The commit preview, including the user's edits to the messages. */
  readonly preview: CommitPreview;
  readonly items: readonly CommitListItem[];
  readonly selectedKeys: ReadonlySet<string>;
  readonly textInput?: TextInputState;
  readonly note?: Label;
  /** The key guard's warning, which takes precedence over `note`. */
  readonly warning?: Label;
  readonly viewport?: Viewport;
}

export interface CommitState extends CommitInputs {
  readonly viewport: Viewport;
  readonly selectedCommits: readonly PreviewCommit[];
  /** The labels between the list and the hints. */
  readonly footer: readonly Label[];
}

/** Width of the cursor marker, the space after it, and one column of right padding. */
const MARGINS_WIDTH = 3;

function layOutCommitDialog(inputs: CommitInputs): CommitState {
  const { size, theme, preview, items, textInput, viewport: previous } = inputs;
  const selectedCommits = selectCommits(preview.commits, inputs.selectedKeys);
  const unchecked = formatUncheckedWarning(preview, selectedCommits);
  const labels = [
    preview.verdict,
    unchecked ? createLabel(unchecked, "warning") : undefined,
    inputs.warning ?? inputs.note,
  ];
  const footer = textInput ? [] : labels.filter((label) => label !== undefined);
  const footerHeight = textInput
    ? getTextInputHeight(textInput.draft, size)
    : footer.reduce((sum, label) => sum + getNoteHeight(label, size), 0);
  const height = Math.max(1, size.rows - FRAME_ROWS - footerHeight);
  const displayBlocks = previous?.layout.displayBlocks ?? items.map(({ kind }) => createDiffEntry("note", kind));
  const options = { displayBlocks, theme, width: Math.max(8, size.columns - MARGINS_WIDTH) };
  const cached = previous?.layout;
  const isCurrent =
    cached instanceof CommitLayoutCache && cached.commits === preview.commits && cached.withOptions(options) === cached;
  const layout = isCurrent ? cached : new CommitLayoutCache(preview.commits, items, options);
  return {
    ...inputs,
    selectedCommits,
    footer,
    viewport: previous?.withLayout(layout, height) ?? new Viewport(layout, height),
  };
}

/** State and key handling of the dialog of `/plan commit`. */
export class CommitView implements View<CommitState> {
  readonly store: StoreApi<CommitState>;
  readonly #keyGuard: KeyGuard;
  readonly #prompts = new TextPromptController((textInput) => {
    if (!textInput) this.#keyGuard.restartDelay();
    this.#setState({ textInput });
  });
  readonly #callbacks: Omit<CommitDialogOptions, "preview">;

  constructor({
    answer,
    onMessageEdited,
    clock,
    ...inputs
  }: CommitDialogOptions & RenderContext & { readonly clock: Clock }) {
    this.#callbacks = { answer, onMessageEdited };
    this.#keyGuard = new KeyGuard(clock, (warning) => this.#setState({ warning }));
    const [items, selectedKeys] = [createCommitListItems(inputs.preview), getDefaultCommitSelection(inputs.preview)];
    this.store = createStore(() => layOutCommitDialog({ ...inputs, items, selectedKeys }));
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleRendered(): void {
    this.#keyGuard.handleRendered();
  }

  handleKey(data: string): void {
    if (this.#prompts.handleKey(data)) return;
    this.#keyGuard.handleKey(COMMIT_KEYS, data, (action) =>
      this.#setState({ note: undefined, ...this.#runAction(action) }),
    );
  }

  handleWheel(lines: number): void {
    this.#setState({ viewport: this.store.getState().viewport.scrollBy(lines) });
  }

  dispose(): void {
    this.#keyGuard.dispose();
  }

  #setState(change: Partial<CommitInputs>): void {
    this.store.setState((state) => layOutCommitDialog({ ...state, ...change }), true);
  }

  #runAction(action: CommitAction): Partial<CommitInputs> {
    const { items, selectedKeys, selectedCommits, viewport } = this.store.getState();
    const item = items[viewport.cursorPosition.blockIndex];
    const showNote = (text: string): Partial<CommitInputs> => ({ note: createLabel(text, "muted") });
    switch (action) {
      case "confirm":
      case "cancel":
        if (action === "confirm" && selectedCommits.length === 0)
          return showNote("No files selected. Press Space to select one.");
        this.#callbacks.answer(action === "confirm" ? selectedCommits : undefined);
        return {};
      case "edit":
        this.#editMessage(item?.commitIndex ?? 0);
        return {};
      case "toggle":
        return item?.kind === "file"
          ? { selectedKeys: selectedKeys.symmetricDifference(new Set([getSelectionKey(item.file)])) }
          : showNote("Move the cursor to a file with a checkbox.");
      case "explain":
        return showNote("Press y to commit, e to edit the message or Esc to cancel.");
      case "next":
      case "previous":
        return { viewport: viewport.moveByBlock(action === "next" ? 1 : -1) };
      default:
        return { viewport: viewport.scroll(action) };
    }
  }

  #editMessage(commitIndex: number): void {
    const { preview } = this.store.getState();
    const commit = preview.commits[commitIndex];
    if (!commit) return;
    this.#prompts.openPrompt({
      caption: "Commit message",
      submitHint: "save",
      text: commit.message,
      startsAtFirstLine: true,
      onSubmit: (message) => {
        if (!message)
          return this.#setState({ note: createLabel("A message cannot be empty, so it is unchanged.", "warning") });
        this.#callbacks.onMessageEdited({ ...commit, message });
        this.#setState({ preview: { ...preview, commits: preview.commits.with(commitIndex, { ...commit, message }) } });
      },
    });
  }
}
