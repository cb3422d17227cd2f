import { describeRemoval } from "../descriptions.ts";
import { getCallee, getField, unwrapExpression } from "../syntax.ts";
import type { Operator } from "./operator.ts";

/** Deleting these calls fails to compile, or fails every test. */
const REQUIRED_CALL = /^(?:super|panic!?|unreachable!|todo!|unimplemented!)$/;

export const DELETE_STATEMENT: Operator = {
  mutate(node, language) {
    const expression = unwrapExpression(node);
    const callee = getCallee(expression, language);
    if (callee === undefined ? !language.effects.includes(expression.type) : REQUIRED_CALL.test(callee)) return [];
    const isStatement = node.type.endsWith("_statement") || language.isDynamic;
    const parentKind = node.parent?.type ?? "";
    if (!isStatement || !language.blocks.includes(parentKind)) return [];
    // In Python and Ruby, an assignment to a name may declare it.
    if (
      expression.type === "assignment" &&
      /^(?:identifier|constant|pattern_list)$/.test(getField(expression, "left")?.type ?? "")
    )
      return [];
    return [
      { subject: node, replacement: language.disableStatement(node.text), description: describeRemoval(node.text) },
    ];
  },
  examples: [
    ["js", "a.push(1);", "{}"],
    ["js", "if (a) { throw new Error(b); }", "if (a) { {} }"],
    ["py", "a.b = 1", "pass"],
    ["rb", "a.b += 1", "nil"],
    ["go", "func f() { a++ }", "func f() { if false { a++ } }"],
    ["rs", "fn f() -> A { a.push(1); g() }", "fn f() -> A { if false { a.push(1); } g() }"],
    ["java", "void f() { a = 1; }", "void f() { { if (false) a = 1; } }"],
    ["py", "a = 1"],
    ["js", "const a = f();"],
    ["go", "func f() { for i := 0; ; i++ {} }"],
  ],
};
