import { CURRENT_DIRECTORY, type ShellArgument } from "../../abstract-string.ts";
import type { EffectCollector } from "../../effect-collector.ts";
import { ANY_ARGUMENTS, type ProgramRule } from "../../rules/rule.ts";

/** Excludes other schemes and `<transport>::<address>`, which run a remote helper program. */
const NETWORK_ADDRESS = /^(?!.*::)((https?|ssh|git):\/\/\w|(\w[\w.-]*@)?\w[\w.-]*:(?!\/\/))/;

const CLONE_HINT = 'With a sandbox, cloning into "$TMPDIR/NAME" is allowed.';
const FETCH_HINT = "Use `git ls-remote` to list remote refs, and `gh api` or a clone in $TMPDIR to read files.";

/** Omits `--template`, `--config` and `--upload-pack`, which can run arbitrary programs. */
export const CLONE_OPTIONS = `-l -n -q -v -b= -o= --quiet --verbose --progress --depth= --branch= --origin= --single-branch
  --no-single-branch --no-tags --bare --mirror --sparse --no-checkout --filter= --shallow-since= --local --no-local
  --no-hardlinks`;

export function reportClone(name: string, directory: ShellArgument | undefined, effects: EffectCollector): void {
  effects.addWrite(name, "creates a repository", directory ?? CURRENT_DIRECTORY, CLONE_HINT);
}

export const TRANSFER_SUBCOMMANDS: Readonly<Record<string, ProgramRule>> = {
  clone: {
    options: CLONE_OPTIONS,
    maxOperands: 2,
    check: ({ name, operands: [source, directory] }, { effects }) => {
      if (NETWORK_ADDRESS.test(source?.text ?? "")) effects.addExternalRead(name);
      else effects.addUnknown(name, "loads the source repository's configuration");
      reportClone(name, directory, effects);
    },
  },
  "fetch pull": {
    options: ANY_ARGUMENTS,
    external: true,
    check: ({ name }, { effects }) => {
      effects.addUnknown(name, "loads the repository's configuration");
      effects.addWrite(name, "changes the repository", CURRENT_DIRECTORY, FETCH_HINT);
    },
  },
  push: { changes: "changes a repository", external: true },
};
