import { ANY_STRING, INTEGER, isLiteral, mayBeOption } from "../abstract-string.ts";
import { checkFind } from "../languages/find.ts";
import { parseCall } from "../rules/arguments.ts";
import { isListed } from "../rules/lists.ts";
import {
  ANY_ARGUMENTS,
  type CommandInspector,
  type ParsedCall,
  type ProgramRule,
  type ProgramSpec,
} from "../rules/rule.ts";

const FD: ProgramRule = {
  options: `-0 -1 -a -F -g -H -i -I -l -L -p -q -s -u -c= -d= -e= -E= -j= -o= -S= -t= --hidden --no-ignore
    --no-ignore-vcs --unrestricted --case-sensitive --ignore-case --glob --regex --fixed-strings --absolute-path
    --list-details --follow --full-path --print0 --prune --quiet --strip-cwd-prefix --max-depth= --min-depth=
    --exact-depth= --extension= --exclude= --type= --size= --color= --changed-within= --changed-before= --owner=
    --max-results= --search-path= --and= --format= --threads=`,
  directoryOptions: "--base-directory=",
};
const FD_PLACEHOLDER = /\{(\/\/|\/\.|\/|\.)?\}/g;

/** fd runs the arguments after `-x` as a command, and resumes parsing its own options after a `;`. */
function checkFd({ name, args }: ParsedCall, inspector: CommandInspector): void {
  const start = args.findIndex(({ text }) => isListed("-x -X --exec --exec-batch", text));
  parseCall(name, start < 0 ? args : args.slice(0, start), [FD], inspector.effects);
  if (start < 0) return;
  const words = args.slice(start + 1, args.at(-1)?.text === ";" ? -1 : undefined);
  const terminator = words.find(({ text }) => text === ";" || !isLiteral(text));
  if (terminator)
    inspector.effects.addUnknown(`${name} … ${terminator.source}`, "may terminate the -x command and start another");
  const command = words.map((arg) => {
    const text = arg.text.replace(FD_PLACEHOLDER, ANY_STRING);
    return { ...arg, text, isVariadic: text !== arg.text };
  });
  inspector.checkCommand([...command, { text: ANY_STRING, isVariadic: true, source: "a path from fd" }]);
}

export const SEARCH_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "grep egrep fgrep ggrep",
    options: ANY_ARGUMENTS,
    getOutput: ({ args: [flags, ...rest] }) => {
      const countsOneFile = /^-[EFivw]*c[EFivw]*$/.test(flags?.text ?? "") && rest.length <= 2;
      return countsOneFile && rest.every(({ text, isVariadic }) => !isVariadic && !mayBeOption(text))
        ? INTEGER
        : undefined;
    },
    accepts: ['grep -rn --include=*.ts "$1" *', "[[ $(grep -c x a) -gt 1 ]]"],
    refuses: ["grep x a > b", "[[ $(grep -c x a b) -gt 1 ]]"],
  },
  {
    names: "rg",
    options: `-0 -. -a -b -c -F -h -H -i -I -l -L -n -N -o -p -P -q -s -S -u -U -v -V -w -x -z -A= -B= -C= -d= -e= -E= -f=
      -g= -j= -m= -M= -r= -t= -T= --after-context= --before-context= --context= --context-separator= --color= --colors=
      --encoding= --engine= --file= --glob= --iglob= --ignore-file= --max-columns= --max-count= --max-depth= --maxdepth=
      --max-filesize= --path-separator= --regexp= --replace= --sort= --sortr= --threads= --type= --type-add= --type-not=
      --field-match-separator= --field-context-separator= --binary --byte-offset --case-sensitive --column --count
      --count-matches --crlf --debug --files --files-with-matches --files-without-match --fixed-strings --follow
      --glob-case-insensitive --heading --hidden --ignore-case --include-zero --invert-match --json --line-buffered
      --line-number --line-regexp --max-columns-preview --multiline --multiline-dotall --no-column --no-config
      --no-context-separator --no-filename --no-heading --no-hidden --no-ignore --no-ignore-dot --no-ignore-global
      --no-ignore-parent --no-ignore-vcs --no-line-number --no-messages --no-require-git --no-unicode --null --null-data
      --one-file-system --only-matching --passthru --pcre2 --pretty --quiet --search-zip --smart-case --sort-files
      --stats --text --trim --type-list --unrestricted --vimgrep --with-filename --word-regexp`,
    dashedValues: "-e --regexp -g --glob -r --replace",
    accepts: ["rg -n -tts -g '!*.test.ts' -e --pre src", 'rg -- "$1" *', "rg --files --hidden"],
    refuses: ["rg --pre ./a x", "rg --hostname-bin=./a x", "rg x *", "rg --engine --pre=./a x", 'rg "$1"'],
  },
  {
    names: "ag ack",
    options: `-c -i -l -L -n -o -Q -s -S -u -v -w -A= -B= -C? -G= -g= -m= --hidden --literal --count --nocolor --noheading
      --ignore= --ignore-dir= --depth= --type= --js --ts --python --go --rust --java --ruby --php`,
    accepts: ["ag -l --python TODO"],
    refuses: ["ag --pager ./a x", "ack --output='$1' x"],
  },
  {
    names: "find gfind",
    options: ANY_ARGUMENTS,
    check: checkFind,
    accepts: [
      "find . -name '*.ts' -mtime -7 -not -path './a/*'",
      "find . -name -delete",
      "find a -exec sed -n 1p {} +",
      "find */ -type f",
    ],
    refuses: ["find -delete", "find -fprint a", "find -exec rm {} +", "find *", 'find -exec ls "$1" -delete \\;'],
  },
  {
    names: "fd fdfind",
    options: ANY_ARGUMENTS,
    check: checkFd,
    accepts: ["fd -He ts auth src", "fd -e md -x wc -l {}"],
    refuses: ["fd -x rm", "fd -Hx rm", "fd --exec=rm", "fd -x ls \\; -x rm"],
  },
  {
    names: "locate mdfind",
    options: "-b -c -e -i -r -l= -n=",
    accepts: ["locate -i readme"],
    refuses: ["locate x > a"],
  },
];
