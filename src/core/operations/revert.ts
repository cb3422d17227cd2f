// Computes the operation that reverts a hunk or a file of the diff, or redoes that revert. Each is atomic.
import type { Hunk } from "../state/changes.ts";
import { getLoggedChanges, isSameSegment, type LoggedChange, type OperationLog } from "../state/log.ts";
import { type FileContent, type FileState, isSameState, LINK_MODE, type Operation } from "../state/operation.ts";
import { type DiffScope, type FileDifference, getChangesInDiffScope } from "./differences.ts";
import { getFirstChangedLine, revertHunk, revertHunkToVersion } from "./hunks.ts";
import { applyThreeWayMerge, BLOB_MISSING, revertChanges } from "./inverse-merge.ts";
import {
  computeRestoreCandidates,
  createRestoreOperation,
  type FileStore,
  proposeUndo,
  type RestoreProposal,
} from "./undo.ts";

export interface TextWriter {
  /** Stores `text` as a blob with the mode of `template`. `text` is Latin-1, which preserves any encoding. */
  storeText(template: FileContent, text: string): Promise<FileContent>;
}

/** The file, and optionally the hunk, that the user selected in a diff. */
export interface RevertTarget {
  readonly diffScope: DiffScope;
  readonly file: FileDifference;
  readonly renamedFrom?: FileDifference;
  readonly hunk?: Hunk;
}

/** `problem` is a clause that is displayed after the file's path. */
export type RevertResult = { readonly operation: Operation } | { readonly problem: string };

const ALREADY_REVERTED = { problem: "those lines are no longer in the file" };

const isRegularFile = (state: FileState): state is FileContent => state.kind === "content" && state.mode !== LINK_MODE;

export async function proposeRevert(
  id: string,
  log: OperationLog,
  target: RevertTarget,
  files: FileStore & TextWriter,
): Promise<RevertResult> {
  const { diffScope, file, renamedFrom: from = file, hunk } = target;
  const changes = getChangesInDiffScope(log, diffScope).filter(({ path }) => path === file.path || path === from.path);
  const revertWholeFile = async (): Promise<RevertResult> => {
    const operations = new Set(changes.map(({ operation }) => operation));
    const coversPath = (path: string): boolean => path === file.path || path === from.path;
    const proposal = await proposeUndo(
      { log },
      { operations, coversPath, includesUnattributed: true, steps: [] },
      files,
    );
    return proposal.candidates.length + proposal.skippedFiles.length > 0
      ? createAtomicRestore(id, "revert", proposal)
      : ALREADY_REVERTED;
  };
  const [{ before }, { path, after }] = [from, file];
  if (!hunk || !isRegularFile(before) || !isRegularFile(after)) return revertWholeFile();
  if (file.includesOtherChanges || from.includesOtherChanges)
    return { problem: "the hunk includes external changes that cannot be separated" };

  const [oldText, newText] = await files.readTexts([before, after]);
  if (oldText === undefined || newText === undefined) return { problem: BLOB_MISSING };
  const targetState = await files.storeText(after, revertHunk(oldText, newText, hunk));
  if (from === file && isSameState(targetState, before)) return revertWholeFile();

  const current = (await files.readStates([path])).get(path) ?? { kind: "unseen", why: "unreadable" };
  const merged = await applyThreeWayMerge(current, after, targetState, files.merge);
  if ("problem" in merged) return merged;
  if (isSameState(merged.state, current)) return ALREADY_REVERTED;

  // Several steps may have changed these lines. Revert each step's lines separately, so each can still be undone alone.
  const fileChanges = changes.filter((change) => change.path === path);
  const amends: { operation: string; after: FileState }[] = [];
  for (const { last, changesFromGroup, isFirst } of groupBySegment(fileChanges).reverse()) {
    const state = isFirst
      ? merged.state
      : await revertChangesInHunk(changesFromGroup, { current, after, newText, hunk }, files);
    if (state && !isSameState(state, amends.at(-1)?.after ?? current))
      amends.push({ operation: last.id, after: state });
  }
  const change = { path, before: current, after: merged.state, amends };
  return { operation: { id, kind: "revert", line: getFirstChangedLine(hunk), changes: [change] } };
}

/** Consecutive operations on one file that belong to the same build segment. */
interface OperationGroup {
  readonly last: Operation;
  /** The changes of this group and of all later groups. */
  readonly changesFromGroup: readonly LoggedChange[];
  readonly isFirst: boolean;
}

function groupBySegment(changes: readonly LoggedChange[]): OperationGroup[] {
  const operations = changes.flatMap(({ operation, revert }) => (revert ? [] : operation));
  const starts = operations.flatMap((operation, index) =>
    isSameSegment(operation, operations[index - 1]) ? [] : index,
  );
  return starts.flatMap((start, index) => {
    const last = operations[(starts[index + 1] ?? operations.length) - 1];
    const later = new Set(operations.slice(start));
    return last
      ? { last, changesFromGroup: changes.filter(({ operation }) => later.has(operation)), isFirst: index === 0 }
      : [];
  });
}

/** Returns the file with `changes` reverted inside the hunk, or undefined if they conflict with older changes. */
async function revertChangesInHunk(
  changes: readonly LoggedChange[],
  { current, after, newText, hunk }: { current: FileState; after: FileContent; newText: string; hunk: Hunk },
  files: FileStore & TextWriter,
): Promise<FileState | undefined> {
  const { state: earlier, problem } = await revertChanges(after, changes, files.merge);
  const [text] = !problem && isRegularFile(earlier) ? await files.readTexts([earlier]) : [];
  if (text === undefined) return undefined;
  const merged = await applyThreeWayMerge(
    current,
    after,
    await files.storeText(after, revertHunkToVersion(text, newText, hunk)),
    files.merge,
  );
  return "state" in merged ? merged.state : undefined;
}

export async function proposeRevertRedo(
  id: string,
  log: OperationLog,
  revert: Operation,
  files: FileStore,
): Promise<RevertResult> {
  const proposed = createAtomicRestore(
    id,
    "redo",
    await computeRestoreCandidates(getLoggedChanges(revert, log.indexOf(revert)), files),
  );
  return "problem" in proposed ? proposed : { operation: { ...proposed.operation, reverses: revert.id } };
}

function createAtomicRestore(
  id: string,
  kind: "revert" | "redo",
  proposal: Pick<RestoreProposal, "candidates" | "skippedFiles">,
): RevertResult {
  const [firstSkipped] = proposal.skippedFiles;
  if (firstSkipped) return { problem: firstSkipped.reason };
  return {
    operation: createRestoreOperation(id, kind, proposal, new Set(proposal.candidates.map(({ path }) => path))),
  };
}
