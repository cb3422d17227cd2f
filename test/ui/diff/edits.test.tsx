import { stripVTControlCharacters } from "node:util";
import { renderToString } from "ink";
import { expect, test, vi } from "vitest";
import { TYPING_IDLE_MILLISECONDS } from "../../../src/core/typing-guard.ts";
import { DiffViewer } from "../../../src/ui/DiffViewer.tsx";
import { DiffDriver } from "../../../stories/diff.tsx";
import { BUILD_SECTIONS, createEditableDiff } from "../../../stories/diff-samples.ts";
import { theme } from "../../../stories/theme.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

const size = { columns: 80, rows: 24 };
const LINES = Array.from({ length: 40 }, (_, index) => `line ${index + 1}\n`).join("");
const createSampleDiff = () =>
  createEditableDiff({
    "a.txt": [LINES, LINES.replace("line 2\n", "heron\n").replace("line 15", "stork").replace("line 30", "egret")],
    "b.txt": ["", "ibis\n"],
  });

async function openDiff(options = createSampleDiff()) {
  const driver = new DiffDriver({ size, theme, ...options });
  await driver.wait(0);
  const screen = () => stripVTControlCharacters(renderToString(<DiffViewer store={driver.view.store} />, size));
  return Object.assign(driver, { screen, cursorLine: () => screen().match(/❯.*/)?.[0] });
}

test("r moves the cursor to the next hunk and updates the counts, and z undoes reverts in reverse order", async () => {
  const driver = await openDiff();
  expect(driver.screen()).toMatch(/\+4 -3(?!.*z undo revert)/s);
  await driver.press("]", "r");
  expect(driver.cursorLine()).toContain("line 30");
  expect(driver.screen()).toMatch(/\+3 -2.*Reverted the hunk at a.txt:15.*z undo revert/s);
  await driver.press("r");
  expect(driver.cursorLine()).toContain("ibis");
  await driver.press("r");
  expect(driver.cursorLine()).toContain("line 2");
  for (const line of ["ibis", "line 30", "line 15"]) {
    await driver.press("z");
    expect(driver.cursorLine()).toContain(line);
  }
  expect(driver.screen()).toMatch(/\+4 -3(?!.*z undo revert)/s);
});

test("r outside a hunk shows a note, and R reverts the file from any of its lines", async () => {
  const driver = await openDiff();
  await driver.press("}", "{", "r");
  expect(driver.screen()).toMatch(/\+4 -3.*The cursor is not in a hunk/s);
  await driver.press("R");
  expect(driver.cursorLine()).toContain("ibis");
});

test.each([["remove this"], ["Rather not"], ["undo it"], ["it is wrong"], [[encodePaste("r")]], [["\x1b[114;1:2u"]]])(
  "typing %j changes nothing",
  async (keys) => {
    const driver = await openDiff();
    await driver.wait(TYPING_IDLE_MILLISECONDS);
    await driver.type(keys, 100);
    await driver.wait(TYPING_IDLE_MILLISECONDS);
    expect([driver.screen(), driver.outcomes]).toEqual([expect.stringContaining("+4 -3"), []]);
  },
);

test("while the agent is running, u only shows a notice", async () => {
  const driver = await openDiff({ ...createSampleDiff(), isBusy: () => true });
  await driver.press("u");
  expect(driver.screen()).toMatch(/\+4 -3.*Stop it before you undo/s);
  expect(driver.outcomes).toEqual([]);
});

test("m moves to the next unreviewed file with wraparound, and a revert clears the mark", async () => {
  const setReviewed = vi.fn(() => true);
  const driver = await openDiff({ ...createSampleDiff(), setReviewed });
  await driver.press(..."}m");
  expect(driver.cursorLine()).toContain("line 2");
  await driver.press("m");
  expect(driver.screen()).toContain("2/2 reviewed");
  await driver.press("r");
  expect(driver.screen()).toContain("1/2 reviewed");
  await driver.press(..."}m");
  expect(setReviewed.mock.calls.map(([, isReviewed]) => isReviewed)).toEqual([true, true, false]);
});

test("u reports the index of the displayed section", async () => {
  const driver = await openDiff({ sections: BUILD_SECTIONS });
  await driver.press(KEYS.right, "u");
  expect(driver.outcomes).toMatchObject([{ action: "undo", section: 1 }]);
});
