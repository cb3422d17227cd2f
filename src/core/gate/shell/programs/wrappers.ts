import { ANY_STRING, isLiteral, type ShellArgument } from "../abstract-string.ts";
import { reportExpansion, reportUnknownOption } from "../rules/arguments.ts";
import { hasOption, isListed } from "../rules/lists.ts";
import type { CommandInspector, ParsedCall, ProgramSpec, ShellDialect } from "../rules/rule.ts";

const REPLACE_OPTIONS = "-I -i --replace";
const XARGS_INPUT: ShellArgument = { text: ANY_STRING, isVariadic: true, source: "the input of xargs" };

const checkWrappedCommand = ({ operands }: ParsedCall, inspector: CommandInspector): void =>
  inspector.checkCommand(operands);

function checkEnv({ operands }: ParsedCall, inspector: CommandInspector): void {
  const command = operands.findIndex(({ text }) => !/^\w+=/.test(text));
  for (const { text } of command < 0 ? operands : operands.slice(0, command)) {
    const equals = text.indexOf("=");
    inspector.checkVariable(text.slice(0, equals), text.slice(equals + 1), "exported");
  }
  if (command >= 0) inspector.checkCommand(operands.slice(command));
}

function checkXargs({ name, options, operands }: ParsedCall, inspector: CommandInspector): void {
  if (operands.length === 0) return;
  const last = options.findLast(({ name }) => isListed(`${REPLACE_OPTIONS} -n -L -l --max-args --max-lines`, name));
  if (last === undefined || !isListed(REPLACE_OPTIONS, last.name)) {
    // A later `-n` or `-L` overrides `-I` in only some xargs versions.
    if (options.some((option) => isListed(REPLACE_OPTIONS, option.name)))
      reportUnknownOption(inspector.effects, name, "-I … -n");
    inspector.checkCommand([...operands, XARGS_INPUT]);
    return;
  }
  const marker = last.value?.text ?? "{}";
  if (marker === "" || !isLiteral(marker)) reportUnknownOption(inspector.effects, name, last.name);
  const replaceMarker = (text: string): string => (isLiteral(text) ? text.replaceAll(marker, ANY_STRING) : ANY_STRING);
  inspector.checkCommand(operands.map((arg) => ({ ...arg, text: replaceMarker(arg.text) })));
}

const createShellCheck =
  (dialect: ShellDialect) =>
  (call: ParsedCall, inspector: CommandInspector): void => {
    const [script] = call.operands;
    // `+n` re-enables execution, and `+c` is equivalent to `-c`.
    const isPlain = script !== undefined && !script.text.startsWith("+") && script.text !== "-";
    if (isPlain && hasOption(call, "-c")) {
      if (isLiteral(script.text)) inspector.checkScript(script.text, dialect);
      else inspector.effects.addUnknown(script.source, "is a script constructed at run time", 'Pass values as "$1".');
    } else if (!isPlain || !isLiteral(script.text.slice(0, 1)) || !hasOption(call, "-n")) {
      inspector.effects.addUnknown(`${call.name} ${script?.source ?? ""}`, "runs a script with unknown effects");
    }
  };

const SHELL_OPTIONS = {
  options: "-c -e -u -x -v -f -l -n --login --noprofile --norc",
  valuePatterns: { "-o=": /^(pipefail|errexit|nounset)$/ },
  optionsFirst: true,
} as const;

export const WRAPPER_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "env",
    options: "-i -0 -u= --ignore-environment --null --unset=",
    directoryOptions: "-C= --chdir=",
    optionsFirst: true,
    check: checkEnv,
    accepts: ["env", "env -i LC_ALL=C sort a", "env -u DEBUG -C src ls"],
    refuses: ["env rm a", "env -S 'rm a'", "env LD_PRELOAD=./a.so ls", "env - rm a", "env $1"],
  },
  {
    names: "xargs",
    options: `-0 -r -t -x -a= -d= -E= -I= -i? -L= -l? -n= -P= -s= --null --no-run-if-empty --verbose --exit --replace
      --arg-file= --delimiter= --max-args= --max-lines --max-procs= --max-chars=`,
    optionsFirst: true,
    check: checkXargs,
    accepts: [
      "xargs",
      "xargs -0 grep -n x",
      "xargs -I{} sed -n 1p ./{}",
      "xargs -n1 sh -c 'head \"$1\"' _",
      "xargs rg x --",
    ],
    refuses: [
      "xargs rm",
      "xargs sort",
      "xargs env",
      "xargs -I% sh -c 'cat %'",
      "xargs -I{} -n1 sort",
      "xargs -I ls env ls",
    ],
  },
  {
    names: "timeout gtimeout",
    options: "-k= -s= -v --kill-after= --signal= --foreground --preserve-status --verbose",
    optionsFirst: true,
    check: ({ name, operands }, inspector) => {
      if (operands[0]?.isVariadic) reportExpansion(inspector.effects, name, operands[0]);
      inspector.checkCommand(operands.slice(1));
    },
    accepts: ["timeout -s KILL 5 grep -r x ."],
    refuses: ["timeout 5 rm a", "timeout {5,rm} ls"],
  },
  {
    names: "nice",
    options: "-# -n= --adjustment=",
    optionsFirst: true,
    check: checkWrappedCommand,
    accepts: ["nice -n 10 du -s ."],
    refuses: ["nice -5 rm a"],
  },
  {
    names: "stdbuf",
    options: "-i= -o= -e= --input= --output= --error=",
    optionsFirst: true,
    check: checkWrappedCommand,
    accepts: ["stdbuf -oL grep x a"],
    refuses: ["stdbuf -oL tee a"],
  },
  {
    names: "time",
    options: "-p -v -l -f= --portability --verbose --format=",
    outputOptions: "-o= --output=",
    optionsFirst: true,
    check: checkWrappedCommand,
    accepts: ["/usr/bin/time -v ls"],
    refuses: ["/usr/bin/time -o a ls", "command time rm a"],
  },
  {
    names: "bash",
    ...SHELL_OPTIONS,
    check: createShellCheck("bash"),
    accepts: ["bash -lc 'ls | wc -l'", "bash -euo pipefail -c 'ls'", "bash -n build.sh"],
    refuses: ["bash -c 'rm a'", "bash build.sh", "bash", 'bash -c "cat $1"', "bash -n +n build.sh", "bash -ic ls"],
  },
  {
    names: "sh dash",
    ...SHELL_OPTIONS,
    check: createShellCheck("sh"),
    accepts: ["sh -c 'wc -l \"$1\"' _ a"],
    refuses: ["sh -c '[[ a > b ]]'", "sh -c 'echo &>/dev/null rm a'", "sh -c 'cat <<E\nE\\\n'", "cat a | sh"],
  },
  { names: "sudo doas su", changes: "runs as another user", refuses: ["sudo ls"] },
];
