import { stripVTControlCharacters } from "node:util";
import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { renderToString } from "ink";
import { expect, test } from "vitest";
import { ApprovalOverlay } from "../../src/ui/ApprovalOverlay.tsx";
import { PLAIN_THEME, stripStyles } from "../../src/ui/base/theme.ts";
import { renderInlineMarkdown } from "../../src/ui/markdown/inline.ts";
import { ReviewDriver } from "../../stories/review-driver.ts";
import { buildRevisedSession } from "../../stories/samples.ts";
import { buildSession } from "../../stories/session-builder.ts";
import { theme } from "../../stories/theme.ts";
import { KEYS } from "../../stories/view-driver.ts";

// Each W is replaced with a unique word, so that a duplicate cannot hide a missing word.
const INLINE = [
  "W",
  "W",
  "**W**",
  "_W_",
  "`W`",
  "~~W~~",
  '[W](W "W")',
  "![W](W)",
  "[W][W]",
  "<W a=W>",
  "<!-- W -->",
  "&W;",
  ":W:",
  "http://W/W",
  "W@W.com",
  "\\",
  "`",
  "*",
  "|",
  "\t",
  "日本語のとても長い文章です",
  "👩‍👩‍👧",
  "⚠️",
  "क्षत्रिय",
  "น้ำใจ",
  "e\u0301",
  "\x1b[8m",
  "\r",
  "\u202e",
  "x".repeat(70),
];
const inline = fc.array(fc.constantFrom(...INLINE), { minLength: 1, maxLength: 9 }).map((parts) => parts.join(" "));
const PREFIXES = [
  "",
  "",
  "",
  "# ",
  "### ",
  "- ",
  "12. ",
  "- [ ] ",
  "   - ",
  "> ",
  "> - ",
  "    ",
  "\t",
  "[W]: ",
  "```",
  "<div>",
];
const block = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(fc.constantFrom(...PREFIXES), inline).map((parts) => parts.join("")) },
  { weight: 3, arbitrary: fc.constantFrom("", "", "---", "===", "```", "~~~ W", "[same]: W 'W'", "-", ">") },
  {
    weight: 1,
    arbitrary: fc
      .tuple(
        fc.integer({ min: 1, max: 5 }),
        fc.array(fc.array(inline, { minLength: 1, maxLength: 5 }), { maxLength: 3 }),
      )
      .map(([columns, rows]) =>
        [
          "",
          `|${"W|".repeat(columns)}`,
          `|${"-|".repeat(columns)}`,
          ...rows.map((cells) => `| ${cells.join(" | ")} |`),
        ].join("\n"),
      ),
  },
);
const markdown = fc.array(block, { minLength: 1, maxLength: 10 }).map((blocks) => {
  let wordCount = 0;
  return `W\n\n${blocks.join("\n")}`.replaceAll("W", () => `w${wordCount++}q`);
});

/** Returns every frame rendered while paging from the top to the end. */
function renderAllPages(session, size) {
  const { view } = new ReviewDriver(session, { size, theme });
  const frames = [];
  view.handleKey("g");
  for (let last = false; !last; view.handleKey(" ")) {
    frames.push(renderToString(<ApprovalOverlay store={view.store} />, size));
    last = ["all", "end"].includes(view.store.getState().viewport.scrollIndicator);
  }
  return frames;
}

test("for any Markdown at any width from 40 up, alone or as a revision, no line is too wide and no word is missing", async () => {
  const property = fc.property(
    markdown,
    fc.option(markdown, { freq: 2 }),
    fc.integer({ min: 40, max: 130 }),
    (text, earlier, columns) => {
      const session = buildSession().enter();
      if (earlier) session.submit(earlier).reject();
      const lines = renderAllPages(session.submit(text), { columns, rows: 24 }).flatMap((frame) => frame.split("\n"));
      expect(lines.filter((line) => visibleWidth(line) > columns)).toEqual([]);
      expect(stripStyles(lines.join("")).match(/[\p{Cc}\u202e]/gu)).toBeNull();
      expect(lines.join("")).not.toContain("\x1b[8m");

      // Long words wrap across lines, so remove the margins and concatenate the lines before searching.
      const body = lines.map((line) => stripVTControlCharacters(line));
      const screen = body.join("").replace(/[\s│↳┃❯○✓+-]/g, "");
      expect(text.match(/w\d+q/g).filter((word) => !screen.includes(word))).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 200 });
});

test.each([
  { columns: 1, rows: 1 },
  { columns: 12, rows: 4 },
  { columns: 300, rows: 2 },
])("a terminal of $columns x $rows renders without an error and still accepts keys", async (size) => {
  const driver = new ReviewDriver(buildRevisedSession(), { size, theme });
  await driver.press(..."G]?jqc…", KEYS.enter);
  renderToString(<ApprovalOverlay store={driver.view.store} />, size);
  await driver.wait(3000);
  await driver.press("y");
  expect(driver.decisions).toMatchObject([{ type: "approved" }]);
});

test.each([
  "src/*.ts and lib/*.js",
  "**/dist and src/**/*.ts",
  "__init__.py",
  "2*1024*1024 bytes in build*cache*",
  "a<b> &amp; :smile:",
  '[text](https://example.com/_a_/b "title") *',
  "1. not a list *",
  "me@example.com and www.example.com *",
])("%s renders verbatim", (text) => {
  expect(stripStyles(renderInlineMarkdown(text, PLAIN_THEME))).toBe(text);
});

test("emphasis and code are styled, and strikethrough remains identifiable without styles", () => {
  expect(renderInlineMarkdown("**a** *b* `c`", PLAIN_THEME)).toBe("\x1b[1ma\x1b[22m \x1b[3m*b*\x1b[23m c");
  expect(stripStyles(renderInlineMarkdown("~~drop it~~", PLAIN_THEME))).toBe("~drop it~");
});
