import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, matchesKey } from "@earendil-works/pi-tui";

const WIDGET_KEY = "plan-notices";

/** Shows notices in a widget above the editor until the next Enter, so that a transcript redraw cannot erase them. */
export class PinnedNotices {
  #lines: string[] = [];
  #stopListening?: () => void;

  add(ui: ExtensionUIContext, line: string): void {
    this.#lines = [...this.#lines, line];
    ui.setWidget(WIDGET_KEY, [this.#lines.join("\n")]);
    this.#stopListening ??= ui.onTerminalInput((data) => {
      if (matchesKey(data, "enter") && !isKeyRelease(data)) this.#clear(ui);
      return undefined;
    });
  }

  #clear(ui: ExtensionUIContext): void {
    this.#stopListening?.();
    this.#stopListening = undefined;
    this.#lines = [];
    ui.setWidget(WIDGET_KEY, undefined);
  }
}
