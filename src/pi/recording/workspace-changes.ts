import { type FileChangeSet, toFileChange } from "../../core/state/changes.ts";
import type { Plan } from "../../core/state/state.ts";
import { formatCoverageWarnings } from "../../snapshots/compare.ts";
import { formatFileError } from "../../snapshots/file-errors.ts";
import { isSavedPlanPath } from "../../storage/saved-plans.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import type { SnapshotRegistry } from "./snapshot-registry.ts";

/** Detects the files that changed since planning began, for the review. It stores hashes only. */
export class WorkspaceChangeTracker {
  readonly #deps: RecordingDependencies;
  readonly #snapshots: SnapshotRegistry;
  /** Resolves to the error message if the baseline snapshot failed. */
  #baselineError: Promise<string | undefined> = Promise.resolve(undefined);

  constructor(deps: RecordingDependencies, snapshots: SnapshotRegistry) {
    this.#deps = deps;
    this.#snapshots = snapshots;
  }

  captureBaseline(plan: Plan): void {
    const { session } = this.#deps;
    // A non-interactive run without a session file can never be reviewed.
    if (session.isInteractive || session.ctx.sessionManager.getSessionFile())
      this.#baselineError = this.#saveBaseline(plan).then(() => undefined, formatFileError);
  }

  async waitForBaseline(): Promise<void> {
    await this.#baselineError;
  }

  async readChanges(): Promise<FileChangeSet> {
    const problem = await this.#baselineError;
    const { plan } = this.#deps.plans.getState();
    const { settings, ctx } = this.#deps.session;
    const began = plan?.began;
    const createUncomparedResult = (reason: string): FileChangeSet => ({
      files: [],
      coverageWarnings: [reason],
      uncompared: true,
    });
    if (!began)
      return createUncomparedResult(`No snapshot was taken when planning began${problem ? `: ${problem}` : ""}.`);
    try {
      const snapshots = await this.#snapshots.open(plan);
      return await snapshots.enqueue(async () => {
        const baseline = await snapshots.loadSnapshot(began);
        const current = await snapshots.takeSnapshot({ hashesOnly: true, baseline });
        const files = (
          await snapshots.computeFileDiffs(await snapshots.compareSnapshots(baseline, current), "names")
        ).map(toFileChange);
        return {
          files: files.filter(
            ({ path, kind }) => kind !== "added" || !isSavedPlanPath(path, settings.plansDir, ctx.cwd),
          ),
          coverageWarnings: formatCoverageWarnings(current, (path) => snapshots.scope.toDisplayPath(path)),
        };
      });
    } catch (error) {
      return createUncomparedResult(`The files could not be compared: ${formatFileError(error)}.`);
    }
  }

  async #saveBaseline(plan: Plan): Promise<void> {
    const snapshots = await this.#snapshots.open(plan);
    const snapshot = await snapshots.enqueue(async () =>
      snapshots.saveSnapshot(await snapshots.takeSnapshot({ hashesOnly: true })),
    );
    this.#deps.dispatcher.dispatch({ type: "began", planId: plan.id, snapshot });
  }
}
