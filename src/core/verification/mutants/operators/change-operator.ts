import { describeReplacement } from "../descriptions.ts";
import { parseBinaryExpression } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const REPLACEMENTS: Readonly<Record<string, string>> = {
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "==": "!=",
  "!=": "==",
  "===": "!==",
  "!==": "===",
};

export const CHANGE_OPERATOR: Operator = {
  mutate(node, language) {
    const binary = parseBinaryExpression(node, language);
    const replacement = binary && REPLACEMENTS[binary.operator.text];
    if (!replacement) return [];
    const { left, operator, right } = binary;
    // Without a number as an operand, `+` may concatenate.
    if (operator.text === "+" && (/["'`]/.test(node.text) || ![left, right].some(({ text }) => /^\d/.test(text))))
      return [];
    // A condition has its own mutants, which survive more often.
    const parent = node.parent?.type === "parenthesized_expression" ? node.parent.parent : node.parent;
    const conditionKinds = [...language.branches, ...language.binaryExpressions];
    if (replacement.endsWith("=") && conditionKinds.includes(parent?.type ?? "")) return [];
    return [
      { subject: node, range: operator, replacement, description: describeReplacement(operator.text, replacement) },
    ];
  },
  examples: [
    ["js", "x = a + 1", "x = a - 1"],
    ["js", "x = a === b", "x = a !== b"],
    ["py", "x = a * b", "x = a / b"],
    ["go", "var x = a - b", "var x = a + b"],
    ["java", `x = a + "b" + 1;`],
    ["js", "if (a === b) c();"],
  ],
};
