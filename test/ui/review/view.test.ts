import { describe, expect, test, vi } from "vitest";
import { stripStyles } from "../../../src/ui/base/theme.ts";
import { DASHBOARD_KEYS } from "../../../src/ui/dashboard/keys.ts";
import { SCROLL_KEYS } from "../../../src/ui/pager/scroll-keys.ts";
import { Bookmark } from "../../../src/ui/review/bookmark.ts";
import { REVIEW_KEYS } from "../../../src/ui/review/keys.ts";
import { SeenBlockTracker } from "../../../src/ui/review/read-progress.ts";
import { ReviewDriver } from "../../../stories/review-driver.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import { theme } from "../../../stories/theme.ts";
import { KEYS } from "../../../stories/view-driver.ts";

const createPlanText = (count, change = (text) => text) =>
  change(
    `# Plan\n\n${Array.from({ length: count }, (_, index) => `${index + 1}. Change part-${index + 1}-x`).join("\n")}\n`,
  );

function openReview(session = buildSession().enter().submit(createPlanText(100)), options = {}) {
  const driver = new ReviewDriver(session, { size: { columns: 80, rows: 25 }, theme, ...options });
  const state = () => driver.view.store.getState();
  const lines = () => state().viewport.rows.map(({ text = "" }) => stripStyles(text));
  return Object.assign(driver, { session, state, lines, atCursor: () => lines()[state().viewport.cursor] });
}

const APPROVED = { type: "approved", by: "person", fresh: false, version: 1 };
const CLOSED = { type: "rejected", how: "closed", version: 1 };

describe("decisions", () => {
  test.each([
    ["y", ["y"], APPROVED],
    ["Enter", [KEYS.enter], APPROVED],
    ["y under the kitty protocol", ["\x1b[121u"], APPROVED],
    ["f twice", ["f", "f"], { ...APPROVED, fresh: true }],
    ["p", ["p"], { ...APPROVED, stepwise: true }],
    ["q", ["q"], CLOSED],
    ["Esc", [KEYS.escape], CLOSED],
    ["Ctrl+C", ["\x03"], CLOSED],
    ["n with no reason", ["n", KEYS.enter], { type: "rejected", how: "revise", version: 1 }],
    [
      "n with a reason that contains bound letters",
      ["n", ..."yes, q", KEYS.enter],
      { type: "rejected", how: "revise", reason: "yes, q", version: 1 },
    ],
  ])("%s", async (_name, keys, decision) => {
    const driver = openReview();
    await driver.press(...keys);
    expect(driver.decisions).toEqual([decision]);
  });

  test.each([
    ["a paste", ["\x1b[200~y\x1b[201~"]],
    ["a repeat", ["\x1b[121;1:2u"]],
    ["a release", ["\x1b[121;1:3u"]],
    ["a repeat of Enter in the reason box", ["n", "\x1b[13;1:2u"]],
    ["Ctrl+J", ["\n"]],
    ["f once", ["f"]],
    ["f, then y", ["f", "y"]],
    ["f, a scroll, then f", ["f", "j", "f"]],
    ["y on the help page", ["?", "y"]],
    ["Enter during a search", ["/", ..."part", KEYS.enter, KEYS.enter, KEYS.enter]],
    ["Enter during a search with no match", ["/", ..."zzz", KEYS.enter, KEYS.enter]],
    ["Esc that ends a search", ["/", ..."part", KEYS.enter, KEYS.escape]],
  ])("%s makes no decision", async (_name, keys) => {
    const driver = openReview();
    await driver.press(...keys);
    expect(driver.decisions).toEqual([]);
  });

  test.each([
    ["when stepwise approval is unavailable", createPlanText(3), false],
    ["for a plan without steps", "Just do it.", true],
  ])("p is not offered %s", async (_name, text, canApproveStepwise) => {
    const driver = openReview(buildSession().enter().submit(text), { canApproveStepwise });
    await driver.press("p");
    expect(driver.decisions).toEqual([]);
  });

  test("an edit creates a new version, which the approval references", async () => {
    const driver = openReview();
    driver.runExternalAction = () => ({
      text: `v${driver.session.submit(createPlanText(99), "editor").version.number}`,
      tone: "success",
    });
    await driver.press("e", "y");
    expect(driver.decisions).toEqual([{ ...APPROVED, version: 2 }]);
  });

  test("a draft reason is restored when the prompt reopens", async () => {
    const driver = openReview();
    await driver.press("n", ..."too", KEYS.escape, "j", "n", ..." long", KEYS.enter);
    expect(driver.decisions).toMatchObject([{ reason: "too long" }]);
  });

  test.each(["\n", "\x1b[13;2u", "\x1b\r"])(
    "the new-line key %j inserts a line break without submitting",
    async (key) => {
      const driver = openReview();
      await driver.press("n", ..."one", key, ..."two", KEYS.enter);
      expect(driver.decisions).toMatchObject([{ reason: "one\ntwo" }]);
    },
  );

  test.each(["\r", "\r\n", "\x1b[106;5u"])(
    "lines pasted with %j keep their line breaks without submitting",
    async (end) => {
      const driver = openReview();
      await driver.press("n", `\x1b[200~one${end}two\x1b[201~`, KEYS.enter);
      expect(driver.decisions).toMatchObject([{ reason: "one\ntwo" }]);
    },
  );
});

describe("the key guard", () => {
  test.each([
    [500, "opening", []],
    [500, "a text box", ["c", KEYS.escape]],
    [500, "the editor", ["e"]],
    [3000, "a letter with no binding", ["w"]],
    [3000, "Backspace", ["\x7f"]],
  ])("ignores approval for %i ms after %s", async (delayMilliseconds, _name, keys) => {
    for (const [milliseconds, decisions] of [
      [delayMilliseconds - 1, []],
      [delayMilliseconds, [APPROVED]],
    ]) {
      const driver = openReview();
      await driver.press(...keys);
      await driver.wait(milliseconds);
      await driver.type("y", 200);
      expect(driver.decisions).toEqual(decisions);
    }
  });

  test.each([..."ynpqcdefs/?[]", KEYS.enter, KEYS.escape, "\x07"])("ignores %j during the input delay", async (key) => {
    const driver = openReview(buildSession().enter().submit(createPlanText(100)).reject().submit(createPlanText(99)));
    const { mode, showChanges, viewport } = driver.state();
    await driver.type([key]);
    expect(driver.state()).toMatchObject({ mode, showChanges, warning: { text: expect.stringContaining("ignored") } });
    expect([driver.state().viewport.top, driver.decisions]).toEqual([viewport.top, []]);
  });

  test("accepts scroll keys without extending the input delay", async () => {
    const driver = openReview();
    await driver.wait(400);
    await driver.type("jj");
    expect(driver.lines()[0]).toBe("1. Change part-1-x");
    await driver.wait(100);
    await driver.type("y", 200);
    expect(driver.decisions).toEqual([APPROVED]);
  });

  test.each([
    ["a slow sentence whose pauses fall on scroll keys", "ok g y", 450],
    ["a key held down on a terminal that does not report repeats", KEYS.enter.repeat(60), 30],
  ])("makes no decision for %s", async (_name, keys, intervalMilliseconds) => {
    const driver = openReview();
    for (const key of keys) {
      await driver.type([key]);
      await driver.wait(intervalMilliseconds);
    }
    expect(driver.decisions).toEqual([]);
  });

  test.each([
    ...["you forgot the docs", "yes, but", "step 3 is wrong", "explain", "dynamic", "ffmpeg"].map((text) => [
      text,
      199,
    ]),
    ["f".repeat(20), 30],
  ])("detects %j as typing, although it starts with a bound key", async (text, intervalMilliseconds) => {
    const driver = openReview();
    driver.runExternalAction = vi.fn();
    await driver.wait(5000);
    await driver.type(text, intervalMilliseconds);
    await driver.wait(5000);
    expect(driver.decisions).toEqual([]);
    expect(driver.runExternalAction).not.toHaveBeenCalled();
  });

  test("ignores auto-repeat of the Enter that closed a text box, even after a long repeat delay", async () => {
    const driver = openReview();
    await driver.press("c", "x", KEYS.enter);
    await driver.wait(660);
    await driver.type(KEYS.enter.repeat(30), 40);
    await driver.wait(5000);
    expect(driver.decisions).toEqual([]);
  });

  test.each([
    ["y", [APPROVED]],
    ["s", []],
  ])("treats %s followed immediately by Enter as a single key", async (key, decisions) => {
    const driver = openReview();
    await driver.wait(5000);
    await driver.type([key, KEYS.enter], 100);
    await driver.wait(5000);
    expect(driver.decisions).toEqual(decisions);
  });

  test("lets Esc cancel a pending approval", async () => {
    const driver = openReview();
    await driver.wait(5000);
    await driver.type(["y", KEYS.escape], 150);
    expect(driver.decisions).toEqual([CLOSED]);
  });

  test("discards a pending approval when the review closes", async () => {
    const driver = openReview();
    await driver.wait(5000);
    await driver.type("y");
    driver.view.dispose();
    await driver.wait(5000);
    expect(driver.decisions).toEqual([]);
  });

  test.each(["yes\r", "quite"])("treats the burst %j as an unbracketed paste", async (burst) => {
    const driver = openReview();
    await driver.wait(5000);
    for (const key of burst) driver.view.handleKey(key);
    await driver.wait(5000);
    expect(driver.decisions).toEqual([]);
  });
});

describe("the cursor", () => {
  test("keeps its row as the view scrolls, and moves within the viewport at either end", async () => {
    const driver = openReview(buildSession().enter().submit(createPlanText(20)));
    await driver.press("j", "j");
    expect([driver.state().viewport.cursor, driver.atCursor()]).toEqual([0, "1. Change part-1-x"]);
    await driver.press("j", "j", "j");
    expect([driver.state().viewport.cursor, driver.atCursor()]).toEqual([3, "4. Change part-4-x"]);
    await driver.press(..."kkkkkk");
    expect([driver.state().viewport.cursor, driver.atCursor()]).toEqual([0, "Plan"]);
  });

  test("moves between blocks with Tab, scrolling at the edge of the viewport", async () => {
    const driver = openReview();
    await driver.press(...Array(30).fill(KEYS.tab));
    expect([driver.atCursor(), driver.lines().at(-1)]).toEqual(["30. Change part-30-x", "30. Change part-30-x"]);
    await driver.press(KEYS.shiftTab);
    expect(driver.atCursor()).toBe("29. Change part-29-x");
  });

  test("visits each match in order and wraps around", async () => {
    const driver = openReview(
      buildSession()
        .enter()
        .submit(createPlanText(100, (text) => text.replace("part-70-x", "`part-7-X` again"))),
    );
    const visits = [];
    await driver.press("/", ..."change part-7-x");
    for (let visit = 0; visit < 3; visit++) {
      await driver.press(KEYS.enter);
      visits.push(Number.parseInt(driver.atCursor(), 10));
    }
    expect(visits).toEqual([7, 70, 7]);
  });

  test("a resize keeps the same text in view", async () => {
    const driver = openReview(
      buildSession()
        .enter()
        .submit(createPlanText(100, (text) => text.replaceAll("-x", "-x and then a good many more words"))),
    );
    await driver.press(" ", " ");
    const [first] = driver.lines()[0].split(" ");
    for (const size of [
      { columns: 40, rows: 12 },
      { columns: 200, rows: 50 },
    ]) {
      driver.view.setRenderContext({ size, theme });
      expect(driver.lines()[0].split(" ")[0]).toBe(first);
    }
  });
});

test("a comment is added, edited and removed at the cursor", async () => {
  const driver = openReview();
  await driver.press(KEYS.tab, KEYS.tab, "c", ..."no", KEYS.enter);
  expect(driver.session.version.comments).toEqual([{ line: 4, passage: "2. Change part-2-x", text: "no" }]);
  await driver.press("c", "t", KEYS.enter);
  expect(driver.lines()[4]).toBe("  ✎ not");
  await driver.press("c", "\x15", KEYS.enter);
  expect(driver.session.version.comments).toEqual([]);
});

test("a draft comment is restored only for its own block", async () => {
  const driver = openReview();
  await driver.press(KEYS.tab, "c", ..."too", KEYS.escape, KEYS.tab, "c", ..."no", KEYS.enter);
  await driver.press(KEYS.shiftTab, "c", ..." long", KEYS.enter);
  expect(driver.session.version.comments.map(({ text }) => text)).toEqual(["too long", "no"]);
});

test("isBusy is true exactly while a text box is open", async () => {
  const driver = openReview();
  await driver.press("n");
  expect(driver.view.isBusy).toBe(true);
  await driver.press(KEYS.escape);
  expect(driver.view.isBusy).toBe(false);
});

test("N goes to the previous match, and wraps from the first to the last", async () => {
  const driver = openReview(buildSession().enter().submit(createPlanText(30)));
  await driver.press("/", ..."part-2", KEYS.enter, KEYS.enter, "N");
  expect(driver.atCursor()).toBe("2. Change part-2-x");
  await driver.press("N");
  expect(driver.atCursor()).toBe("29. Change part-29-x");
});

test("a scroll that ends a search warns that Enter approves", async () => {
  const driver = openReview();
  await driver.press("/", ..."part", KEYS.enter, KEYS.down);
  expect(driver.state().note.text).toContain("Enter now approves");
});

test.each([
  ["review", REVIEW_KEYS],
  ["dashboard", [...SCROLL_KEYS, ...DASHBOARD_KEYS]],
])("no key of the %s has two bindings", (_name, bindings) => {
  const keys = bindings.flatMap((binding) => binding.keys);
  expect(keys.filter((key, index) => keys.indexOf(key) !== index)).toEqual([]);
});

test("a revision opens at its first change, ] cycles through the others, and d keeps the cursor position", async () => {
  const revised = createPlanText(100, (text) =>
    text.replace("part-50-x", "part-50-y").replace("part-90-x", "part-90-y"),
  );
  const driver = openReview(buildSession().enter().submit(createPlanText(100)).reject().submit(revised));
  expect(driver.atCursor()).toBe("50. Change part-50-x");
  await driver.press("]", "]", "[");
  expect(driver.atCursor()).toBe("90. Change part-90-x");
  await driver.press("d");
  expect(driver.atCursor()).toBe("90. Change part-90-y");
});

describe("the unseen percentage", () => {
  const scrollToEnd = (driver) => driver.press(..."     ");
  const revision = createPlanText(100).replace("part-50-x", "part-50-y").replace("part-90-x", "part-90-y");

  test("counts rows as unseen if a burst of keys skipped their frame", async () => {
    const driver = openReview();
    expect(driver.state().unseenPercent).toBe(83);
    for (const key of "     ") driver.view.handleKey(key);
    expect(driver.state().unseenPercent).toBe(63);
    await driver.press("g");
    await scrollToEnd(driver);
    expect(driver.state().unseenPercent).toBe(0);
  });

  test("keeps blocks seen before an edit", async () => {
    const driver = openReview();
    await scrollToEnd(driver);
    driver.session.submit(revision, "editor");
    expect(driver.state().unseenPercent).toBe(2);
  });

  test("keeps blocks seen in an earlier review of the same plan only", async () => {
    const seenBlockTracker = new SeenBlockTracker();
    const first = openReview(undefined, { seenBlockTracker });
    await scrollToEnd(first);
    first.view.dispose();
    expect(openReview(first.session.reject().submit(revision), { seenBlockTracker }).state().unseenPercent).toBe(2);
    const another = first.session.add({ type: "left" }).enter().submit(createPlanText(100));
    expect(openReview(another, { seenBlockTracker }).state().unseenPercent).toBe(83);
  });
});

test("a reason that is truncated in its panel is shown in full above the plan", async () => {
  const reason = Array.from({ length: 30 }, (_, line) => `**point** ${line}`);
  const driver = openReview(
    buildSession().enter().submit(createPlanText(100)).reject(reason.join("\n")).submit(createPlanText(99)),
  );
  expect(driver.state().conversation.entries.isTruncated).toBe(true);
  await driver.press("g");
  const read = driver.lines();
  for (const key of "  ") {
    await driver.press(key);
    read.push(...driver.lines());
  }
  expect(reason.filter((point) => !read.some((line) => line.endsWith(point)))).toEqual([]);
});

test("a fully replaced table cell is highlighted, and adjacent cells are not", () => {
  const createTable = (cell) => `| Key | Text |\n|---|---|\n| the title of the mail page | ${cell} |\n`;
  const driver = openReview(buildSession().enter().submit(createTable("old")).reject().submit(createTable("new")));
  const added = driver.state().viewport.rows.find(({ change }) => change === "added");
  expect(stripStyles(added.text.slice(added.text.indexOf("\x1b[7m"))).trim()).toBe("new");
});

describe("questions", () => {
  /** Asks a question at the cursor, adds the model's `answer`, and reopens the review. */
  async function askAndReopen(session, keys, answer) {
    const bookmark = new Bookmark();
    const before = openReview(session, { bookmark });
    await before.press(...keys);
    const position = { lines: before.lines(), cursor: before.atCursor() };
    await before.press("a", ..."why?", KEYS.enter);
    const [asked] = before.decisions;
    return { asked, position, after: openReview(session.add(asked).reply(answer), { bookmark }) };
  }

  test("an empty question is not sent", async () => {
    const driver = openReview();
    await driver.press("a", KEYS.enter);
    expect(driver.decisions).toEqual([]);
  });

  test("the review reopens at the same position, with the answer under the question", async () => {
    const session = buildSession().enter().submit(createPlanText(100));
    const { asked, position, after } = await askAndReopen(session, [" ", " ", KEYS.tab, KEYS.tab], "Because.");
    expect(position.cursor).toContain(asked.question.passage);
    expect([after.lines()[0], after.atCursor()]).toEqual([position.lines[0], position.cursor]);
    expect(after.lines().join("\n")).toMatch(new RegExp(`${asked.question.passage}\n +\\? why\\?\n +↳ Because\\.`));
  });

  test("an answer taller than the viewport opens at its first row, below an earlier answer", async () => {
    const createLongText = (word) => Array.from({ length: 40 }, (_, line) => `${word}-${line}`).join("\n");
    const session = buildSession()
      .enter()
      .submit(createPlanText(100))
      .ask("Plan", "first?")
      .reply(createLongText("old"));
    const { after } = await askAndReopen(session, [], createLongText("new"));
    expect(after.lines().slice(0, 2).join()).toMatch(/why\?.*new-0/);
  });

  test("a question can quote a block that the revision removed", async () => {
    const shorter = createPlanText(3, (text) => text.replace("2. Change part-2-x\n", ""));
    const { asked, after } = await askAndReopen(
      buildSession().enter().submit(createPlanText(3)).reject().submit(shorter),
      [],
      "Moot.",
    );
    expect(asked.question.passage).toContain("part-2-x");
    expect(after.lines().join("\n")).toMatch(/part-1-x.*Moot.*part-2-x/s);
  });
});

test("two adjacent changed steps are two changes", () => {
  const revised = createPlanText(5, (text) => text.replace(/part-[23]-x/g, "$& first"));
  const driver = openReview(buildSession().enter().submit(createPlanText(5)).reject().submit(revised));
  expect(driver.state().content.analysis.changeCount).toBe(2);
});

test("an answer is rendered as Markdown", () => {
  const session = buildSession()
    .enter()
    .submit(createPlanText(2))
    .ask("part-1", "Why?")
    .reply("See **this** `file`:\n\n- first");
  expect(openReview(session).lines().join("\n")).toMatch(/↳ See this file:\s+• first/);
});
