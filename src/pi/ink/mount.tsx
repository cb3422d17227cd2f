import { EventEmitter } from "node:events";
import { highlightCode } from "@earendil-works/pi-coding-agent";
import { CURSOR_MARKER, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { type Instance, render } from "ink";
import { Component, type ReactElement, type ReactNode } from "react";
import { PLAIN_THEME, type Theme } from "../../ui/base/theme.ts";
import type { RenderContext, View } from "../../ui/base/view.ts";
import { CARET } from "../../ui/components/text-input/TextInput.tsx";
import type { MountedComponent, ScreenHost } from "../runtime/screens.ts";

export function createTheme(theme: ScreenHost["theme"]): Theme {
  if (process.env.NO_COLOR) return PLAIN_THEME;
  return { fg: (color, text) => theme.fg(color, text), highlight: highlightCode };
}

export function getRenderContext({ tui, theme }: ScreenHost): RenderContext {
  return { size: { columns: tui.terminal.columns, rows: tui.terminal.rows }, theme: createTheme(theme) };
}

/** Reports render errors to `onError`. By default, Ink would print them in place of the component. */
class ErrorBoundary extends Component<
  { readonly onError: ScreenHost["onError"]; readonly children: ReactNode },
  { readonly failed: boolean }
> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError(error);
  }

  override render(): ReactNode {
    return this.state.failed ? null : this.props.children;
  }
}

/** Wraps `element` as a Pi component. Pi owns the terminal, so Ink renders each frame to an in-memory stream. */
export function mountView(host: ScreenHost, view: View<RenderContext>, element: ReactElement): MountedComponent {
  let inkInstance: Instance | undefined;
  let lines: readonly string[] = [];
  let renderedState: RenderContext | undefined;
  let isRendering = false;
  let isDisposed = false;
  let isThemeStale = false;
  let hasRendered = false;

  const stdout = Object.assign(new EventEmitter(), {
    ...view.store.getState().size,
    write(frame: string, callback?: unknown): boolean {
      if (typeof callback === "function") callback();
      if (isDisposed) return true;
      renderedState = view.store.getState();
      // Pi crashes on a line that is wider than the terminal.
      const { columns } = renderedState.size;
      const truncateLine = (line: string) => (visibleWidth(line) > columns ? truncateToWidth(line, columns, "") : line);
      lines = frame === "" ? [] : frame.split("\n").map(truncateLine);
      if (!isRendering) host.tui.requestRender();
      return true;
    },
  });

  function renderFrame(columns: number): void {
    const { size, theme } = view.store.getState();
    const { rows } = host.tui.terminal;
    if (isThemeStale || size.columns !== columns || size.rows !== rows)
      view.setRenderContext({ size: { columns, rows }, theme: isThemeStale ? createTheme(host.theme) : theme });
    isThemeStale = false;
    // React batches updates in a microtask. If Pi requests a frame before that runs, render synchronously.
    if (renderedState === view.store.getState()) return;
    Object.assign(stdout, { columns, rows });
    const tree = <ErrorBoundary onError={host.onError}>{element}</ErrorBoundary>;
    if (inkInstance) inkInstance.rerender(tree);
    else inkInstance = render(tree, createInMemoryRenderOptions(stdout));
  }

  const runAndReportErrors = (action: () => void): void => {
    try {
      if (!isDisposed) action();
    } catch (error) {
      host.onError(error);
    }
  };

  return {
    render(columns) {
      isRendering = true;
      runAndReportErrors(() => renderFrame(columns));
      isRendering = false;
      if (renderedState?.size.columns !== columns) return [];
      hasRendered = true;
      runAndReportErrors(() => view.handleRendered?.());
      if (view.handleIdle) setImmediate(() => runAndReportErrors(() => view.handleIdle?.()));
      return view.isTextInputOpen ? insertCursorMarker(lines) : lines;
    },
    // Input before the first frame was intended for the previously focused component.
    handleInput: (data) => runAndReportErrors(() => hasRendered && view.handleKey?.(data)),
    handleMouse({ type, wheelDelta = 0 }) {
      if (type !== "wheel" || !view.handleWheel) return undefined;
      runAndReportErrors(() => view.handleWheel?.(wheelDelta));
      return { handled: true };
    },
    invalidate() {
      isThemeStale = true;
    },
    dispose() {
      if (isDisposed) return;
      isDisposed = true;
      view.dispose();
      inkInstance?.unmount();
      inkInstance?.cleanup();
    },
  };
}

/** Reinserts Pi's `CURSOR_MARKER`, which Ink strips. CJK input methods open their window at the terminal cursor. */
function insertCursorMarker(lines: readonly string[]): readonly string[] {
  const row = lines.findLastIndex((line) => line.includes(CARET));
  return lines.map((line, index) => (index === row ? line.replace(CARET, CURSOR_MARKER + CARET) : line));
}

function createInMemoryRenderOptions(stdout: EventEmitter): Parameters<typeof render>[1] {
  return {
    stdout: stdout as NodeJS.WriteStream,
    stderr: stdout as NodeJS.WriteStream,
    stdin: new EventEmitter() as NodeJS.ReadStream,
    // In debug mode Ink writes each complete frame synchronously, without cursor movement sequences.
    debug: true,
    interactive: false,
    isScreenReaderEnabled: false,
    patchConsole: false,
    exitOnCtrlC: false,
  };
}
