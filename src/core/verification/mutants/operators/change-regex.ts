import { describeReplacement } from "../descriptions.ts";
import type { Operator } from "./operator.ts";

/** Escapes and character classes are matched only to skip them. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|#\{.*?\}|[*+]\?|([$^+])/g;

/** Removes an anchor or a `+` from a regular expression literal. */
export const CHANGE_REGEX: Operator = {
  mutate(node) {
    if (node.type !== "regex") return [];
    const tokens = [...node.text.matchAll(TOKEN)].filter(([, symbol]) => symbol);
    return tokens.map(({ index }) => {
      const replacement = node.text.slice(0, index) + node.text.slice(index + 1);
      return { subject: node, replacement, description: describeReplacement(node.text, replacement) };
    });
  },
  examples: [
    ["js", "x = /^a+/", "x = /a+/", "x = /^a/"],
    ["rb", "x = /a$/", "x = /a/"],
    ["js", String.raw`x = /[^+]\$a+?/`],
  ],
};
