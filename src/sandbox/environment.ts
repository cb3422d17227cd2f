import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { quote } from "shell-quote";
import { getRelativePathInside } from "../fs/paths.ts";
import { resolveSymlinks } from "../fs/symlinks.ts";
import type { SandboxPolicy, WorkspaceMount } from "./backend.ts";
import { getCacheDirectory } from "./directories.ts";
import { getPreloadPath } from "./node-preload.ts";

type Variables = Record<string, string>;

/** Maps each cache variable to its subdirectory in the sandbox's cache directory. */
const MOVED_CACHES: Readonly<Variables> = {
  XDG_CACHE_HOME: "",
  npm_config_cache: "npm",
  npm_config_logs_dir: "npm/_logs",
  CARGO_TARGET_DIR: "cargo-target",
  GOCACHE: "go-build",
  MYPY_CACHE_DIR: "mypy",
  RUFF_CACHE_DIR: "ruff",
};

/** Like `MOVED_CACHES`, for output that defaults to the project. Not redirected in a trial's writable workspace. */
const MOVED_OUTPUTS: Readonly<Variables> = {
  COVERAGE_FILE: "python-coverage",
  HYPOTHESIS_STORAGE_DIRECTORY: "hypothesis",
  TURBO_CACHE_DIR: "turbo",
};

/** Installations under the user's cache directory, which overriding XDG_CACHE_HOME would otherwise hide. */
const PRESERVED_CACHES: Readonly<Variables> = {
  COREPACK_HOME: "node/corepack",
  DENO_DIR: "deno",
  PLAYWRIGHT_BROWSERS_PATH: "ms-playwright",
  POETRY_VIRTUALENVS_PATH: "pypoetry/virtualenvs",
};

/** Returns the environment variables that redirect the writes of common tools to the scratch directory. */
export function getSandboxVariables(policy: SandboxPolicy, env: NodeJS.ProcessEnv): Variables {
  const { directories, network, workspace } = policy;
  const { scratch } = directories;
  const cache = getCacheDirectory(directories, network);
  const preload = getPreloadPath(directories, workspace ? "workspace" : network ? "network" : "offline");
  const userCache = env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache");
  const preservedCaches = resolveCachePaths(userCache, PRESERVED_CACHES).filter(
    ([name, path]) => !env[name] && existsSync(path),
  );
  const moved = resolveCachePaths(cache, MOVED_CACHES).filter(
    ([name]) => !workspace || !isCacheWritable(workspace, name, env[name]),
  );
  return {
    ...Object.fromEntries([
      ...moved,
      ...preservedCaches,
      ...(workspace ? [] : resolveCachePaths(cache, MOVED_OUTPUTS)),
    ]),
    // Turborepo writes task logs into the project whenever its cache is writable.
    ...(!workspace && { TURBO_CACHE: "local:r" }),
    TMPDIR: scratch,
    // zsh creates here-document files under TMPPREFIX and ignores TMPDIR.
    TMPPREFIX: join(scratch, "zsh"),
    GIT_OPTIONAL_LOCKS: "0",
    npm_config_update_notifier: "false",
    NODE_OPTIONS: appendOption(env.NODE_OPTIONS, `--require ${JSON.stringify(preload)}`),
    // Java ignores TMPDIR.
    JAVA_TOOL_OPTIONS: appendOption(env.JAVA_TOOL_OPTIONS, `"-Djava.io.tmpdir=${scratch}" -XX:-UsePerfData`),
    // With `-p no:cacheprovider`, a strict configuration rejects `cache_dir`. A writable workspace does not need it.
    ...(!workspace && {
      PYTEST_ADDOPTS: appendOption(env.PYTEST_ADDOPTS, quote(["-o", `cache_dir=${join(cache, "pytest")}`])),
    }),
  };
}

/** Returns whether the workspace can write the existing `cache`. Cargo's cache is in the project by default. */
function isCacheWritable({ overlay }: WorkspaceMount, cache: string, configuredPath: string | undefined): boolean {
  const home = overlay?.home?.path;
  if (!configuredPath) return home !== undefined || cache === "CARGO_TARGET_DIR";
  if (home === undefined || !isAbsolute(configuredPath)) return false;
  return getRelativePathInside(home, resolveSymlinks(configuredPath)) !== undefined;
}

function resolveCachePaths(directory: string, caches: Readonly<Variables>): [name: string, path: string][] {
  return Object.entries(caches).map(([name, path]) => [name, join(directory, path)]);
}

function appendOption(options: string | undefined, option: string): string {
  return options ? `${options} ${option}` : option;
}
