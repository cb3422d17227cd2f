import type { FileDiff, Hunk } from "../state/changes.ts";

/** A file of the diff, and one of its hunks unless the whole file is selected. */
export interface DiffSelection {
  readonly file: FileDiff;
  readonly hunk?: Hunk;
}

/** Ignores the position in the new file, which other changes to the file shift. */
export function isSameHunk(a: Hunk, b: Hunk): boolean {
  return a.oldStart === b.oldStart && a.lines.join("\n") === b.lines.join("\n");
}

/** Finds `selection` in the reloaded `files`. Returns `undefined` if it now has changes that the user has not seen. */
export function findCurrentSelection(selection: DiffSelection, files: readonly FileDiff[]): DiffSelection | undefined {
  const { file: selectedFile, hunk: selectedHunk } = selection;
  const file = files.find(({ path, from }) => path === selectedFile.path && from === selectedFile.from);
  if (!file) return undefined;
  if (selectedHunk) {
    const hunk = file.hunks.find((each) => isSameHunk(each, selectedHunk));
    return hunk && { file, hunk };
  }
  const isUnchanged =
    file.hunks.length > 0
      ? file.hunks.every((hunk) => selectedFile.hunks.some((seen) => isSameHunk(seen, hunk)))
      : file.diffHash === selectedFile.diffHash;
  return isUnchanged ? { file } : undefined;
}

/** Sets `isRevertQueued` on `file` and on its hunks, as `queued` selects them. */
export function markQueuedReverts(file: FileDiff, queued: readonly DiffSelection[]): FileDiff {
  const own = queued.filter((selection) => selection.file.path === file.path);
  if (own.length === 0) return file;
  const isQueued = (hunk: Hunk): boolean => own.some((each) => !each.hunk || isSameHunk(each.hunk, hunk));
  return {
    ...file,
    isRevertQueued: true,
    hunks: file.hunks.map((hunk) => ({ ...hunk, isRevertQueued: isQueued(hunk) })),
  };
}
