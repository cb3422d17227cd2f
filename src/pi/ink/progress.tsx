import { createStore } from "zustand/vanilla";
import type { RenderContext, View } from "../../ui/base/view.ts";
import { type ProgressProps, ProgressSpinner, ProgressWidget, SPINNER_CELL } from "../../ui/ProgressWidget.tsx";
import type { MountedComponent, ScreenHost } from "../runtime/screens.ts";
import { getRenderContext, mountView } from "./mount.tsx";

function createPassiveView(host: ScreenHost): View<RenderContext> {
  const store = createStore(() => getRenderContext(host));
  return { store, setRenderContext: store.setState, dispose() {} };
}

/** Mounts the spinner as a separate tree, because Ink would re-render the whole widget for each spinner frame. */
export function mountProgress(host: ScreenHost, stores: Omit<ProgressProps, "renderContext">): MountedComponent {
  const view = createPassiveView(host);
  const widget = mountView(host, view, <ProgressWidget {...stores} renderContext={view.store} />);
  const spinner = mountView(host, createPassiveView(host), <ProgressSpinner turn={stores.turn} />);
  return {
    ...widget,
    render(columns) {
      const [frame = SPINNER_CELL] = spinner.render(1);
      return widget.render(columns).map((line, row) => (row === 0 ? line.replace(SPINNER_CELL, frame) : line));
    },
    dispose() {
      for (const part of [widget, spinner]) part.dispose();
    },
  };
}
