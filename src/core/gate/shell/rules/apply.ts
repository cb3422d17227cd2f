import { type AbstractString, ANY_STRING, isLiteral, type ShellArgument } from "../abstract-string.ts";
import { parseCall } from "./arguments.ts";
import { findEntry, isListed } from "./lists.ts";
import { ANY_ARGUMENTS, type CommandInspector, type ParsedCall, type ProgramRule } from "./rule.ts";

type Rules = readonly ProgramRule[];
type ReportChange = (part: string, reason: string) => void;

/** Checks a call against `rule` and returns its abstract stdout. `parents` are the enclosing rules, innermost first. */
export function applyRule(
  name: string,
  args: readonly ShellArgument[],
  rule: ProgramRule,
  inspector: CommandInspector,
  parents: Rules = [],
): AbstractString {
  const { effects } = inspector;
  const rules = [rule, ...parents.filter((parent) => parent.sharesOptions)];
  const isExternal = rule.external || parents.some((parent) => parent.external);
  const isRaw = rule.options === ANY_ARGUMENTS || isAlwaysRefused(rule, args);
  const call: ParsedCall = isRaw ? { name, args, options: [], operands: args } : parseCall(name, args, rules, effects);
  const reportChange: ReportChange = (part, reason) =>
    isExternal ? effects.addChange(part, reason) : effects.addLocalChange(part, reason, args);

  for (const owner of rules) checkOptions(call, owner, inspector, reportChange);
  if (rule.subcommands) return applySubcommand(call, rule, inspector, parents);

  if (!isExempt(call, rule)) {
    if (rule.changes) reportChange(name, rule.changes);
    if (rule.unknownEffect) effects.addUnknown(name, rule.unknownEffect);
  }
  if (rule.operandChanges && call.operands[0]) reportChange(`${name} ${call.operands[0].source}`, rule.operandChanges);
  if (isExternal) effects.addExternalRead(name);
  checkOperands(call, rule, inspector);
  rule.check?.(call, inspector);
  return rule.getOutput?.(call) ?? ANY_STRING;
}

/** If no `unless` option can be present, option parsing is skipped so that the rule's own reason is reported. */
function isAlwaysRefused({ changes, unknownEffect, unless }: ProgramRule, args: readonly ShellArgument[]): boolean {
  if (changes === undefined && unknownEffect === undefined) return false;
  const mayExempt = (text: AbstractString): boolean =>
    isListed(unless, text) || (/^-\w+$/.test(text) && [...text].some((letter) => isListed(unless, `-${letter}`)));
  return !args.some(({ text }) => mayExempt(text));
}

/** Returns whether the call has an `unless` option with no value. A value, as in `--dry-run=false`, may disable it. */
function isExempt({ options }: ParsedCall, { unless }: ProgramRule): boolean {
  const exempting = options.filter(({ name }) => isListed(unless, name));
  return exempting.length > 0 && exempting.every(({ value }) => value === undefined);
}

function checkOptions(
  call: ParsedCall,
  rule: ProgramRule,
  { effects }: CommandInspector,
  reportChange: ReportChange,
): void {
  for (const { name, value } of call.options) {
    const reason = findEntry(rule.changingOptions, name)?.[1];
    if (reason) reportChange(`${call.name} ${name}`, reason);
    if (value === undefined) continue;
    if (isListed(rule.outputOptions, name)) effects.addOutput(`${call.name} ${name}`, value);
    if (isListed(rule.directoryOptions, name)) effects.enterDirectory(value);
    if (findEntry(rule.valuePatterns, name)?.[1].test(value.text) === false) {
      effects.addUnknown(`${call.name} ${name}`, "has a value that is not known to be read-only");
    }
  }
}

function checkOperands({ name, operands }: ParsedCall, rule: ProgramRule, { effects }: CommandInspector): void {
  const { maxOperands = Number.POSITIVE_INFINITY, operandPattern } = rule;
  const invalid = operands.find(
    ({ text, isVariadic }, index) =>
      index >= maxOperands || (isVariadic && Number.isFinite(maxOperands)) || operandPattern?.test(text) === false,
  );
  if (invalid) effects.addUnknown(`${name} ${invalid.source}`, "has an operand that is not known to be read-only");
}

function applySubcommand(
  call: ParsedCall,
  rule: ProgramRule,
  inspector: CommandInspector,
  parents: Rules,
): AbstractString {
  const [first, ...rest] = call.operands;
  const subrule = first ? findEntry(rule.subcommands, first.text)?.[1] : rule.subcommands?.[""];
  const name = first ? `${call.name} ${isLiteral(first.text) ? first.text : first.source}` : call.name;
  if (subrule === undefined) {
    inspector.effects.addUnknown(name, "is not a known read-only subcommand");
    return ANY_STRING;
  }
  const supportsHelp = [rule, ...parents].some(({ helpDepth = 0 }, level) => level < helpDepth);
  if (supportsHelp && rest.length === 1 && rest[0]?.text === "--help") return ANY_STRING;
  return applyRule(name, rest, subrule, inspector, [rule, ...parents]);
}
