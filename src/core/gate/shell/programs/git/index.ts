import type { Program, Rule } from "../../rules/rule.ts";
import { CURRENT_FOLDER } from "../../text.ts";
import { HISTORY } from "./history.ts";
import { REFERENCES } from "./references.ts";

/** Settings that only shape the output. Many others name a program to run. */
const DISPLAY_SETTING = new RegExp(
  `^(${[
    "(color|advice|column)\\.[\\w.]+(=[\\w ]*)?",
    "core\\.(quotepath|abbrev|ignorecase|filemode|autocrlf)(=\\w*)?",
    "diff\\.(renames|renamelimit|algorithm|noprefix|mnemonicprefix|context|colormoved)(=\\w*)?",
    "(log\\.(date|decorate|follow)|grep\\.\\w+|status\\.(short|branch|showuntrackedfiles|relativepaths))(=[\\w-]*)?",
    "(user\\.(name|email)|blame\\.(date|showemail)|core\\.whitespace)=[\\w @.,-]*",
    "(core\\.pager|pager\\.\\w+)=(cat|false)?",
    "(core\\.fsmonitor|log\\.showsignature)=false",
  ].join("|")})$`,
  "i",
);

const CHANGES: Readonly<Record<string, Rule>> = {
  clean: { options: "-d -f -q -x -X -e= --exclude=", changes: "removes files", unless: "-n --dry-run" },
  add: { options: "-A -u -v --all --update", changes: "changes the index", unless: "-n --dry-run" },
  "rm mv": { options: "-r --cached", changes: "changes tracked files", unless: "-n --dry-run" },
  apply: {
    options: "-R -v -p= --reverse --verbose --cached --ignore-whitespace",
    changes: "changes files",
    unless: "--check --stat --numstat --summary",
  },
  clone: {
    options: "-q -b= --quiet --depth= --branch= --single-branch --no-tags --bare --filter=",
    outside: true,
    operands: 2,
    check: ({ name, operands: [url, folder] }, { findings }) => {
      if (!url?.text.startsWith("https://")) findings.doubt(name, "is only vouched for with an https address");
      findings.alter(name, "creates a repository", folder ?? CURRENT_FOLDER);
    },
  },
  "push pull fetch": { changes: "changes a repository", outside: true },
  "commit merge rebase revert cherry-pick am filter-branch update-ref": { changes: "changes the history" },
  "checkout switch restore reset update-index read-tree checkout-index": {
    changes: "changes the working tree or index",
  },
  prune: { options: "-v --verbose", changes: "removes objects", unless: "-n --dry-run" },
  replace: { options: "--format=", changes: "changes the history", unless: "-l --list" },
  "merge-file": { options: "-q -L= --diff3 --ours --theirs --union", changes: "changes a file", unless: "-p --stdout" },
  "init gc repack pack-refs maintenance write-tree commit-tree": { changes: "changes the repository" },
};

export const GIT: readonly Program[] = [
  {
    names: "git",
    probes: "--version --help -v -h --exec-path",
    options: "-P --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs --icase-pathspecs",
    values: { "-c=": DISPLAY_SETTING },
    folders: "-C= --git-dir= --work-tree=",
    dashedValues: "-C",
    helpDepth: 1,
    subcommands: { ...HISTORY, ...REFERENCES, ...CHANGES },
    accepts: [
      "git -C src -c color.ui=never --no-pager log -5 --oneline -- '*.ts'",
      "git diff $(git merge-base HEAD main) --stat",
      'git log "$(git describe --tags --abbrev=0)"..HEAD',
      "git show stash@{0} HEAD@{2}:a",
      "git branch -a --contains HEAD",
      "git tag -l 'v*' --sort=-v:refname",
      "git config --global user.name",
      "git config get --all remote.origin.fetch",
      "git remote -v",
      "git stash list",
      "git show $(git log -1 --format=%H -- a)",
      "git commit --help",
      "git reflog show main -5",
      "git clean -ndx",
      "git apply --stat a.patch",
      "git archive HEAD | tar t",
      "git ls-remote --tags https://example.com/a.git",
    ],
    refuses: [
      "git st",
      "git -c core.pager=./a log",
      "git -c alias.a='!rm a' a",
      "git --exec-path=. status",
      "git --config-env=core.pager=a log",
      "git log --output=a",
      "git log --out=a",
      "git log --grep -q --grep --output=a",
      "git diff --ext-diff",
      "git diff $1",
      "git show $(git log -1 --format=%s)",
      "git grep -O./a x",
      "git branch -v a",
      "git branch --edit-description",
      "git tag --sort=refname a",
      "git config a.b c",
      "git config a.b --get",
      "git config edit",
      "git stash",
      "git stash -- list",
      "git stash -m a list",
      "git stash list -- --output=a",
      "git reflog expire --all",
      "git symbolic-ref HEAD refs/heads/a",
      "git clean -n --no-dry-run -f",
      "git apply --stat --apply a.patch",
      "git ls-remote --upload-pack=./a .",
      "git ls-remote ext::a",
      "git submodule foreach ls",
      "git merge-tree a b",
      "git bisect run --help",
    ],
  },
];
