// Pi's built-in dialogs, used in RPC mode and when a custom dialog fails. Call them inside `DialogQueue.show`.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { isKeyRelease, isKeyRepeat, matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { TYPING_IDLE_MILLISECONDS, TypingGuard } from "../../../core/typing-guard.ts";

const IGNORED_KEY_WIDGET = "plan-ignored";
const ENTER_IGNORED_MESSAGE = `Enter was ignored because you were typing. Wait ${TYPING_IDLE_MILLISECONDS / 1000} seconds, then press it again.`;
const NAVIGATION_KEYS = ["up", "down", "j", "k"] as const;
/** The rows taken by a confirm dialog's title, border, choices and hints, and by Pi's footer. */
const CONFIRM_CHROME_ROWS = 15;

interface BuiltinDialogOptions {
  readonly signal: AbortSignal;
  readonly onActivity?: () => void;
}

/** Resolves to `true` only for a strict `true`, because RPC mode passes through any value from the client. */
export async function showConfirm(
  ui: ExtensionUIContext,
  title: string,
  message: string,
  options: BuiltinDialogOptions,
): Promise<boolean> {
  const answer: unknown = await withTypingGuard(ui, options, () =>
    ui.confirm(title, message, { signal: options.signal }),
  );
  return answer === true;
}

/** Pi's confirm dialog does not scroll, so a `message` that is too long pushes its choices off the screen. */
export function fitsInConfirm(message: string): boolean {
  const { columns = 80, rows = 24 } = process.stdout;
  return wrapTextWithAnsi(message, columns - 2).length + CONFIRM_CHROME_ROWS <= rows;
}

/** Resolves to the index of the selected choice, or `undefined` if the dialog was cancelled. */
export async function showSelect(
  ui: ExtensionUIContext,
  title: string,
  choices: readonly string[],
  options: BuiltinDialogOptions,
): Promise<number | undefined> {
  const answer = await withTypingGuard(ui, options, () => ui.select(title, [...choices], { signal: options.signal }));
  return answer !== undefined && choices.includes(answer) ? choices.indexOf(answer) : undefined;
}

export async function showInput(
  ui: ExtensionUIContext,
  title: string,
  { signal }: BuiltinDialogOptions,
): Promise<string | undefined> {
  const answer: unknown = await ui.input(title, undefined, { signal });
  return (typeof answer === "string" && answer.trim()) || undefined;
}

/** Runs `ask` and reports whether Ctrl+C (`stopped`) or Esc (`escaped`) was pressed. Pi treats both as "no". */
export async function detectCancelKeys<Answer>(
  ui: ExtensionUIContext,
  ask: () => Promise<Answer>,
): Promise<{ answer: Answer; stopped: boolean; escaped: boolean }> {
  let stopped = false;
  let escaped = false;
  const stopListening = ui.onTerminalInput((data) => {
    if (isKeyRelease(data)) return undefined;
    stopped ||= matchesKey(data, "ctrl+c");
    escaped ||= matchesKey(data, "escape");
    return undefined;
  });
  const answer = await ask().finally(stopListening);
  return { answer, stopped, escaped };
}

/** Runs `ask`, ignoring an Enter key that is part of typing or is a key repeat. */
async function withTypingGuard<Answer>(
  ui: ExtensionUIContext,
  { onActivity }: BuiltinDialogOptions,
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const guard = new TypingGuard(() => performance.now());
  let isHintShown = false;
  const stopListening = ui.onTerminalInput((data) => {
    if (isKeyRelease(data)) return undefined;
    onActivity?.();
    if (NAVIGATION_KEYS.some((key) => matchesKey(data, key))) return undefined;
    if (!matchesKey(data, "enter") && data !== "\n") return void guard.recordTyping();
    if (!isKeyRepeat(data) && guard.acceptKey()) return undefined;
    isHintShown ||= guard.remainingIdleMilliseconds > 0;
    if (isHintShown) ui.setWidget(IGNORED_KEY_WIDGET, [ENTER_IGNORED_MESSAGE]);
    return { consume: true };
  });
  onActivity?.();
  try {
    return await ask();
  } finally {
    stopListening();
    if (isHintShown) ui.setWidget(IGNORED_KEY_WIDGET, undefined);
  }
}
