// A screen's key table is the single source of its input handling, hints, help page and section of docs/keys.md.
import { decodeKittyPrintable, type KeyId, matchesKey, parseKey } from "@earendil-works/pi-tui";

/**
 * The risk of an action, which determines how `KeyGuard` filters its key.
 * - `move`: navigation. Always accepted, including key repeats.
 * - `act`: reversible. Ignored during the input delay.
 * - `close`: like `act`, and also ignored if more text follows immediately, as in an unbracketed paste.
 * - `commit`: irreversible, such as sending. Like `act`, and also ignored if text follows within the debounce delay.
 * - `approve`: like `commit`, and also requires an idle period after typing.
 * - `edit`: modifies files reversibly. Like `approve`, but the handler can prepare during the debounce delay.
 */
export type KeyKind = "move" | "act" | "close" | "commit" | "approve" | "edit";

export interface KeyBinding<Action extends string = string> {
  readonly action: Action;
  /** Printable characters or Pi `KeyId` names. */
  readonly keys: readonly string[];
  /** Defaults to `act`. */
  readonly kind?: KeyKind;
  readonly help: string;
  /** Footer text after the first of `keys`. Hints are shown in table order, as many as fit. */
  readonly hint?: string;
}

/** If two bindings have the same key, the first takes precedence. */
export type KeyTable<Action extends string = string> = readonly KeyBinding<Action>[];
export type KeyAction<Table> = Table extends KeyTable<infer Action> ? Action : never;
export type KeyHint = readonly [key: string, description: string];

export function defineKeyTable<const Action extends string>(...bindings: KeyBinding<Action>[]): KeyTable<Action> {
  return bindings;
}

export function omitActions<Action extends string>(
  table: KeyTable<Action>,
  ...actions: readonly (NoInfer<Action> | false)[]
): KeyTable<Action> {
  return table.filter(({ action }) => !actions.includes(action));
}

export function findBinding<A extends string>(table: KeyTable<A>, data: string): KeyBinding<A> | undefined {
  return table.find(({ keys }) => keys.some((key) => isKey(data, key)));
}

export function findAction<Action extends string>(table: KeyTable<Action>, data: string): Action | undefined {
  return findBinding(table, data)?.action;
}

export function getHints(table: KeyTable): KeyHint[] {
  return table.flatMap(({ keys: [key = ""], hint }) => (hint ? [[formatKeyName(key), hint] as const] : []));
}

export function formatKeyTableMarkdown(table: KeyTable): string {
  const rows = table.map(
    ({ keys, help }) => `| ${keys.map((key) => `\`${formatKeyName(key)}\``).join(" ")} | ${help} |`,
  );
  return ["| Key | Action |", "|---|---|", ...rows].join("\n");
}

const KEY_NAMES: Readonly<Record<string, string>> = {
  up: "↑",
  down: "↓",
  left: "←",
  right: "→",
  pageUp: "PgUp",
  pageDown: "PgDn",
  escape: "Esc",
};

function formatKeyName(key: string): string {
  return key.length === 1 ? key : (KEY_NAMES[key] ?? key.replace(/\b[a-z]/g, (letter) => letter.toUpperCase()));
}

/** Returns the text that the key `data` inserts, decoding the kitty and modifyOtherKeys escape sequences. */
export function decodePrintable(data: string): string | undefined {
  if (/^\P{Cc}/u.test(data)) return data;
  const shiftedKey = parseKey(data)?.match(/^shift\+(.)$/u)?.[1];
  return decodeKittyPrintable(data) ?? shiftedKey?.toUpperCase();
}

/** Returns whether `data` is `key`. Pi matches Ctrl+J as Enter, but it must insert a line break, so it is excluded. */
export function isKey(data: string, key: string): boolean {
  return key.length === 1 ? key === decodePrintable(data) : data !== "\n" && matchesKey(data, key as KeyId);
}

export function isLineBreak(data: string): boolean {
  return data === "\n" || ["shift+enter", "alt+enter", "ctrl+j"].some((key) => isKey(data, key));
}

const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
/** With `extended-keys` enabled, tmux can encode a pasted line feed as Ctrl+J. */
const TMUX_LINE_FEED = "\x1b[106;5u";

/** Returns the text of a bracketed paste, or `undefined` if `data` is not a bracketed paste. */
export function decodePaste(data: string): string | undefined {
  if (!data.includes(PASTE_START)) return undefined;
  return data.replace(PASTE_START, "").replace(PASTE_END, "").replaceAll(TMUX_LINE_FEED, "\n");
}
