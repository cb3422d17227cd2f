import { describeReplacement } from "../descriptions.ts";
import type { Language } from "../languages.ts";
import { type BinaryExpression, findAncestor, parseBinaryExpression, type SyntaxNode } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const REPLACEMENTS: Readonly<Record<string, string>> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

export const MOVE_BOUNDARY: Operator = {
  mutate(node, language) {
    const binary = parseBinaryExpression(node, language);
    const replacement = binary && REPLACEMENTS[binary.operator.text];
    if (!replacement || isClamp(node, binary, language)) return [];
    const description = describeReplacement(binary.operator.text, replacement);
    return [{ subject: node, range: binary.operator, replacement, description }];
  },
  examples: [
    ["js", "x = a >= 1", "x = a > 1"],
    ["tsx", "x = <b>{a < 1}</b>", "x = <b>{a <= 1}</b>"],
    ["py", "x = a <= b", "x = a < b"],
    ["rb", "x = a > b", "x = a >= b"],
    ["go", "var x = a < b", "var x = a <= b"],
    ["rs", "let x = a > b;", "let x = a >= b;"],
    ["java", "x = a > b;", "x = a >= b;"],
    ["js", "if (a > max) a = max;"],
    ["js", "x = a < b ? a : b"],
  ],
};

/** A minimum or maximum has the same result on both sides of its boundary, so no test could detect the mutant. */
function isClamp(node: SyntaxNode, { left, right }: BinaryExpression, language: Language): boolean {
  const branchText = findAncestor(node, language.branches)?.text ?? "";
  return [
    [left, right],
    [right, left],
  ].some((operands) => {
    const [first, second] = operands.map(({ text }) => RegExp.escape(text));
    return new RegExp(String.raw`(?<![\w.])${first} (?:=|:|if .* else) ${second}\s*(?:[;}]|$)`, "m").test(branchText);
  });
}
