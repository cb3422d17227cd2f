// Generates the mutants of a build and tests each in a separate workspace. This module loads on first use.
import { totalmem } from "node:os";
import type { MutationResults } from "../../../core/state/mutation-results.ts";
import { getErrorMessage } from "../../../core/text.ts";
import { applyEdits, type Mutant } from "../../../core/verification/mutants/mutant.ts";
import { runMutantChecks, selectMutantChecks } from "../../../core/verification/mutants/mutant-checks.ts";
import { toSourceChange } from "../../../core/verification/mutants/source-changes.ts";
import { MAX_MUTANTS, type MutantOutcome, testMutants } from "../../../core/verification/mutants/test-mutants.ts";
import type { ChangedFile } from "../../../core/verification/test-files/classify-file.ts";
import { type CheckOutcome, hasReport, type TrialRun } from "../../../core/verification/trials/trial-run.ts";
import type { Workspace } from "../../../core/verification/trials/workspace-access.ts";
import type { FileReplacements } from "../../../core/verification/trials/workspaces.ts";
import { generateMutantsInWorker } from "./generate-in-worker.ts";

/** The trial results that mutation testing takes as input. */
export interface MutationInput {
  /** The implementation files that git does not ignore. */
  readonly files: readonly ChangedFile[];
  readonly control: TrialRun;
  readonly isRefactoring: boolean;
  /** Opens a workspace, which is always sandboxed. */
  openWorkspace(replacements: FileReplacements, signal: AbortSignal): Promise<Workspace>;
  getScript(command: string): string;
  toDisplayPath(path: string): string;
}

export interface MutationOptions {
  readonly timeLimitMs: number;
  /** The minimum number of mutants to test, regardless of `timeLimitMs`. */
  readonly minMutants: number;
  readonly signal: AbortSignal;
  /** Awaited before each mutant. */
  onProgress(finishedCount: number, totalCount: number): Promise<void>;
}

/** A mutant hangs if a check takes `factor` times as long as in the control, plus `extraSeconds`. */
const HANG_TIMEOUT = { factor: 3, extraSeconds: 4 };
const GIB = 1024 ** 3;
const MEMORY_LIMIT_BYTES = Math.min(4 * GIB, Math.max(GIB, totalmem() / 4));

/** Rejects if `options.signal` aborts or a workspace cannot be used. */
export async function findUntestedChanges(input: MutationInput, options: MutationOptions): Promise<MutationResults> {
  const { signal, minMutants, onProgress } = options;
  const limitedSignal = AbortSignal.any([signal, AbortSignal.timeout(options.timeLimitMs)]);
  const checks = selectMutantChecks(input.control);
  const changes = checks.length > 0 ? input.files.flatMap((file) => toSourceChange(file) ?? []) : [];
  const { isRefactoring } = input;
  const mutants = changes.length > 0 ? await generateMutantsInWorker({ changes, isRefactoring }, signal) : [];

  // Some runtimes cannot start under the memory limit, which must not count as detecting every mutant.
  let areLimitsUsable = false;
  const runWorkspace = async (replacements: FileReplacements, runSignal: AbortSignal): Promise<MutantOutcome> => {
    runSignal.throwIfAborted();
    await using workspace = await input.openWorkspace(replacements, runSignal);
    return await runMutantChecks(checks, async (control) => {
      const outcome = await runLimitedCheck(workspace, input.getScript(control.command), control);
      areLimitsUsable ||= outcome?.report.results.some(({ status }) => status === "passed") === true;
      return outcome;
    });
  };
  const readText = (path: string): string => changes.find((change) => change.path === path)?.after ?? "";
  const getReplacements = ({ path, edits }: Mutant): FileReplacements => {
    const text = applyEdits(readText(path), edits);
    const mode = input.files.find((file) => file.path === path)?.current?.mode ?? 0;
    return new Map([[path, { bytes: new TextEncoder().encode(text), mode }]]);
  };

  const results = await testMutants(mutants, readText, async (mutant, triedCount) => {
    await onProgress(triedCount, Math.min(mutants.length, MAX_MUTANTS));
    const runSignal = triedCount < minMutants ? signal : limitedSignal;
    try {
      const outcome = await runWorkspace(getReplacements(mutant), runSignal);
      areLimitsUsable ||= outcome === "survived" || (await runWorkspace(new Map(), runSignal)) === "survived";
      if (!areLimitsUsable) throw new Error("the checks fail under its time and memory limits");
      return outcome;
    } catch (error) {
      if (signal.aborted || !runSignal.aborted) throw error;
      return undefined;
    }
  });
  const survivors = results.survivors.map((survivor) => ({ ...survivor, path: input.toDisplayPath(survivor.path) }));
  return { ...results, survivors };
}

/** Resolves to `undefined` if `script` hangs. */
async function runLimitedCheck(
  workspace: Workspace,
  script: string,
  control: CheckOutcome,
): Promise<Pick<CheckOutcome, "status" | "report"> | undefined> {
  try {
    const { exitCode, report } = await workspace.run(script, {
      timeoutSeconds: HANG_TIMEOUT.factor * (control.seconds ?? 0) + HANG_TIMEOUT.extraSeconds,
      memoryLimitBytes: MEMORY_LIMIT_BYTES,
      usesAdapters: hasReport(control),
      hasLowPriority: true,
    });
    return { status: exitCode === 0 ? "passed" : "failed", report };
  } catch (error) {
    if (getErrorMessage(error).startsWith("timeout:")) return undefined;
    throw error;
  }
}
