import { describeRemoval } from "../descriptions.ts";
import { parseBinaryExpression } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const LOGICAL_OPERATOR = /^(?:&&|\|\||\?\?|and|or)$/;

export const DROP_OPERAND: Operator = {
  mutate(node, language) {
    const binary = parseBinaryExpression(node, language);
    if (!binary || !LOGICAL_OPERATOR.test(binary.operator.text)) return [];
    const { left, operator, right } = binary;
    // In a chain, the inner expression yields the mutants of its own operands.
    const isChain = parseBinaryExpression(left, language)?.operator.text === operator.text;
    return (isChain ? [right] : [right, left]).map((subject) => ({
      subject,
      description: describeRemoval(
        subject === left ? `${left.text} ${operator.text}` : `${operator.text} ${right.text}`,
      ),
      ...(language.isDynamic
        ? { range: node, replacement: (subject === left ? right : left).text }
        : { replacement: language.forceCondition(subject.text, operator.text === "&&") }),
    }));
  },
  examples: [
    ["js", "x = a && b", "x = a", "x = b"],
    ["js", "x = a || b || c", "x = a || b", "x = a || c", "x = b || c"],
    ["ts", "x = a ?? 1", "x = a", "x = 1"],
    ["py", "x = a or b", "x = a", "x = b"],
    ["rb", "x = (a and b)", "x = (a)", "x = (b)"],
    ["go", "var x = a && b", "var x = a && (true || (b))", "var x = (true || (a)) && b"],
    ["rs", "let x = a || b;", "let x = a || (false && (b));", "let x = (false && (a)) || b;"],
    ["java", "x = a && b;", "x = a && (true || (b));", "x = (true || (a)) && b;"],
    ["js", "x = a & b"],
  ],
};
