import { type AbstractString, INTEGER, isNumeric } from "../abstract-string.ts";
import { getBuiltinValue, isUnreservedVariable } from "../environment.ts";
import { assignVariable, reportUnknownSyntax, type ShellContext } from "./context.ts";
import type { ArithmeticExpression, WordPart } from "./parse.ts";

const NUMBER = /^(-?\d+|0[xX][\da-fA-F]+)$/;
const VARIABLE = /^(?:\$?([A-Za-z_]\w*)|\$([?#$]))$/;
const ASSIGNMENT_OPERATOR = /^([-+*/%&|^]|<<|>>)?=$|^(\+\+|--)$/;

/** Bash evaluates a term's `value` recursively as arithmetic, and runs any `$(…)` in an array subscript. */
export function requireNumber({ effects }: ShellContext, value: AbstractString, source: string): void {
  if (!isNumeric(value)) effects.addUnknown(source, "may be non-numeric, and bash arithmetic can execute such text");
}

/** Checks `term` if it is a number or a variable. Returns false for any other term. */
export function checkSimpleTerm(shell: ShellContext, term: string): boolean {
  if (NUMBER.test(term)) return true;
  const [, named, special] = VARIABLE.exec(term) ?? [];
  const name = named ?? special;
  if (name === undefined) return false;
  const value = getBuiltinValue(name) ?? shell.variables.get(name);
  requireNumber(shell, value ?? (isUnreservedVariable(name) ? "" : name), term);
  return true;
}

export function checkArithmetic(
  shell: ShellContext,
  root: ArithmeticExpression | undefined,
  expand: (parts: readonly WordPart[]) => AbstractString,
): void {
  shell.variables.markFallibleExpansion();
  // Uses an explicit stack, because a long sum parses to a tree deep enough to overflow the call stack.
  const pending = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    switch (node.type) {
      case "ArithmeticBinary":
        if (ASSIGNMENT_OPERATOR.test(node.operator)) assignNumber(shell, node.left);
        pending.push(node.left, node.right);
        break;
      case "ArithmeticUnary":
        if (ASSIGNMENT_OPERATOR.test(node.operator)) assignNumber(shell, node.operand);
        pending.push(node.operand);
        break;
      case "ArithmeticTernary":
        pending.push(node.test, node.consequent, node.alternate);
        break;
      case "ArithmeticGroup":
        pending.push(node.expression);
        break;
      case "ArithmeticCommandExpansion":
        requireNumber(shell, shell.checkSubstitution(node.script, node.text), node.text);
        break;
      case "ArithmeticWord":
        if (checkSimpleTerm(shell, node.value)) break;
        requireNumber(shell, node.parts ? expand(node.parts) : node.value, node.value);
        break;
      default:
        reportUnknownSyntax(shell, "(( … ))");
    }
  }
}

function assignNumber(shell: ShellContext, target: ArithmeticExpression): void {
  if (target.type === "ArithmeticWord") assignVariable(shell, target.value, INTEGER, "shell");
  else reportUnknownSyntax(shell, "(( … = … ))");
}
