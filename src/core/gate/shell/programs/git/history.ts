import { type AbstractString, NON_OPTION, SYSTEM_PATH, WORDS } from "../../abstract-string.ts";
import { hasOption, isListed } from "../../rules/lists.ts";
import { ANY_ARGUMENTS, type ParsedCall, type ParsedOption, type ProgramRule } from "../../rules/rule.ts";
import { createDiffRule, createLogRule } from "./options.ts";

/** rev-parse echoes unrecognized arguments, so its output is known only for these argument forms. */
function getRevParseOutput({ args }: ParsedCall): AbstractString | undefined {
  if (args.length === 1 && args[0]?.text === "--show-toplevel") return SYSTEM_PATH;
  return args.every(({ text }) => /^(--(short|verify|abbrev-ref)|\w[\w/~]*)$/.test(text)) ? WORDS : undefined;
}

const HASH_ONLY_OPTIONS = `-n -G -S --max-count --max-parents --skip --all --reverse --merges --no-merges --first-parent
  --since --before --author --grep --diff-filter --follow --count`;

function getHashOutput({ options }: ParsedCall): AbstractString | undefined {
  const isPlain = ({ name, value }: ParsedOption): boolean =>
    isListed(HASH_ONLY_OPTIONS, name) ||
    (isListed("--format --pretty", name) && /^(t?format:)?%[hH]$/.test(value?.text ?? ""));
  return options.every(isPlain) ? WORDS : undefined;
}

export const HISTORY_SUBCOMMANDS: Readonly<Record<string, ProgramRule>> = {
  status: {
    options: `-b -s -v -z -u? --short --branch --long --porcelain --verbose --untracked-files --ignored --show-stash
      --ignore-submodules --ahead-behind --no-ahead-behind --renames --no-renames --column --no-column`,
  },
  log: {
    ...createLogRule("-L="),
    getOutput: (call) => (hasOption(call, "--format --pretty") ? getHashOutput(call) : undefined),
  },
  "show whatchanged": createLogRule("-L="),
  diff: createDiffRule("--cached --staged --no-index --merge-base --cc --ours --theirs --base"),
  "diff-tree diff-index diff-files": createLogRule("--cached --no-commit-id"),
  "range-diff": createDiffRule("--creation-factor= --no-dual-color --left-only --right-only"),
  "rev-list": { ...createLogRule("--objects --timestamp --header --disk-usage"), getOutput: getHashOutput },
  // With two operands, merge-tree writes the merged tree to the object database.
  "merge-tree": {
    maxOperands: 3,
    check: ({ name, operands }, { effects }) => {
      if (operands.length < 3) effects.addUnknown(name, "writes git objects unless called with three operands");
    },
  },
  bundle: {
    subcommands: { "list-heads verify": {}, "create unbundle": { changes: "writes a bundle or its objects" } },
  },
  "interpret-trailers": { options: "--parse --only-trailers --unfold" },
  shortlog: {
    options: `-# -c -e -n -s -w? --summary --numbered --email --committer --group= --format --all --branches --no-merges
      --merges --first-parent --since= --after= --until= --before= --author= --grep= --max-count=`,
  },
  "blame annotate": {
    options: `-b -c -e -f -l -n -p -s -t -w -C? -M? -L= --porcelain --line-porcelain --incremental --root --show-email
      --show-name --show-number --show-stats --abbrev --date= --since= --reverse --first-parent --ignore-rev=
      --ignore-revs-file= --color-lines --color-by-age`,
  },
  grep: {
    options: `-# -a -c -E -F -G -h -H -i -I -l -L -n -o -p -P -q -r -v -w -W -z -A= -B= -C= -e= -f= -m= --cached
      --untracked --no-index --exclude-standard --no-exclude-standard --recurse-submodules --text --ignore-case
      --word-regexp --invert-match --full-name --extended-regexp --basic-regexp --fixed-strings --perl-regexp --column
      --line-number --files-with-matches --files-without-match --name-only --only-matching --count --color --no-color
      --break --heading --show-function --function-context --and --or --not --all-match --quiet --null --context=
      --after-context= --before-context= --max-count= --max-depth= --threads=`,
    dashedValues: "-e",
  },
  "ls-files": {
    options: `-c -d -f -i -k -m -o -s -t -u -v -z -x= -X= --cached --deleted --modified --others --ignored --stage
      --unmerged --killed --directory --no-empty-directory --eol --deduplicate --exclude-standard --error-unmatch
      --full-name --recurse-submodules --abbrev --exclude= --exclude-from= --with-tree= --format=`,
  },
  // These subcommands have no option that writes a file or runs a program.
  "ls-tree show-ref show-branch name-rev count-objects cherry check-ignore check-attr check-ref-format": {
    options: ANY_ARGUMENTS,
  },
  "check-mailmap patch-id stripspace show-index get-tar-commit-id var version": { options: ANY_ARGUMENTS },
  "verify-pack": { options: "-s -v --stat-only --verbose", operandPattern: NON_OPTION },
  "merge-base": { options: ANY_ARGUMENTS, getOutput: () => WORDS },
  "rev-parse": { options: ANY_ARGUMENTS, getOutput: getRevParseOutput },
  describe: {
    options: `--all --tags --contains --long --always --exact-match --first-parent --abbrev --dirty --candidates=
      --match= --exclude=`,
    getOutput: ({ options }) => (options.some(({ name, value }) => name === "--dirty" && value) ? undefined : WORDS),
  },
  "cat-file": { options: "-e -p -s -t --batch --batch-check --batch-all-objects --buffer --unordered" },
  "hash-object": {
    options: "-t= --stdin --stdin-paths --no-filters",
    changingOptions: { "-w": "writes a git object" },
  },
  fsck: {
    options: "--full --strict --unreachable --dangling --no-dangling --no-reflogs --no-progress --connectivity-only",
  },
  archive: {
    options: "-l --list --prefix=",
    valuePatterns: { "--format=": /^(tar|zip|tgz|tar\.gz)$/ },
    outputOptions: "-o= --output=",
  },
  "format-patch": { options: "-# --stat --no-stat --root", changes: "writes patch files", unless: "--stdout" },
  help: { options: "-a -g --all --guides", maxOperands: 1 },
};
