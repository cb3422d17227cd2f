import { renderToString } from "ink";
import { expect, test } from "vitest";
import { PLAIN_THEME, stripStyles } from "../../../src/ui/base/theme.ts";
import { PermissionDialog } from "../../../src/ui/PermissionDialog.tsx";
import {
  CONTROL_CHARACTER_REQUEST,
  LONG_SCRIPT_REQUEST,
  MCP_REQUEST,
  openPermissionDialog,
  TEST_RUN_REQUEST,
} from "../../../stories/dialogs.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

function openDialog(request = TEST_RUN_REQUEST, size = { columns: 80, rows: 24 }) {
  const driver = openPermissionDialog(request, { size, theme: PLAIN_THEME });
  return Object.assign(driver, { frame: () => renderToString(<PermissionDialog store={driver.view.store} />, size) });
}

test.each([
  ["y", "once"],
  ["p", "plan"],
  ["a", "always"],
  ["n", "refuse"],
  [KEYS.escape, "refuse"],
  ["x", "refuse-all"],
  ["\x03", "stop"],
])("%j answers %s", async (key, choice) => {
  const driver = openDialog();
  await driver.press(key);
  expect(driver.answers).toEqual([{ choice }]);
});

test.each([
  ["Enter refuses with the reason", [KEYS.enter], [{ choice: "refuse", reason: "pay no" }]],
  ["Ctrl+C stops with the reason", ["\x03"], [{ choice: "stop", reason: "pay no" }]],
  ["Esc submits no answer", [KEYS.escape], []],
  ["the draft is restored after Esc", [KEYS.escape, "r", KEYS.enter], [{ choice: "refuse", reason: "pay no" }]],
])("bound letters are typed as text in the reason prompt, and %s", async (_name, keys, answers) => {
  const driver = openDialog();
  await driver.press("r", ..."pay no", ...keys);
  expect(driver.answers).toEqual(answers);
});

test.each([KEYS.enter, encodePaste("y"), "\x1b[121;1:2u", "\x1b[121;1:3u", "н"])(
  "%j does not allow the call",
  async (key) => {
    const driver = openDialog();
    await driver.press(key);
    expect(driver.answers).toEqual([]);
  },
);

test.each(["and then", "please", "no wait", "yay", "xml"])("typing %j submits no answer", async (text) => {
  const driver = openDialog();
  await driver.wait(5000);
  await driver.type(text, 120);
  await driver.wait(5000);
  expect(driver.answers).toEqual([]);
});

test.each(["p", "a"])("%s is not offered when the request has no grants", async (key) => {
  const driver = openDialog(LONG_SCRIPT_REQUEST);
  expect(driver.frame()).not.toMatch(/always/i);
  await driver.press(key);
  expect(driver.answers).toEqual([]);
});

test("control characters in a call are escaped", () => {
  const frame = openDialog(CONTROL_CHARACTER_REQUEST).frame();
  expect(frame).not.toContain("\x1b[8m");
  expect(stripStyles(frame)).toMatch(/wipe␛\[2K␍ls␍\n.*‹U\+202E›gol.*<!-- \*\*as written\*\* -->/);
});

test.each([
  { columns: 40, rows: 12 },
  { columns: 60, rows: 20 },
  { columns: 200, rows: 50 },
])("at $columns x $rows every word can be scrolled to, and the dialog indicates overflow", async (size) => {
  const request = {
    ...MCP_REQUEST,
    call: LONG_SCRIPT_REQUEST.call,
    grants: [{ command: "word ".repeat(150).concat("last-word") }],
  };
  const driver = openDialog(request, size);
  const frames = [driver.frame()];
  while (frames.at(-1).includes("more below")) {
    await driver.press(" ");
    frames.push(driver.frame());
  }
  const words = [request.call, request.reason, request.claims, request.consequence, "last-word allowExactCommands"]
    .join(" ")
    .split(/\s/);
  expect(words.filter((word) => !frames.join().includes(word))).toEqual([]);
  expect(Math.max(...frames.map((frame) => frame.split("\n").length))).toBeLessThanOrEqual(size.rows - 5);
});

test("a short script is rendered in full exactly once", () => {
  const call = 'python3 -c "\nimport sessions\nfor each in sessions.all():\n    print(each)\n"';
  const frame = openDialog({ ...TEST_RUN_REQUEST, call, grants: [{ command: call }] }).frame();
  expect(frame.match(/import sessions/g)).toHaveLength(1);
  expect(frame).toContain("exactly the command above");
  expect(frame).not.toContain("more below");
});
