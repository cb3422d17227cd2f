import { stripVTControlCharacters } from "node:util";
import { renderToString } from "ink";
import { expect, test } from "vitest";
import { TYPING_IDLE_MILLISECONDS } from "../../../src/core/typing-guard.ts";
import { UndoList } from "../../../src/ui/UndoList.tsx";
import { theme } from "../../../stories/theme.ts";
import { createCandidate, MIXED_UNDO_PREVIEW, SIMPLE_UNDO_PREVIEW, UndoDriver } from "../../../stories/undo.tsx";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

const size = { columns: 80, rows: 24 };
const openUndoList = (preview = SIMPLE_UNDO_PREVIEW) => new UndoDriver({ size, theme, preview });
const renderScreen = ({ view }) => stripVTControlCharacters(renderToString(<UndoList store={view.store} />, size));

test("y confirms the selected files, and Enter does not confirm", async () => {
  const driver = openUndoList();
  await driver.press(KEYS.enter, KEYS.down, " ");
  expect(driver.answers).toEqual([]);
  expect(renderScreen(driver)).toMatch(/2 of 3 files selected.*left\s+inconsistent/s);
  await driver.press("y");
  expect(driver.answers).toEqual([["src/auth/memory-store.ts", "src/config.ts"]]);
});

test("an unsure file is initially deselected, and a conflicting file cannot be selected", async () => {
  const driver = openUndoList(MIXED_UNDO_PREVIEW);
  await driver.press("y", "G", " ");
  expect(renderScreen(driver)).toContain("cannot be restored");
  await driver.press("a", "y");
  expect(driver.answers.map((paths) => [paths.length, paths.includes("notes.txt")])).toEqual([
    [4, false],
    [5, true],
  ]);
});

test("y with an empty selection shows a note, and Esc cancels", async () => {
  const driver = openUndoList();
  await driver.press("a", "y");
  expect(renderScreen(driver)).toContain("No files selected");
  await driver.press(KEYS.escape);
  expect(driver.answers).toEqual([undefined]);
});

test("typing and pasting do not confirm", async () => {
  const driver = openUndoList();
  for (const keys of ["you forgot", "why", [encodePaste("y")]]) {
    await driver.wait(TYPING_IDLE_MILLISECONDS);
    await driver.type(keys, 80);
  }
  await driver.press("y");
  expect(driver.answers).toEqual([]);
});

test("control characters in a file name or call are escaped", () => {
  const driver = openUndoList({
    ...SIMPLE_UNDO_PREVIEW,
    candidates: [createCandidate("a\n[x] b\x1b[2J", 1, 1, { changedDuring: "bash \u202erm" })],
  });
  expect(renderScreen(driver)).toContain("a␊[x] b␛[2J");
  expect(renderScreen(driver)).not.toContain("\u202e");
});
