import { type AbstractString, ANY_STRING } from "../abstract-string.ts";
import type { EffectCollector } from "../effect-collector.ts";
import { isSafeAssignment, isUnreservedVariable, type VariableScope } from "../environment.ts";
import type { VariableState } from "../variables.ts";
import type { ParsedScript } from "./parse.ts";

export interface ShellContext {
  readonly effects: EffectCollector;
  readonly variables: VariableState;
  /** Checks the commands of a substitution and returns their abstract stdout. */
  checkSubstitution(script: ParsedScript | undefined, source: string): AbstractString;
  /** Runs `walk` one nesting level deeper. Throws `ShellParseError` above the maximum depth. */
  withNesting<T>(part: string, walk: () => T): T;
  /** Reports `part` as unknown if the shell is `sh`. For example, in dash `[[ a > b ]]` writes a file. */
  requireBash(part: string): void;
}

export function reportUnknownSyntax({ effects }: ShellContext, part: string): AbstractString {
  effects.addUnknown(part, "is shell syntax that plan mode cannot classify");
  return ANY_STRING;
}

export function checkAssignment(shell: ShellContext, name: string, value: AbstractString, scope: VariableScope): void {
  if ((scope === "shell" && isUnreservedVariable(name)) || isSafeAssignment(name, value)) return;
  const hint = scope === "shell" ? "Use a lowercase name for a script variable." : undefined;
  shell.effects.addUnknown(`${name}=`, "sets a variable that may change what programs run or write", hint);
}

export const getElementsKey = (name: string): string => `${name}[@]`;

/** Checks `value` and records `stored`, which must be wider than `value` if the assignment may fail or not persist. */
export function assignVariable(
  shell: ShellContext,
  name: string,
  value: AbstractString,
  scope: VariableScope,
  stored = value,
): void {
  checkAssignment(shell, name, value, scope);
  shell.variables.assign(name, stored);
  shell.variables.assign(getElementsKey(name), ANY_STRING);
}
