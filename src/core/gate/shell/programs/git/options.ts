import type { ProgramRule } from "../../rules/rule.ts";

/** Omits `--ext-diff` and `--textconv`, which run external programs. */
const DIFF_OPTIONS = `-a -b -D -p -R -s -u -w -W -z -B? -C? -M? -U? -G= -I= -S= --patch --no-patch --raw --unified --stat
  --stat-width= --stat-name-width= --stat-count= --stat-graph-width= --numstat --shortstat --dirstat --dirstat-by-file
  --cumulative --summary --compact-summary --patch-with-stat --name-only --name-status --diff-filter= --color
  --no-color --color-words --color-moved --color-moved-ws= --no-color-moved --word-diff --word-diff-regex= --minimal
  --patience --histogram --diff-algorithm= --anchored= --find-renames --find-copies --find-copies-harder --no-renames
  --break-rewrites --irreversible-delete --find-object= --pickaxe-all --pickaxe-regex --ignore-all-space
  --ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol --ignore-blank-lines --ignore-matching-lines=
  --ignore-submodules --submodule --function-context --inter-hunk-context= --text --binary --full-index --abbrev
  --no-abbrev --check --exit-code --quiet --relative --no-relative --no-prefix --default-prefix --src-prefix=
  --dst-prefix= --line-prefix= --no-ext-diff --no-textconv --indent-heuristic --ws-error-highlight=
  --output-indicator-new= --output-indicator-old= --output-indicator-context=`;

/** Omits `--show-signature`, which runs gpg, and `--remerge-diff`, which runs merge drivers. */
const REVISIONS = `-# -c -E -F -g -i -m -P -q -r -t -n= --max-count= --skip= --since= --after= --until= --before= --author=
  --committer= --grep= --all-match --invert-grep --regexp-ignore-case --extended-regexp --fixed-strings --perl-regexp
  --basic-regexp --all --branches --tags --remotes --glob= --exclude= --reflog --not --merges --no-merges --merge
  --min-parents --max-parents --first-parent --ancestry-path --full-history --simplify-merges --dense --sparse
  --simplify-by-decoration --cherry --cherry-pick --cherry-mark --left-right --left-only --right-only --boundary
  --walk-reflogs --no-walk --reverse --date-order --author-date-order --topo-order --graph --parents --children
  --oneline --pretty --format --date= --relative-date --abbrev-commit --no-abbrev-commit --decorate --no-decorate
  --decorate-refs= --decorate-refs-exclude= --source --notes --no-notes --mailmap --use-mailmap --no-mailmap
  --no-show-signature --encoding= --expand-tabs --follow --full-diff --cc --no-diff-merges --root --count --stdin`;

export const createDiffRule = (extraOptions: string): ProgramRule => ({
  options: `${extraOptions} ${DIFF_OPTIONS}`,
  outputOptions: "--output=",
});

export const createLogRule = (extraOptions = ""): ProgramRule => createDiffRule(`${extraOptions} ${REVISIONS}`);

export const REF_FILTER_OPTIONS = "--contains= --no-contains= --merged= --no-merged= --points-at=";
export const REF_FORMAT_OPTIONS =
  "-i --ignore-case --sort= --format= --color --no-color --column --no-column --omit-empty";
