import type { ReadonlyStore } from "../../core/state/store.ts";
import type { TerminalSize } from "./text-layout.ts";
import type { Theme } from "./theme.ts";

export interface RenderContext {
  readonly size: TerminalSize;
  readonly theme: Theme;
}

/** The state and input handlers of a screen. Its React component reads only `store`. */
export interface View<State = unknown> {
  readonly store: ReadonlyStore<State>;
  /** If true, the terminal cursor is positioned at the text input's caret. */
  readonly isTextInputOpen?: boolean;
  setRenderContext(renderContext: RenderContext): void;
  /** Called after the current state is displayed. Not called for intermediate states that React batches. */
  handleRendered?(): void;
  /** Called in the event loop iteration after a frame, to precompute the next one. */
  handleIdle?(): void;
  handleKey?(data: string): void;
  handleWheel?(lines: number): void;
  dispose(): void;
}
