import { symlinkSync } from "node:fs";
import { inject, onTestFinished } from "vitest";
import { compileCache, piCli } from "../../scripts/paths.ts";
import { killAfterTest } from "./cleanup.ts";
import type { Directory } from "./directory.ts";
import { type PiEvent, parseEvents } from "./events.ts";
import { serveModel } from "./model-server.ts";
import { PI_SDK } from "./pi-package.ts";
import { type LaunchOptions, type ProcessResult, Program } from "./program.ts";
import { Rpc } from "./rpc.ts";
import { ScriptedModel } from "./scripted-model.ts";
import { type Size, Terminal } from "./terminal.ts";
import { createWorkspace } from "./workspace.ts";

export { getToolResults } from "./events.ts";
export { callTool } from "./model-server.ts";

export interface E2eOptions {
  /** The project's files, by path. */
  files?: Record<string, string>;
  /** Pi's global settings; the extension's are under `plan`. */
  settings?: Record<string, unknown>;
  /** Extra environment variables. Pi inherits only PATH from the test process. */
  env?: NodeJS.ProcessEnv;
  /** Paths of other extensions, loaded after pi-plan. */
  extensions?: string[];
  /** If `false`, pi-plan is not loaded, so that a test can install it. */
  loadPlan?: boolean;
}

/** Starts Pi in each mode. Processes of one fixture share the project and sessions, so `-c` continues the last. */
export interface Pi {
  rpc(...args: string[]): Promise<Rpc>;
  terminal(options?: Partial<Size> & { args?: string[] }): Promise<Terminal>;
  print(...args: string[]): Promise<ProcessResult>;
  json(...args: string[]): Promise<ProcessResult & { events: PiEvent[] }>;
  /** Starts Pi and leaves stdin open. */
  start(...args: string[]): Program;
  /** Runs `code` in an SDK host, with Pi's SDK as `sdk`. It loads only the extensions in the settings. */
  host(code: string): Promise<ProcessResult>;
  /** Runs a subcommand, such as `install`. */
  command(...args: string[]): Promise<ProcessResult>;
}

export interface E2eFixture {
  pi: Pi;
  /** Answers as both `scripted/main`, the default, and `scripted/other`. */
  model: ScriptedModel;
  project: Directory;
  /** Pi's settings, sessions and installed packages. */
  agent: Directory;
  /** Pi's HOME. Tests also use it for files outside the project. */
  home: Directory;
  /** Pi's TMPDIR, so that cleanup also removes the temporary files of a killed Pi. */
  tmp: Directory;
}

const BASE_ENV = {
  PATH: process.env.PATH,
  LANG: "C.UTF-8",
  NODE_COMPILE_CACHE: compileCache,
};

/** Creates a Pi launcher, a temporary project and a scripted model, and removes them when the test finishes. */
export async function createE2eFixture(options: E2eOptions = {}): Promise<E2eFixture> {
  const { files = {}, settings, extensions = [], loadPlan = true } = options;
  const model = new ScriptedModel();
  const server = await serveModel((request) => model.respond(request));
  const workspace = createWorkspace({ modelUrl: server.url, models: ["main", "other"], settings });
  const { root, project, agent } = workspace;
  onTestFinished(() => {
    server.close();
    root.remove();
  });
  for (const [name, text] of Object.entries(files)) project.write(name, text);

  const home = root.createSubdirectory("home");
  const tmp = root.createSubdirectory("tmp");
  // Shares Pi's cache of compiled extensions. Without it, each test spends almost a second loading Babel.
  if (loadPlan) symlinkSync(inject("compiled"), tmp.resolve("jiti"), "junction");
  const env = { ...BASE_ENV, HOME: home.path, TMPDIR: tmp.path, ...workspace.env, ...options.env };
  const extensionPaths = loadPlan ? [inject("extension"), ...extensions] : extensions;
  const pi = createPiLauncher((args) => ({ args: [piCli, ...args], cwd: project.path, env }), extensionPaths);
  return { pi, model, project, agent, home, tmp };
}

function createPiLauncher(getLaunchOptions: (args: string[]) => LaunchOptions, extensions: string[]): Pi {
  const extensionArgs = extensions.flatMap((extension) => ["-e", extension]);
  const command = (...args: string[]) => killAfterTest(new Program(getLaunchOptions(args))).close();
  return {
    command,
    start: (...args) => killAfterTest(new Program(getLaunchOptions([...extensionArgs, ...args]))),
    host(code) {
      const program = `const sdk = await import(${JSON.stringify(PI_SDK)});\n${code}`;
      return killAfterTest(
        new Program({ ...getLaunchOptions([]), args: ["--input-type=module", "--eval", program] }),
      ).close();
    },
    print: (...args) => command(...extensionArgs, "-p", ...args),
    async json(...args) {
      const result = await command(...extensionArgs, "--mode", "json", ...args);
      return { ...result, events: parseEvents(result.stdout) };
    },
    async rpc(...args) {
      const rpc = killAfterTest(new Rpc(getLaunchOptions([...extensionArgs, "--mode", "rpc", ...args])));
      await rpc.send({ type: "get_state" });
      return rpc;
    },
    async terminal({ columns = 100, rows = 30, args = [] } = {}) {
      const terminal = killAfterTest(new Terminal(getLaunchOptions([...extensionArgs, ...args]), { columns, rows }));
      // Pi renders its editor early, but accepts input only after the extensions have started, when it sets the title.
      await terminal.waitUntil("Pi to start", () => terminal.title);
      return terminal;
    },
  };
}
