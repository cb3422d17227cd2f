import { type AbstractString, ANY_STRING, type ShellArgument, widenAll } from "../abstract-string.ts";
import { assignVariable, checkAssignment, getElementsKey, reportUnknownSyntax, type ShellContext } from "./context.ts";
import { checkArithmeticTerm } from "./parameters.ts";
import type { Assignment, Word } from "./parse.ts";
import { expandArgument, expandString } from "./words.ts";

export function applyAssignment(shell: ShellContext, assignment: Assignment): void {
  const { name, value, index, append } = assignment;
  if (append || index) shell.requireBash(assignment.text);
  if (index || value.type === "ArrayValue") shell.effects.markArrayCreated();
  if (index) checkArithmeticTerm(shell, index, (word) => expandString(shell, word));
  if (value.type === "Word") {
    const text = expandString(shell, value);
    assignVariable(shell, name, index || append ? ANY_STRING : text, "shell");
    return;
  }
  const elements = widenAll(value.elements.map((element) => expandElement(shell, element)));
  checkAssignment(shell, name, ANY_STRING, "shell");
  shell.variables.assign(name, ANY_STRING);
  shell.variables.assign(getElementsKey(name), elements);
}

/** Checks and records a `name=value` prefix, which is exported to `command`. */
export function applyPrefixAssignment(shell: ShellContext, assignment: Assignment, command: ShellArgument): void {
  const value = expandScalarValue(shell, assignment);
  // For `read`, IFS affects only how the input is split.
  if (assignment.name === "IFS" && command.text === "read") return;
  // Stores `ANY_STRING`, because the value may persist after a function or a special builtin.
  assignVariable(shell, assignment.name, assignment.append ? ANY_STRING : value, "exported", ANY_STRING);
}

/** Expands a `name=value` argument of `export` or `local`, which is not subject to word splitting. */
export function expandDeclarationArgument(shell: ShellContext, assignment: Assignment): ShellArgument {
  const text = `${assignment.name}${assignment.append ? "+" : ""}=${expandScalarValue(shell, assignment)}`;
  return { text, isVariadic: false, source: assignment.text };
}

function expandScalarValue(shell: ShellContext, { value, index, text }: Assignment): AbstractString {
  if (value.type === "Word" && !index) return expandString(shell, value);
  return reportUnknownSyntax(shell, text);
}

function expandElement(shell: ShellContext, element: Word): AbstractString {
  const { text } = expandArgument(shell, element);
  // Bash evaluates the subscript in `[subscript]=value` as arithmetic.
  return element.text.startsWith("[") ? reportUnknownSyntax(shell, element.text) : text;
}
