// Shows a pi-plan component in Pi's terminal UI. Call `showCustomDialog` inside `DialogQueue.show`.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { OverlayHandle } from "@earendil-works/pi-tui";
import { getErrorMessage } from "../../../core/text.ts";
import type { Runtime } from "../runtime.ts";
import type { MountedComponent, ScreenFactory, ScreenHost } from "../screens.ts";

interface CustomDialogOptions {
  readonly signal: AbortSignal;
  /** `true` covers the whole terminal; `false` replaces Pi's editor. */
  readonly fullScreen: boolean;
  /** The blocked status that Pi reports to the terminal while the dialog is open. */
  readonly blocked?: NonNullable<Parameters<ExtensionUIContext["custom"]>[1]>["blocked"];
  readonly onHandle?: (handle: OverlayHandle) => void;
}

/** Resolves to the result of the component, or to `undefined` if it is closed externally. Rejects on a render error. */
export function showCustomDialog<Result>(
  ui: ExtensionUIContext,
  { signal, fullScreen, blocked, onHandle }: CustomDialogOptions,
  create: (host: ScreenHost, done: (result?: Result) => void) => MountedComponent,
): Promise<Result | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>();
  let close: (() => void) | undefined;
  let component: MountedComponent | undefined;
  const cancel = (): void => resolve(undefined);
  signal.addEventListener("abort", cancel);
  ui.custom<void>(
    (tui, theme, _keybindings, done) => {
      close = done;
      component = create({ tui, theme, onError: reject }, resolve);
      // On reload, Pi disposes of the component without settling the `ui.custom` promise.
      return { ...component, dispose: cancel };
    },
    // Only an overlay receives all rows, the paging keys and mouse wheel events.
    {
      overlay: fullScreen,
      overlayOptions: { anchor: "top-left", width: "100%", maxHeight: "100%" },
      blocked,
      onHandle,
    },
  ).catch(reject);
  return promise.finally(() => {
    signal.removeEventListener("abort", cancel);
    close?.();
    component?.dispose();
  });
}

/** Calls `showCustom` in the terminal, and `showPlain` in other modes or if that fails. `name` labels the warning. */
export async function showWithPlainFallback<Answer>(
  { session, loadUi }: Pick<Runtime, "session" | "loadUi">,
  name: string,
  variants: { showCustom(ui: ScreenFactory): Promise<Answer>; showPlain(): Promise<Answer> | Answer },
): Promise<Answer> {
  if (session.ctx.mode === "tui") {
    try {
      return await variants.showCustom(await loadUi());
    } catch (error) {
      session.notify(
        `The ${name} could not be rendered (${getErrorMessage(error)}), so it is shown as plain text.`,
        "warning",
      );
    }
  }
  return variants.showPlain();
}
