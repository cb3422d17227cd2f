import { expect, test } from "vitest";
import { parseBlocks } from "../../../src/core/document/blocks.ts";
import { italic, PLAIN_THEME, stripStyles } from "../../../src/ui/base/theme.ts";
import { BlockRenderer } from "../../../src/ui/markdown/block-renderer.ts";
import { renderInlineMarkdown } from "../../../src/ui/markdown/inline.ts";

const renderPlainText = (markdown) => stripStyles(renderInlineMarkdown(markdown, PLAIN_THEME));

test.each([
  String.raw`^\d+\.\d+$ and \(a\|b\)\*`,
  String.raw`$\{a\} \, b_{i} + c_{j} \\ d^*_k$`,
  String.raw`C:\_old\.cache\_new_\ and \\server\share`,
  "__init__, __main__ and pkg/__pycache__/",
  ".*foo.*, ^a*$ or [a-z]*[0-9]*",
  "(a+b)*(c+d)*e, 2**10 and 3**4",
  "*.test.* and *args, **kwargs",
  "~/a and b~, ~5 to ~10",
  "/_next_/ and _private.x_y",
  "![a.png](a.png) and [a](b)",
  "*_test.go and build/*, **.js and dist/**",
  "find . -name '*cache*' -o -name *tmp* -o -name '**old**'",
  "_id to id_, LIKE '_abc_', __init and main__",
  "*args and a char*, (a *b) + (c* d)",
  "run \\`id\\`, or a ` alone",
])("%s keeps every character, including next to emphasis", (text) => {
  expect(renderPlainText(text)).toBe(text);
  expect(renderPlainText(`**Note:** ${text}`)).toBe(`Note: ${text}`);
});

test.each([
  ["**a**/**b**, **.env** and **c**-based", "a/b, .env and c-based"],
  ["**a *b* `c*`** and ***d***", "a *b* c* and d"],
  ["``a`b`` and ~~c~~", "a`b and ~c~"],
  ["先**重要**です", "先重要です"],
  ["`C:\\dir\\` and `a_b`", "C:\\dir\\ and a_b"],
  ["[src/a.ts](src/a.ts) and [`b.ts`](b.ts)", "src/a.ts and b.ts"],
  ["`[a](a)`", "[a](a)"],
])("%s renders as %s", (markdown, text) => {
  expect(renderPlainText(markdown)).toBe(text);
});

test("italics are styled, and keep their delimiters", () => {
  expect(renderInlineMarkdown("do _not_ (*ever*)", PLAIN_THEME)).toBe(`do ${italic("_not_")} (${italic("*ever*")})`);
});

test("a formula between $$ lines is parsed as one verbatim block", () => {
  const formula = "$$\na\n- b\n+ c\n$$";
  expect(parseBlocks(`The sum:\n${formula}\n- next`)).toMatchObject([
    { kind: "paragraph" },
    { kind: "verbatim", text: formula },
    { kind: "item", text: "next" },
  ]);
});

test("front matter renders verbatim under a caption", () => {
  const [block] = parseBlocks("---\n# note\ntags:\n  - *a*\n---\n");
  const renderer = new BlockRenderer(PLAIN_THEME, 40);
  expect(renderer.layOutBlock(block, renderer.styleBlock(block)).map(stripStyles)).toEqual([
    "╭ front matter",
    "│ # note",
    "│ tags:",
    "│   - *a*",
  ]);
});

test("a task item renders with its original checkbox character", () => {
  const renderer = new BlockRenderer(PLAIN_THEME, 40);
  const lines = parseBlocks("- [~] Add\n1. [x] Wire").flatMap((block) =>
    renderer.layOutBlock(block, renderer.styleBlock(block)),
  );
  expect(lines.map(stripStyles)).toEqual(["[~] Add", "1. [x] Wire"]);
});
