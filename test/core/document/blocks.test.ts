import * as fc from "fast-check";
import { lexer } from "marked";
import { expect, test } from "vitest";
import { parseBlocks } from "../../../src/core/document/blocks.ts";
import {
  findPlanEncodingError,
  findPlanTextError,
  MAX_PLAN_BYTES,
  PlanDocument,
  summarizeMarkdown,
} from "../../../src/core/document/document.ts";

import { isPathologicalMarkdown } from "../../../src/core/document/pathological-input.ts";

test("parseBlocks returns a flat list with nesting depths", () => {
  const plan =
    "# Title\n\n9. [x] Done\n\n   More\n   - Nested\n10. Next\n\n> Quoted\n\n```sh\nls\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n---\n";
  expect(parseBlocks(plan)).toMatchObject([
    { kind: "heading", level: 1, text: "Title" },
    { kind: "item", marker: "9.", checkbox: "x", text: "Done", depth: 0 },
    { kind: "paragraph", text: "More", depth: 1, indent: 3, hasBlankLineBefore: true },
    { kind: "item", marker: "-", text: "Nested", depth: 1, hasBlankLineBefore: false },
    { kind: "item", marker: "10.", text: "Next", depth: 0 },
    { kind: "paragraph", text: "Quoted", quoteDepth: 1 },
    { kind: "code", info: "sh", text: "ls" },
    { kind: "row", row: 0, text: "a | b" },
    { kind: "row", row: 1, text: "1 | 2" },
    { kind: "rule" },
  ]);
});

test.each([
  ["a repeated link definition", "[a]: first\n[a]: second", "second"],

  ["an HTML comment", "<!-- secret -->", "secret"],
])("%s is preserved as a verbatim block", (_name, markdown, word) => {
  expect(parseBlocks(markdown).at(-1)).toMatchObject({ kind: "verbatim", text: expect.stringContaining(word) });
});

test("no-break spaces and trailing spaces do not affect the blocks", () => {
  const plan = "# Title\n\n1. First\n   line\n2. Second\n";
  expect(parseBlocks(plan.replaceAll(" ", "\u00a0"))).toEqual(parseBlocks(plan));
  expect(parseBlocks(plan.replace(/(?<=\S)$/gm, "  "))).toEqual(parseBlocks(plan));
});

test("a long code block is not parsed as Markdown after it is split into chunks", () => {
  const blocks = parseBlocks(`\`\`\`\n${"# a comment\n\n- not a list\n".repeat(300)}\`\`\`\n`);
  expect(new Set(blocks.map(({ kind }) => kind))).toEqual(new Set(["code"]));
});

test("excess cells and pipes in code spans are preserved in a table row", () => {
  const [{ table }] = parseBlocks("| a | b |\n|---|---|\n| `x | y` | 2 | extra |\n| c \\| d |");
  expect(table).toEqual([["a", "b"], ["`x | y`", "2 | extra"], ["c | d"]]);
});

test.each([
  ["tabs", "- a\n\t1. b\n\t2. c\n\t\t```\n\t\tx\n\t\t```\n- d", [0, 1, 1, 2, 0]],
  ["too few spaces under a long number", "10. a\n   - b\n\n   c\n11. d", [0, 1, 1, 0]],
])("content indented with %s is nested", (_name, plan, depths) => {
  expect(parseBlocks(plan).map(({ depth }) => depth)).toEqual(depths);
});

test("all words are preserved in order for any Markdown markers", () => {
  const markers = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "  ",
    "\t",
    "> ",
    "- ",
    "1. ",
    "22. ",
    "# ",
    "```\n",
    "|",
    "\n|-|\n",
    "---",
    "===",
  ];
  const fragment = fc.constantFrom(...markers, "<!--", "-->", "<p>", "[x]: ", "[ ] ", "A", "B", "C");
  const extractWords = (text) => text.replace(/[^A-C]/g, "");
  const assertWordsPreserved = (fragments) => {
    const texts = parseBlocks(fragments.join("")).map(({ info = "", text }) => info + text);
    expect(extractWords(texts.join(""))).toBe(extractWords(fragments.join("")));
  };
  fc.assert(fc.property(fc.array(fragment, { maxLength: 40, size: "max" }), assertWordsPreserved), {
    seed: 5,
    numRuns: 500,
  });
});

test("each block has its start line", () => {
  const plan =
    "---\na: 1\n---\n\n# T\n\n1. One\n   more\n\n   ```\n   x\n   ```\n   - Two\n\nText\n| a |\n|---|\n| 1 |\n\n> Quote";
  expect(parseBlocks(plan).map(({ line }) => line)).toEqual([1, 5, 7, 10, 13, 15, 16, 18, 20]);
  expect(parseBlocks(plan.replaceAll("\n", "\r\n"))).toEqual(parseBlocks(plan));
});

test("each chunk of a long block has its start line", () => {
  const code = Array.from({ length: 130 }, (_, index) => `line ${index + 2}`).join("\n");
  expect(parseBlocks(`\`\`\`\n${code}\n\`\`\``).map(({ line, text }) => [line, text.split("\n")[0]])).toEqual([
    [1, "line 2"],
    [62, "line 62"],
    [122, "line 122"],
  ]);
});

test.each([
  ["---\n# a comment\nowner: me\n---\nText", ["front-matter", "paragraph"]],
  ["---\n# Title\n\n1. Add\n\n---", ["rule", "heading", "item", "rule"]],
  ["---\nowner: me\n\nText", ["rule", "paragraph", "paragraph"]],
])("%j parses to the block kinds %j", (plan, kinds) => {
  expect(parseBlocks(plan).map(({ kind }) => kind)).toEqual(kinds);
});

test("the structure of well-formed Markdown matches marked's", () => {
  const indentLines = (text, margin) => text.replace(/\n(?=.)/g, `\n${margin}`);
  const leaf = fc.constantFrom(
    "a",
    "a\nb",
    "## a",
    "a\n===",
    "```js\n- a\n\n  b\n```",
    "~~~\n```\n~~~",
    "***",
    "a|b\n-|-\n1|2",
  );
  const { blocks } = fc.letrec((tie) => ({
    blocks: fc
      .array(fc.oneof({ maxDepth: 4 }, leaf, tie("item"), tie("quote")), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join("\n\n")),
    item: fc
      .tuple(fc.constantFrom("- ", "1. ", "10) "), tie("blocks"))
      .map(([marker, inner]) => marker + indentLines(`a\n\n${inner}`, " ".repeat(marker.length))),
    quote: tie("blocks").map((inner) => inner.replace(/^/gm, "> ")),
  }));
  const flattenTokens = (tokens, depth, quoteDepth) =>
    tokens.flatMap(({ type, text, tokens: inner, items, header, rows }) => {
      if (type === "space") return [];
      if (type === "blockquote") return flattenTokens(inner, depth, quoteDepth + 1);
      if (type === "list")
        return items.flatMap((item) => [
          ["item", "a", depth, quoteDepth],
          ...flattenTokens(item.tokens.slice(1), depth + 1, quoteDepth),
        ]);
      if (type === "table")
        return [header, ...rows].map((cells) => ["row", cells.map((cell) => cell.text).join(" | "), depth, quoteDepth]);
      return [[{ hr: "rule", text: "paragraph" }[type] ?? type, text ?? "", depth, quoteDepth]];
    });
  const assertMatchesMarked = (markdown) => {
    const actual = parseBlocks(markdown).map(({ kind, text, depth, quoteDepth }) => [kind, text, depth, quoteDepth]);
    expect(actual).toEqual(flattenTokens(lexer(markdown), 0, 0));
  };
  fc.assert(fc.property(blocks, assertMatchesMarked), { seed: 4, numRuns: 300 });
});

test.each([
  ["one huge line", "word "],
  ["one huge word", "😀x"],
  ["deeply nested block quotes", ">>>>>>>>>>>>>>>>>>>>a"],
  ["deep lists", "- - - - - - - - - - - - - - - - - - a "],
  ["quoted headings with lines between them", "> ---\nb\n"],
  ["unterminated comments", "<!-- a\n"],
  ["unterminated fences", "- ````\n"],
  ["a long whitespace run", `a${" ".repeat(100_000)}`],
  ["a huge table", "| a | b |\n|---|---|\n"],
  ["a wide table", `${"|a".repeat(2000)}\n${"|-".repeat(2000)}\n${"a\n".repeat(7000)}\n`],
  ["lazy continuation lines", `- a\n${"|b\n".repeat(7000)}\n`],
])("%s at the size limit is split into bounded blocks without losing text", (_name, fragment) => {
  const markdown = fragment.repeat(Math.floor(MAX_PLAN_BYTES / fragment.length));
  const texts = parseBlocks(markdown).map(({ text }) => text);
  expect(texts.every((text) => text.length <= 3000 && text.isWellFormed())).toBe(true);
  const extractWords = (text) => text.replace(/[\s>|`-]/g, "");
  expect(extractWords(texts.join("")) === extractWords(markdown)).toBe(true);
});

test.each([
  ["Intro\n\n# The **real** `title`", "The real title"],
  ["## Goal\n\nText", "Goal"],
  ["Just do it.", "Just do it."],
  ["---", "Plan"],
  ["---\n# a comment\ntitle: Other\n---\n# Real", "Real"],
  [`---\nnotes:\n${"  - a note\n".repeat(400)}---\n# Real`, "Real"],
  ["---\nname: Given\n---\n## Goal", "Given"],
  ["---\nowner: me\nbroken: *alias\n---\n<objective>\nDo it\n</objective>", "Do it"],
])("the title of %j is %s", (text, title) => {
  expect(new PlanDocument(text).title).toBe(title);
});

test("findPlanTextError rejects oversized and blank text", () => {
  expect(findPlanTextError("a".repeat(MAX_PLAN_BYTES))).toBeUndefined();
  expect(findPlanTextError("é".repeat(MAX_PLAN_BYTES / 2 + 1))).toBe("is over 1 MiB");
  expect(findPlanTextError(" \n\t\u200b\ufeff")).toBe("is blank");
});

test("summarizeMarkdown strips emphasis but preserves asterisks in code spans", () => {
  expect(summarizeMarkdown("**Delete** `dist/**`, and allow `2**10`", 80)).toBe("Delete dist/**, and allow 2**10");
});

test.each([
  [String.raw`# Title\n\n1. Add "a"\n2. Wire`, "line breaks"],
  [String.raw`1. Add\r\n2. Wire`, "line breaks"],
  [String.raw`# Title\n\nRun:\n\n${"```"}sh verify\nnpm test\n${"```"}`, "line breaks"],
  [`# Title\n${String.raw`\n## Steps\n\n1. Add\n2. Wire`}`, "line breaks"],
  ["```markdown\n# Title\n\n```sh verify\nnpm test\n```\n```\n", "fence"],
  ["```\n# Title\n1. Add\n```", "fence"],
  ["````\n# Title\n```\nls\n```\n````", "fence"],
])("%j has an encoding error", (text, cause) => {
  expect(findPlanEncodingError(text)).toContain(cause);
});

test.each([
  "Split on `\\n\\n`, and join with `\\n- `.",
  String.raw`Split paragraphs on \n\n instead of \n.`,
  String.raw`Write "a\n\nb" to C:\new\notes`,
  `# Title\n\n1. Split on ${String.raw`\n\n`}\n2. Wire`,
  "```\nbefore\n```\n\n1. Change it\n\n```\nafter\n```",
  "```sh verify\nnpm test\n```",
])("%j has no encoding error", (text) => {
  expect(findPlanEncodingError(text)).toBeUndefined();
});

test.each([
  ["```sh verify\n# why \\\nnpm test\n\n  npm run lint\n```", ["npm test", "npm run lint"]],
  ["1. Add\n\n   ```sh verify\n   a\n   ```\n\n~~~sh verify\na\nb\n~~~", ["a", "a", "b"]],
  ["```sh verify\nnpm test \\\n  -- a\n```", ["npm test \\\n  -- a"]],
  [`\`\`\`sh verify\necho${" a".repeat(2000)}\n\`\`\``, [`echo${" a".repeat(2000)}`]],
  ["## Verification\n`npm test`\n```sh\na\n```\n```bash verify\nb\n```\n```sh verify-not\nc\n```", ["b"]],
  ["> ```sh verify\n> a\n> ```", []],
  ["<!--\n\n```sh verify\na\n```\n\n-->", []],
  ["```markdown\n```sh verify\na\n```\n\n```sh verify\nb\n```\n```", []],
])("checks are extracted from verify blocks (case %#)", (plan, checks) => {
  expect(new PlanDocument(plan).checks).toEqual(checks);
});

test("isPathologicalMarkdown accepts a long plan and detects extreme nesting and lengths", () => {
  expect(isPathologicalMarkdown("# Title\n\n1. Add\n   - a | b\n".repeat(300))).toBe(false);
  expect([">".repeat(50), "|a".repeat(40), "a\n".repeat(300), "a".repeat(7000)].every(isPathologicalMarkdown)).toBe(
    true,
  );
});
