import { type AbstractString, ANY_STRING, isLiteral, type ShellArgument } from "./abstract-string.ts";
import { loadsLocalConfig, PROGRAMS_BY_NAME } from "./programs/index.ts";
import { applyRule } from "./rules/apply.ts";
import { isListed } from "./rules/lists.ts";
import type { CommandInspector, ProgramSpec } from "./rules/rule.ts";
import { hasUnsafeBatchArguments, stripWindowsExtension } from "./windows-names.ts";

/** Only these directories are trusted: elsewhere, any executable may have the name of a listed program. */
const SYSTEM_BIN_DIRECTORY = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\//;

export const isKnownProgram = (name: string): boolean => PROGRAMS_BY_NAME.has(name);

/** Checks `command` against `trustedPrefixes`, then against its program's spec. Returns its abstract stdout. */
export function checkInvocation(
  command: readonly ShellArgument[],
  inspector: CommandInspector,
  trustedPrefixes: readonly (readonly string[])[],
): AbstractString {
  const { effects } = inspector;
  const [program] = command;
  if (program === undefined) return ANY_STRING;

  const prefix = trustedPrefixes.find((words) => words.every((word, index) => command[index]?.text === word));
  if (prefix) {
    effects.addExternalRead(prefix.join(" "));
    effects.addConfigLoader(prefix.join(" "));
    return ANY_STRING;
  }

  const args = command.slice(1);
  const fileName = program.text.startsWith("/") ? program.text.replace(SYSTEM_BIN_DIRECTORY, "") : program.text;
  const name = stripWindowsExtension(fileName);
  const listed = PROGRAMS_BY_NAME.get(name);
  if (!listed) effects.addUnknown(program.source, "is not a known read-only program");
  else if (hasUnsafeBatchArguments(fileName, args)) {
    effects.addUnknown(program.source, "is a batch file, and cmd.exe may interpret its arguments as commands");
  }
  const spec = listed ?? findEnvironmentTool(name);
  if (spec === undefined) return ANY_STRING;
  const soleArgument = args.length === 1 ? args[0]?.text : undefined;
  if (loadsLocalConfig(spec) && !spec.skipsLocalConfig?.(args)) effects.addConfigLoader(name);
  if (soleArgument !== undefined && isListed(spec.infoOptions ?? "--version --help", soleArgument)) return ANY_STRING;
  const output = applyRule(name, args, spec, inspector);
  return listed ? output : ANY_STRING;
}

/** Finds the spec for a path such as `.venv/bin/pip`. The program is untrusted, but `install` is still blocked. */
function findEnvironmentTool(path: string): ProgramSpec | undefined {
  const tool = PROGRAMS_BY_NAME.get(/\/(?:\.?bin|Scripts)\/([^/]+)$/.exec(path)?.[1] ?? "");
  // A non-literal path may be under $TMPDIR, where installs are allowed.
  return tool && loadsLocalConfig(tool) && isLiteral(path) ? tool : undefined;
}
