import { getStatusLabels, joinLabels } from "../../core/report/labels.ts";
import { isVerifying } from "../../core/state/turn.ts";
import { getErrorMessage } from "../../core/text.ts";
import type { ScreenFactory, UiLoader } from "./screens.ts";
import type { SessionStores } from "./stores.ts";

/** The height of the progress widget, which is displayed below the transcript while a build is open. */
export const PROGRESS_WIDGET_ROWS = 4;

const STATUS_KEY = "plan";
const WIDGET_KEY = "plan-progress";

/** Renders the status line and the progress widget. */
export class StatusDisplay {
  readonly #stores: SessionStores;
  readonly #loadUi: UiLoader;
  #ui?: ScreenFactory;
  #statusText = "";
  #hasWidget = false;

  constructor(stores: SessionStores, loadUi: UiLoader) {
    this.#loadUi = loadUi;
    this.#stores = stores;
    stores.turn.subscribe(() => this.update());
  }

  update(): void {
    const { session, plans, turn } = this.#stores;
    const text = joinLabels(getStatusLabels(plans.getState(), turn.getState()));
    if (text === this.#statusText || session.isEnded) return;
    this.#statusText = text;
    this.#render();
    // Preload the UI during research. If loading fails, the status stays unstyled and the review reports the error.
    if (!this.#ui && session.ctx.mode === "tui") this.#loadUi().then(this.#handleUiLoaded, () => {});
  }

  /** Clears the status, which an RPC client would otherwise keep in the next session. */
  clear(): void {
    if (this.#statusText !== "") this.#stores.session.ctx.ui.setStatus(STATUS_KEY, undefined);
  }

  readonly #handleUiLoaded = (ui: ScreenFactory): void => {
    this.#ui = ui;
    if (!this.#stores.session.isEnded) this.#render();
  };

  #render(): void {
    const { session, plans, turn } = this.#stores;
    const { ui } = session.ctx;
    const { plan } = plans.getState();
    ui.setStatus(STATUS_KEY, this.#statusText === "" ? undefined : this.#renderStyledStatus());

    const hasProgress = (plan?.phase === "building" && plan.build.steps.length > 0) || isVerifying(turn.getState());
    const progress = hasProgress ? this.#ui?.mountProgress : undefined;
    if (this.#hasWidget === Boolean(progress)) return;
    this.#hasWidget = !this.#hasWidget;
    const onError = (error: unknown): void =>
      session.notify(`The progress widget could not be rendered (${getErrorMessage(error)}).`, "warning");
    if (progress) ui.setWidget(WIDGET_KEY, (tui, theme) => progress({ tui, theme, onError }, { plans, turn }));
    else ui.setWidget(WIDGET_KEY, undefined);
  }

  #renderStyledStatus(): string {
    const { session, plans, turn } = this.#stores;
    try {
      return this.#ui?.renderStatusLine({ plans, turn }, session.ctx.ui.theme) ?? this.#statusText;
    } catch {
      return this.#statusText;
    }
  }
}
