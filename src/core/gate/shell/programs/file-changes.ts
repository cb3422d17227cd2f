import { CURRENT_DIRECTORY, SCRATCH, type ShellArgument } from "../abstract-string.ts";
import { getOptionValues } from "../rules/lists.ts";
import type { CommandInspector, ParsedCall, ProgramSpec } from "../rules/rule.ts";

const DESTINATION = "-t= --target-directory=";

/** Reports a write to each target and no unknown effect, so scratch writes keep their network access. */
const createWriteCheck =
  (reason: string, getTargets: (call: ParsedCall) => readonly ShellArgument[] = ({ operands }) => operands) =>
  (call: ParsedCall, { effects }: CommandInspector): void => {
    for (const target of getTargets(call)) effects.addWrite(call.name, reason, target);
  };

function getDestination(call: ParsedCall): readonly ShellArgument[] {
  const directories = getOptionValues(call, DESTINATION);
  if (directories.length > 0) return directories;
  // With a single operand, ln creates the link in the working directory.
  return call.operands.length > 1 ? call.operands.slice(-1) : [CURRENT_DIRECTORY];
}

export const FILE_WRITING_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "rm rmdir unlink",
    options: "-d -f -p -r -R -v --force --recursive --verbose",
    check: createWriteCheck("removes files"),
    refuses: ["rm -rf build", "rm /dev/null", "rm $TMPDIR/a"],
  },
  {
    names: "mkdir",
    options: "-p -v -m= --parents --verbose --mode=",
    check: createWriteCheck("creates directories"),
    refuses: ["mkdir -p a/b"],
  },
  {
    names: "touch truncate mkfifo",
    options: "-a -c -d= -r= -s= -t= --size=",
    check: createWriteCheck("creates or changes files"),
    refuses: ["touch a", "truncate -s 0 a"],
  },
  {
    names: "mv",
    options: `-f -n -v -T ${DESTINATION}`,
    check: createWriteCheck("moves files", (call) => [...call.operands, ...getDestination(call)]),
    refuses: ["mv a b"],
  },
  {
    names: "cp ln",
    options: `-a -f -n -p -r -R -s -v -L -P -T --archive --recursive --parents --symbolic ${DESTINATION}`,
    check: createWriteCheck("creates files", getDestination),
    refuses: ["cp a b", "ln -s a"],
  },
  {
    names: "tee",
    options: "-a -i -p --append",
    check: ({ name, operands }, { effects }) => {
      for (const target of operands) effects.addOutput(`${name} ${target.source}`, target);
    },
    optionsFirst: true,
    accepts: ["ls | tee /dev/stderr | wc -l"],
    refuses: ["ls | tee a", "tee /dev/null -a"],
  },
  {
    names: "mktemp",
    options: "-d -q -t --directory --quiet --suffix=",
    check: (call, { effects }) => {
      effects.markScratchReferenced();
      const [template] = call.options.some(({ name }) => name === "-t") ? [] : call.operands;
      effects.addWrite(call.name, "creates files", template ?? { text: SCRATCH, isVariadic: false, source: "$TMPDIR" });
    },
    getOutput: () => `${SCRATCH}/tmp`,
    refuses: ["mktemp", "mktemp -p . a.XXXX"],
  },
  { names: "chmod chown chgrp chattr setfacl", changes: "changes the permissions of files", refuses: ["chmod +x a"] },
  {
    names: "install shred fallocate mknod link rename split csplit sponge dos2unix unix2dos",
    changes: "creates or changes files",
    refuses: ["install -d a", "split a", "sort a | sponge a"],
  },
  {
    names: "patch",
    options: "-f -l -N -R -s -t -u -p= -i= -F= --batch --forward --reverse --silent --verbose --strip= --input=",
    changes: "changes files",
    unless: "--dry-run",
    accepts: ["patch --dry-run -p1 < a.patch"],
    refuses: ["patch -p1 < a.patch", "patch --dry-run -o b a"],
  },
  {
    names: "dd",
    operandPattern: /^(if|bs|ibs|count|skip|status|conv)=/,
    check: ({ name, operands }, { effects }) => {
      for (const operand of operands) {
        if (operand.text.startsWith("of="))
          effects.addOutput(`${name} of=`, { ...operand, text: operand.text.slice(3) });
      }
    },
    accepts: ["dd if=a bs=1 count=16 status=none"],
    refuses: ["dd if=a of=b"],
  },
];
