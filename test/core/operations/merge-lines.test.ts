import * as fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../../src/core/operations/merge-lines.ts";

const toText = (lines) => lines.replaceAll("|", "\n");

test.each([
  ["the next line changed", "a|B|mine|", "a|B|c|", "a|b|c|", "a|b|mine|"],
  ["a line added just before", "a|mine|B|c|", "a|B|c|", "a|b|c|", "a|mine|b|c|"],
  ["a line added just after an addition", "a|new|mine|c|", "a|new|c|", "a|c|", "a|mine|c|"],
  ["a line added after a final line without a newline", "B|mine", "B", "b", "b|mine"],
  ["the changed line indented", "a|if x:|  B|c|", "a|B|c|", "a|b|c|", undefined],
  ["a YAML key moved to another level", "a:|  b:|    k: 2|", "a:|  b:|  k: 2|", "a:|  b:|  k: 1|", undefined],
  ["the next line indented", "a|B|  c|", "a|B|c|", "a|b|c|", "a|b|  c|"],
  ["a space removed from a string", 'a|f("xy")|', 'a|f("x y")|', "a|", undefined],
  ["quotes changed around a variable", 'a|echo "$x"|', "a|echo '$x'|", "a|", undefined],
  ["a value turned into a tuple", "a|v = (1,)|", "a|v = (1)|", "a|", undefined],
  ["line endings converted", "a\r|B\r|c\r|", "a|B|c|", "a|b|c|", "a\r|b\r|c\r|"],
  ["a call rewrapped", "a;|f(|  1,|);|", "a|f(1)|", "a|", "a;|"],
  ["the same line changed", "a|mine|c|", "a|B|c|", "a|b|c|", undefined],
  ["a line added inside a deleted block", "a|X|mine|Y|", "a|X|Y|", "a|", undefined],
  ["a line added where another is restored", "a|mine|c|", "a|c|", "a|b|c|", undefined],
])("mergeLines with %s", (_, current, base, target, merged) => {
  expect(mergeLines(toText(current), toText(base), toText(target))).toBe(merged && toText(merged));
});

test("merges changes to different lines, even adjacent ones", () => {
  const lineChange = fc.constantFrom("same", "ours", "theirs", "ours-gone", "theirs-gone");
  const createVersion = (lineChanges, ...sides) =>
    lineChanges
      .map((each, index) =>
        sides.includes(each) ? `${each} ${index}\n` : sides.includes(each.replace("-gone", "")) ? "" : `${index}\n`,
      )
      .join("");
  const property = fc.property(fc.array(lineChange), (lineChanges) => {
    expect(
      mergeLines(createVersion(lineChanges, "theirs"), createVersion(lineChanges), createVersion(lineChanges, "ours")),
    ).toBe(createVersion(lineChanges, "ours", "theirs"));
  });
  fc.assert(property, { seed: 18, numRuns: 500 });
});
