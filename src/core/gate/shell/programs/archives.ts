import { NON_OPTION, PLACEHOLDERS, SCRATCH, type ShellArgument } from "../abstract-string.ts";
import { applyRule } from "../rules/apply.ts";
import { hasOption } from "../rules/lists.ts";
import {
  ANY_ARGUMENTS,
  type CommandInspector,
  type ParsedCall,
  type ProgramRule,
  type ProgramSpec,
} from "../rules/rule.ts";

const TAR: ProgramRule = {
  options: `-t -x -c -d -O -v -z -j -J -a -p --list --extract --get --create --diff --compare --to-stdout --verbose --gzip
    --gunzip --bzip2 --xz --zstd --wildcards --no-anchored --full-time --numeric-owner --exclude-vcs --exclude=
    --strip-components= -C= --directory=`,
  // GNU tar opens `host:file` through a remote shell.
  valuePatterns: { "-f= --file=": new RegExp(`^(-$|[^:${PLACEHOLDERS}]*($|/|${SCRATCH}))`) },
  changingOptions: { "-r -u -A --append --update --delete": "changes an archive" },
  check: (call, { effects }) => {
    if (hasOption(call, "-x --extract --get") && !hasOption(call, "-O --to-stdout")) {
      effects.addLocalChange(call.name, "extracts files", call.args);
    }
    const archives = call.options.filter(({ name }) => name === "-f" || name === "--file");
    if (hasOption(call, "-c --create") && (archives.length !== 1 || archives[0]?.value?.text !== "-")) {
      effects.addLocalChange(call.name, "writes an archive", call.args);
    }
  },
};

/** Converts old-style arguments (`tar tvf a.tar`) to options. The letters `f` and `C` each consume the next operand. */
function normalizeTarArguments(args: readonly ShellArgument[]): readonly ShellArgument[] {
  const [letters, ...rest] = args;
  if (letters === undefined || letters.text.startsWith("-")) return args;
  const options: ShellArgument[] = [];
  let taken = 0;
  for (const letter of letters.text) {
    options.push({ text: `-${letter}`, isVariadic: false, source: letters.source });
    const value = letter === "f" || letter === "C" ? rest[taken++] : undefined;
    if (value) options.push(value);
  }
  return [...options, ...rest.slice(taken)];
}

function checkCompressor(call: ParsedCall, { effects }: CommandInspector): void {
  // In xz and bzip2 the last mode option takes precedence, so `-t -d` decompresses in place.
  const inspects = hasOption(call, "-l -t --list --test") && !hasOption(call, "-d --decompress --uncompress");
  const toStream = inspects || hasOption(call, "-c --stdout --to-stdout");
  if (!toStream && call.operands.some(({ text }) => text !== "-")) {
    effects.addLocalChange(call.name, "replaces its input files", call.args);
  }
}

const DECOMPRESSION =
  "-# -d -f -k -n -q -v --decompress --uncompress --force --keep --no-name --quiet --verbose --best --fast";

export const ARCHIVE_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "tar gtar bsdtar",
    options: ANY_ARGUMENTS,
    check: ({ name, args }, inspector) => void applyRule(name, normalizeTarArguments(args), TAR, inspector),
    accepts: ["tar tzvf a.tgz", "tar -xOf a.tar b", "tar --list --file=vendor/a.tar", "tar -cf - src | wc -c"],
    refuses: ["tar xf a.tar", "tar cf a.tar b", "tar -tf a -I ./b", "tar -tf host:a", "tar tIf ./b a", "tar -xf -O"],
  },
  {
    names: "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd",
    options: `${DECOMPRESSION} -c -l -t --stdout --to-stdout --list --test`,
    // BSD implementations parse an option after a file name as another file name.
    optionsFirst: true,
    operandPattern: new RegExp(`^-$|${NON_OPTION.source}`),
    check: checkCompressor,
    accepts: ["gzip -dc a.gz", "gunzip -l a.gz", "cat a | xz -9 | wc -c"],
    refuses: ["gzip a", "gunzip -k a.gz", "zstd -c a -o b", "xz -t -d a.xz"],
  },
  {
    names: "zcat gzcat bzcat xzcat zstdcat",
    options: DECOMPRESSION,
    accepts: ["zcat -f logs/*.gz"],
    refuses: ["zstdcat -o b a"],
  },
  {
    names: "zgrep zegrep zfgrep bzgrep xzgrep zdiff zcmp",
    options: "-# -a -c -E -F -h -H -i -l -L -n -o -P -q -s -u -v -w -x -A= -B= -C= -e= -m= --color",
    accepts: ["zgrep -c ERROR a.gz"],
    refuses: ["zgrep x a.gz > b"],
  },
  {
    names: "unzip",
    options: "-q -a -C -1",
    changes: "extracts files",
    unless: "-l -p -c -t -v -z -Z",
    optionsFirst: true,
    // In unzip, a second dash negates the next option letter.
    check: ({ name, args }, { effects }) => {
      if (args.some(({ text }) => text === "--")) effects.addUnknown(`${name} --`, "negates an option");
    },
    accepts: ["unzip -l a.zip", "unzip -p a.jar META-INF/MANIFEST.MF", "unzip -Z1 a.zip"],
    refuses: ["unzip a.zip", "unzip a.zip -l", "unzip -l --l a.zip", "unzip -l -- -l a.zip"],
  },
  {
    names: "zipinfo",
    options: "-1 -2 -h -l -m -s -t -v",
    accepts: ["zipinfo -1 a.zip"],
    refuses: ["zipinfo a.zip > b"],
  },
  { names: "zip", changes: "writes an archive", refuses: ["zip -r a.zip b"] },
  {
    names: "jar",
    options: "-t -v -f= --list --verbose --file=",
    check: ({ name, options, operands: [mode] }, { effects }) => {
      const lists = options.length > 0 ? mode === undefined : /^(tv?f|tfv)$/.test(mode?.text ?? "");
      if (!lists) effects.addUnknown(name, "is read-only only when it lists an archive");
    },
    operandPattern: /^[\w./]/,
    accepts: ["jar tf a.jar", "jar --list --file a.jar"],
    refuses: ["jar xf a.jar", "jar tf a.jar -J-javaagent:b.jar"],
  },
];
