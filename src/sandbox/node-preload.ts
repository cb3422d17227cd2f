// A script in NODE_OPTIONS that moves the caches of Node tools out of the read-only project. Most have no environment
// variable for that, and a writable mount would need a mount point in the project.
import { join } from "node:path";
import { inspect } from "node:util";
import { getCacheDirectory, type SandboxDirectories, type SandboxFiles } from "./directories.ts";

/** Paths that hold only caches and build information. A directory that may hold source files must not match. */
const CACHE_PATH =
  /\/node_modules\/\.(?:cache|tmp|vite|vitest|vitest-cache)(?:\/|$)|\/\.(?:eslint|stylelint)cache$|[/.]tsbuildinfo$/;

/** Command-line options that redirect output that `CACHE_PATH` does not cover: native programs and `coverage`. */
interface OutputOptions {
  /** Matches the path of the main script. */
  readonly script: RegExp;
  /** Matches the arguments that disable this entry. */
  readonly unless?: RegExp;
  /** Options that are assigned a new path. An explicit value is preserved unless it is a cache path. */
  readonly options: readonly string[];
  /** Flags that are added together with `options`. */
  readonly flags?: readonly string[];
  /** Appends `options` to the other arguments. A wrapper's options must precede the command that it starts. */
  readonly isAppended?: boolean;
}

const OUTPUT_OPTIONS: readonly OutputOptions[] = [
  {
    script: /\/tsc$/,
    unless: /(?:^| )--?(?:b|build|init|showConfig|lsp|api|incremental false)(?: |$)/,
    options: ["--tsBuildInfoFile"],
    flags: ["--incremental"],
  },
  { script: /\/jest(?:\.js)?$/, options: ["--coverageDirectory"] },
  { script: /\/vitest(?:\.mjs)?$/, options: ["--coverage.reportsDirectory"], isAppended: true },
  { script: /\/c8(?:\.js)?$/, options: ["--reports-dir", "--temp-directory"] },
  { script: /\/nyc(?:\.js)?$/, options: ["--report-dir", "--temp-dir"] },
];

/** Redirects writes to a cache path to a copy in `cacheDirectory`, which takes precedence for later reads. */
const REDIRECT_CACHES = `
const CACHE_PATH = ${CACHE_PATH};
const { existsSync, mkdirSync } = fs;

function redirect(file, isWrite) {
  const name = file instanceof URL ? decodeURIComponent(file.pathname) : file;
  const absolute = typeof name === "string" ? path.resolve(name) : "";
  if (!CACHE_PATH.test(absolute.replace(project, "")) || absolute.startsWith(scratch + "/")) return file;
  const copy = path.join(cacheDirectory, "project", absolute);
  if (isWrite) mkdirSync(path.dirname(copy), { recursive: true });
  return isWrite || existsSync(copy) ? copy : file;
}

function intercept(names, getArguments) {
  const handler = { apply: (target, self, args) => Reflect.apply(target, self, args.length ? getArguments(...args) : args) };
  for (const name of names.split(" "))
    for (const [module, key] of [[fs, name], [fs, name + "Sync"], [fs.promises, name]])
      if (module[key]) module[key] = new Proxy(module[key], handler);
}

const isWriteFlag = (flag) => (typeof flag === "number" ? (flag & 3) !== 0 : typeof flag === "string" && /[wa+]/.test(flag));
intercept("access exists lstat readFile readdir stat", (file, ...rest) => [redirect(file, false), ...rest]);
intercept("appendFile chmod chown mkdir rm rmdir unlink utimes writeFile", (file, ...rest) => [redirect(file, true), ...rest]);
intercept("open", (file, ...rest) => [redirect(file, isWriteFlag(rest[0])), ...rest]);
intercept("copyFile rename", (from, to, ...rest) => [redirect(from, false), redirect(to, true), ...rest]);

const { argv } = process;
for (const { script, unless, options, flags = [], isAppended } of ${inspect(OUTPUT_OPTIONS)}) {
  if (!script.test(argv[1]) || unless?.test(argv.slice(2).join(" "))) continue;
  for (const option of options) {
    const index = argv.findIndex((argument) => argument.split("=")[0] === option);
    // tsc would skip the files that an earlier run emitted to another directory.
    const name = flags.length > 0 ? require("node:crypto").randomUUID() : path.basename(argv[1]) + option;
    const output = path.join(cacheDirectory, "output", process.cwd(), name);
    if (index < 0) argv.splice(isAppended ? [...argv, "--"].indexOf("--") : 2, 0, ...flags, option, output);
    else if (argv[index] === option) argv[index + 1] = redirect(argv[index + 1], true);
  }
}
`;

/** Vite compiles its config to a temporary module that must resolve imports from the project, so it stays in memory. */
const KEEP_VITE_CONFIG_IN_MEMORY = String.raw`
const { mkdir, writeFile } = fs.promises;

fs.promises.mkdir = async function (file, ...rest) {
  if (!String(file).endsWith("/node_modules/.vite-temp")) return mkdir.call(this, file, ...rest);
};

fs.promises.writeFile = async function (file, source, ...rest) {
  if (!/\.timestamp-\d+-[0-9a-f]+\.mjs$/.test(String(file))) return writeFile.call(this, file, source, ...rest);
  const Module = require("node:module");
  const config = { url: require("node:url").pathToFileURL(file).href, source, format: "module", shortCircuit: true };
  const hooks = "data:text/javascript," + encodeURIComponent(
    "const config = " + JSON.stringify(config) + ";" +
    "export const resolve = (url, context, next) => url === config.url ? config : next(url, context);" +
    "export const load = resolve;"
  );
  if (Module.registerHooks) Module.registerHooks(await import(hooks));
  else Module.register(hooks);
};

// vitest writes a token to XDG_DATA_HOME on its first run. A global override would hide mise, uv and pnpm installs.
if (/\/vitest(\.mjs)?$/.test(process.argv[1])) process.env.XDG_DATA_HOME = require("node:os").tmpdir() + "/.data";
`;

const IMPORTS = 'const fs = require("node:fs");\nconst path = require("node:path");';

/** A trial's workspace is writable, so its caches are not redirected. */
type PreloadKind = "offline" | "network" | "workspace";

const getFileName = (kind: PreloadKind): string => `preload-${kind}.cjs`;

export const getPreloadPath = ({ root }: SandboxDirectories, kind: PreloadKind): string =>
  join(root, getFileName(kind));

/** The paths are part of each script, because a task runner may filter the environment. */
export function createPreloadFiles(project: string, directories: SandboxDirectories): SandboxFiles {
  const createScript = (network: boolean): string => {
    const paths = JSON.stringify([project, directories.scratch, getCacheDirectory(directories, network)]);
    return `${IMPORTS}\nconst [project, scratch, cacheDirectory] = ${paths};${REDIRECT_CACHES}${KEEP_VITE_CONFIG_IN_MEMORY}`;
  };
  return {
    [getFileName("offline")]: createScript(false),
    [getFileName("network")]: createScript(true),
    [getFileName("workspace")]: IMPORTS + KEEP_VITE_CONFIG_IN_MEMORY,
  };
}
