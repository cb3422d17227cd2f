import { isDeepStrictEqual } from "node:util";
import { computeDifferences, type DiffScope, type FileDifference } from "../../core/operations/differences.ts";
import { BLOB_MISSING } from "../../core/operations/inverse-merge.ts";
import { type DiffSelection, findCurrentSelection, markQueuedReverts } from "../../core/operations/queued-reverts.ts";
import { proposeRevert, proposeRevertRedo, type RevertResult } from "../../core/operations/revert.ts";
import {
  AGENT_BUSY_NOTICE,
  createRevertedNotice,
  createRevertFailedNotice,
  type DiffNotice,
  NO_REVERT_NOTICE,
  NO_REVERT_SINCE_UNDO_NOTICE,
  REVERT_CANCELLED_NOTICE,
  REVERT_QUEUED_NOTICE,
  SAVE_FAILED_REASON,
  STALE_DIFF_REASON,
  UNSURE_REVERT_NOTICE,
} from "../../core/report/revert-notices.ts";
import type { DiffEdit, DiffEditResult } from "../../core/screens/diff.ts";
import type { Diff, FileDiff } from "../../core/state/changes.ts";
import {
  findLastRevert,
  findLastUndo,
  findRelatedRevert,
  getLatestStatesSince,
  type OperationLog,
} from "../../core/state/log.ts";
import type { FileState, Operation } from "../../core/state/operation.ts";
import type { Plan } from "../../core/state/state.ts";
import { computeShortHash } from "../../fs/hash.ts";
import type { SnapshotService } from "../../snapshots/index.ts";
import { computeBuildDiff, indexByDisplayPath, type SourcedDiff, withCurrentLog } from "../recording/changes.ts";
import { createOperationId } from "../recording/log-writer.ts";
import type { UndoDependencies } from "./dependencies.ts";
import { executeRestore } from "./restore.ts";
import type { RevertQueue } from "./revert-queue.ts";

export interface DiffContext {
  readonly deps: UndoDependencies;
  readonly plan: Plan;
  readonly queue: RevertQueue;
  /** Returns the changed baseline tests and check configuration, keyed by display path. */
  getVerificationRoles(): Promise<ReadonlyMap<string, FileDiff["verificationRole"]>>;
  isBusy(): boolean;
}

/** Loads one diff section and applies its reverts. An edit reads only the affected files, so its cost is constant. */
export class DiffSectionController {
  readonly #context: DiffContext;
  readonly #diffScope: DiffScope;
  #displayedDiff: SourcedDiff = { files: [], coverageWarnings: [] };

  constructor(diff: DiffContext, diffScope: DiffScope) {
    this.#context = diff;
    this.#diffScope = diffScope;
  }

  async load(): Promise<Diff> {
    const { deps, plan, getVerificationRoles } = this.#context;
    const [diff] = await Promise.all([computeBuildDiff(deps, plan, this.#diffScope), getVerificationRoles()]);
    return this.#setDisplayedDiff(diff);
  }

  async edit(edit: DiffEdit, isConfirmed: Promise<boolean>): Promise<DiffEditResult | undefined> {
    const { deps, plan: initialPlan, isBusy } = this.#context;
    const createNoteResult = async (note: DiffEditResult["note"]): Promise<DiffEditResult | undefined> =>
      (await isConfirmed) ? { note } : undefined;
    if (edit.kind === "revert" && this.#diffScope.kind === "unsure") return createNoteResult(UNSURE_REVERT_NOTICE);
    if (isBusy()) return (await isConfirmed) ? this.#editQueue(edit) : undefined;

    const outcome = await withCurrentLog(deps, initialPlan, async (plan, snapshots) => {
      const { log } = plan;
      const subject = edit.kind === "revert" ? edit : findLastRevert(log);
      if (!subject) return createNoteResult(findLastUndo(log) ? NO_REVERT_SINCE_UNDO_NOTICE : NO_REVERT_NOTICE);
      const [path, proposed] =
        "file" in subject
          ? [subject.file.path, await this.#proposeRevert(subject, log, snapshots)]
          : [
              snapshots.scope.toDisplayPath(subject.changes[0]?.path ?? ""),
              await proposeRevertRedo(createOperationId(), log, subject, snapshots),
            ];
      if ("problem" in proposed) return (await isConfirmed) ? { path, ...proposed } : undefined;

      const { operation } = proposed;
      const next = await this.#computeDiffAfter(operation, log, snapshots);
      if (!(await isConfirmed)) return undefined;
      if (isBusy()) return this.#editQueue(edit);
      const [failure] = (await executeRestore(deps, plan, snapshots, { operation, steps: [] }, [])) ?? [
        { reason: SAVE_FAILED_REASON },
      ];
      if (failure) return { path, problem: failure.reason };
      const revert = findRelatedRevert(log, operation) ?? operation;
      const restored = revert === operation ? undefined : { path, line: revert.line ?? 0 };
      return {
        note: createRevertedNotice(revert, path, restored !== undefined),
        diff: await this.#setDisplayedDiff(next),
        restored,
      };
    });
    if (!outcome || "note" in outcome) return outcome;
    return { note: createRevertFailedNotice(outcome.path, outcome.problem), diff: await this.load() };
  }

  /** Queues a revert, or cancels the last queued revert. */
  #editQueue(edit: DiffEdit): DiffEditResult {
    const { plan, queue } = this.#context;
    if (edit.kind !== "revert") {
      const cancelled = queue.cancelLast();
      if (!cancelled) return { note: AGENT_BUSY_NOTICE };
      const restored = { path: cancelled.file.path, line: cancelled.hunk?.newStart ?? 0 };
      return { note: REVERT_CANCELLED_NOTICE, diff: this.#getMarkedDiff(), restored };
    }
    const { file, hunk } = edit;
    const isQueued = hunk
      ? hunk.isRevertQueued
      : file.isRevertQueued && file.hunks.every((each) => each.isRevertQueued);
    if (!isQueued)
      queue.add({
        file,
        hunk,
        planId: plan.id,
        diffScope: this.#diffScope,
        apply: () => this.#applyQueuedRevert(edit),
      });
    return { note: REVERT_QUEUED_NOTICE, diff: this.#getMarkedDiff() };
  }

  /** Reverts `selection` in a newly loaded diff, because the build has continued since the revert was queued. */
  async #applyQueuedRevert(selection: DiffSelection): Promise<DiffNotice> {
    const section = new DiffSectionController({ ...this.#context, isBusy: () => false }, this.#diffScope);
    const current = findCurrentSelection(selection, (await section.load()).files);
    const result = current && (await section.edit({ kind: "revert", ...current }, Promise.resolve(true)));
    return result?.note ?? createRevertFailedNotice(selection.file.path, STALE_DIFF_REASON);
  }

  #getMarkedDiff(): Diff {
    const queued = this.#context.queue.reverts.filter(({ diffScope }) => isDeepStrictEqual(diffScope, this.#diffScope));
    return { ...this.#displayedDiff, files: this.#displayedDiff.files.map((file) => markQueuedReverts(file, queued)) };
  }

  async #proposeRevert(
    { file: { path, from }, hunk }: Extract<DiffEdit, { kind: "revert" }>,
    log: OperationLog,
    snapshots: SnapshotService,
  ): Promise<RevertResult> {
    const { differences, logLength = 0 } = this.#displayedDiff.source ?? {};
    const [file, source] = [differences?.get(path), from === undefined ? undefined : differences?.get(from)];
    const paths = [file, source].flatMap((each) => each?.path ?? []);
    const changedSince = getLatestStatesSince(log, logLength);
    if (!file || paths.some((each) => changedSince.has(each))) return { problem: STALE_DIFF_REASON };

    const propose = (): Promise<RevertResult> =>
      proposeRevert(
        createOperationId(),
        log,
        { diffScope: this.#diffScope, file, renamedFrom: source, hunk },
        snapshots,
      );
    const proposed = await propose();
    if (!("problem" in proposed && proposed.problem === BLOB_MISSING)) return proposed;
    // A merged blob that only the diff referenced may have been garbage-collected. Recomputing the diff recreates it.
    await computeDifferences(log, this.#diffScope, snapshots, paths);
    return propose();
  }

  /** Returns the diff that results from applying `operation`. */
  async #computeDiffAfter(operation: Operation, log: OperationLog, snapshots: SnapshotService): Promise<SourcedDiff> {
    const { files, source } = this.#displayedDiff;
    const written = new Map(operation.changes.map(({ path, after }) => [path, after]));
    const writtenNames = new Set([...written.keys()].map((path) => snapshots.scope.toDisplayPath(path)));
    const outdated = files.filter((file) => getFilePaths(file).some((name) => writtenNames.has(name)));
    const names = new Set([...writtenNames, ...outdated.flatMap(getFilePaths)]);
    const known = [...(source?.differences ?? [])];
    const paths = [...written.keys(), ...known.flatMap(([name, { path }]) => (names.has(name) ? path : []))];
    const readStates = async (requestedPaths: readonly string[]): Promise<Map<string, FileState>> =>
      new Map([...(await snapshots.readStates(requestedPaths)), ...written]);
    // If the log grew since the diff was loaded, every file must be recomputed.
    const isStale = source?.logLength !== log.length;
    const only = isStale ? undefined : paths;
    const updatedDifferences = await computeDifferences(
      [...log, operation],
      this.#diffScope,
      { readStates, merge: snapshots.merge },
      only,
    );
    const isUnaffected = (name: string): boolean => !isStale && !names.has(name);
    return {
      ...this.#displayedDiff,
      files: [
        ...files.filter(({ path }) => isUnaffected(path)),
        ...(await snapshots.computeFileDiffs(updatedDifferences, "hunks")),
      ],
      source: {
        differences: new Map([
          ...known.filter(([name]) => isUnaffected(name)),
          ...indexByDisplayPath(updatedDifferences, snapshots),
        ]),
        logLength: log.length + 1,
      },
    };
  }

  async #setDisplayedDiff(diff: SourcedDiff): Promise<Diff> {
    const verificationRoles = await this.#context.getVerificationRoles();
    const getDifference = (name: string): FileDifference | undefined => diff.source?.differences.get(name);
    const getSortKey = ({ path }: FileDiff): string => getDifference(path)?.path ?? path;
    const files = diff.files
      .map((file) => ({
        ...file,
        verificationRole: verificationRoles.get(file.from ?? file.path),
        diffHash: file.diffHash ?? computeDiffHash(getFilePaths(file).flatMap((name) => getDifference(name) ?? [])),
      }))
      .sort((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1));
    this.#displayedDiff = { ...diff, files };
    return this.#getMarkedDiff();
  }
}

const getFilePaths = ({ path, from }: FileDiff): string[] => (from === undefined ? [path] : [path, from]);

function computeDiffHash(differences: readonly FileDifference[]): string {
  const getStateKey = (state: FileState | undefined): unknown =>
    state?.kind === "content" ? state.mode + state.id : state;
  const hashInput = differences.map(({ path, before, after, current }) => [
    path,
    ...[before, after, current].map(getStateKey),
  ]);
  return computeShortHash(JSON.stringify(hashInput), 16);
}
