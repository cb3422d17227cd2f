import { createStore, type StoreApi } from "zustand/vanilla";
import type { Label } from "../../core/report/labels.ts";
import { formatUndoWarnings, getDefaultSelection } from "../../core/report/undo-messages.ts";
import type { UndoListOptions } from "../../core/screens/undo-list.ts";
import type { RenderContext, View } from "../base/view.ts";
import { FRAME_ROWS } from "../components/Frame.tsx";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { getNoteHeight } from "../components/Note.tsx";
import { Viewport } from "../pager/viewport.ts";
import { UNDO_KEYS, type UndoAction } from "./keys.ts";
import { createUndoBlocks, UndoLayoutCache } from "./layout-cache.ts";

interface UndoInputs extends RenderContext, Pick<UndoListOptions, "title" | "preview"> {
  readonly selectedPaths: ReadonlySet<string>;
  readonly note?: Label;
  /** The key guard's warning, which takes precedence over `note`. */
  readonly warning?: Label;
  readonly viewport?: Viewport;
}

export interface UndoState extends UndoInputs {
  readonly viewport: Viewport;
  /** Describes the side effects of confirming the current selection. */
  readonly sideEffectWarning?: Label;
}

/** Width of the cursor marker, the checkbox, a space after each, and one column of right padding. */
const MARGINS_WIDTH = 7;

const ENTER_NOTE: Label = { text: "Press y to confirm or Esc to cancel.", tone: "muted" };
const EMPTY_SELECTION_NOTE: Label = { text: "No files selected. Press Space to select one.", tone: "muted" };
const NOT_RESTORABLE_NOTE: Label = { text: "This file cannot be restored automatically.", tone: "muted" };

function layOutUndoList(inputs: UndoInputs): UndoState {
  const { size, theme, preview, selectedPaths, viewport: previous } = inputs;
  const text = formatUndoWarnings(preview, selectedPaths).join(" ");
  const sideEffectWarning = text ? ({ text, tone: "warning" } as const) : undefined;
  const footerHeight = getNoteHeight(sideEffectWarning, size) + getNoteHeight(inputs.warning ?? inputs.note, size);
  const height = Math.max(1, size.rows - FRAME_ROWS - footerHeight);
  const displayBlocks = previous?.layout.displayBlocks ?? createUndoBlocks(preview);
  const options = { displayBlocks, theme, width: Math.max(4, size.columns - MARGINS_WIDTH) };
  const isCurrent = previous && previous.layout.withOptions(options) === previous.layout;
  const layout = isCurrent ? previous.layout : new UndoLayoutCache(preview, options);
  const viewport = previous?.withLayout(layout, height) ?? new Viewport(layout, height);
  return { ...inputs, sideEffectWarning, viewport };
}

/** State and key handling of the file selection dialog for undo and redo. */
export class UndoView implements View<UndoState> {
  readonly store: StoreApi<UndoState>;
  readonly #keyGuard: KeyGuard;
  readonly #answer: UndoListOptions["answer"];

  constructor({ answer, clock, ...inputs }: UndoListOptions & RenderContext & { readonly clock: Clock }) {
    this.#answer = answer;
    this.#keyGuard = new KeyGuard(clock, (warning) => this.#setState({ warning }));
    this.store = createStore(() => layOutUndoList({ ...inputs, selectedPaths: getDefaultSelection(inputs.preview) }));
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleRendered(): void {
    this.#keyGuard.handleRendered();
  }

  handleKey(data: string): void {
    this.#keyGuard.handleKey(UNDO_KEYS, data, (action) =>
      this.#setState({ note: undefined, ...this.#runAction(action) }),
    );
  }

  handleWheel(lines: number): void {
    this.#setState({ viewport: this.store.getState().viewport.scrollBy(lines) });
  }

  dispose(): void {
    this.#keyGuard.dispose();
  }

  #setState(change: Partial<UndoInputs>): void {
    this.store.setState((state) => layOutUndoList({ ...state, ...change }), true);
  }

  #runAction(action: UndoAction): Partial<UndoInputs> {
    const { preview, selectedPaths, viewport } = this.store.getState();
    const { candidates } = preview;
    const isAllSelected = selectedPaths.size >= candidates.length;
    switch (action) {
      case "confirm":
      case "cancel":
        if (action === "confirm" && selectedPaths.size === 0 && candidates.length > 0)
          return { note: EMPTY_SELECTION_NOTE };
        this.#answer(action === "confirm" ? selectedPaths : undefined);
        return {};
      case "toggle": {
        const candidate = candidates[viewport.cursorPosition.blockIndex];
        if (!candidate) return { note: NOT_RESTORABLE_NOTE };
        return { selectedPaths: selectedPaths.symmetricDifference(new Set([candidate.path])) };
      }
      case "toggleAll":
        return { selectedPaths: new Set(isAllSelected ? [] : candidates.map(({ path }) => path)) };
      case "explain":
        return { note: ENTER_NOTE };
      case "next":
      case "previous":
        return { viewport: viewport.moveByBlock(action === "next" ? 1 : -1) };
      default:
        return { viewport: viewport.scroll(action) };
    }
  }
}
