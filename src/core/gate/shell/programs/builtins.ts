import { ANY_STRING, isLiteral, mayBeOption, PLACEHOLDERS } from "../abstract-string.ts";
import type { VariableScope } from "../environment.ts";
import { reportExpansion } from "../rules/arguments.ts";
import { getOptionValues, hasOption } from "../rules/lists.ts";
import { ANY_ARGUMENTS, type CommandInspector, type ParsedCall, type ProgramSpec } from "../rules/rule.ts";

const SHELL_OPTIONS = /^(errexit|nounset|pipefail|xtrace|verbose|noglob|noclobber|errtrace)$/;
const MAY_BE_ARRAY = new RegExp(`^[(${PLACEHOLDERS}]`);

/** `test -v 'a[$(…)]'` runs the substitution, so an argument that may be `-v` must not precede a subscript. */
function checkTest({ name, args }: ParsedCall, { effects }: CommandInspector): void {
  let mayFollowNameOption = false;
  for (const arg of args) {
    const takesName = /^-[vR]$/.test(arg.text) || (!isLiteral(arg.text) && mayBeOption(arg.text));
    const mayHaveSubscript = arg.text.includes("[") || arg.text.includes(ANY_STRING);
    if (mayHaveSubscript && (mayFollowNameOption || (takesName && arg.isVariadic))) reportExpansion(effects, name, arg);
    mayFollowNameOption = takesName || (mayFollowNameOption && arg.isVariadic);
  }
}

/** printf assigns to a variable with the option `-v` or the conversion `%n`. */
function checkPrintf({ name, args }: ParsedCall, { effects }: CommandInspector): void {
  const [format, ...values] = args[0]?.text === "--" ? args.slice(1) : args;
  if (format === undefined) return;
  const hasValues = values.length > 0 || format.isVariadic;
  const mayAssign = /%[^%a-mo-zA-Z]*[hjlLtz]*n/.test(format.text.replaceAll("%%", "")) || !isLiteral(format.text);
  const maySetOption = format === args[0] && mayBeOption(format.text) && !format.text.startsWith("--");
  if (hasValues && (mayAssign || maySetOption)) {
    effects.addUnknown(`${name} ${format.source}`, "may assign to a variable", "Use a literal format string.");
  }
}

function checkSet({ name, args }: ParsedCall, { effects }: CommandInspector): void {
  for (const [index, { text, source }] of args.entries()) {
    if (text === "--") return;
    const isNamed = /^[-+]\w*o$/.test(args[index - 1]?.text ?? "");
    if (!(isNamed ? SHELL_OPTIONS : /^[-+][euxvfCE]*o?$/).test(text)) {
      effects.addUnknown(`${name} ${source}`, "changes how the shell parses later commands");
    }
  }
}

function assignOperands(call: ParsedCall, inspector: CommandInspector): void {
  for (const { text } of [...call.operands, ...getOptionValues(call, "-a")])
    inspector.checkVariable(text, ANY_STRING, "shell");
  if (call.name !== "read" || hasOption(call, "-a")) inspector.effects.markArrayCreated();
}

const createDeclarationCheck =
  (scope: VariableScope) =>
  ({ operands }: ParsedCall, inspector: CommandInspector): void => {
    for (const { text } of operands) {
      const [, name = text, value = ANY_STRING] = /^(\w+)=(.*)$/s.exec(text) ?? [];
      inspector.checkVariable(name, value, scope);
      if (name !== text && MAY_BE_ARRAY.test(value)) inspector.effects.addArrayDeclaration(name);
    }
  };

export const SHELL_BUILTIN_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "echo : true false exit return break continue shift sleep dirs popd type times",
    options: ANY_ARGUMENTS,
    accepts: ['echo -n "$anything" *', "type -a node", "sleep 1; exit 0"],
    refuses: ["echo hi > a"],
  },
  {
    names: "pwd",
    options: ANY_ARGUMENTS,
    getOutput: ({ args }) => (args.length === 0 ? `/${ANY_STRING}` : undefined),
    accepts: ['rg x "$(pwd)"'],
    refuses: ["pwd > a"],
  },
  {
    names: "cd pushd",
    options: ANY_ARGUMENTS,
    check: ({ args }, { effects }) => {
      for (const directory of args) effects.enterDirectory(directory);
    },
    accepts: ["cd src && ls", 'cd "$(dirname "$f")"', "pushd src >/dev/null"],
    refuses: ["cd src && rm a"],
  },
  {
    names: "test [",
    options: ANY_ARGUMENTS,
    check: checkTest,
    accepts: ['[ -f "$1" ]', '[ "$1" = "$2" ]', "test -v HOME", "[ $(wc -l < a) -gt 9 ]", "[ -n $CI ]"],
    refuses: ["test -v 'a[$(rm a)]'", '[ "$1" "$2" ]', "[ -f $1 ]"],
  },
  {
    names: "printf",
    options: ANY_ARGUMENTS,
    check: checkPrintf,
    accepts: ["printf '%-20s %d\\n' \"$1\" 3", 'printf "== $1\\n"', "printf -- '- %s\\n' a", "printf '%s in\\n' a"],
    refuses: ["printf -v PATH .", "printf %n PATH", "printf %5ln PATH", 'printf "$1" PATH .', "printf $1"],
  },
  {
    names: "read",
    options: "-r -s -a= -d= -n= -N= -t= -u= -p=",
    optionsFirst: true,
    check: assignOperands,
    accepts: ["read -r first rest < a", "IFS=, read -ra cells < a"],
    refuses: ["read PATH", "read 'a[$(rm a)]'", "read -a PATH"],
  },
  {
    names: "mapfile readarray",
    options: "-t -d= -n= -s= -u=",
    optionsFirst: true,
    check: assignOperands,
    accepts: ["mapfile -t lines < a"],
    refuses: ["mapfile -C 'rm a' -c 1 lines < a", "mapfile PATH < a"],
  },
  {
    names: "local declare typeset",
    options: "-p -f -F",
    optionsFirst: true,
    check: createDeclarationCheck("shell"),
    accepts: ['show() { local file="$1"; cat "$file"; }', "declare -p"],
    refuses: ["declare -n ref=PATH", "declare -i n='a[$(rm a)]'", "a=(); declare a='($(rm a))'", "local PATH=."],
  },
  {
    names: "export",
    options: "-p",
    optionsFirst: true,
    check: createDeclarationCheck("exported"),
    accepts: ["export LC_ALL=C GIT_PAGER=cat", "export -p"],
    refuses: ["export PATH=.:$PATH", "export GIT_PAGER=./a", "export $(cat .env)", "export -f ls"],
  },
  {
    names: "unset",
    options: "-v",
    optionsFirst: true,
    check: ({ operands }, inspector) => {
      for (const { text } of operands) inspector.checkVariable(text, "", "shell");
    },
    accepts: ["unset name GIT_PAGER"],
    refuses: ["unset PATH", "unset 'a[$(rm a)]'", "deploy() { :; }; unset deploy; deploy"],
  },
  {
    names: "set",
    options: ANY_ARGUMENTS,
    check: checkSet,
    accepts: ["set -euo pipefail", "set +e", "set -- a b", "set | head"],
    refuses: ["set -a", "set -k", "set -o posix", "set -o history -H"],
  },
  {
    names: "shopt",
    options: "-s -u -q -p",
    operandPattern: /^(globstar|nullglob|dotglob|extglob|nocaseglob|nocasematch)$/,
    accepts: ["shopt -s globstar nullglob"],
    refuses: ["shopt -s expand_aliases", "shopt -so keyword"],
  },
  {
    names: "wait umask ulimit alias hash jobs",
    options: "-a -l -n -S -H -s -u -v",
    maxOperands: 0,
    accepts: ["ls & wait", "umask", "ulimit -n", "alias"],
    refuses: ["wait -p PATH", "alias ls=rm", "hash -p ./a ls", "jobs -x rm a"],
  },
  {
    names: "command",
    options: "-p -v -V",
    optionsFirst: true,
    check: (call, inspector) => {
      if (!hasOption(call, "-v -V")) inspector.checkCommand(call.operands);
    },
    accepts: ["command -v rm", "command ls"],
    refuses: ["command rm a", "command -p rm -v a"],
  },
  {
    names: "exec builtin",
    optionsFirst: true,
    check: ({ operands }, inspector) => inspector.checkCommand(operands),
    accepts: ["exec 2>&1", "builtin cd src"],
    refuses: ["exec rm a", "exec 3> a", "exec -a rm busybox"],
  },
  {
    names: "eval",
    unknownEffect: "runs shell code that plan mode cannot classify",
    infoOptions: "",
    check: ({ args }, inspector) => {
      const script = args.map(({ text }) => text).join(" ");
      if (isLiteral(script)) inspector.checkScript(script, "bash");
    },
    refuses: ['eval "$1"', "eval ls"],
  },
  {
    names: "source . trap enable fc bind complete compgen let readonly getopts",
    unknownEffect: "runs or registers shell code that plan mode cannot inspect",
    infoOptions: "",
    refuses: ["source .env", "trap 'rm a' EXIT", "let 'a[$(rm a)]'"],
  },
];

export const BUILTIN_NAMES = SHELL_BUILTIN_PROGRAMS.flatMap(({ names }) => names.split(/\s+/));
