import { applyRule } from "../rules/apply.ts";
import { findEntry, hasOption } from "../rules/lists.ts";
import {
  ANY_ARGUMENTS,
  type CommandInspector,
  type ParsedCall,
  type ProgramRule,
  type ProgramSpec,
  RUNNER_RULE,
} from "../rules/rule.ts";

const INSTALLS: ProgramRule = { changes: "installs or removes packages" };

const PIP: ProgramRule = {
  options: "-q -v -V --quiet --verbose --version --no-color --disable-pip-version-check",
  sharesOptions: true,
  helpDepth: 1,
  subcommands: {
    "": {},
    list: {
      options:
        "-e -l -o -u --editable --local --user --outdated --uptodate --not-required --exclude-editable --format=",
      check: (call, { effects }) => {
        if (hasOption(call, "-o -u --outdated --uptodate")) effects.addExternalRead(call.name);
      },
    },
    "show check inspect debug": { options: "-f --files" },
    freeze: { options: "-l --all --local --user --exclude-editable" },
    config: { subcommands: { "list get debug": {}, "set unset edit": { changes: "changes a setting" } } },
    cache: { subcommands: { "dir info list": {} } },
    index: { subcommands: { versions: { options: "--pre", external: true } } },
    "install uninstall download wheel": INSTALLS,
  },
};

const MODULES: Readonly<Record<string, ProgramRule>> = {
  pip: PIP,
  // The second operand of json.tool is an output file.
  "json.tool": {
    options: "--sort-keys --no-ensure-ascii --json-lines --tab --no-indent --compact --indent=",
    maxOperands: 1,
  },
  "ast tokenize": { maxOperands: 1 },
  "site sysconfig platform": { options: "--user-base --user-site --terse", maxOperands: 0 },
};

function checkPython({ name, args: [option, module, ...args] }: ParsedCall, inspector: CommandInspector): void {
  const rule = option?.text === "-m" && module ? findEntry(MODULES, module.text)?.[1] : undefined;
  if (rule) applyRule(`${name} -m ${module?.text}`, args, rule, inspector);
  else inspector.effects.addUnknown(name, "runs code with unknown effects");
}

export const PYTHON_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "python python2 python3 python3.9 python3.10 python3.11 python3.12 python3.13 python3.14",
    infoOptions: "--version --help -V -VV -h",
    options: ANY_ARGUMENTS,
    check: checkPython,
    accepts: [
      "python3 -V",
      "python -m pip show requests",
      "cat a | python3 -m json.tool --indent 2",
      "python3 -m site",
    ],
    refuses: [
      "python3 -c 1",
      "python -v",
      "python -m pip install a",
      "python -m venv a",
      "python3 -m json.tool a b",
      "python3 -m json.tool ./*.json",
      "python3 -m sysconfig --generate-posix-vars",
    ],
  },
  {
    names: "pip pip3 pip3.9 pip3.10 pip3.11 pip3.12 pip3.13 pip3.14",
    ...PIP,
    accepts: ["pip list --format=json", "pip freeze", "pip index versions a"],
    refuses: ["pip install a", "pip list --log a", "pip --python ./a list"],
  },
  {
    names: "uv",
    infoOptions: "--version --help -V",
    subcommands: {
      pip: {
        subcommands: {
          "list show freeze tree check": { options: "--system --format= --depth=" },
          "install uninstall sync": INSTALLS,
        },
      },
      "python tool": { subcommands: { "list dir": { options: "--only-installed" }, "install uninstall": INSTALLS } },
      tree: {
        options: "-d= --depth= --package= --invert",
        unknownEffect: "may rewrite uv.lock",
        unless: "--frozen --locked",
      },
      run: RUNNER_RULE,
      "add remove sync lock": INSTALLS,
    },
    accepts: ["uv pip list", "uv tree --frozen"],
    refuses: ["uv tree", "uv run a.py", "uv add a"],
  },
  {
    names: "poetry",
    infoOptions: "--version --help -V",
    subcommands: {
      check: { options: "--lock" },
      show: { unknownEffect: "may create a virtual environment" },
      env: { subcommands: { "info list": { options: "-p --path --full-path" } } },
      run: RUNNER_RULE,
      "install add remove update lock sync": INSTALLS,
    },
    accepts: ["poetry check", "poetry env info -p"],
    refuses: ["poetry add a", "poetry show"],
  },
  {
    names: "conda mamba micromamba pipx",
    subcommands: {
      "list info": { options: "-e -n= --json --envs --export --short --name=" },
      env: { subcommands: { list: { options: "--json" }, "create remove update": INSTALLS } },
      "install create remove uninstall update upgrade": INSTALLS,
    },
    accepts: ["conda env list", "pipx list --short"],
    refuses: ["conda install a", "pipx run a"],
  },
  {
    // pytest and tox are omitted because they load the project's plugins even for `--version`.
    names: "mypy ruff black flake8 pyright pipenv",
    infoOptions: "--version",
    unknownEffect: "runs the project's code or writes a cache",
    accepts: ["ruff --version"],
    refuses: ["mypy ."],
  },
];
