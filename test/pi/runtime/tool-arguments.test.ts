import { Type } from "typebox";
import { expect, test } from "vitest";
import { parseSubmitArguments, parseToolArguments } from "../../../src/pi/runtime/tool-arguments.ts";

const REPORT = Type.Object({ step: Type.Integer(), final: Type.Optional(Type.Boolean()) });
const edits = [{ oldText: "1", newText: "null" }];

test.each([
  [
    { step: "2", final: "false" },
    { step: 2, final: false },
  ],
  [{ step: 2, final: null }, { step: 2 }],
  [{ step: 2, final: "" }, { step: 2 }],
])("%j is parsed as %j", (raw, args) => {
  expect(parseToolArguments(REPORT, raw)).toEqual({ args });
});

test.each([2.1, "2.1", "two", true, null, [2]])("step %j is rejected", (step) => {
  expect(parseToolArguments(REPORT, { step }).problem).toContain("step");
});

test("a JSON string is parsed for an array parameter, but not for a string parameter", () => {
  expect(parseSubmitArguments({ plan: null, edits: JSON.stringify(edits) })).toEqual({ args: { edits } });
  expect(parseSubmitArguments({ plan: "[1]" })).toEqual({ args: { plan: "[1]" } });
});

test.each([
  [{ plan: 7 }, "plan must be string"],
  [{ edits: [...edits, { oldText: "a", newText: null }] }, /edits\.1 .*newText/],
  [{ replies: [{ to: 1.5, text: "" }] }, "replies.0.to must be integer"],
  [undefined, "must be object"],
])("the error for %j names the invalid argument", (raw, expected) => {
  expect(parseSubmitArguments(raw).problem).toMatch(expected);
});
