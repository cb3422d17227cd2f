// The trials that follow one run of the checks. This module and the runner adapters load on first use.

import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createStrictScript } from "../../core/document/checks/strict-script.ts";
import type { CheckRun } from "../../core/state/evidence.ts";
import type { Finding, TestDeclarations, TrialResults } from "../../core/state/trial-results.ts";
import { computeTrialResults } from "../../core/verification/findings/trial-results.ts";
import { selectImplementationFiles } from "../../core/verification/mutants/source-changes.ts";
import type { TrialRun } from "../../core/verification/trials/trial-run.ts";
import { compareWithBeforeBuild, type RunTrial, runTrials } from "../../core/verification/trials/trials.ts";
import { ChangeSet } from "../../core/verification/trials/workspaces.ts";
import { computeShortHash } from "../../fs/hash.ts";
import { findIgnoredFiles } from "../recording/ignored-files.ts";
import type { BuildFiles } from "./build-files.ts";
import type { VerificationDependencies } from "./dependencies.ts";
import type { MutationInput } from "./mutation/find-untested-changes.ts";
import type { MutationJob } from "./mutation/mutation-scheduler.ts";
import { addCommandPrefix } from "./shells.ts";
import { readTrialInput, type TrialInput } from "./trial-input.ts";
import { TrialRunner, type TrialRunnerOptions } from "./trial-runner.ts";
import { WorkspaceSetup } from "./workspace-setup.ts";

export interface TrialSessionOptions
  extends Pick<TrialRunnerOptions, "checks" | "onProgress" | "foregroundDeadline" | "signal"> {
  /** `undefined` if the operation log cannot be read. */
  readonly buildFiles: BuildFiles | undefined;
  readonly isInOtherWorktree: boolean;
  /** Present for `/plan check`. Asks whether the trials may run on a plain copy. */
  readonly confirmPlainCopy?: () => Promise<boolean>;
}

export interface TrialSession extends AsyncDisposable {
  readonly input: TrialInput;
  readonly run: RunTrial;
  /** Present only with a sandbox. It stays usable after the session is disposed. */
  readonly sandboxed?: Pick<MutationInput, "openWorkspace" | "getScript">;
}

/** Rejects with the reason if the build's changes cannot be read. Without a sandbox, every trial is marked as not run. */
export async function openTrialSession(
  dependencies: VerificationDependencies,
  options: TrialSessionOptions,
): Promise<TrialSession> {
  const { session, workspaces } = dependencies;
  const { cwd } = session.ctx;
  if (!session.settings.checkpoints) throw new Error("the setting plan.checkpoints is false");
  if (!options.buildFiles) throw new Error("the build's changes could not be read");
  if (options.isInOtherWorktree) throw new Error("the changed files are in another worktree");
  const [input, sandbox] = await Promise.all([
    readTrialInput(options.buildFiles, cwd),
    selectSandbox(dependencies, options),
  ]);
  const setup = new WorkspaceSetup(input, cwd);
  const access: Pick<TrialRunnerOptions, "openWorkspace" | "getScript"> = {
    async openWorkspace(replacements, signal) {
      if (sandbox instanceof Error) throw sandbox;
      const contents = await setup.getContents(replacements);
      return workspaces.open({ ...contents, project: input.project, cwd, isSandboxed: sandbox !== "none", signal });
    },
    getScript: (command) => addCommandPrefix(session, createStrictScript(command)),
  };
  const runner = new TrialRunner({
    ...options,
    ...access,
    concurrency: sandbox === "isolated" ? availableParallelism() : 1,
    timeoutSeconds: session.settings.checkSeconds,
  });
  const sandboxed = sandbox === "isolated" || sandbox === "shared" ? access : undefined;
  return { input, sandboxed, run: runner.run, [Symbol.asyncDispose]: () => runner[Symbol.asyncDispose]() };
}

/** Resolves to the error that prevents trials from running, if any. */
async function selectSandbox(
  { session, workspaces }: VerificationDependencies,
  { confirmPlainCopy }: TrialSessionOptions,
): Promise<"isolated" | "shared" | "none" | Error> {
  if (workspaces.getBashKind() === "foreign") return new Error("another extension's bash may run on another machine");
  if (!confirmPlainCopy && session.settings.trialSeconds === 0) return new Error("plan.trialSeconds is 0");
  const sandbox = await workspaces.probeSandbox();
  return sandbox !== "none" || (await confirmPlainCopy?.()) ? sandbox : new Error("there is no sandbox");
}

/** Call if all checks passed on the project. The result contains display paths. */
export async function collectTrialResults(
  { input, run, sandboxed }: TrialSession,
  declarations: TestDeclarations,
  cwd: string,
): Promise<{ trials: TrialResults; mutationJob?: MutationJob }> {
  const { snapshots, toDisplayPath } = input;
  const data = await runTrials(input, run);
  const results = computeTrialResults(data, declarations, (text) => computeShortHash(text, 16));
  const excerptPaths = results.findings.flatMap(({ excerpts }) => excerpts.map(({ path }) => toDisplayPath(path)));
  const ignoredPaths = await findIgnoredFiles(excerptPaths, snapshots, cwd);
  const locate = <Item extends Pick<Finding, "file">>(item: Item): Item => ({
    ...item,
    file: item.file && toDisplayPath(item.file),
  });
  const trials = {
    ...results,
    testChanges: results.testChanges.map(locate),
    findings: results.findings.map((finding) => ({
      ...locate(finding),
      causes: finding.causes?.map(toDisplayPath),
      // The content of an ignored file stays out of the session file.
      excerpts: finding.excerpts
        .map((excerpt) => ({ ...excerpt, path: toDisplayPath(excerpt.path) }))
        .filter(({ path }) => !ignoredPaths.has(path)),
    })),
  };
  if (!sandboxed || results.incompleteReason) return { trials };
  const readInput = async (): Promise<MutationInput> => {
    const { control } = data;
    const files = selectImplementationFiles(input, control);
    const ignored = await findIgnoredFiles(
      files.map(({ path }) => toDisplayPath(path)),
      snapshots,
      cwd,
    );
    const trackedFiles = files.filter(({ path }) => !ignored.has(toDisplayPath(path)));
    return {
      ...sandboxed,
      control,
      toDisplayPath,
      files: trackedFiles,
      isRefactoring: declarations.isRefactoring === true,
    };
  };
  return { trials, mutationJob: { readInput, watchedPaths: input.files.map(({ path }) => join(input.project, path)) } };
}

/** Returns the role of each changed file that holds existing tests or configuration, by display path. */
export async function listChangedTests(
  buildFiles: BuildFiles,
  cwd: string,
): Promise<Map<string, "test" | "configuration">> {
  const input = await readTrialInput(buildFiles, cwd);
  return new Map(
    new ChangeSet(input.files, input).testChanges
      .filter(({ role, before }) => role === "configuration" || before)
      .map(({ path, role }) => [input.toDisplayPath(path), role === "configuration" ? role : "test"]),
  );
}

/** Call if a check failed on the project. `knownBeforeBuild` is the result of an earlier call. */
export async function compareFailures(
  { input, run }: TrialSession,
  runs: readonly CheckRun[],
  knownBeforeBuild: TrialRun | undefined,
): Promise<{ runs: CheckRun[]; beforeBuild: TrialRun }> {
  const replacements = new ChangeSet(input.files, input).revertAll();
  const beforeBuild = knownBeforeBuild ?? (await run({ name: "beforeBuild", replacements, unadaptedChecks: [] }));
  const runControl = (): Promise<TrialRun> => run({ name: "control", replacements: new Map(), unadaptedChecks: [] });
  const compared = await Array.fromAsync(runs, async (checkRun, index) => {
    if (checkRun.result.outcome !== "failed") return checkRun;
    const before = await compareWithBeforeBuild(beforeBuild, index, runControl);
    return { ...checkRun, result: { ...checkRun.result, before }, outputBefore: beforeBuild.checks[index]?.output };
  });
  return { runs: compared, beforeBuild };
}
