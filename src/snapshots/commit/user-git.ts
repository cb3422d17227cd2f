// Runs git in the project as the user would: with their environment, configuration and filters, and no timeout.
import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { createExecutableResolver } from "../../fs/executables.ts";
import { GitExitError, type GitOptions } from "../git.ts";

/** If Pi was started from a git hook, these variables would select another repository or index. */
const REPOSITORY_VARIABLE = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;

interface UserGitOptions extends Omit<GitOptions, "config"> {
  /** If set, git outlives Pi's process group, and this callback receives git's process id. */
  readonly onDetached?: (pid: number) => void;
}

export async function runUserGit(args: readonly string[], options: UserGitOptions): Promise<string> {
  const { cwd, input, onDetached } = options;
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const child = spawn(createExecutableResolver(cwd).resolve("git"), args, {
    cwd,
    env: { ...Object.fromEntries(inherited), ...options.env },
    detached: onDetached !== undefined,
    windowsHide: true,
  });
  if (child.pid) onDetached?.(child.pid);
  // Ignore stdin errors: the exit code and stderr report why git stopped reading.
  child.stdin.on("error", () => undefined).end(input);
  const [code, stdout, stderr] = await Promise.all([
    new Promise((resolve, reject) => child.on("close", resolve).on("error", reject)),
    text(child.stdout),
    text(child.stderr),
  ]);
  if (code !== 0) throw new GitExitError(stderr.trim() || `git ${args[0]} exited with code ${code}`);
  return stdout;
}
