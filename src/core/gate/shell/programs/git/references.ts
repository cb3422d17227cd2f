import { NON_OPTION, WORDS } from "../../abstract-string.ts";
import { hasOption } from "../../rules/lists.ts";
import type { CommandInspector, ParsedCall, ProgramRule } from "../../rules/rule.ts";
import { createDiffRule, createLogRule, REF_FILTER_OPTIONS, REF_FORMAT_OPTIONS } from "./options.ts";

const CONFIG_READ_OPTIONS = "-l --list --get --get-all --get-regexp --get-urlmatch";
/** Excludes `<transport>::<address>`, which runs a remote helper program. */
const REMOTE = /^(?!.*::)[\w./][\w./:@~*^{}+-]*$/;

/** Reports a change if the call has an operand but none of `listOptions`: the operand then names a new ref. */
const createListModeCheck =
  (listOptions: string, reason: string) =>
  (call: ParsedCall, { effects }: CommandInspector): void => {
    const [name] = call.operands;
    if (name && !hasOption(call, listOptions)) effects.addLocalChange(`${call.name} ${name.source}`, reason, call.args);
  };

function checkConfig(call: ParsedCall, { effects }: CommandInspector): void {
  const [first, second] = call.operands;
  if (hasOption(call, CONFIG_READ_OPTIONS) || first?.text === "get" || first?.text === "list") return;
  if (second) effects.addLocalChange(call.name, "changes a setting", call.args);
  // An operand without a dot is a subcommand, such as `edit`.
  else if (first?.isVariadic || !first?.text.includes("."))
    effects.addUnknown(call.name, "is not known to be a configuration read");
}

/** Applies to subcommands that forward all operands, even after `--`, to another git command. */
const rejectOptionOperands = (rule: ProgramRule): ProgramRule => ({ ...rule, operandPattern: NON_OPTION });

/** Subcommands that either list or modify refs and configuration, depending on their arguments. */
export const REFERENCE_SUBCOMMANDS: Readonly<Record<string, ProgramRule>> = {
  branch: {
    options: `-a -l -r -v --all --list --remotes --verbose --show-current --abbrev --no-abbrev ${REF_FILTER_OPTIONS} ${REF_FORMAT_OPTIONS}`,
    changingOptions: {
      "-c -C -d -D -f -m -M -u= --copy --delete --force --move --set-upstream-to= --unset-upstream": "changes a branch",
    },
    dashedValues: "--sort",
    check: createListModeCheck(`-l --list ${REF_FILTER_OPTIONS}`, "creates a branch"),
    getOutput: ({ args }) => (args.length === 1 && args[0]?.text === "--show-current" ? WORDS : undefined),
  },
  tag: {
    options: `-l -n? --list ${REF_FILTER_OPTIONS} ${REF_FORMAT_OPTIONS}`,
    changingOptions: { "-a -d -f -s -m= --annotate --delete --force": "changes a tag" },
    dashedValues: "--sort",
    check: createListModeCheck(`-l -n --list ${REF_FILTER_OPTIONS}`, "creates a tag"),
  },
  "for-each-ref": {
    options: `--count= --exclude= ${REF_FILTER_OPTIONS} ${REF_FORMAT_OPTIONS}`,
    dashedValues: "--sort",
  },
  "symbolic-ref": { options: "-q --quiet --short", maxOperands: 1 },
  config: {
    options: `${CONFIG_READ_OPTIONS} -z -f= --file= --blob= --global --system --local --worktree --null --name-only --all
      --show-origin --show-scope --includes --bool --int --path --type= --default=`,
    changingOptions: {
      "--add --unset --unset-all --replace-all --remove-section --rename-section": "changes a setting",
    },
    optionsFirst: true,
    check: checkConfig,
  },
  reflog: {
    ...rejectOptionOperands(createLogRule()),
    check: ({ name, args, operands: [first] }, { effects }) => {
      if (first && /^(expire|delete|drop|write)$/.test(first.text)) {
        effects.addLocalChange(`${name} ${first.text}`, "changes the reflog", args);
      } else if (first && !/^[\w@]([\w./@{}~^ -]*)$/.test(first.text)) {
        effects.addUnknown(`${name} ${first.source}`, "could expand into a subcommand");
      }
    },
  },
  stash: {
    subcommands: {
      list: rejectOptionOperands(createLogRule()),
      show: rejectOptionOperands(createDiffRule("--include-untracked --only-untracked")),
      "push save pop apply drop clear branch create store": { changes: "changes the stash or the working tree" },
      "": { changes: "moves changes out of the working tree" },
    },
    changingOptions: {
      "-a -k -p -q -u -m= --all --include-untracked --keep-index": "moves changes out of the working tree",
    },
  },
  remote: {
    options: "-v --verbose",
    subcommands: {
      "": {},
      "get-url": { options: "--push --all" },
      show: { options: "-n", external: true, operandPattern: REMOTE },
      "add remove rm rename set-url set-head set-branches prune update": { changes: "changes a remote" },
    },
  },
  "ls-remote": {
    options: "-b -h -q -t --heads --branches --tags --refs --symref --quiet --get-url --exit-code --sort=",
    operandPattern: REMOTE,
    external: true,
  },
  worktree: {
    subcommands: {
      list: { options: "-v -z --verbose --porcelain" },
      prune: { options: "-v --verbose", changes: "changes worktrees", unless: "-n --dry-run" },
      "add remove move lock unlock repair": { changes: "changes worktrees" },
    },
  },
  submodule: {
    subcommands: {
      "": {},
      status: { options: "--cached --recursive" },
      "add init deinit update sync set-url set-branch": { changes: "changes submodules" },
    },
  },
  notes: {
    options: "--ref=",
    subcommands: {
      "": {},
      "list show get-ref": {},
      "add append copy edit merge remove prune": { changes: "changes notes" },
    },
  },
  rerere: { subcommands: { "status remaining diff": {} } },
  bisect: {
    subcommands: { log: {}, "start good bad new old skip reset run": { changes: "changes the working tree" } },
  },
  "sparse-checkout": {
    subcommands: { list: {}, "set add init disable reapply": { changes: "changes the working tree" } },
  },
};
