import type { ScreenFactory, UiLoader } from "./runtime/screens.ts";

export function createUiLoader(): UiLoader {
  let loading: Promise<ScreenFactory> | undefined;
  return () => {
    // biome-ignore lint/style/noRestrictedImports: this dynamic import is the only entry point to the UI
    loading ??= import("./ink/adapter.tsx").then(({ createUi }) => createUi());
    return loading;
  };
}
