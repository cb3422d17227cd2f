import { expect, test } from "vitest";
import { escapeInvisibleCharacters, formatSingleLine } from "../../src/core/text.ts";

test.each([
  ["an escape", "a\x1b[8mb", "a␛[8mb"],
  ["a lone carriage return", "a\rb\r\nc", "a␍b\nc"],
  ["a C1 control", "\x9b2J", "‹U+009B›2J"],
  ["a bidirectional override", "a\u202eb", "a‹U+202E›b"],
  ["a tag character", "a\u{e0041}", "a‹U+E0041›"],
  ["a zero-width space", "a\u200bb", "a‹U+200B›b"],
  ["a joiner between ASCII letters", "a\u200db", "a‹U+200D›b"],
  ["a run of selectors after an emoji", "❤\ufe0f\ufe0f\ufe01", "❤\ufe0f‹U+FE0F›‹U+FE01›"],
  ["a Hangul filler", "\u3164", "‹U+3164›"],
  ["a line separator", "a\u2028b", "a‹U+2028›b"],
  ["half a surrogate pair", "\ud83d", "‹U+D83D›"],
])("%s is escaped", (_name, text, expected) => {
  expect(escapeInvisibleCharacters(text)).toBe(expected);
});

test.each(["👩‍👩‍👧", "❤️‍🔥", "⚠️", "1️⃣", "می‌خواهم", "a\tb\nc"])("%s is not escaped", (text) => {
  expect(escapeInvisibleCharacters(text)).toBe(text);
});

test("formatSingleLine collapses whitespace, escapes controls and never splits a surrogate pair", () => {
  expect(formatSingleLine("  a\n\tb\x07 ")).toBe("a b␇");
  expect(formatSingleLine("abc😀😀", 5)).toBe("abc…");
});
