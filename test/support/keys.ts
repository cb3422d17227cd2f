const NAMED_KEYS = {
  enter: "\r",
  tab: "\t",
  "shift+tab": "\x1b[Z",
  space: " ",
  backspace: "\x7f",
  // The kitty protocol's encoding, because a bare ESC followed by a key is parsed as Alt plus that key.
  escape: "\x1b[27u",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  wheelUp: "\x1b[<64;10;5M",
  wheelDown: "\x1b[<65;10;5M",
};

/** A key of `NAMED_KEYS`, one character, or a letter after `ctrl+`, `alt+` or `ctrl+alt+`. */
export type Key = keyof typeof NAMED_KEYS | (string & {});

/** Returns the input sequence that a terminal sends for `key`. */
export function encodeKey(key: Key): string {
  if (key in NAMED_KEYS) return NAMED_KEYS[key as keyof typeof NAMED_KEYS];
  const [, ctrl, alt, character] = key.match(/^(ctrl\+)?(alt\+)?(.)$/u) ?? [];
  if (!character) throw new Error(`Unknown key "${key}". Add it to NAMED_KEYS.`);
  return (alt ? "\x1b" : "") + (ctrl ? String.fromCharCode(character.charCodeAt(0) & 0x1f) : character);
}
