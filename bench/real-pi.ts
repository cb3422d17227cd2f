// Benchmark fixture with a real Pi: the built extension, a scripted model on loopback, and an emulated terminal.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { compileCache, piCli, root } from "../scripts/paths.ts";
import type { Directory } from "../test/support/directory.ts";
import { serveModel } from "../test/support/model-server.ts";
import type { LaunchOptions } from "../test/support/program.ts";
import { ScriptedModel } from "../test/support/scripted-model.ts";
import { Terminal } from "../test/support/terminal.ts";
import { createWorkspace, type Workspace } from "../test/support/workspace.ts";

export const PI_PLAN_ARGS = ["-e", root];
export const REVIEW_HINT = "y approve";

export const getProbePath = (name: string): string => path.join(import.meta.dirname, "probes", `${name}.mjs`);

export interface Bench {
  readonly model: ScriptedModel;
  readonly workspace: Workspace;
  /** Pi's TMPDIR. */
  readonly tmp: Directory;
  launch(...args: string[]): LaunchOptions;
}

export async function withWorkspace<Result>(measure: (bench: Bench) => Promise<Result>): Promise<Result> {
  const model = new ScriptedModel();
  const server = await serveModel((request) => model.respond(request));
  const workspace = createWorkspace({ modelUrl: server.url, models: ["main"] });
  const cwd = workspace.project.path;
  const tmp = workspace.root.createSubdirectory("tmp");
  const env = {
    ...workspace.env,
    PATH: process.env.PATH,
    HOME: workspace.root.createSubdirectory("home").path,
    TMPDIR: tmp.path,
    NODE_COMPILE_CACHE: compileCache,
  };
  const launch = (...args: string[]) => ({ args: ["--expose-gc", piCli, ...args], cwd, env });
  try {
    workspace.project.write("README.md", "# Handlers\n");
    execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd, env });
    return await measure({ model, workspace, tmp, launch });
  } finally {
    server.close();
    workspace.root.remove();
  }
}

export async function withTerminal<Result>(
  launch: LaunchOptions,
  use: (terminal: Terminal) => Promise<Result>,
): Promise<Result> {
  const terminal = new Terminal(launch, { columns: 100, rows: 30 });
  try {
    await terminal.waitUntil("Pi to start", () => terminal.title);
    return await use(terminal);
  } finally {
    await terminal.kill("SIGTERM");
  }
}

/** Runs a probe's `command`, and returns the JSON that it wrote. */
export async function runProbeCommand<Reading>(
  terminal: Terminal,
  { root }: Workspace,
  command: string,
): Promise<Reading> {
  const name = `${crypto.randomUUID()}.json`;
  terminal.submit(`/${command} ${root.resolve(name)}`);
  return JSON.parse(await terminal.waitUntil(`/${command}`, () => root.has(name) && root.read(name)).then(String));
}
