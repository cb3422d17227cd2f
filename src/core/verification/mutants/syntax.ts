// Accessors for tree-sitter nodes that support every grammar in `LANGUAGES`.
import type { Node } from "@vscode/tree-sitter-wasm";
import type { Language } from "./languages.ts";

export type SyntaxNode = Node;

/** Returns the named children of `node`, without comments. */
export const getChildren = (node: SyntaxNode | null | undefined): SyntaxNode[] =>
  (node?.namedChildren ?? []).filter((child): child is SyntaxNode => child !== null && !child.type.endsWith("comment"));

/** Returns the first of `fields` that `node` has. */
export const getField = (node: SyntaxNode, ...fields: string[]): SyntaxNode | undefined =>
  fields.map((field) => node.childForFieldName(field)).find((child) => child !== null);

export function findAncestor(node: SyntaxNode, kinds: readonly string[]): SyntaxNode | undefined {
  const { parent } = node;
  return parent === null ? undefined : kinds.includes(parent.type) ? parent : findAncestor(parent, kinds);
}

/** Returns the expression inside parentheses or an expression statement, or else `node`. */
export function unwrapExpression(node: SyntaxNode): SyntaxNode {
  const [child] = /^(?:parenthesized_expression|expression_statement)$/.test(node.type) ? getChildren(node) : [];
  return child ? unwrapExpression(child) : node;
}

export interface BinaryExpression {
  readonly left: SyntaxNode;
  readonly operator: SyntaxNode;
  readonly right: SyntaxNode;
}

export function parseBinaryExpression(node: SyntaxNode, language: Language): BinaryExpression | undefined {
  if (!language.binaryExpressions.includes(node.type)) return undefined;
  const [left, right] = getChildren(node);
  const operator = getField(node, "operator", "operators");
  return left && right && operator && { left, operator, right };
}

export interface Branch {
  readonly condition: SyntaxNode;
  readonly body: SyntaxNode | undefined;
  /** The value of `condition` for which `body` does not run. */
  readonly skipValue: boolean;
}

export function parseBranch(node: SyntaxNode, language: Language): Branch | undefined {
  if (!language.branches.includes(node.type)) return undefined;
  // Python's conditional expressions and comprehensions have no field names.
  const condition =
    getField(node, "condition") ?? node.children.find((child) => child?.type === "if")?.nextNamedSibling;
  if (!condition) return undefined;
  const body = getField(node, "consequence", "body");
  return { condition: unwrapExpression(condition), body, skipValue: node.type.startsWith("unless") };
}

/** Returns the source of a call before its arguments, such as `console.log` or `new Error`. */
export function getCallee(node: SyntaxNode, language: Language): string | undefined {
  if (!language.calls.includes(node.type)) return undefined;
  const callArguments =
    getField(node, "arguments", "block") ?? getChildren(node).find(({ type }) => type === "token_tree");
  return node.text.slice(0, (callArguments?.startIndex ?? node.endIndex) - node.startIndex).trim();
}

/** Returns the statements of a block, or `node` itself if it is a single statement. */
export function getStatements(node: SyntaxNode, language: Language): SyntaxNode[] {
  const isBlock = node.type === "block" || language.blocks.includes(node.type);
  return isBlock ? getChildren(node).flatMap((child) => getStatements(child, language)) : [node];
}
