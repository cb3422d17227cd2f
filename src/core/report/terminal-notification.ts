import { formatSingleLine } from "../text.ts";

/** The minimum time since the last key press before a notification is sent. */
export const NOTIFICATION_IDLE_MILLISECONDS = 10_000;

const TITLE = "pi-plan";
const MAX_BODY_LENGTH = 200;
const BELL = "\x07";
const STRING_TERMINATOR = "\x1b\\";

/** Returns the escape sequences for a bell and a desktop notification of `text`, in the terminal that `env` names. */
export function formatTerminalNotification(text: string, env: Readonly<Record<string, string | undefined>>): string {
  // A control character would end the sequence, and a semicolon would end its field.
  const body = formatSingleLine(text, MAX_BODY_LENGTH).replaceAll(";", ",");
  const isITerm = env.TERM_PROGRAM === "iTerm.app" || env.LC_TERMINAL === "iTerm2";
  const prefix = env.KITTY_WINDOW_ID ? `99;;${TITLE}: ` : isITerm ? `9;${TITLE}: ` : `777;notify;${TITLE};`;
  const sequence = `\x1b]${prefix}${body}${STRING_TERMINATOR}`;
  // tmux drops an unknown sequence unless it is wrapped for passthrough.
  return BELL + (env.TMUX ? `\x1bPtmux;${sequence.replaceAll("\x1b", "\x1b\x1b")}${STRING_TERMINATOR}` : sequence);
}
