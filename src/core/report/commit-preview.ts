// Formats the preview and the result report of `/plan commit`.
import type { CommitFile, CommitScope } from "../operations/commit.ts";
import type { SkippedFile } from "../operations/undo.ts";
import type { FileChange } from "../state/changes.ts";
import { isSameState } from "../state/operation.ts";
import type { PlanWithBuild } from "../state/state.ts";
import {
  escapeInvisibleCharacters,
  formatCount,
  formatSingleLine,
  formatTruncatedList,
  joinNonEmpty,
} from "../text.ts";
import { getManualChecks } from "./build-summary.ts";
import { getVerdictHeadline } from "./evidence.ts";
import { createLabel, type Label } from "./labels.ts";
import { getUntestedChanges } from "./untested-changes.ts";

export interface PreviewFile extends CommitFile, Pick<FileChange, "lines"> {
  readonly displayPath: string;
}

export interface PreviewCommit {
  readonly scope: CommitScope;
  readonly message: string;
  readonly files: readonly PreviewFile[];
}

export interface CommitPreview {
  /** Undefined if HEAD is detached. */
  readonly branch?: string;
  readonly verdict: Label;
  readonly commits: readonly PreviewCommit[];
  readonly skippedFiles: readonly SkippedFile[];
  /** Maps the display path of each file whose checked content is not in HEAD to that content, if known. */
  readonly checkedStates: ReadonlyMap<string, CommitFile["after"] | undefined>;
}

export interface CommitReport {
  readonly commits: readonly { readonly id: string; readonly subject: string }[];
  /** The files whose committed content differs from the proposal. */
  readonly rewrittenPaths: readonly string[];
  /** The files whose staged content could not be merged with the commit. */
  readonly stagedConflictPaths: readonly string[];
  readonly error?: string;
}

export const SOURCE_NOTES = {
  own: undefined,
  unsure: "may not be the build's changes",
  whole: "cannot be separated from your uncommitted lines; selecting it commits the whole file",
};

/** A file is selected in all commits or in none. */
export const getSelectionKey = ({ source, path }: CommitFile): string => `${source} ${path}`;

export function getDefaultCommitSelection({ commits }: CommitPreview): Set<string> {
  return new Set(commits.flatMap(({ files }) => files.filter(({ source }) => source === "own").map(getSelectionKey)));
}

/** Returns `commits` with only the selected files, and without the commits that have none. */
export function selectCommits(commits: readonly PreviewCommit[], selectedKeys: ReadonlySet<string>): PreviewCommit[] {
  return commits
    .map((commit) => ({ ...commit, files: commit.files.filter((file) => selectedKeys.has(getSelectionKey(file))) }))
    .filter(({ files }) => files.length > 0);
}

/** Returns the verdict, followed by the counts of untested changes and open manual checks. */
export function getCommitVerdictLabel(plan: PlanWithBuild): Label {
  const { mark, verdict, reason, tone } = getVerdictHeadline(plan.build);
  const untestedCount = getUntestedChanges(plan.build).length;
  const openCount = getManualChecks(plan).filter(({ isDone }) => !isDone).length;
  const parts = [
    `${mark} ${verdict} ${reason}`,
    untestedCount > 0 && formatCount(untestedCount, "untested change"),
    openCount > 0 && formatCount(openCount, "open manual check"),
  ];
  return createLabel(joinNonEmpty(" · ", parts), tone);
}

export function formatCommitTitle({ branch }: CommitPreview, commitCount: number): string {
  const target = branch === undefined ? "a detached HEAD" : `branch ${formatSingleLine(branch, 60)}`;
  return commitCount > 1 ? `Make ${commitCount} commits on ${target}?` : `Commit to ${target}?`;
}

export function formatUncheckedWarning(
  { checkedStates }: CommitPreview,
  selected: readonly PreviewCommit[],
): string | undefined {
  const committed = new Map(selected.flatMap(({ files }) => files.map((file) => [file.displayPath, file.after])));
  const paths = [...checkedStates].flatMap(([path, checked]) => {
    const state = committed.get(path);
    return checked && state && isSameState(checked, state) ? [] : path;
  });
  return paths.length > 0
    ? `The checks ran with changes that stay uncommitted, such as your own edits: ${formatTruncatedList(paths)}.`
    : undefined;
}

export function formatSkippedFiles({ skippedFiles }: CommitPreview): string {
  return [...Map.groupBy(skippedFiles, ({ reason }) => reason)]
    .map(
      ([reason, files]) =>
        `Not committed (${formatSingleLine(reason)}): ${formatTruncatedList(files.map(({ path }) => path))}`,
    )
    .join("\n");
}

const listPaths = (commits: readonly PreviewCommit[], source: CommitFile["source"]): string[] => [
  ...new Set(commits.flatMap(({ files }) => files.flatMap((file) => (file.source === source ? file.displayPath : [])))),
];

/** Returns the notes on the changes that the `selected` commits omit. */
export function formatOmissions(preview: CommitPreview, selected: readonly PreviewCommit[]): string {
  const selectedPaths = new Set(listPaths(selected, "unsure"));
  const unsurePaths = listPaths(preview.commits, "unsure").filter((path) => !selectedPaths.has(path));
  return joinNonEmpty("\n", [
    unsurePaths.length > 0 && `Not committed (${SOURCE_NOTES.unsure}): ${formatTruncatedList(unsurePaths)}`,
    formatSkippedFiles(preview),
    selected.length > 0 && formatUncheckedWarning(preview, selected),
  ]);
}

/** Returns the reason that prevents a commit in a mode without the file list, if any. */
export function getInseparableReason({ commits }: CommitPreview): string | undefined {
  const paths = listPaths(commits, "whole");
  return paths.length > 0
    ? `the build's lines cannot be separated from your uncommitted lines in ${formatTruncatedList(paths)}. ` +
        "Commit your lines first, or run /plan commit in the terminal to commit such a file whole"
    : undefined;
}

export function formatCommitConfirmation(preview: CommitPreview, selected: readonly PreviewCommit[]): string {
  const commits = selected.map(
    ({ message, files }) =>
      `${escapeInvisibleCharacters(message)}\n  Files: ${formatTruncatedList(files.map(({ displayPath }) => displayPath))}`,
  );
  return joinNonEmpty("\n\n", [preview.verdict.text, ...commits, formatOmissions(preview, selected)]);
}

/** `listsCommits` is false in the terminal, whose transcript already has an entry for the commits. */
export function formatCommitReport(
  preview: CommitPreview,
  selected: readonly PreviewCommit[],
  { commits, rewrittenPaths, stagedConflictPaths, error }: CommitReport,
  listsCommits: boolean,
): string {
  const branch = preview.branch === undefined ? "the detached HEAD" : `branch ${formatSingleLine(preview.branch)}`;
  const count = error
    ? `${commits.length} of ${formatCount(selected.length, "commit")}`
    : formatCount(commits.length, "commit");
  return joinNonEmpty("\n", [
    commits.length > 0 ? `Made ${count} on ${branch}${listsCommits ? ":" : "."}` : "Nothing was committed.",
    ...(listsCommits ? commits : []).map(({ id, subject }) => `  ${id.slice(0, 7)} ${formatSingleLine(subject)}`),
    rewrittenPaths.length > 0 && `A hook changed the committed content of ${formatTruncatedList(rewrittenPaths)}.`,
    stagedConflictPaths.length > 0 &&
      `Your staged version of ${formatTruncatedList(stagedConflictPaths)} conflicts with the commit, and is still staged as it was. Review it with git diff --cached.`,
    error ? escapeInvisibleCharacters(error) : formatOmissions(preview, selected),
  ]);
}
