// A disposable overlay or copy of the project, in which a trial runs the checks.
import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { quote } from "shell-quote";
import { getErrorMessage } from "../../core/text.ts";
import { EMPTY_REPORT } from "../../core/verification/trials/trial-run.ts";
import {
  type Workspace,
  type WorkspaceRequest,
  type WorkspaceRunOptions,
  type WorkspaceRunResult,
  WorkspaceTimeoutError,
} from "../../core/verification/trials/workspace-access.ts";
import { createExecutableResolver } from "../../fs/executables.ts";
import { getReportCollectionScript, prepareReporting, readTestReport } from "../../test-reports/index.ts";
import type { WorkspaceMount } from "../backend.ts";
import { createSandboxDirectories, removeSandboxDirectories, type SandboxDirectories } from "../directories.ts";
import { openSandbox, type Sandbox, type SandboxOptions } from "../index.ts";
import { resolveOutsideProject } from "../project.ts";
import { mentionsProjectPath } from "./project-mentions.ts";
import { stageFiles } from "./stage-files.ts";

interface ShellOptions {
  readonly shellPath: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly signal?: AbortSignal;
  /** In seconds. */
  readonly timeout?: number;
  onData(data: Buffer): void;
}

export interface WorkspaceOptions extends SandboxOptions, WorkspaceRequest {
  /** Runs `script` in a shell. Rejects, after killing its process tree, on a timeout or an abort. */
  runShell(script: string, options: ShellOptions): Promise<{ readonly exitCode: number | null }>;
}

type ScriptOptions = Partial<Pick<ShellOptions, "env" | "timeout">>;
type ScriptResult = Omit<WorkspaceRunResult, "report">;

/** Some adapters parse the output, so most of it is kept. */
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

/** Rejects with the reason if the workspace cannot be created. */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const probe = options.isSandboxed ? await openSandbox(options) : undefined;
  if (probe && !probe.sandbox) throw new Error(probe.reason);
  await using cleanup = new AsyncDisposableStack();
  const workspace = cleanup.use(new ProjectWorkspace(options, probe?.sandbox));
  await workspace.prepare();
  cleanup.move();
  return workspace;
}

class ProjectWorkspace implements Workspace {
  readonly #options: WorkspaceOptions;
  readonly #sandbox: Sandbox | undefined;
  readonly #directories: SandboxDirectories;
  readonly #relativeCwd: string;
  #mount: WorkspaceMount;

  constructor(options: WorkspaceOptions, sandbox: Sandbox | undefined) {
    const { project, cwd, agentDirectory } = options;
    this.#options = options;
    this.#sandbox = sandbox;
    this.#directories = sandbox?.directories ?? createSandboxDirectories(project, agentDirectory, tmpdir());
    this.#relativeCwd = relative(project, realpathSync(cwd));
    // Some tools name their output after the project's directory.
    this.#mount = { project, directory: join(this.#directories.root, "copy", basename(project)) };
  }

  /** The path at which commands see the workspace. */
  get #root(): string {
    return this.#sandbox?.supportsMounts ? this.#mount.project : this.#mount.directory;
  }

  async prepare(): Promise<void> {
    const { project } = this.#options;
    mkdirSync(this.#directories.scratch, { recursive: true });
    const stagingScript = await stageFiles(join(this.#directories.root, "staged"), this.#options);
    const script = `${stagingScript}\nmkdir -p ${quote([`./${this.#relativeCwd}`])}`;
    const copy = this.#mount;
    // An overlay needs bubblewrap 0.11, a non-overlay temporary directory, and no mount below its source.
    for (const overlay of this.#createOverlays()) {
      this.#mount = overlay;
      if ((await this.#runInside(script, "")).exitCode === 0) return;
    }
    this.#mount = copy;
    mkdirSync(dirname(copy.directory));
    const copyCommand = quote(["cp", process.platform === "darwin" ? "-cRPp" : "-RPp", project, copy.directory]);
    assertSuccess(await this.#runScript(copyCommand, project), "the project could not be copied");
    assertSuccess(await this.#runInside(script, ""), "the workspace could not be created");
  }

  async run(
    check: string,
    { timeoutSeconds, usesAdapters, hasLowPriority, memoryLimitBytes }: WorkspaceRunOptions,
  ): Promise<WorkspaceRunResult> {
    const home = this.#options.env.HOME ?? homedir();
    if (!this.#sandbox?.supportsMounts && mentionsProjectPath(check, { ...this.#options, home }))
      throw new Error("a check names the project's path, which does not lead into a copy");
    const { scratch } = this.#directories;
    const [reportDirectory, startMarker] = [join(scratch, ".reports"), join(scratch, ".started")];
    const reportingVariables = usesAdapters && (await prepareReporting(reportDirectory, this.#options.env));
    const script = [
      `: > ${quote([startMarker])}`,
      hasLowPriority ? 'renice -n 10 -p "$$" > /dev/null 2>&1' : "",
      memoryLimitBytes ? `ulimit -c 0 -d ${Math.floor(memoryLimitBytes / 1024)} 2> /dev/null` : "",
      `(\n${check}\n)`,
      'set -- "$?"',
      usesAdapters ? getReportCollectionScript(reportDirectory, this.#root) : "",
      'exit "$1"',
    ].join("\n");
    const [env, startedAt] = [{ ...this.#options.env, ...reportingVariables }, Date.now()];
    const location = { root: this.#root, cwd: join(this.#root, this.#relativeCwd) };
    const readReport = async (output: string): Promise<WorkspaceRunResult["report"]> =>
      usesAdapters ? readTestReport({ ...location, output, reportDirectory, startedAt }) : EMPTY_REPORT;
    const result = await this.#runInside(script, this.#relativeCwd, { env, timeout: timeoutSeconds }).catch(
      async (error) => {
        if (!getErrorMessage(error).startsWith("timeout")) throw error;
        throw new WorkspaceTimeoutError(timeoutSeconds, await readReport(""));
      },
    );
    // A sandbox that fails to start is not a failing check.
    if (!existsSync(startMarker)) assertSuccess(result, "the sandbox did not start");
    rmSync(startMarker, { force: true });
    return { ...result, report: await readReport(result.output) };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A copy can be large, so it is removed asynchronously. The synchronous removal then handles read-only files.
    await rm(this.#directories.root, { recursive: true, force: true }).catch(() => {});
    removeSandboxDirectories(this.#directories);
  }

  #createOverlays(): WorkspaceMount[] {
    if (!this.#sandbox?.supportsMounts) return [];
    const { project, env } = this.#options;
    const createLayer = (name: string): { upper: string; work: string } => {
      const layer = {
        upper: join(this.#directories.root, name, "upper"),
        work: join(this.#directories.root, name, "work"),
      };
      for (const directory of Object.values(layer)) mkdirSync(directory, { recursive: true });
      return layer;
    };
    const { upper, work: workDirectory } = createLayer("project");
    const home = resolveOutsideProject(project, env.HOME ?? "");
    const overlays = [
      ...(home ? [{ workDirectory, home: { path: home, ...createLayer("home") } }] : []),
      { workDirectory },
    ];
    return overlays.map((overlay) => ({ project, directory: upper, overlay }));
  }

  #runInside(command: string, relativeDirectory: string, options?: ScriptOptions): Promise<ScriptResult> {
    const script = `cd ${quote([join(this.#root, relativeDirectory)])} || exit\n${command}`;
    return this.#runScript(
      this.#sandbox?.wrapInWorkspace(script, this.#mount, options?.env) ?? script,
      this.#root,
      options,
    );
  }

  /** By default, commands such as `cp` and `git` cannot resolve to executables in the project. */
  async #runScript(script: string, cwd: string, options?: ScriptOptions): Promise<ScriptResult> {
    const { runShell, signal } = this.#options;
    const resolver = createExecutableResolver(this.#options.cwd, this.#options.env);
    const chunks: Buffer[] = [];
    let byteCount = 0;
    const onData = (data: Buffer): void => {
      byteCount += data.length;
      chunks.push(data);
      while (byteCount > MAX_OUTPUT_BYTES) byteCount -= chunks.shift()?.length ?? 0;
    };
    const shellPath = resolver.resolveShell(this.#options.shellPath);
    const { exitCode } = await runShell(script, { env: resolver.env, ...options, shellPath, cwd, signal, onData });
    return { exitCode, output: Buffer.concat(chunks).toString() };
  }
}

function assertSuccess({ exitCode, output }: ScriptResult, message: string): void {
  if (exitCode !== 0) throw new Error(`${message} (${output.trim().split("\n").at(-1)})`);
}
