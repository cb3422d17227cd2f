import { spawnSync } from "node:child_process";
import { createExecutableResolver } from "../../fs/executables.ts";

/** Returns git's `user.name` in `cwd`, or undefined if there is none. */
export function readGitUserName(cwd: string): string | undefined {
  const gitPath = createExecutableResolver(cwd).find("git");
  const options = { cwd, encoding: "utf8", timeout: 2000, windowsHide: true } as const;
  return (gitPath && spawnSync(gitPath, ["config", "user.name"], options).stdout?.trim()) || undefined;
}
