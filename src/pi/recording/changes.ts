// Queries on a build's changes: diffs, and the summary that reports use.

import { isDeepStrictEqual } from "node:util";
import { classifyChangesSinceChecks } from "../../core/operations/changes-since-checks.ts";
import { computeDifferences, type DiffScope, type FileDifference } from "../../core/operations/differences.ts";
import { findMissingChanges, type MissingChanges } from "../../core/operations/missing-changes.ts";
import { getCoverageWarnings } from "../../core/report/file-report.ts";
import { type ChangeSummary, type Diff, type FileDiff, toFileChange } from "../../core/state/changes.ts";
import type { EventOf } from "../../core/state/events.ts";
import { getActiveBuildChanges } from "../../core/state/log.ts";
import { findPlanById, getLastBuiltPlan, type Plan, type PlanWithBuild, type State } from "../../core/state/state.ts";
import { canonicalizeChangedFiles, canonicalizePath } from "../../fs/canonical-paths.ts";
import { recoverInterruptedCommit } from "../../snapshots/commit/transaction.ts";
import type { DiffDetail } from "../../snapshots/diff.ts";
import { formatFileError } from "../../snapshots/file-errors.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { createStateLookup, type Snapshot } from "../../snapshots/snapshot.ts";
import { isSavedPlanPath } from "../../storage/saved-plans.ts";
import type { RecordingDependencies } from "./dependencies.ts";
import { findIgnoredFiles } from "./ignored-files.ts";
import { findPlanWithBuild } from "./log-writer.ts";
import { getTrackedPatterns } from "./recorded-paths.ts";
import type { ChangeRecorder } from "./recorder.ts";
import { recoverInterruptedRestore } from "./restore-result.ts";
import type { SnapshotRegistry } from "./snapshot-registry.ts";

/** The dependencies of every query on a build's operation log. */
export interface BuildLogDependencies extends Pick<RecordingDependencies, "session" | "plans" | "dispatcher"> {
  readonly snapshots: SnapshotRegistry;
  readonly recorder: ChangeRecorder;
}

/** Enqueues `task` on the snapshot service of `plan`, after logging any interrupted or background changes. */
export async function withCurrentLog<Result>(
  deps: BuildLogDependencies,
  plan: Plan,
  task: (plan: Plan, snapshots: SnapshotService) => Promise<Result>,
): Promise<Result> {
  const snapshots = await deps.snapshots.open(plan);
  return snapshots.enqueue(async () => {
    await recoverInterruptedRestore(deps, plan.id, snapshots);
    // On failure the record remains, and the next query retries.
    await recoverInterruptedCommit(snapshots.store, snapshots.scope.root).catch(() => undefined);
    await deps.recorder.recordMissedChanges(plan.id, snapshots);
    return task(findPlanById(deps.plans.getState(), plan.id) ?? plan, snapshots);
  });
}

const createUncomparedDiff = (error: unknown): Diff => ({
  files: [],
  coverageWarnings: [`The files could not be compared: ${formatFileError(error)}.`],
  uncompared: true,
});

async function computeScopeDiffs(
  plan: Plan,
  snapshots: SnapshotService,
  diffScope: DiffScope,
  detail: DiffDetail,
): Promise<FileDiff[]> {
  return snapshots.computeFileDiffs(await computeDifferences(plan.log, diffScope, snapshots), detail);
}

/** A diff with the file states and log length that it was computed from. */
export interface SourcedDiff extends Diff {
  readonly source?: {
    /** Keyed by display path. */
    readonly differences: ReadonlyMap<string, FileDifference>;
    readonly logLength: number;
  };
}

/** Never rejects: a failure yields an `uncompared` diff. */
export function computeBuildDiff(deps: BuildLogDependencies, plan: Plan, diffScope: DiffScope): Promise<SourcedDiff> {
  return withCurrentLog(deps, plan, async (current, snapshots) => {
    const { build, log } = current;
    const unseen = build && diffScope.kind !== "unsure" ? getCoverageWarnings(build) : [];
    const differences = await computeDifferences(log, diffScope, snapshots);
    const files = await snapshots.computeFileDiffs(differences, "hunks");
    const source = { differences: indexByDisplayPath(differences, snapshots), logLength: log.length };
    const hasUnrecordedChanges = Boolean(build?.missed?.length || build?.unlogged?.length);
    return { files, coverageWarnings: unseen, uncompared: log.length === 0 && hasUnrecordedChanges, source };
  }).catch(createUncomparedDiff);
}

export function indexByDisplayPath(
  differences: readonly FileDifference[],
  { scope }: SnapshotService,
): Map<string, FileDifference> {
  return new Map(differences.map((difference) => [scope.toDisplayPath(difference.path), difference]));
}

/** Recomputes the change summary of `planId` (default: the latest build), and resolves to the resulting state. */
export async function updateBuildSummary(deps: BuildLogDependencies, planId?: string): Promise<State> {
  const { session, plans, dispatcher } = deps;
  const id = planId ?? getLastBuiltPlan(plans.getState())?.id ?? "";
  const plan = findPlanWithBuild(plans.getState(), id);
  if (!plan) return plans.getState();
  const computed = await withCurrentLog(deps, plan, async (_, snapshots) => {
    const current = findPlanWithBuild(plans.getState(), id) ?? plan;
    return {
      summary: await computeChangeSummary(deps, current, snapshots),
      sinceChecks: await findChangesSinceChecks(deps, current, snapshots),
    };
  }).catch((error: unknown) =>
    plan.log.length > 0 ? { summary: createUncomparedDiff(error), sinceChecks: undefined } : undefined,
  );

  const { summary, verification } = findPlanWithBuild(plans.getState(), id)?.build ?? {};
  const stored = {
    summary,
    sinceChecks: computed?.sinceChecks && {
      own: verification?.changedSince,
      others: verification?.othersChanged ?? [],
    },
  };
  const normalizeJson = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
  if (computed && !session.isEnded && !isDeepStrictEqual(normalizeJson(computed), normalizeJson(stored)))
    dispatcher.dispatchOrDefer({ type: "summarized", planId: id, ...computed });
  return plans.getState();
}

async function computeChangeSummary(
  { session, recorder }: BuildLogDependencies,
  plan: PlanWithBuild,
  snapshots: SnapshotService,
): Promise<ChangeSummary> {
  const getFileDiffs = async (diffScope: DiffScope, detail: DiffDetail): Promise<FileDiff[]> =>
    computeScopeDiffs(plan, snapshots, diffScope, detail);
  const calls = new Map(
    getActiveBuildChanges(plan.log).unsure.map(({ path, operation }) => [
      snapshots.scope.toDisplayPath(path),
      operation.call,
    ]),
  );
  const unsure = (await getFileDiffs({ kind: "unsure" }, "names")).map((file) => ({
    ...toFileChange(file),
    call: calls.get(file.path) ?? "",
  }));
  const { cwd } = session.ctx;
  const files = (await getFileDiffs({ kind: "build" }, "counts")).map(toFileChange);
  const newPaths = files.flatMap(({ path, kind }) => (kind === "added" || kind === "renamed" ? path : []));
  const ignoredFiles = await findIgnoredFiles(newPaths, snapshots, cwd).catch(() => undefined);
  return {
    files: canonicalizeChangedFiles(
      files.map((file) => (ignoredFiles?.has(file.path) ? { ...file, ignored: true } : file)),
      cwd,
    ),
    unsure: canonicalizeChangedFiles(unsure, cwd),
    coverageWarnings:
      recorder.coverageWarnings ?? (plan.build.summary?.uncompared ? [] : (plan.build.summary?.coverageWarnings ?? [])),
  };
}

/** Saves the baseline for `findPathsChangedSince`. Resolves to its id, or to undefined on failure. */
export function takeCheckSnapshot(deps: BuildLogDependencies, plan: PlanWithBuild): Promise<string | undefined> {
  return withCurrentLog(deps, plan, async (_, snapshots) => {
    const trackedPaths = getTrackedPatterns(
      findPlanWithBuild(deps.plans.getState(), plan.id) ?? plan,
      snapshots.scope,
      deps.session.ctx.cwd,
    );
    return snapshots.saveSnapshot(await snapshots.takeSnapshot({ hashesOnly: true, trackedPaths }));
  }).catch(() => undefined);
}

/** Returns logged changes that were not undone but are absent from the files, with display paths. Never rejects. */
export function listMissingChanges(deps: BuildLogDependencies, plan: Plan): Promise<MissingChanges[]> {
  return withCurrentLog(deps, plan, async ({ log }, snapshots) =>
    (await findMissingChanges(log, snapshots)).map(({ step, paths }) => ({
      step,
      paths: paths.map((path) => snapshots.scope.toDisplayPath(path)),
    })),
  ).catch(() => []);
}

/** Returns the paths that differ from `baseline`, regardless of attribution. */
export async function findPathsChangedSince(
  baseline: Snapshot,
  plan: PlanWithBuild,
  snapshots: SnapshotService,
  cwd: string,
): Promise<string[]> {
  const current = await snapshots.takeSnapshot({
    hashesOnly: true,
    baseline,
    trackedPaths: getTrackedPatterns(plan, snapshots.scope, cwd),
  });
  return (await snapshots.compareSnapshots(baseline, current)).map(({ path }) => path);
}

/** Resolves to undefined if the comparison fails. The verdict then relies on the log alone. */
async function findChangesSinceChecks(
  { session }: BuildLogDependencies,
  plan: PlanWithBuild,
  snapshots: SnapshotService,
): Promise<EventOf<"summarized">["sinceChecks"]> {
  const checked = plan.build.verification?.snapshot;
  if (!checked) return undefined;
  try {
    const baseline = await snapshots.loadSnapshot(checked);
    const paths = await findPathsChangedSince(baseline, plan, snapshots, session.ctx.cwd);
    const { cwd } = session.ctx;
    const getCheckedState = createStateLookup(baseline);
    const { own, others } = classifyChangesSinceChecks(plan, paths, {
      cwd,
      toPlanPath: (path) => canonicalizePath(snapshots.scope.toDisplayPath(path), cwd),
      wasUnseen: (path) => getCheckedState(path)?.kind === "unseen",
    });
    const { plansDir } = session.settings;
    return {
      own,
      others: others.filter((path) => !isSavedPlanPath(snapshots.scope.toDisplayPath(path), plansDir, cwd)),
    };
  } catch {
    return undefined;
  }
}
