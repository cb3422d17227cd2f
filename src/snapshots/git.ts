import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { createExecutableResolver } from "../fs/executables.ts";

export interface GitOptions {
  readonly cwd: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly config?: Readonly<Record<string, string>>;
  readonly input?: string | Buffer;
}

export class GitTimeoutError extends Error {}
export class GitExitError extends Error {}

/** Git for Windows accepts this path too, and fails on `os.devNull`. */
export const NULL_DEVICE = "/dev/null";

const GIT_TIMEOUT_MS = 15_000;

/** Disables locks, index refreshes, fetches, hooks and fsmonitor, so that git never writes to the project. */
const READ_ONLY_ENV = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_NO_REPLACE_OBJECTS: "1", LC_ALL: "C" };
const READ_ONLY_CONFIG = { "core.fsmonitor": "", "core.hooksPath": NULL_DEVICE, "protocol.allow": "never" };

/** If Pi was started from a git hook, the hook's `GIT_*` variables would select another repository. */
const isInheritedVariable = ([name]: [string, unknown]): boolean =>
  !name.startsWith("GIT_") ||
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|CEILING_DIRECTORIES)$/.test(name);

export async function runGit(
  args: readonly string[],
  options: GitOptions,
): Promise<{ stdout: Buffer; stderr: string }> {
  const settings = Object.entries({ ...READ_ONLY_CONFIG, ...options.config });
  const resolver = createExecutableResolver(options.cwd);
  const gitPath = resolver.find("git");
  if (!gitPath) throw new Error("git could not be started (it is not on PATH outside the project)");
  const child = spawn(gitPath, args, {
    cwd: options.cwd,
    env: {
      ...Object.fromEntries(Object.entries(resolver.env).filter(isInheritedVariable)),
      ...READ_ONLY_ENV,
      GIT_CONFIG_PARAMETERS: settings.map(([key, value]) => `${quoteArgument(key)}=${quoteArgument(value)}`).join(" "),
      ...options.env,
    },
    timeout: GIT_TIMEOUT_MS,
    killSignal: "SIGKILL",
    windowsHide: true,
  });
  // Ignore stdin errors: the exit code and stderr report why git stopped reading.
  child.stdin.on("error", () => undefined).end(options.input);
  const [code, stdout, stderr] = await Promise.all([
    new Promise<number | null>((resolve, reject) => {
      child.on("close", resolve);
      child.on("error", (cause) => reject(new Error(`git could not be started (${cause.message})`, { cause })));
    }),
    child.stdout.toArray().then(Buffer.concat),
    text(child.stderr),
  ]);
  if (child.killed) throw new GitTimeoutError(`git took more than ${GIT_TIMEOUT_MS / 1000} seconds`);
  if (code !== 0) throw new GitExitError(`git ${args[0]} failed (${stderr.trim().split("\n")[0] || `code ${code}`})`);
  return { stdout, stderr };
}

const quoteArgument = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export async function runGitText(args: readonly string[], options: GitOptions): Promise<string> {
  return (await runGit(args, options)).stdout.toString();
}

/** Resolves to stdout, or to undefined if git exits with a non-zero code. */
export function tryRunGit(args: readonly string[], options: GitOptions): Promise<string | undefined> {
  return runGitText(args, options).catch((error: unknown) => {
    if (error instanceof GitExitError) return undefined;
    throw error;
  });
}

export const splitNulTerminated = (output: string): string[] => output.split("\0").slice(0, -1);

/** Returns the size in bytes of each object in `ids`, or NaN if it is missing. */
export async function getObjectSizes(ids: readonly string[], options: GitOptions): Promise<number[]> {
  if (ids.length === 0) return [];
  const input = `${ids.join("\n")}\n`;
  const sizes = await runGitText(["cat-file", "--buffer", "--batch-check=%(objectsize)"], { ...options, input });
  return sizes.split("\n", ids.length).map(Number);
}
