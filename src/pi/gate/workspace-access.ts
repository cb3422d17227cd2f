// Implements `WorkspaceAccess` for the trials with this session's shell and sandbox.
import { delimiter, join } from "node:path";
import { createLocalBashOperations, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { WorkspaceAccess } from "../../core/verification/trials/workspace-access.ts";

import { expandHome } from "../../fs/canonical-paths.ts";
import { openSandbox, type SandboxOptions } from "../../sandbox/index.ts";
import type { WorkspaceOptions } from "../../sandbox/workspace/index.ts";
import type { PiSession } from "../runtime/session.ts";
import { getShellTool } from "../runtime/shell-tool.ts";
import { wrapsBuiltinBash } from "./custom-bash.ts";
import { findTool, isBuiltinTool } from "./tool-info.ts";

const runShell: WorkspaceOptions["runShell"] = (script, { shellPath, cwd, ...options }) =>
  createLocalBashOperations({ shellPath }).exec(script, cwd, options);

/** Pi puts its own `bin` directory, with `rg` and `fd`, on the PATH of each command. It does not export `getShellEnv`. */
function getCommandEnvironment(): NodeJS.ProcessEnv {
  const pathKey = Object.keys(process.env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  return { ...process.env, [pathKey]: [join(getAgentDir(), "bin"), process.env[pathKey]].join(delimiter) };
}

export function createWorkspaceAccess(session: PiSession): WorkspaceAccess {
  const getOptions = (): SandboxOptions => {
    const configured = session.pi.getSettings().shellPath;
    const shellPath = configured && expandHome(configured);
    return { cwd: session.ctx.cwd, env: getCommandEnvironment(), shellPath, agentDirectory: getAgentDir() };
  };
  return {
    getBashKind() {
      const tool = findTool(session.pi, getShellTool(session.pi));
      if (isBuiltinTool(tool)) return "builtin";
      return wrapsBuiltinBash(tool, session.ctx.cwd) ? "wrapped" : "foreign";
    },
    async probeSandbox() {
      const { sandbox } = session.settings.sandbox === "off" ? {} : await openSandbox(getOptions());
      sandbox?.close();
      return sandbox ? (sandbox.supportsMounts ? "isolated" : "shared") : "none";
    },
    async open(request) {
      const options = { ...getOptions(), ...request, runShell };
      return (await import("../../sandbox/workspace/index.ts")).openWorkspace(options);
    },
  };
}
