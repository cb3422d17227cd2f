import { describeReplacement } from "../descriptions.ts";
import type { Language } from "../languages.ts";
import { parseBranch, type SyntaxNode } from "../syntax.ts";
import type { Mutation, Operator } from "./operator.ts";

/** The code after such a condition needs the variable that it binds. */
const BINDING = /^let |:=|\binstanceof [\w.<>]+ \w/;

function forceCondition(node: SyntaxNode, language: Language, skipsBody: boolean): Mutation[] {
  const branch = parseBranch(node, language);
  if (!branch || BINDING.test(branch.condition.text)) return [];
  const { condition, body, skipValue } = branch;
  const value = skipsBody === skipValue;
  const replacement = language.forceCondition(condition.text, value);
  const description = describeReplacement(condition.text, language.isDynamic ? replacement : String(value));
  return [{ subject: condition, replacement, description, disabled: skipsBody ? body : undefined }];
}

export const SKIP_BRANCH: Operator = {
  mutate: (node, language) => forceCondition(node, language, true),
  examples: [
    ["js", "if (a) b();", "if (false) b();"],
    ["ts", "x = a ? b : c", "x = false ? b : c"],
    ["py", "x = b if a else c", "x = b if False else c"],
    ["py", "x = [a for a in b if a]", "x = [a for a in b if False]"],
    ["rb", "b unless a", "b unless true"],
    ["go", "func f() { if a { b() } }", "func f() { if (false && (a)) { b() } }"],
    ["rs", "if a { b(); }", "if (false && (a)) { b(); }"],
    ["java", "if (a) b();", "if ((false && (a))) b();"],
    ["rs", "if let Some(a) = b { c(a); }"],
    ["js", "while (a) b();"],
  ],
};

export const TAKE_BRANCH: Operator = {
  mutate: (node, language) => forceCondition(node, language, false),
  examples: [
    ["js", "if (a) b();", "if (true) b();"],
    ["py", "if a: b()", "if True: b()"],
    ["go", "func f() { if a { b() } }", "func f() { if (true || (a)) { b() } }"],
  ],
};
