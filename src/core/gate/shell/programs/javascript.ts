import { PLACEHOLDERS, WORD } from "../abstract-string.ts";
import { applyRule } from "../rules/apply.ts";
import {
  type CommandInspector,
  type ParsedCall,
  type ProgramRule,
  type ProgramSpec,
  RUNNER_RULE,
} from "../rules/rule.ts";

/** A registry package name or a field name. Excludes git and file specifiers, which fetch and run `prepare` scripts. */
const REGISTRY_NAME = new RegExp(`^(@[\\w.-]+/)?[\\w${WORD}][\\w.[\\]${WORD}-]*(@[^:/${PLACEHOLDERS}]*)?$`);
const INSTALLS: ProgramRule = { changes: "installs or removes packages" };
const PUBLISHES: ProgramRule = { changes: "changes the registry or the account", external: true };
const RUNS_SCRIPT: ProgramRule = { unknownEffect: "runs the project's scripts" };
const REGISTRY_QUERY: ProgramRule = { external: true, operandPattern: REGISTRY_NAME };
const AUDITS: ProgramRule = { external: true, options: "--audit-level=", maxOperands: 0 };
const CONFIG: ProgramRule = {
  subcommands: { "get list ls": {}, "set delete rm unset edit fix": { changes: "changes a setting" } },
};

const CONTEXT7: ProgramRule = { external: true, subcommands: { "docs library": { options: "--json" } } };
const CONTEXT7_PACKAGE = /^ctx7(@(latest|\d[\d.]*))?$/;

function checkNpx({ name, operands: [command, ...args] }: ParsedCall, inspector: CommandInspector): void {
  if (command && CONTEXT7_PACKAGE.test(command.text)) applyRule(`${name} ctx7`, args, CONTEXT7, inspector);
  else inspector.effects.addUnknown(`${name} ${command?.source ?? ""}`, "runs a package with unknown effects");
}

export const JAVASCRIPT_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "npm",
    infoOptions: "--version --help -v -h",
    options: `-a -g -l -p -s -ws -w= --all --global --json --long --parseable --silent --offline --prod --production --dev
      --link --workspaces --include-workspace-root --package-lock-only --no-color --no-update-notifier --workspace=
      --depth= --omit= --include= --loglevel= --location=`,
    directoryOptions: "--prefix=",
    wholeOptions: true,
    sharesOptions: true,
    helpDepth: 1,
    subcommands: {
      "ls list ll la explain why query root prefix get": {},
      fund: { maxOperands: 0 },
      "view info show v outdated": REGISTRY_QUERY,
      "search whoami ping": { external: true },
      audit: AUDITS,
      "config c": CONFIG,
      pkg: { subcommands: { get: {}, "set delete fix": { changes: "changes package.json" } } },
      "dist-tag dist-tags owner author": { subcommands: { "ls list": REGISTRY_QUERY, "add rm remove": PUBLISHES } },
      "team org": { subcommands: { ls: { external: true }, "create destroy add set rm": PUBLISHES } },
      access: { subcommands: { "list get": { external: true }, "set grant revoke": PUBLISHES } },
      "run run-script": {
        check: ({ name, operands: [script] }, { effects }) => {
          if (script) effects.addUnknown(`${name} ${script.source}`, "runs the project's scripts");
        },
      },
      version: { operandChanges: "changes package.json" },
      "test t start exec x": RUNS_SCRIPT,
      "install i add ci uninstall remove rm un update up upgrade link dedupe prune rebuild": INSTALLS,
      "init create pack shrinkwrap set": { changes: "writes files" },
      "publish unpublish deprecate login logout adduser": PUBLISHES,
    },
    accepts: [
      "npm ls -g --depth=0",
      "npm view @scope/a@2 dist-tags.latest --json",
      "npm run",
      "npm pkg get scripts",
      "npm owner ls a",
      "npm access list collaborators a",
    ],
    refuses: [
      "npm i",
      "npm run build",
      "npm version patch",
      "npm audit fix",
      "npm owner add a b",
      "npm view github:a/b",
      "npm ls --logs-dir=.",
      "npm --json=install ls",
    ],
  },
  {
    names: "npx",
    infoOptions: "--version --help -v",
    options: "-y -q --yes --quiet --no-install",
    wholeOptions: true,
    optionsFirst: true,
    check: checkNpx,
    accepts: ['npx -y ctx7@latest docs /a/b "sessions"', "npx ctx7 library react hooks --json"],
    refuses: ["npx tsc", "npx ctx7 setup", "npx ctx7@npm:a docs", "npx -p a ctx7 docs", "npx --registry=a ctx7 docs"],
  },
  { names: "ctx7", ...CONTEXT7, accepts: ["ctx7 docs /a/b routing"], refuses: ["ctx7 skills install a"] },
  {
    names: "pnpm",
    infoOptions: "--version --help -v",
    options: "-g -r -w -D -P -F= --global --recursive --json --long --parseable --dev --prod --filter=",
    directoryOptions: "-C= --dir=",
    wholeOptions: true,
    sharesOptions: true,
    subcommands: {
      "ls list ll why root bin": { options: "--depth=" },
      "view info outdated": REGISTRY_QUERY,
      audit: AUDITS,
      config: CONFIG,
      store: { subcommands: { path: {} } },
      exec: RUNNER_RULE,
      licenses: { subcommands: { "list ls": {} } },
      "install i add remove rm uninstall update up link prune dedupe": INSTALLS,
      publish: PUBLISHES,
    },
    accepts: ["pnpm -r ls --depth 0", "pnpm why react"],
    refuses: ["pnpm add a", "pnpm build", "pnpm audit --fix"],
  },
  {
    names: "yarn",
    infoOptions: "--version --help -v",
    options: "--json",
    wholeOptions: true,
    sharesOptions: true,
    subcommands: {
      list: { options: "--depth= --pattern=" },
      why: {},
      "info outdated": REGISTRY_QUERY,
      config: CONFIG,
      workspaces: { subcommands: { "list info": {} } },
      workspace: {
        unknownEffect: "runs a workspace command that plan mode cannot inspect",
        check: ({ args: [, ...command] }, inspector) => {
          if (command.length > 0)
            inspector.checkCommand([{ text: "yarn", isVariadic: false, source: "yarn" }, ...command]);
        },
      },
      "install add remove upgrade up link dedupe": INSTALLS,
      "": INSTALLS,
      publish: PUBLISHES,
    },
    accepts: ["yarn why react", "yarn workspaces list --json"],
    refuses: ["yarn", "yarn build"],
  },
  {
    names: "bun",
    infoOptions: "--version --help -v --revision",
    subcommands: { pm: { subcommands: { ls: { options: "--all" } } }, "install i add remove rm update link": INSTALLS },
    accepts: ["bun pm ls"],
    refuses: ["bun add a", "bun a.ts"],
  },
  {
    names: "node nodejs",
    infoOptions: "--version --help -v -h",
    unknownEffect: "runs code with unknown effects",
    unless: "--check",
    optionsFirst: true,
    accepts: ["node -v", "node --check a.js"],
    refuses: ["node -e 1", "node a.js --check", "node -r ./a.js --check b.js"],
  },
  {
    names: "tsc",
    infoOptions: "--version --help -v -h",
    options: "-p= --project=",
    wholeOptions: true,
    unknownEffect: "may write build files, even with --noEmit",
    unless: "--showConfig",
    // The operand in `--showConfig false` disables the option, and an `@file` operand supplies more options.
    maxOperands: 0,
    accepts: ["tsc --showConfig -p tsconfig.json"],
    refuses: ["tsc", "tsc --noEmit", "tsc --showConfig false"],
  },
  {
    names: "deno corepack eslint prettier biome jest vitest vite tsx nvm fnm volta",
    unknownEffect: "runs code with unknown effects",
    accepts: ["deno --version"],
    refuses: ["eslint --fix ."],
  },
];
