import { describeReplacement } from "../descriptions.ts";
import type { Language } from "../languages.ts";
import { findAncestor, getChildren, getField, type SyntaxNode } from "../syntax.ts";
import type { Operator } from "./operator.ts";

/** Values that are empty already, or that `CHANGE_CONSTANT` mutates. */
const TRIVIAL_VALUE = /^(?:undefined|null|None|nil|true|false|True|False|\d+|""|''|\w+::new\(\))$/;

export const EMPTY_RETURN_VALUE: Operator = {
  mutate(node, language) {
    const values = getReturnValues(node, language);
    if (values.length === 0) return [];
    const types = getReturnTypes(node, language);
    // A Go function can return all of its results with one call.
    if (!language.isDynamic && types.length !== values.length) return [];
    return values.flatMap((subject, index) => {
      const type = types[index];
      const value = language.getEmptyValue(type);
      if (value === undefined || TRIVIAL_VALUE.test(subject.text)) return [];
      const replacement = language.discardExpression?.(subject.text, value, type ?? "") ?? value;
      return [{ subject, replacement, description: describeReplacement(subject.text, value) }];
    });
  },
  examples: [
    ["js", "function f() { return a; }", "function f() { return undefined; }"],
    ["js", "f = () => a", "f = () => undefined"],
    ["py", "def f(): return a", "def f(): return None"],
    ["rb", "def f; a; b; end", "def f; a; nil; end"],
    [
      "go",
      "func f() (n int, err error) { return a, nil }",
      "func f() (n int, err error) { return func(int) int { return 0 }(a), nil }",
    ],
    ["rs", "fn f() -> u8 { a }", "fn f() -> u8 { if false { a } else { Default::default() } }"],
    ["java", "String f() { return a; }", "String f() { return null; }"],
    ["go", "func f() (int, error) { return g() }"],
    ["rs", "fn f() -> Point { a }"],
    ["js", "function f() { return null; }"],
  ],
};

function getReturnValues(node: SyntaxNode, language: Language): SyntaxNode[] {
  if (language.returns.includes(node.type)) {
    const [value] = getChildren(node);
    const isList = value?.type === "expression_list" && !language.isDynamic;
    return isList ? getChildren(value) : value ? [value] : [];
  }
  if (language.isDynamic && language.anonymousFunctions.includes(node.type)) {
    const body = getField(node, "body");
    return body && !language.blocks.includes(body.type) ? [body] : [];
  }
  if (!language.hasImplicitReturn || !/^(?:function_item|method|singleton_method)$/.test(node.type)) return [];
  const last = getChildren(getField(node, "body")).at(-1);
  // `DELETE_STATEMENT` already replaces such a Ruby statement with `nil`.
  const isDeletable = language.isDynamic && [...language.calls, ...language.effects].includes(last?.type ?? "");
  return last && !isDeletable && !/_statement$|^(?:rescue|ensure|else|return)/.test(last.type) ? [last] : [];
}

function getReturnTypes(node: SyntaxNode, language: Language): string[] {
  const kinds = [...language.definitions, ...language.anonymousFunctions];
  const enclosingFunction = kinds.includes(node.type) ? node : findAncestor(node, kinds);
  const result = enclosingFunction && getField(enclosingFunction, "result", "return_type", "type");
  if (result?.type !== "parameter_list") return result ? [result.text] : [];
  return getChildren(result).map((parameter) => getField(parameter, "type")?.text ?? "");
}
