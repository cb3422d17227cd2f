import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareBlocks, findChangedWordRanges } from "../../../src/core/document/block-diff.ts";
import { parseBlocks } from "../../../src/core/document/blocks.ts";
import { getBlockKey } from "../../../src/core/document/similarity.ts";

const parseList = (...items) => parseBlocks(items.map((item, index) => `${index + 1}. ${item}`).join("\n"));
const formatDiff = (before, after) =>
  compareBlocks(before, after).displayBlocks.map(
    ({ change, block }) => `${{ added: "+", removed: "-" }[change] ?? " "}${block.text}`,
  );

test("renumbering is not a change", () => {
  expect(formatDiff(parseList("a", "b"), parseList("new", "a", "b"))).toEqual(["+new", " a", " b"]);
});

test("each removed block directly precedes its replacement", () => {
  expect(
    formatDiff(
      parseList("add the red button", "test the login form"),
      parseList("add the blue button", "unrelated", "test the signup form"),
    ),
  ).toEqual([
    "-add the red button",
    "+add the blue button",
    "+unrelated",
    "-test the login form",
    "+test the signup form",
  ]);
});

test.each([
  ["a checkbox", "- [ ] a", "- [x] a"],
  ["nesting", "- a\n- b", "- a\n  - b"],
  ["a link's target", "[a](x)", "[a](y)"],
  ["a code block's language", "```sh\na\n```", "```py\na\n```"],
])("a change of only %s is detected", (_name, before, after) => {
  expect(formatDiff(parseBlocks(before), parseBlocks(after)).filter((line) => line[0] !== " ")).toHaveLength(2);
});

test("the display blocks contain both versions completely and in order", async () => {
  const version = fc
    .array(fc.constantFrom("a", "b", "a b", "b c", "c d e", "f"), { maxLength: 12 })
    .map((items) => parseList(...items));
  const property = fc.property(version, version, (before, after) => {
    const { displayBlocks, successors } = compareBlocks(before, after);
    const getKeysExcluding = (excludedChange) =>
      displayBlocks.filter(({ change }) => change !== excludedChange).map(({ block }) => getBlockKey(block));
    expect(getKeysExcluding("added")).toEqual(before.map(getBlockKey));
    expect(getKeysExcluding("removed")).toEqual(after.map(getBlockKey));
    expect(new Set(successors.values()).size).toBe(successors.size);
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

test("every step of a reversed plan is matched although the diff budget is exceeded", () => {
  const items = Array.from({ length: 5000 }, (_, index) => `step ${index}`);
  const { successors } = compareBlocks(parseList(...items), parseList(...items.toReversed()));
  expect([successors.size, successors.get(0), successors.get(4999)]).toEqual([5000, 4999, 0]);
});

test.each([
  ["keep for 12 long hours now", "keep for 30 days now", ["12 long hours"]],
  ["有効期限は12時間", "有効期限は30時間", ["12"]],
  ["nothing alike", "quite different", []],
])("findChangedWordRanges finds the changed words of %j", (text, other, expected) => {
  expect(findChangedWordRanges(text, other).map((range) => text.slice(...range))).toEqual(expected);
});
