import {
  ANY_STRING,
  DIGITS,
  isLiteral,
  MAY_BE_EMPTY,
  mayBeEmpty,
  mayBeOption,
  type ShellArgument,
} from "../abstract-string.ts";
import type { EffectCollector } from "../effect-collector.ts";
import { type Arity, findArity, findEntry, isListed } from "./lists.ts";
import type { ParsedCall, ParsedOption, ProgramRule } from "./rule.ts";

/** An ambiguous option value: `git log --grep -q --grep --output=x` consumes `-q` first, and so writes a file. */
const RESEMBLES_OPTION = new RegExp(`^[${MAY_BE_EMPTY}]*(${ANY_STRING}|-[^\\d>])`);
const NUMERIC_OPTION = new RegExp(`^(-[a-z]?)[\\d${DIGITS}]+$`);

/** Reports an argument whose run-time value could be an option of `program`. */
export function reportExpansion(effects: EffectCollector, program: string, { source }: ShellArgument): void {
  const hint = "Use a literal value, or quote it and put ./ or -- before it.";
  effects.addUnknown(source, `could expand into an option of ${program}`, hint);
}

function reportAmbiguousValue(effects: EffectCollector, program: string, { source }: ShellArgument): void {
  const hint = "Quote the value and attach it to its option, as in --name=value.";
  effects.addUnknown(source, `could be parsed as an option of ${program}`, hint);
}

export function reportUnknownOption(effects: EffectCollector, program: string, option: string): void {
  effects.addUnknown(`${program} ${option}`, "uses an option that is not known to be read-only");
}

/** Parses `args` like getopt and reports unlisted options. `rules` is the program's rule, then its inherited rules. */
export function parseCall(
  name: string,
  args: readonly ShellArgument[],
  rules: readonly ProgramRule[],
  effects: EffectCollector,
): ParsedCall {
  const stopsAtOperand = rules[0]?.optionsFirst || rules[0]?.subcommands;
  const wholeOptions = rules.some((rule) => rule.wholeOptions);
  const options: ParsedOption[] = [];
  const operands: ShellArgument[] = [];
  let optionsEnded = false;
  let pendingOption: string | undefined;

  for (const arg of args) {
    if (pendingOption !== undefined) {
      const isAmbiguous = RESEMBLES_OPTION.test(arg.text) && !isListed(rules[0]?.dashedValues, pendingOption);
      if (arg.isVariadic || isAmbiguous) reportAmbiguousValue(effects, name, arg);
      options.push({ name: pendingOption, value: arg });
      pendingOption = undefined;
    } else if (optionsEnded || !mayBeOption(arg.text)) {
      operands.push(arg);
      optionsEnded ||= stopsAtOperand !== undefined;
    } else if (arg.text === "--") {
      // `git stash -- list` stashes a file named list.
      if (rules[0]?.subcommands) reportUnknownOption(effects, name, "--");
      optionsEnded = true;
    } else if (arg.text.startsWith("-")) {
      pendingOption = parseOption(arg);
    } else {
      reportExpansion(effects, name, arg);
      operands.push(arg);
      optionsEnded = stopsAtOperand !== undefined;
    }
  }
  if (pendingOption !== undefined) options.push({ name: pendingOption, value: undefined });
  return { name, args, options, operands };

  /** Returns the option's name if it takes the next argument as its value. */
  function parseOption(arg: ShellArgument): string | undefined {
    const { text } = arg;
    const numbered = NUMERIC_OPTION.exec(text)?.[1];
    if (numbered !== undefined && findRuleArity(rules, `${numbered}#`)) return undefined;
    if (!text.startsWith("--") && !wholeOptions) return parseCluster(arg);
    const equals = text.indexOf("=");
    const option = equals < 0 ? text : text.slice(0, equals);
    const arity = checkArity(option, arg);
    if (arity === "required" && equals < 0) return option;
    // npm parses `--json=install` as a flag followed by a subcommand.
    if (arity === "none" && equals >= 0 && wholeOptions) reportUnknownOption(effects, name, arg.source);
    options.push({ name: option, value: equals < 0 ? undefined : { ...arg, text: text.slice(equals + 1) } });
    return undefined;
  }

  function parseCluster(arg: ShellArgument): string | undefined {
    for (let index = 1; index < arg.text.length; index++) {
      const option = `-${arg.text[index]}`;
      const arity = checkArity(option, arg);
      if (arity === undefined) break;
      const rest = arity === "none" ? "" : arg.text.slice(index + 1);
      if (arity === "required" && rest === "") return option;
      // If `rest` expands to the empty string, the option consumes the next argument.
      if (arity === "required" && mayBeEmpty(rest)) reportExpansion(effects, name, arg);
      options.push({ name: option, value: rest === "" ? undefined : { ...arg, text: rest } });
      if (arity !== "none") break;
    }
    return undefined;
  }

  function checkArity(option: string, arg: ShellArgument): Arity | undefined {
    const arity = findRuleArity(rules, option);
    if (arity !== undefined) return arity;
    if (isLiteral(option)) reportUnknownOption(effects, name, option);
    else reportExpansion(effects, name, arg);
    return undefined;
  }
}

function findRuleArity(rules: readonly ProgramRule[], option: string): Arity | undefined {
  for (const rule of rules) {
    const arity =
      findArity(rule.options, option) ??
      findArity(rule.unless, option) ??
      findArity(rule.outputOptions, option) ??
      findArity(rule.directoryOptions, option) ??
      findArity(findEntry(rule.valuePatterns, option)?.[0], option) ??
      findArity(findEntry(rule.changingOptions, option)?.[0], option);
    if (arity) return arity;
  }
  return undefined;
}
