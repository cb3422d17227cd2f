// The file system and process interfaces that the trials depend on.
import type { TestReport } from "../test-reports/test-report.ts";
import type { FileReplacements } from "./workspaces.ts";

export interface WorkspaceRequest {
  /** The real path of the workspace's source directory. All other paths are relative to it. */
  readonly project: string;
  /** The absolute directory in which commands start. It is inside `project`. */
  readonly cwd: string;
  readonly replacements: FileReplacements;
  /** Paths whose mtime is set to the current time in every workspace, which invalidates build caches equally. */
  readonly touchedPaths: readonly string[];
  /** The replaced paths whose content the project has staged, and those whose content it has also committed. */
  readonly stagedPaths: readonly string[];
  readonly committedPaths: readonly string[];
  /** Without a sandbox the workspace is a plain copy, and a command has all of the user's permissions. */
  readonly isSandboxed: boolean;
  readonly signal?: AbortSignal;
}

export interface WorkspaceRunOptions {
  readonly timeoutSeconds: number;
  readonly usesAdapters: boolean;
  readonly hasLowPriority: boolean;
  /** The per-process memory limit. Enforced only on Linux. */
  readonly memoryLimitBytes?: number;
}

export interface WorkspaceRunResult {
  readonly exitCode: number | null;
  readonly output: string;
  readonly report: TestReport;
}

/** The script did not end within `timeoutSeconds`. */
export class WorkspaceTimeoutError extends Error {
  /** The results that the runners reported before the timeout. */
  readonly report: TestReport;

  constructor(timeoutSeconds: number, report: TestReport) {
    super(`timeout:${timeoutSeconds}`);
    this.report = report;
  }
}

export interface Workspace extends AsyncDisposable {
  /** Rejects if `script` could not start, timed out or was aborted. Written files persist for the next script. */
  run(script: string, options: WorkspaceRunOptions): Promise<WorkspaceRunResult>;
}

export interface WorkspaceAccess {
  /** `wrapped` is Pi's own bash behind another extension's tool. A `foreign` bash may run on another machine. */
  getBashKind(): "builtin" | "wrapped" | "foreign";
  /** Resolves to `isolated` if each workspace has its own loopback network, so that several can run at once. */
  probeSandbox(): Promise<"isolated" | "shared" | "none">;
  /** Rejects with the reason if the workspace cannot be created. */
  open(request: WorkspaceRequest): Promise<Workspace>;
}
