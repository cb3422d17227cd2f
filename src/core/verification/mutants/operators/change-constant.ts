import { describeReplacement } from "../descriptions.ts";
import type { Language } from "../languages.ts";
import { getField, parseBinaryExpression, type SyntaxNode } from "../syntax.ts";
import type { Operator } from "./operator.ts";

const OPPOSITES: Readonly<Record<string, string>> = { true: "false", false: "true", True: "False", False: "True" };
const BOOLEAN_KIND = /^(?:true|false|boolean_literal)$/;
const INTEGER_KIND = /^(?:number|integer|(?:int|integer|decimal_integer)_literal)$/;
/** In these node kinds, changing a number may produce a duplicate label, or an invalid field or length. */
const FIXED_CONTEXT = /_case$|_label$|pattern$|^(?:field|array)_expression$/;
/** Tuning parameters, whose exact values no test should depend on. */
const TUNING_VALUE = /timeout|delay|interval|capacity|buffer|cache|version|sleep|stacklevel|^make\(/i;

export const CHANGE_CONSTANT: Operator = {
  mutate(node, language) {
    const replacement = getReplacement(node, language);
    const { parent } = node;
    if (replacement === undefined || !parent || getField(parent, "key")?.equals(node)) return [];
    const context = /_list$|^arguments$/.test(parent.type) ? (parent.parent ?? parent) : parent;
    if ((!language.isDynamic && FIXED_CONTEXT.test(context.type)) || TUNING_VALUE.test(context.text)) return [];
    // `MOVE_BOUNDARY` makes the same mutant.
    if (/^[<>]=?$/.test(parseBinaryExpression(parent, language)?.operator.text ?? "")) return [];
    return [{ subject: node, replacement, description: describeReplacement(node.text, replacement) }];
  },
  examples: [
    ["js", "f(true, 2, 'a')", "f(false, 2, 'a')", "f(true, 3, 'a')", `f(true, 2, "")`],
    ["js", "x = {'a': b}"],
    ["py", "f(a=False)", "f(a=True)"],
    ["rb", "x = 1", "x = 2"],
    ["go", `var x = f("a", 0)`, `var x = f("", 0)`, `var x = f("a", 1)`],
    ["rs", "let x = f(a.0, true);", "let x = f(a.0, false);"],
    ["java", "x = f(9);", "x = f(10);"],
    ["js", "const timeoutMs = 500;"],
    ["js", "x = a > 1"],
  ],
};

function getReplacement(node: SyntaxNode, language: Language): string | undefined {
  if (BOOLEAN_KIND.test(node.type)) return OPPOSITES[node.text];
  if (INTEGER_KIND.test(node.type))
    return /^(?:0|[1-9]\d{0,8})$/.test(node.text) ? String(Number(node.text) + 1) : undefined;
  // Skip format strings, whose arguments a compiler checks.
  return language.strings.includes(node.type) && /^["'][^"'%{]+["']$/.test(node.text) ? '""' : undefined;
}
