import { ANY_STRING, isLiteral, mayBeOption, OPERAND, PLACEHOLDERS, type ShellArgument } from "../abstract-string.ts";
import { reportExpansion, reportUnknownOption } from "../rules/arguments.ts";
import { findArity, isListed } from "../rules/lists.ts";
import type { CommandInspector, ParsedCall } from "../rules/rule.ts";

const PRIMARIES = `-H -L -P -E -X -s -x -d -O1 -O2 -O3 -a -and -o -or -not -true -false -depth -follow -mount -xdev
  -daystart -noleaf -nowarn -warn -ignore_readdir_race -empty -executable -readable -writable -nouser -nogroup -print
  -print0 -ls -prune -quit -maxdepth= -mindepth= -regextype= -name= -iname= -path= -ipath= -wholename= -iwholename=
  -lname= -ilname= -regex= -iregex= -type= -xtype= -fstype= -size= -perm= -user= -group= -uid= -gid= -links= -inum=
  -samefile= -used= -amin= -cmin= -mmin= -Bmin= -atime= -ctime= -mtime= -Btime= -newer= -anewer= -cnewer= -newermt=
  -newerat= -newerct= -newerBt= -newermm= -flags= -printf=`;
const OUTPUTS = "-fprint -fprint0 -fprintf -fls";
const MAY_END_COMMAND = new RegExp(`^[;+{}${PLACEHOLDERS}]*$`);

export function checkFind({ name, args }: ParsedCall, inspector: CommandInspector): void {
  const { effects } = inspector;
  const runsCommands = args.some(({ text }) => text.startsWith("-exec"));
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as ShellArgument;
    const next = args[index + 1];
    // A starting point named `-` would let `{}` begin with a dash.
    if (!mayBeOption(arg.text) && arg.text !== "-") continue;
    if (!isLiteral(arg.text)) {
      // No primary contains a slash, so `*/` expands at worst to an error or, on BSD, to a path with a leading dash.
      if (runsCommands || !arg.text.includes("/")) reportExpansion(effects, name, arg);
    } else if (isListed("-exec -execdir", arg.text)) {
      const end = findCommandEnd(args, index + 1);
      checkCommand(args.slice(index + 1, end), args[end]?.text === "+", inspector);
      if (arg.text.endsWith("dir")) effects.enterDirectory({ ...arg, text: ANY_STRING });
      index = end;
    } else if (arg.text === "-delete") {
      effects.addLocalChange(`${name} -delete`, "removes files", args);
    } else if (isListed(OUTPUTS, arg.text) && next) {
      effects.addOutput(`${name} ${arg.text}`, next);
      index += arg.text === "-fprintf" ? 2 : 1;
      if (args[index]?.isVariadic) reportExpansion(effects, name, args[index] as ShellArgument);
    } else if (findArity(PRIMARIES, arg.text) === "required") {
      if (next?.isVariadic) reportExpansion(effects, name, next);
      index++;
    } else if (!isListed(PRIMARIES, arg.text)) {
      reportUnknownOption(effects, name, arg.text);
    }
  }
}

function findCommandEnd(args: readonly ShellArgument[], start: number): number {
  let end = start;
  while (end < args.length && args[end]?.text !== ";" && !(args[end]?.text === "+" && args[end - 1]?.text === "{}"))
    end++;
  return end;
}

function checkCommand(command: readonly ShellArgument[], isBatch: boolean, inspector: CommandInspector): void {
  // If an argument expands to `;`, find parses the remaining arguments as its own options.
  const endIndex = command.findIndex(({ text }) => !isLiteral(text) && MAY_END_COMMAND.test(text));
  const remaining = endIndex < 0 ? [] : command.slice(command[endIndex]?.isVariadic ? endIndex : endIndex + 1);
  const possibleOption = remaining.find(({ text }) => mayBeOption(text));
  if (possibleOption) reportExpansion(inspector.effects, "find", possibleOption);

  // `{}` expands to a path that begins with a starting point, so it is never an option.
  const withPaths = command.map((arg) =>
    arg.text.includes("{}")
      ? { ...arg, text: arg.text.replaceAll("{}", OPERAND), isVariadic: arg.isVariadic || isBatch }
      : arg,
  );
  inspector.checkCommand(withPaths);
}
