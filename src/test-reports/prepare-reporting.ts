import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { RUNNER_ADAPTERS } from "../core/verification/test-reports/adapters.ts";
import { buildNodePreload, buildSiteCustomize } from "../core/verification/test-reports/hooks.ts";
import {
  type Environment,
  joinValues,
  NESTED_VARIABLE,
  quoteShellArgument,
} from "../core/verification/test-reports/runner-adapter.ts";

const TIMESTAMP_FILE = "timestamp";

/** Disables result caches, fail-fast and Turborepo's strict mode, which would filter out the other variables. */
const TASK_RUNNER_VARIABLES = {
  TURBO_FORCE: "true",
  TURBO_ENV_MODE: "loose",
  NX_SKIP_NX_CACHE: "true",
  NX_DAEMON: "false",
  pnpm_config_bail: "false",
};

/** Returns the value that `go env -w GOFLAGS=...` stored, which the environment variable would override. */
async function readStoredGoFlags({ GOENV, XDG_CONFIG_HOME, HOME }: Environment): Promise<string | undefined> {
  const configDirectory =
    process.platform === "darwin" ? `${HOME}/Library/Application Support` : XDG_CONFIG_HOME || `${HOME}/.config`;
  const text = await readFile(GOENV || `${configDirectory}/go/env`, "utf8").catch(() => "");
  return /^GOFLAGS=(.*)$/m.exec(text)?.[1];
}

/**
 * Empties `reportDirectory`, writes the hooks into it, and returns the variables to add to `environment`.
 * Must be called before each check. `reportDirectory` must be writable in the sandbox at the same path.
 */
export async function prepareReporting(
  reportDirectory: string,
  environment: Environment,
): Promise<Record<string, string>> {
  const preloadOption = `--require ${JSON.stringify(path.join(reportDirectory, "preload.cjs"))}`;
  const pythonDirectory = path.join(reportDirectory, "python");
  const variables: Record<string, string> = {
    ...TASK_RUNNER_VARIABLES,
    [NESTED_VARIABLE]: "",
    NODE_OPTIONS: joinValues(" ", environment.NODE_OPTIONS, preloadOption),
    PYTHONPATH: joinValues(path.delimiter, pythonDirectory, environment.PYTHONPATH),
  };
  const files: Record<string, string> = {
    "preload.cjs": buildNodePreload(RUNNER_ADAPTERS, preloadOption),
    "python/sitecustomize.py": buildSiteCustomize(RUNNER_ADAPTERS),
    [TIMESTAMP_FILE]: "",
  };
  const GOFLAGS = environment.GOFLAGS || (await readStoredGoFlags(environment));
  const searchPath = environment.PATH?.split(path.delimiter) ?? [];
  const wrapperDirectories = new Set<string>();
  // An earlier check could have left symbolic links, which the writes below must not follow.
  for (const name of await readdir(reportDirectory).catch(() => []))
    await rm(path.join(reportDirectory, name), { recursive: true, force: true });
  for (const adapter of RUNNER_ADAPTERS) {
    await mkdir(path.join(reportDirectory, "reports", adapter.id), { recursive: true });
    const scripts = Object.entries(adapter.scripts ?? {});
    if (process.platform === "win32" && scripts.some(([, text]) => text.startsWith("#!"))) continue;
    Object.assign(variables, adapter.getVariables?.(reportDirectory, { ...environment, GOFLAGS }));
    for (const [name, text] of scripts) {
      if (path.dirname(name).endsWith("bin")) {
        // A wrapper must not make a missing program appear to be installed.
        if (!searchPath.some((directory) => existsSync(path.join(directory, path.basename(name))))) continue;
        wrapperDirectories.add(path.join(reportDirectory, path.dirname(name)));
        variables.PATH = joinValues(path.delimiter, ...wrapperDirectories, environment.PATH);
      }
      files[name] = text;
    }
  }
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(reportDirectory, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, text, { mode: 0o755, flag: "wx" });
  }
  return variables;
}

/**
 * Returns a POSIX shell command to run in the workspace after the check. It copies the JUnit XML files under `root`
 * that changed since `prepareReporting` into `reportDirectory`, prints nothing, and always exits with 0.
 */
export function getReportCollectionScript(reportDirectory: string, root: string): string {
  const copyScript = `for file do head -c 4096 "$file" | grep -q "<testsuite" && cp -p "$file" "$(mktemp "$0/XXXXXX")"; done`;
  const timestampFile = quoteShellArgument(path.join(reportDirectory, TIMESTAMP_FILE));
  const outputDirectory = quoteShellArgument(path.join(reportDirectory, "reports", "junit"));
  return (
    `find -H ${quoteShellArgument(root)} \\( -name node_modules -o -name .git \\) -prune -o -type f -name '*.xml' ` +
    `-newer ${timestampFile} -exec sh -c ${quoteShellArgument(copyScript)} ${outputDirectory} {} + >/dev/null 2>&1 || :`
  );
}
