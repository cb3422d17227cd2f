import { INTEGER, mayBeOption } from "../abstract-string.ts";
import { classifyAwk } from "../languages/awk.ts";
import { reportScript } from "../languages/effect.ts";
import { classifySed } from "../languages/sed.ts";
import { getOptionValues } from "../rules/lists.ts";
import { ANY_ARGUMENTS, type CommandInspector, type ParsedCall, type ProgramSpec } from "../rules/rule.ts";

function checkSed(call: ParsedCall, { effects }: CommandInspector): void {
  const expressions = getOptionValues(call, "-e --expression");
  const [first] = call.operands;
  // BSD sed stops parsing options at the first operand and uses it as the script, even if `-e` follows.
  const firstExpression = call.args.findIndex(({ text }) => /^(-[a-zA-Z]*e|--expression)/.test(text));
  const isScript = first && (expressions.length === 0 || call.args.indexOf(first) < firstExpression);
  for (const scripts of [expressions, isScript ? [first] : []]) {
    const script = scripts.map(({ text }) => text).join("\n");
    const effect = scripts.some(({ isVariadic }) => isVariadic) ? "unknown" : classifySed(script);
    reportScript(effects, call, scripts.map(({ source }) => source).join(" "), effect);
  }
}

export const TEXT_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: `cat tac head tail nl cut paste join comm tr rev fold fmt pr expand unexpand column col colrm look tsort seq
      yes numfmt factor expr cal envsubst tput clear`,
    options: ANY_ARGUMENTS,
    accepts: ["cat -n *", "tail -n +2 a | cut -d, -f1 | paste -sd+", "expr 1 + 2"],
    refuses: ["cat a >> b", "head $(rm a)"],
  },
  {
    names: "wc",
    options: ANY_ARGUMENTS,
    getOutput: ({ args }) => (args.length === 1 && /^-[clmw]$/.test(args[0]?.text ?? "") ? INTEGER : undefined),
    accepts: ["wc -l *.ts", "echo $(( $(wc -l < a) + 1 ))"],
    refuses: ["echo $(( $(wc -l a) ))"],
  },
  {
    names: "diff",
    options: ANY_ARGUMENTS,
    accepts: ["diff -ru --exclude=.git a b", "diff <(sort a) <(sort b)"],
    refuses: ["diff a b > c"],
  },
  {
    names: "sdiff diff3",
    options: "-a -b -B -i -l -m -s -W -w= --merge --suppress-common-lines --width=",
    accepts: ["sdiff -s a b"],
    refuses: ["sdiff -o c a b", "diff3 --diff-program=./a b c d"],
  },
  {
    names: "sort",
    options: `-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z -k= -t= -S= --check --stable --unique --reverse
      --numeric-sort --general-numeric-sort --human-numeric-sort --version-sort --month-sort --random-sort --merge
      --ignore-case --ignore-leading-blanks --dictionary-order --zero-terminated --key= --field-separator= --sort=
      --buffer-size= --parallel=`,
    outputOptions: "-o= --output=",
    accepts: ["sort -t, -k2,2nr -u a", "sort -- *"],
    refuses: ["sort -uo a a", "sort --out=a b", "sort --compress-program=./a b", "sort {-o,a} b", "sort *"],
  },
  {
    names: "uniq",
    options: `-c -d -D -i -u -z -f= -s= -w= --count --repeated --all-repeated --unique --ignore-case --group
      --zero-terminated --skip-fields= --skip-chars= --check-chars=`,
    optionsFirst: true,
    maxOperands: 2,
    check: ({ name, operands: [, output] }, { effects }) => {
      if (output && mayBeOption(output.text))
        effects.addUnknown(`${name} … ${output.source}`, "names a file to write on BSD");
      else if (output) effects.addOutput(`${name} … ${output.source}`, output);
    },
    accepts: ["uniq -c a", "uniq -w 8 -D"],
    refuses: ["uniq a b", "uniq src/*", "uniq - b", "uniq a -c"],
  },
  {
    names: "shuf",
    options: "-e -r -z -i= -n= --echo --repeat --head-count= --input-range= --random-source=",
    outputOptions: "-o= --output=",
    accepts: ["shuf -n 5 a"],
    refuses: ["shuf -o a a"],
  },
  {
    names: "iconv",
    options: "-c -l -s -f= -t= --list --from-code= --to-code=",
    outputOptions: "-o= --output=",
    accepts: ["iconv -f latin1 -t utf-8 a"],
    refuses: ["iconv -o b a"],
  },
  { names: "bc", options: "-l -q --mathlib --quiet", accepts: ["echo '1/3' | bc -l"], refuses: ["bc > a"] },
  {
    names: "sed gsed",
    options: `-n -E -r -s -u -z -e= --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix
      --sandbox --debug --expression=`,
    changingOptions: { "-i? -I? --in-place": "edits files in place" },
    check: checkSed,
    accepts: ["sed -n '10,20p;/a/,/b/{s|[^|]*$|w|gp}' a", "sed -e 1d -e '$d' a", "sed ':a;N;$!ba;s/\\n/ /g' a"],
    refuses: ["sed -ni p a", "sed 'w b' a", "sed 's/a/b/w c' a", "sed 1e a", "sed -f script a", "sed 'w b' -e p"],
  },
  {
    names: "awk gawk mawk nawk",
    options: "-F= -v= --field-separator= --assign= --posix --csv",
    changingOptions: { "-i=": "loads code, such as the extension that edits files in place" },
    dashedValues: "-F -v",
    optionsFirst: true,
    check: (call, { effects }) => {
      const [program] = call.operands;
      if (program)
        reportScript(effects, call, program.source, program.isVariadic ? "unknown" : classifyAwk(program.text));
    },
    accepts: ["awk -F, '$2 > 3 || /a|b/ {print $1 \" > \" ($2 > 1)}' *", "awk '{print > \"/dev/stderr\"}' a"],
    refuses: [
      "awk '{print > $1}'",
      "awk '{print | \"sh\"}'",
      "awk 'BEGIN {system(1)}'",
      "awk -f a",
      "gawk -i inplace 1 a",
    ],
  },
];
