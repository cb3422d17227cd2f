import { expect, test } from "vitest";
import { formatTerminalNotification } from "../../../src/core/report/terminal-notification.ts";

test.each([
  [{}, "\x07\x1b]777;notify;pi-plan;Ready\x1b\\"],
  [{ KITTY_WINDOW_ID: "1" }, "\x07\x1b]99;;pi-plan: Ready\x1b\\"],
  [{ LC_TERMINAL: "iTerm2" }, "\x07\x1b]9;pi-plan: Ready\x1b\\"],
  [{ TMUX: "socket" }, "\x07\x1bPtmux;\x1b\x1b]777;notify;pi-plan;Ready\x1b\x1b\\\x1b\\"],
])("the notification for the environment %j", (env, expected) => {
  expect(formatTerminalNotification("Ready", env)).toBe(expected);
});

test("the text cannot end the sequence or add a field", () => {
  expect(formatTerminalNotification("a;b\x07\x1b\\\x9c\nc", {})).toBe(
    "\x07\x1b]777;notify;pi-plan;a,b␇␛\\‹U+009C› c\x1b\\",
  );
});
