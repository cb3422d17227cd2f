import { isLiteral } from "../abstract-string.ts";
import { parseCall } from "../rules/arguments.ts";
import { getOptionValues } from "../rules/lists.ts";
import {
  ANY_ARGUMENTS,
  type CommandInspector,
  type ParsedCall,
  type ProgramRule,
  type ProgramSpec,
} from "../rules/rule.ts";
import { CLONE_OPTIONS, reportClone } from "./git/transfers.ts";
import { SAFE_HEADER } from "./network.ts";

const FIELDS = "-f= -F= --field= --raw-field=";
const OUTPUT = "-R= -q= --repo= --json= --jq= --template=";
const FILTERS = `-a= -A= -B= -H= -l= -L= -s= -S= --app= --assignee= --author= --base= --head= --label= --limit= --mention=
  --milestone= --search= --state= --draft`;
const GITHUB_REPOSITORY = /^(https:\/\/)?\w[\w./-]*$/;
const CHANGES: ProgramRule = { changes: "modifies GitHub data or the checkout" };

/** `options` must not include `--web`, which starts a browser. */
const createQueryRule = (options = ""): ProgramRule => ({ options: `${OUTPUT} ${options}` });

/** A field option makes the request a POST unless `-X` sets the method. A GraphQL query is a read-only POST. */
function checkApi(call: ParsedCall, { effects }: CommandInspector): void {
  const fields = getOptionValues(call, FIELDS);
  const methods = getOptionValues(call, "-X --method").map(({ text }) => text.toUpperCase());
  if (call.operands[0]?.text === "graphql") {
    // `@file` reads the query from a file.
    const isQuery = fields.every(({ text }) => isLiteral(text) && !/mutation|^[^=]*=@/.test(text));
    if (!isQuery) effects.addChange(`${call.name} graphql`, "may send a mutation");
  } else if (methods.length === 0 ? fields.length > 0 : methods.some((method) => !/^(GET|HEAD)$/.test(method))) {
    effects.addChange(call.name, "sends a request other than GET");
  }
}

/** `gh repo clone` passes the arguments after `--` to `git clone`. */
function checkClone({ name, args }: ParsedCall, { effects }: CommandInspector): void {
  const end = args.findIndex(({ text }) => text === "--");
  const ghCall = parseCall(
    name,
    end < 0 ? args : args.slice(0, end),
    [{ options: "-u= --upstream-remote-name=" }],
    effects,
  );
  const gitCall = parseCall(name, end < 0 ? [] : args.slice(end + 1), [{ options: CLONE_OPTIONS }], effects);
  const [repository, directory, ...more] = [...ghCall.operands, ...gitCall.operands];
  if (more.length > 0 || !GITHUB_REPOSITORY.test(repository?.text ?? "")) {
    effects.addUnknown(name, "has an operand that is not known to be safe");
  }
  reportClone(name, directory, effects);
}

export const GITHUB_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "gh",
    options: "-R= --repo=",
    external: true,
    helpDepth: 2,
    skipsLocalConfig: ([group, subcommand]) => group?.text === "repo" && subcommand?.text === "clone",
    subcommands: {
      pr: {
        subcommands: {
          "view status": createQueryRule("-c --comments"),
          "list ls": createQueryRule(FILTERS),
          diff: createQueryRule("--name-only --patch --color="),
          checks: createQueryRule("--required"),
          "create edit merge close reopen comment review ready checkout lock unlock update-branch": CHANGES,
        },
      },
      issue: {
        subcommands: {
          "view status": createQueryRule("-c --comments"),
          "list ls": createQueryRule(FILTERS),
          "create edit close reopen comment delete transfer pin unpin lock unlock develop": CHANGES,
        },
      },
      repo: {
        subcommands: {
          view: createQueryRule("-b= --branch="),
          "list ls": createQueryRule(
            "-L= -l= --limit= --language= --topic= --visibility= --source --fork --archived --no-archived",
          ),
          clone: { options: ANY_ARGUMENTS, check: checkClone },
          "create fork edit delete rename archive sync set-default": CHANGES,
        },
      },
      run: {
        subcommands: {
          view: createQueryRule("-v -a= -j= --log --log-failed --verbose --exit-status --job= --attempt="),
          "list ls": createQueryRule(
            "-b= -c= -e= -L= -s= -u= -w= --branch= --commit= --event= --limit= --status= --user= --workflow=",
          ),
          "rerun cancel delete download": CHANGES,
        },
      },
      "workflow release label gist cache ruleset secret variable": {
        subcommands: {
          view: createQueryRule("-y --yaml --raw --files --ref= --filename="),
          "list ls": createQueryRule("-L= --limit= --all --search= --exclude-drafts --exclude-pre-releases"),
          "create edit delete run enable disable upload download set clone": CHANGES,
        },
      },
      search: {
        subcommands: {
          "code commits issues prs repos":
            createQueryRule(`-L= --limit= --owner= --language= --filename= --extension= --match=
            --state= --label= --author= --assignee= --sort= --order= --created= --updated= --stars= --topic= --merged`),
        },
      },
      api: {
        options: `-i -q= -t= -X= --include --paginate --slurp --silent --jq= --template= --method= ${FIELDS}`,
        valuePatterns: { "-H= --header=": SAFE_HEADER },
        changingOptions: { "--input=": "sends data" },
        maxOperands: 1,
        check: checkApi,
      },
      auth: { subcommands: { status: {}, "login logout refresh switch setup-git": CHANGES } },
      project: {
        subcommands: {
          "list ls view item-list field-list": createQueryRule("-L= --limit= --owner= --format= --closed"),
        },
      },
      config: { subcommands: { "get list ls": { options: "-h= --host=" } } },
      "alias extension org": { subcommands: { "list ls": {} } },
      "status version": {},
    },
    accepts: [
      "gh pr list -R a/b --state merged --json number -q '.[].number'",
      "gh run view 1 --log-failed",
      "gh api -X GET search/code -f q=a --paginate",
      "gh api graphql -f query='{ viewer { login } }'",
      "gh pr create --help",
      "gh project item-list 1 --owner a --format json",
      "gh config get editor",
    ],
    refuses: [
      "gh pr view --web",
      "gh pr checkout 1",
      "gh api repos/a/b/issues -f title=a",
      "gh api -X DELETE repos/a/b",
      "gh api graphql -f query='mutation { a }'",
      "gh api graphql -F query=@a",
      "gh co 1",
      "gh repo clone a/b",
      "gh config set editor a",
    ],
  },
  {
    names: "glab",
    external: true,
    subcommands: { "mr issue": { subcommands: { "view list diff": { options: "-c -R= --comments --repo=" } } } },
    accepts: ["glab mr view 1 --comments"],
    refuses: ["glab mr merge 1"],
  },
];
