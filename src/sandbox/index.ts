import { randomUUID } from "node:crypto";
import { realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import type { SandboxDenialKind } from "../core/gate/decision.ts";
import { getErrorMessage } from "../core/text.ts";
import { createExecutableResolver, ExecutableResolver } from "../fs/executables.ts";
import { findProjectRoot } from "../fs/project-root.ts";
import type { SandboxBackend, WorkspaceMount } from "./backend.ts";
import { BUBBLEWRAP } from "./bubblewrap.ts";
import { buildCommandLine, type SandboxSetup } from "./command-line.ts";
import {
  createSandboxDirectories,
  ensureSandboxFiles,
  removeSandboxDirectories,
  type SandboxDirectories,
  type SandboxFiles,
} from "./directories.ts";
import { createPreloadFiles } from "./node-preload.ts";
import { probeSandbox } from "./probe.ts";
import { SANDBOX_EXEC } from "./sandbox-exec.ts";

export interface Sandbox {
  readonly name: string;
  readonly directories: SandboxDirectories;
  readonly supportsMounts: boolean;
  /** Returns the sandboxed command line for Pi's bash tool. Throws if `command` contains a NUL character. */
  wrapCommand(command: string, options: { readonly network: boolean }): string;
  /** Recreates a missing scratch directory and support files. Does nothing after `close`. */
  ensureFiles(): void;
  /** Delays the start of commands wrapped after this call until the returned function is called. */
  pauseCommands(): () => void;
  /** Returns the command line that runs `command` without network access, with `workspace` replacing the project. */
  wrapInWorkspace(command: string, workspace: WorkspaceMount, env?: NodeJS.ProcessEnv): string;
  detectDenial(output: string): SandboxDenialKind | undefined;
  /** Removes the scratch directory and the support files. Idempotent, and never throws. */
  close(): void;
}

/** `reason` and `fixHint` are complete sentences. */
export type SandboxProbeResult =
  { readonly sandbox: Sandbox } | { readonly sandbox?: undefined; readonly reason: string; readonly fixHint: string };

export interface SandboxOptions {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly agentDirectory: string;
  readonly shellPath?: string;
  readonly platform?: NodeJS.Platform;
}

const BACKENDS: Partial<Record<NodeJS.Platform, SandboxBackend>> = { linux: BUBBLEWRAP, darwin: SANDBOX_EXEC };

/** Resolves to a sandbox that passed the probe, or to the reason that none is available. Never rejects. */
export async function openSandbox(options: SandboxOptions): Promise<SandboxProbeResult> {
  const { cwd, env, agentDirectory, shellPath, platform = process.platform } = options;
  const backend = BACKENDS[platform];
  if (!backend) {
    return {
      reason: `There is no sandbox for ${platform}.`,
      fixHint: "On Windows, install WSL 2 with `wsl --install`, and install Pi and bubblewrap in it.",
    };
  }

  let directories: SandboxDirectories | undefined;
  try {
    const project = findProjectRoot(cwd);
    const program = new ExecutableResolver({ env, excludedDirectories: [project] }).find(backend.program);
    if (!program) {
      return { reason: `${backend.program} is not on PATH outside the project.`, fixHint: backend.fixHints.missing };
    }
    directories = createSandboxDirectories(project, agentDirectory, env.TMPDIR);
    const files = { ...backend.getFiles(), ...createPreloadFiles(project, directories) };
    ensureSandboxFiles(directories, files);
    const resolver = createExecutableResolver(cwd, env);
    const shell = resolver.resolveShell(shellPath);
    const setup = { backend, program: realpathSync(program), shell, directories, env };
    await probeSandbox(setup, cwd);
    return { sandbox: createSandbox(setup, files, resolver.find("sleep") ?? "/bin/sleep") };
  } catch (error) {
    if (directories) removeSandboxDirectories(directories);
    return { reason: `${backend.name} is unusable (${getErrorMessage(error)}).`, fixHint: backend.fixHints.broken };
  }
}

function createSandbox(setup: SandboxSetup, files: SandboxFiles, sleepPath: string): Sandbox {
  const { backend, directories } = setup;
  /** A wrapped command waits until each of these files is deleted. */
  const pauseFiles = new Set<string>();
  let isClosed = false;
  const ensureFiles = (): void => {
    if (!isClosed) ensureSandboxFiles(directories, files);
  };
  return {
    name: backend.name,
    directories,
    supportsMounts: backend.supportsMounts,
    ensureFiles,
    wrapCommand(command, { network }) {
      ensureFiles();
      const waits = [...pauseFiles].map(
        (file) => `while [ -e ${quote([file])} ]; do ${quote([sleepPath])} 0.01; done; `,
      );
      return waits.join("") + buildCommandLine(setup, command, network);
    },
    wrapInWorkspace: (command, workspace, env = setup.env) =>
      buildCommandLine({ ...setup, env, workspace }, command, false),
    pauseCommands() {
      const pauseFile = join(directories.root, `${randomUUID()}.hold`);
      writeFileSync(pauseFile, "");
      pauseFiles.add(pauseFile);
      return () => {
        pauseFiles.delete(pauseFile);
        rmSync(pauseFile, { force: true });
      };
    },
    detectDenial: (output) => backend.errorPatterns.find(([, pattern]) => pattern.test(output))?.[0],
    close() {
      isClosed = true;
      removeSandboxDirectories(directories);
    },
  };
}
