// Computes the additional changes that make a workspace differ from the control only by its replacements.
import { glob } from "node:fs/promises";
import { findStaleOutputs, getSourceStem } from "../../core/verification/trials/stale-outputs.ts";
import type { WorkspaceRequest } from "../../core/verification/trials/workspace-access.ts";
import type { FileReplacements } from "../../core/verification/trials/workspaces.ts";
import { toPosixPath } from "../../fs/paths.ts";
import { splitNulTerminated, tryRunGit } from "../../snapshots/git.ts";
import { findIgnoredFiles } from "../recording/ignored-files.ts";
import type { TrialInput } from "./trial-input.ts";

type WorkspaceContents = Pick<WorkspaceRequest, "replacements" | "touchedPaths" | "stagedPaths" | "committedPaths">;

const DEPENDENCY_DIRECTORY = /(?:^|[\\/])(?:node_modules|venv|site-packages|vendor|__pycache__)$/;

export class WorkspaceSetup {
  readonly #input: TrialInput;
  readonly #cwd: string;
  #gitStatus?: Promise<Map<string, string> | undefined>;
  #filesByStem?: Promise<{ ignored: string[]; others: string[] }>;

  constructor(input: TrialInput, cwd: string) {
    this.#input = input;
    this.#cwd = cwd;
  }

  async getContents(replacements: FileReplacements): Promise<WorkspaceContents> {
    const paths = [...replacements.keys()];
    const removedPaths = paths.filter((path) => !replacements.get(path));
    this.#gitStatus ??= this.#readGitStatus();
    const [status, staleOutputs] = await Promise.all([this.#gitStatus, this.#findStaleOutputs(removedPaths)]);
    const stagedPaths = status ? paths.filter((path) => (status.get(path)?.[1] ?? " ") === " ") : [];
    return {
      replacements: new Map([...staleOutputs.map((path) => [path, undefined] as const), ...replacements]),
      touchedPaths: this.#input.files.map(({ path }) => path),
      stagedPaths,
      committedPaths: stagedPaths.filter((path) => !status?.has(path)),
    };
  }

  /** Resolves to the two status letters of each changed file that is not clean, or to `undefined` outside git. */
  async #readGitStatus(): Promise<Map<string, string> | undefined> {
    const { project, files } = this.#input;
    const output = await tryRunGit("status --porcelain -z --no-renames --untracked-files=all".split(" "), {
      cwd: project,
    });
    if (output === undefined) return undefined;
    const ignored = await this.#selectIgnored(files.map(({ path }) => path));
    const entries = splitNulTerminated(output).map((entry) => [entry.slice(3), entry.slice(0, 2)] as const);
    return new Map([...ignored.map((path) => [path, "!!"] as const), ...entries]);
  }

  async #findStaleOutputs(removedPaths: readonly string[]): Promise<string[]> {
    if (removedPaths.length === 0) return [];
    this.#filesByStem ??= this.#findFilesByStem();
    const { ignored, others } = await this.#filesByStem;
    return findStaleOutputs(
      ignored,
      removedPaths,
      others.filter((path) => !removedPaths.includes(path)),
    );
  }

  /** Lists the files outside dependency directories that share a name prefix with the build's new files. */
  async #findFilesByStem(): Promise<{ ignored: string[]; others: string[] }> {
    const { project, files } = this.#input;
    const stems = files.flatMap(({ path, earlier }) => (earlier ? [] : getSourceStem(path)));
    const paths: string[] = [];
    for await (const path of glob("**/*.*", { cwd: project, exclude: (each) => DEPENDENCY_DIRECTORY.test(each) }))
      if (stems.some((stem) => getSourceStem(toPosixPath(path)).startsWith(stem))) paths.push(toPosixPath(path));
    const ignored = await this.#selectIgnored(paths);
    return { ignored, others: [...new Set(paths).difference(new Set(ignored))] };
  }

  async #selectIgnored(paths: readonly string[]): Promise<string[]> {
    const { snapshots, toDisplayPath } = this.#input;
    const ignored = await findIgnoredFiles(paths.map(toDisplayPath), snapshots, this.#cwd).catch(() => new Set());
    return paths.filter((path) => ignored.has(toDisplayPath(path)));
  }
}
