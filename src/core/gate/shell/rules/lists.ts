import type { ShellArgument } from "../abstract-string.ts";
import type { OptionList, ParsedCall } from "./rule.ts";

export type Arity = "none" | "required" | "attached";

const NOT_A_NAME = /[\s=?]/;

/** Returns the arity of `name` in `list`, if listed. Searches the string to avoid building hundreds of sets at load. */
export function findArity(list: OptionList | undefined, name: string): Arity | undefined {
  if (list === undefined || name === "") return undefined;
  for (let index = list.indexOf(name); index >= 0; index = list.indexOf(name, index + 1)) {
    const arity = index === 0 || list[index - 1] === " " ? getSuffixArity(list[index + name.length]) : undefined;
    if (arity) return NOT_A_NAME.test(name) ? undefined : arity;
  }
  return undefined;
}

function getSuffixArity(suffix: string | undefined): Arity | undefined {
  if (suffix === "=") return "required";
  if (suffix === "?") return "attached";
  return suffix === undefined || suffix === " " || suffix === "\n" ? "none" : undefined;
}

export const isListed = (list: string | undefined, name: string): boolean => findArity(list, name) !== undefined;

/** Returns the first entry of `table` whose key, a space-separated list, contains `name`. */
export function findEntry<T>(table: Readonly<Record<string, T>> | undefined, name: string): [string, T] | undefined {
  for (const list in table) if (isListed(list, name)) return [list, table[list] as T];
  return undefined;
}

export function hasOption({ options }: ParsedCall, list: OptionList): boolean {
  return options.some(({ name }) => isListed(list, name));
}

export function getOptionValues({ options }: ParsedCall, list: OptionList): ShellArgument[] {
  return options.flatMap(({ name, value }) => (value && isListed(list, name) ? [value] : []));
}
