import {
  type AbstractString,
  ANY_STRING,
  DIGITS,
  INHERITED,
  mayBeEmpty,
  widenAbstractString,
} from "../abstract-string.ts";
import { getBuiltinValue } from "../environment.ts";
import { checkSimpleTerm } from "./arithmetic.ts";
import { assignVariable, getElementsKey, reportUnknownSyntax, type ShellContext } from "./context.ts";
import type { ParameterExpansionPart, ParameterOperation, Word } from "./parse.ts";

type Expand = (word: Word) => AbstractString;

/** The quoting and letter-case transforms. Excludes `@P`, which runs the substitutions in a value. */
const SAFE_TRANSFORM = /^[QULu]$/;
const PARAMETER = /^([A-Za-z_]\w*|\d+|[-@*#?$!])$/;

export function readVariable(shell: ShellContext, name: string): AbstractString {
  if (name === "TMPDIR") shell.effects.markScratchReferenced();
  return getBuiltinValue(name) ?? shell.variables.get(name) ?? INHERITED;
}

export function expandParameter(shell: ShellContext, part: ParameterExpansionPart, expand: Expand): AbstractString {
  const { parameter, prefix, index, operation } = part;
  const wholeArray = index?.text === "@" || index?.text === "*";
  // `${!name}` evaluates any subscript in the value of `name`.
  if (!PARAMETER.test(parameter) || (prefix === "!" && (!wholeArray || operation)))
    return reportUnknownSyntax(shell, part.text);
  if (index && !wholeArray) checkArithmeticTerm(shell, index, expand);
  const value = index ? ANY_STRING : readVariable(shell, parameter);
  if (operation) return applyOperation(shell, part, operation, value, expand);
  return prefix === "#" ? DIGITS : value;
}

/** Returns the abstract value of each element of `"${name[@]}"`, or `undefined` for any other expansion. */
export function expandElements(shell: ShellContext, part: ParameterExpansionPart): AbstractString | undefined {
  if (part.text !== `\${${getElementsKey(part.parameter)}}`) return undefined;
  return getBuiltinValue(part.parameter) ?? shell.variables.get(getElementsKey(part.parameter)) ?? ANY_STRING;
}

export function checkArithmeticTerm(shell: ShellContext, term: Word, expand: Expand): void {
  shell.variables.markFallibleExpansion();
  if (checkSimpleTerm(shell, term.text.trim())) return;
  expand(term);
  reportUnknownSyntax(shell, term.text);
}

function applyOperation(
  shell: ShellContext,
  part: ParameterExpansionPart,
  operation: ParameterOperation,
  value: AbstractString,
  expand: Expand,
): AbstractString {
  shell.variables.markFallibleExpansion();
  switch (operation.type) {
    case "Default": {
      const operand = expand(operation.operand);
      if (operation.operator.endsWith("=")) {
        if (part.index) return reportUnknownSyntax(shell, part.text);
        assignVariable(shell, part.parameter, ANY_STRING, "shell");
      }
      if (operation.operator.endsWith("+")) return widenAbstractString("", operand);
      return mayBeEmpty(value) ? widenAbstractString(value, operand) : value;
    }
    case "Remove":
    case "CaseModification":
      if (operation.operand) expand(operation.operand);
      return ANY_STRING;
    case "Replace":
      expand(operation.pattern);
      expand(operation.replacement);
      return ANY_STRING;
    case "Slice":
      checkArithmeticTerm(shell, operation.offset, expand);
      if (operation.length) checkArithmeticTerm(shell, operation.length, expand);
      return ANY_STRING;
    case "Transform":
      return SAFE_TRANSFORM.test(operation.operand.text) ? ANY_STRING : reportUnknownSyntax(shell, part.text);
    default:
      return reportUnknownSyntax(shell, part.text);
  }
}
