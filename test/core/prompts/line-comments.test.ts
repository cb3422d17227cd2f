import { expect, test } from "vitest";
import { formatLineComments } from "../../../src/core/prompts/changes.ts";

test("a diff comment quotes its line in a code span, even if the line contains backticks", () => {
  const comment = { path: "CHANGES.rst", line: 3, side: "new", quote: "- Add ``leeway``", text: "Why?" };
  expect(formatLineComments([comment], undefined)).toContain("> ``` - Add ``leeway`` ```\n");
});
