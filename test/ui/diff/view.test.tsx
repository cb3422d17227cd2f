import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { renderToString } from "ink";
import { describe, expect, test, vi } from "vitest";
import { TYPING_IDLE_MILLISECONDS } from "../../../src/core/typing-guard.ts";
import { DiffViewer } from "../../../src/ui/DiffViewer.tsx";
import { pairChangedLines } from "../../../src/ui/diff/line-pairs.ts";
import { computeWrapRanges } from "../../../src/ui/diff/line-wrap.ts";
import { DiffDriver } from "../../../stories/diff.tsx";
import {
  CONTROL_CHARACTER_SECTION,
  createFileDiff,
  createSection,
  NO_HUNKS_SECTION,
} from "../../../stories/diff-samples.ts";
import { theme } from "../../../stories/theme.ts";
import { encodePaste, KEYS } from "../../../stories/view-driver.ts";

async function openDiff(options = {}, size = { columns: 80, rows: 24 }) {
  const driver = new DiffDriver({ size, theme, ...options });
  await driver.wait(0);
  const { store } = driver.view;
  const frame = () => renderToString(<DiffViewer store={store} />, store.getState().size);
  const screen = () => stripVTControlCharacters(frame());
  return Object.assign(driver, {
    frame,
    screen,
    cursorLine: () => screen().match(/❯.*/)?.[0],
    comment: (text) => driver.press("c", "\x15", ...text, KEYS.enter),
    find: (query) => driver.press("/", ...query, KEYS.enter),
  });
}

const createDiffOptions = (...files) => ({ sections: [createSection(files)] });
const createNumberedLines = (lineCount) =>
  Array.from({ length: lineCount }, (_, index) => `line ${index + 1}\n`).join("");

describe("navigation", () => {
  test("the diff opens at the first change, and ] and [ move between changes across files", async () => {
    const driver = await openDiff();
    expect(driver.cursorLine()).toMatch(/5 +- +sessionHours: 720/);
    await driver.press("]");
    expect(driver.cursorLine()).toMatch(/14 +- +return parts/);
    await driver.press("]");
    expect(driver.cursorLine()).toMatch(/1 \+ export class/);
    await driver.press(..."[[[");
    expect(driver.cursorLine()).toContain("720");
    expect(driver.screen()).toContain("No change above.");
  });

  test("on a small screen the first change is in view, unless a warning would scroll away", async () => {
    const files = [
      createFileDiff("a.txt", createNumberedLines(9), createNumberedLines(9).replace("line 8", "changed")),
    ];
    const small = { columns: 40, rows: 10 };
    expect((await openDiff({ sections: [createSection(files)] }, small)).cursorLine()).toContain("line 8");
    expect((await openDiff({ sections: [createSection(files, {}, ["Not all was seen."])] }, small)).screen()).toContain(
      "Not all",
    );
  });

  test("} and { reach every file, including short files at the end", async () => {
    const driver = await openDiff();
    const visited = [];
    for (const key of "}}}}{") {
      await driver.press(key);
      visited.push(driver.cursorLine().split(" ")[2]);
    }
    const [redis, memory] = ["src/auth/redis-store.ts", "src/auth/memory-store.ts"];
    expect(visited).toEqual([redis, memory, "notes.txt", "notes.txt", memory]);
  });

  test("the scroll keys and the wheel reach both ends of a long diff", async () => {
    const driver = await openDiff(createDiffOptions(createFileDiff("a.txt", "", createNumberedLines(300))));
    await driver.press("G");
    expect(driver.cursorLine()).toContain("line 300");
    await driver.press("g", " ");
    expect(driver.screen()).not.toMatch(/line 1\b/);
    driver.view.handleWheel(-100);
    expect(driver.screen()).toMatch(/line 1\b/);
  });

  test("the arrow keys navigate the file list, and Enter shows the selected file", async () => {
    const driver = await openDiff();
    await driver.press("f", KEYS.right, KEYS.right, KEYS.down);
    expect(driver.cursorLine()).toMatch(/A! notes.txt/);
    await driver.press(KEYS.enter);
    expect(driver.cursorLine()).toMatch(/notes.txt \+1 unplanned/);
  });

  test("a resize keeps the same lines in view", async () => {
    const driver = await openDiff(createDiffOptions(createFileDiff("a.txt", "", createNumberedLines(300))));
    await driver.find("line 150");
    driver.view.setRenderContext({ theme, size: { columns: 140, rows: 24 } });
    expect(driver.cursorLine()).toContain("line 150");
  });
});

describe("sections", () => {
  test("each section loads lazily once, and keeps its cursor position", async () => {
    const load = vi.fn(async () => ({ files: [], coverageWarnings: [] }));
    const sections = [
      createSection([createFileDiff("a.txt", "", createNumberedLines(99))]),
      createSection([], { step: 1, load }),
    ];
    const driver = await openDiff({ sections });
    expect(load).not.toHaveBeenCalled();
    await driver.press("G", KEYS.right, KEYS.right, KEYS.left, KEYS.right, KEYS.left);
    expect(load).toHaveBeenCalledOnce();
    expect(driver.cursorLine()).toContain("line 99");
  });

  test("a section that loads late does not replace the displayed section", async () => {
    const slow = Promise.withResolvers();
    const sections = [
      createSection([], { load: () => slow.promise }),
      createSection([createFileDiff("b.txt", "", "b\n")], { step: 1 }),
    ];
    const driver = await openDiff({ sections });
    await driver.press(KEYS.right);
    slow.resolve({ files: [createFileDiff("a.txt", "", "a\n")], coverageWarnings: [] });
    await driver.wait(0);
    expect(driver.screen()).not.toContain("a.txt");
    await driver.press(KEYS.left);
    expect(driver.screen()).toContain("a.txt");
  });

  test("a load failure shows its cause, and reopening the section retries", async () => {
    const load = vi
      .fn(async () => ({ files: [], coverageWarnings: [] }))
      .mockRejectedValueOnce(new Error("git timed out"));
    const driver = await openDiff({ sections: [createSection([], { load }), createSection([], { step: 1 })] });
    expect(driver.screen()).toContain("Could not load the diff: git timed out");
    await driver.press(KEYS.right, KEYS.left);
    expect(driver.screen()).toContain("No file changed.");
  });

  test("a coverage warning is shown, and the diff is labeled incomplete", async () => {
    const driver = await openDiff({ sections: [createSection([], {}, ["vendor was not recorded."])] });
    expect(driver.screen()).toMatch(/vendor was not recorded.*No other change was detected.*incomplete/s);
  });

  test("files that could not be compared are not reported as unchanged", async () => {
    const load = async () => ({ files: [], coverageWarnings: ["A record is gone."], uncompared: true });
    const screen = (await openDiff({ sections: [createSection([], { load })] })).screen();
    expect(screen).toMatch(/A record is gone.*incomplete/s);
    expect(screen).not.toMatch(/No (other change|file)/);
  });
});

describe("search", () => {
  test("matching is literal and case-insensitive, and wraps around in both directions", async () => {
    const driver = await openDiff(
      createDiffOptions(createFileDiff("a.py", "", "init(x)\n__INIT__(a)\nother\n__init__(b)\n")),
    );
    await driver.find("__init__(");
    expect(driver.screen()).toMatch(/❯.*__INIT__\(a\).*Matching line 1 of 2/s);
    await driver.press(KEYS.enter, KEYS.enter);
    expect(driver.cursorLine()).toContain("(a)");
    await driver.press("N");
    expect(driver.cursorLine()).toContain("(b)");
  });

  test("a match near the end of a long line is scrolled into view", async () => {
    const driver = await openDiff(createDiffOptions(createFileDiff("a.min.js", "", `${"x".repeat(50_000)} needle\n`)));
    await driver.find("needle");
    expect(driver.screen()).toContain("needle");
  });

  test("a search without matches shows a note, and Esc ends a search before closing the diff", async () => {
    const driver = await openDiff();
    await driver.find("postgres");
    expect(driver.screen()).toContain("No match for “postgres”");
    await driver.find("redis");
    await driver.press(KEYS.escape);
    expect(driver.outcomes).toEqual([]);
    await driver.press(KEYS.escape);
    expect(driver.outcomes).toEqual([{ action: "close", comments: [] }]);
  });
});

describe("comments", () => {
  const path = "src/config.ts";

  test("n sends the comments with their file, line, side and quote", async () => {
    const driver = await openDiff();
    await driver.comment("Why?");
    await driver.press(KEYS.tab, KEYS.tab);
    await driver.comment("No default");
    await driver.press("{");
    await driver.comment("Split this file");
    await driver.press("n");
    const comments = [
      { path, line: 5, side: "old", quote: "  sessionHours: 720,", text: "Why?" },
      { path, line: 6, side: "new", quote: expect.stringContaining("redisUrl"), text: "No default" },
      { path, line: 0, side: "new", quote: "", text: "Split this file" },
    ];
    expect(driver.outcomes).toEqual([{ action: "send", comments }]);
  });

  test("a comment can be edited and removed, and n sends nothing without comments", async () => {
    const driver = await openDiff();
    await driver.comment("First");
    await driver.comment("Second");
    expect(driver.screen()).toMatch(/✎ Second.*1 comment/s);
    await driver.comment("");
    await driver.press("n");
    expect(driver.screen()).toContain("No comments to send");
    expect(driver.outcomes).toEqual([]);
  });

  test("comments survive closing, and reattach to a line that has moved", async () => {
    const first = await openDiff(createDiffOptions(createFileDiff("a.txt", "", "one\ntwo\n")));
    await first.press("c", encodePaste("Not\nthis"), KEYS.enter, "q");
    const [{ comments }] = first.outcomes;
    const second = await openDiff({ ...createDiffOptions(createFileDiff("a.txt", "", "zero\none\n")), comments });
    expect(second.screen()).toMatch(/2 \+ one *\n▏ +✎ Not\n▏ +this\n/);
  });

  test("a comment whose line is missing is listed at the end, where it can be removed", async () => {
    const driver = await openDiff({ comments: [{ path, line: 5, side: "new", quote: "gone", text: "Stale" }] });
    await driver.press("G");
    expect(driver.screen()).toMatch(/outside this diff.*src\/config.ts:5.*✎ Stale/s);
    await driver.comment("");
    await driver.press("q");
    expect(driver.outcomes).toEqual([{ action: "close", comments: [] }]);
  });
});

describe("after a step", () => {
  test.for([
    ["y", "continue"],
    ["u", "undo"],
    [KEYS.escape, "close"],
  ])("%j submits the action %s exactly once", async ([key, action]) => {
    const driver = await openDiff({ afterStep: 2 });
    expect(driver.screen()).toContain("Step 2: Keep sessions");
    await driver.press(key, "y");
    expect(driver.outcomes).toMatchObject([{ action, comments: [] }]);
  });

  test("without comments, n prompts for a message and ignores an empty one", async () => {
    const driver = await openDiff({ afterStep: 2 });
    await driver.press("n", KEYS.enter, "n", ..."Redo it", KEYS.enter);
    expect(driver.outcomes).toEqual([{ action: "send", comments: [], words: "Redo it" }]);
  });

  test.for(["you forgot", "undo that", "no", "yes"])("typing %j submits no outcome", async (words) => {
    const driver = await openDiff({
      afterStep: 2,
      comments: [{ path: "a", line: 0, side: "new", quote: "", text: "b" }],
    });
    await driver.wait(TYPING_IDLE_MILLISECONDS);
    await driver.type([...words, KEYS.enter], 80);
    await driver.wait(TYPING_IDLE_MILLISECONDS);
    expect(driver.outcomes).toEqual([]);
  });

  test("a key during the input delay, a paste, Enter and an extra Esc submit no outcome", async () => {
    const driver = await openDiff({ afterStep: 2 });
    await driver.type("y", 300);
    await driver.press(encodePaste("y"), KEYS.enter, "?", KEYS.escape);
    await driver.type([KEYS.escape], 300);
    expect(driver.outcomes).toEqual([]);
  });

  test("y has no effect unless the build is paused after a step", async () => {
    const driver = await openDiff();
    await driver.press("y");
    expect(driver.outcomes).toEqual([]);
  });
});

describe("rendering", () => {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: styles are escape sequences
  const STYLE = /\x1b\[[\d;]*m/g;

  test("changed words are highlighted in paired lines", async () => {
    const driver = await openDiff(
      createDiffOptions(createFileDiff("a.ts", "wait(30, now);\n", "// Why\nwait(45, now);\n")),
    );
    const marked = driver.frame().split("\x1b[7m").slice(1);
    expect(marked.map((text) => text.split("\x1b[27m")[0].replace(STYLE, ""))).toEqual(["30", "45"]);
    expect(pairChangedLines(["a = 1", "unrelated"], ["// new", "b", "a = 2"])).toEqual([[0, 2]]);
  });

  test("control characters, invisible characters and whitespace changes are visible", async () => {
    const screen = (await openDiff({ sections: [CONTROL_CHARACTER_SECTION] })).screen();
    for (const expected of [
      "run␛[8m␊‹U+202E›gnp.sh",
      "␛[2Jsafe␍rm",
      "admin‹U+200B›",
      "→   cc·main.c",
      "clean:··",
      "a.out␍",
    ])
      expect(screen).toContain(expected);
  });

  test("a file without hunks shows a one-line explanation", async () => {
    const screen = (await openDiff({ sections: [NO_HUNKS_SECTION] })).screen();
    expect(screen).toMatch(/logo.png.*\n +A binary file.*\n\n.*\n +Too large.*\n\n.*\n +Renamed from src\/store.ts/);
  });

  const unusualText = fc.string({
    unit: fc.constantFrom(..."ab (.\t\r\x1b\x9b\u202e\u0301界ำक्ि", "👩‍👩‍👧", "🇫🇮", "\x1b[8m", "\x1b]0;x\x07"),
    maxLength: 120,
    size: "max",
  });

  test("line wrapping keeps every character and never exceeds the width", () => {
    fc.assert(
      fc.property(unusualText, fc.integer({ min: 8, max: 60 }), (raw, width) => {
        const text = raw.replace(/\p{Cc}/gu, "");
        const rows = computeWrapRanges(text, width).map((range) => text.slice(...range));
        expect(rows.join("")).toBe(text);
        expect(Math.max(...rows.map(visibleWidth))).toBeLessThanOrEqual(width);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("no file name or content overflows the frame, is truncated, or emits a control sequence", async () => {
    const sizes = fc.constantFrom({ columns: 40, rows: 40 }, { columns: 61, rows: 30 }, { columns: 120, rows: 30 });
    await fc.assert(
      fc.asyncProperty(unusualText, unusualText, sizes, async (name, text, size) => {
        const driver = await openDiff(createDiffOptions(createFileDiff(`${name}.ts`, "", `${text}Z\n`)), size);
        await driver.press("G");
        const frame = driver.frame();
        expect(frame).not.toContain("\x1b[8m");
        const lines = frame.replace(STYLE, "").split("\n");
        expect(lines.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
        expect(lines.join("")).toContain("Z");
        expect(lines).toHaveLength(size.rows);
        expect(Math.max(...lines.map(visibleWidth))).toBeLessThanOrEqual(size.columns);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});
