import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { parseSettings, type Settings } from "../../core/settings.ts";
import { getErrorMessage } from "../../core/text.ts";
import { isInteractiveMode } from "../../core/use-cases/interactivity.ts";
import { PinnedNotices } from "./pinned-notices.ts";

/** `waitForIdle` exists only in the context that Pi passes to a registered command. */
export type CommandContext = ExtensionContext & Partial<Pick<ExtensionCommandContext, "waitForIdle">>;

export type NotificationLevel = "info" | "warning" | "error";

/** Wraps Pi's API, context and settings for one session. It holds no plan state. */
export class PiSession {
  readonly pi: ExtensionAPI;
  readonly #endController = new AbortController();
  readonly #pinnedNotices = new PinnedNotices();
  #awaitsRedraw = false;
  #ctx?: ExtensionContext;
  #settings: Settings = parseSettings(undefined).settings;

  constructor(pi: ExtensionAPI) {
    this.pi = pi;
  }

  /** Stores `ctx` and reads the settings. Neither is available while extensions are loading. */
  start(ctx: ExtensionContext): void {
    const { settings, problems } = parseSettings(Reflect.get(this.pi.getSettings(), "plan"));
    this.#ctx = ctx;
    this.#settings = settings;
    for (const problem of problems) this.notify(problem, "warning");
  }

  end(): void {
    this.#endController.abort();
  }

  get ctx(): ExtensionContext {
    if (!this.#ctx) throw new Error("pi-plan was used before its session started.");
    return this.#ctx;
  }

  get settings(): Settings {
    return this.#settings;
  }

  get isInteractive(): boolean {
    return isInteractiveMode(this.ctx.mode);
  }

  get endSignal(): AbortSignal {
    return this.#endController.signal;
  }

  /** The SDK's `dispose()` emits no event. It is detectable only because Pi then throws on any use of the context. */
  get isEnded(): boolean {
    try {
      return this.endSignal.aborted || (this.#ctx !== undefined && !this.#ctx.cwd);
    } catch {
      return true;
    }
  }

  notify(message: string, level: NotificationLevel = "info"): void {
    if (this.isEnded) return;
    const { mode, ui } = this.ctx;
    if (!this.isInteractive) process.stderr.write(`pi-plan: ${message}\n`);
    else if (mode === "tui" && this.#awaitsRedraw) this.pinNotice(message, level);
    else ui.notify(message, level);
  }

  /** Shows `message` so that it stays visible whether Pi renders the transcript before or after this call. */
  pinNotice(message: string, level: NotificationLevel = "info"): void {
    if (this.isEnded) return;
    const { mode, ui } = this.ctx;
    if (mode === "tui") this.#pinnedNotices.add(ui, ui.theme.fg(level === "info" ? "muted" : level, message));
    else this.notify(message, level);
  }

  /** Runs `task` and pins its notifications, which Pi's following transcript redraw would erase or scroll away. */
  async runBeforeRedraw(task: () => Promise<void>): Promise<void> {
    this.#awaitsRedraw = true;
    try {
      await task();
    } finally {
      this.#awaitsRedraw = false;
    }
  }

  /** Runs `task` and shows any error as a notification. Never rejects. */
  async runAndReportErrors(task: () => unknown): Promise<void> {
    try {
      await task();
    } catch (error) {
      this.notify(`Plan mode: ${getErrorMessage(error)}`, "error");
    }
  }
}
