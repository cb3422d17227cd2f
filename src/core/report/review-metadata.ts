// The checks, tests, files and warnings that the overlay and the plain `confirm` show next to the plan.

import type { CheckError } from "../document/checks/verify-block.ts";
import { summarizeMarkdown } from "../document/document.ts";
import { formatAnswer } from "../prompts/questions.ts";
import { isAnswered } from "../questions.ts";
import type { FileChangeSet } from "../state/changes.ts";
import { findLastNonEditorVersion, type Plan, type PlanVersion } from "../state/state.ts";
import type { TestDeclarations } from "../state/trial-results.ts";
import { formatSingleLine, joinNonEmpty } from "../text.ts";
import { STEP_TOOL } from "../tools.ts";
import { changesChecks, findReopenedSteps } from "../use-cases/approval.ts";
import { createLabel, formatAllowedCalls, type Label, type Tone } from "./labels.ts";

type NoteTopic = ReviewNote["topic"];

export interface PlannedFileStatus {
  readonly path: string;
  readonly mark?: "new" | "missing" | "never opened by the model";
}

/** `files` and `workspaceChanges` are computed asynchronously, and are absent until the computation completes. */
export interface ReviewMetadata {
  /** The check commands that run if the plan is approved. */
  readonly checks: readonly string[];
  /** Invalid commands in verify blocks, which will not run. */
  readonly checkErrors?: readonly CheckError[];
  /** Whether the step tool, which triggers the checks, is inactive. */
  readonly isStepToolDisabled?: boolean;
  /** Whether the model has replied since the last change request, and so has read its comments. */
  readonly hasReplied?: boolean;
  /** User messages that the model has not received. */
  readonly unreadMessages: readonly string[];
  readonly files?: readonly PlannedFileStatus[];
  /** The files that changed since planning began, by any process. */
  readonly workspaceChanges?: FileChangeSet;
}

export interface ReviewNoteItem {
  /** Neither escaped nor truncated. */
  readonly text: string;
  readonly mark?: Label;
}

/** If `items` is empty, `heading` is a complete sentence. */
export interface ReviewNote {
  readonly topic:
    | "unread"
    | "modelMessage"
    | "checks"
    | "invalidChecks"
    | "removedChecks"
    | "tests"
    | "droppedTests"
    | "reopened"
    | "files"
    | "outdated"
    | "workspaceChanges"
    | "coverageWarnings"
    | "allowed"
    | "answers";
  readonly heading: string;
  readonly tone: Tone;
  readonly items: readonly ReviewNoteItem[];
}

export function formatNoteItem({ text, mark }: ReviewNoteItem): string {
  return joinNonEmpty(" ", [text, mark && `(${mark.text})`]);
}

/** Returns the unread messages and the message of the model first, then the other notes in order of priority. */
export function getReviewNotes(plan: Plan, version: PlanVersion, metadata: ReviewMetadata): ReviewNote[] {
  const { unreadMessages, files = [], workspaceChanges } = metadata;
  const { words, outdated = [] } = findLastNonEditorVersion(plan, version.number) ?? {};
  const answers = plan.answers
    .filter(isAnswered)
    .map((answer) => `${formatSingleLine(answer.question)} → ${formatAnswer(answer)}`);
  const changedPaths = workspaceChanges?.files.map(({ path }) => path) ?? [];
  const period = plan.build ? "since the build paused" : "since planning began";
  const isClean = workspaceChanges?.files.length === 0 && workspaceChanges.coverageWarnings.length === 0;
  return [
    createNote("unread", "The model has not read", "warning", unreadMessages),
    createNote("modelMessage", "The model says", "accent", words ? [words] : []),
    ...getCheckNotes(plan, metadata),
    ...getTestNotes(plan, version),
    getReopenedStepNote(plan, version),
    createNote("outdated", "Changed since this plan was saved", "warning", outdated),
    createNote("workspaceChanges", `Changed ${period}`, "warning", changedPaths),
    isClean
      ? ({ topic: "workspaceChanges", heading: `No files changed ${period}.`, tone: "success", items: [] } as const)
      : undefined,
    getFileNote(files),
    createNote("allowed", "You allowed", "warning", formatAllowedCalls(plan)),
    createNote("answers", "You answered", "muted", answers),
    createNote("coverageWarnings", "Not tracked", "muted", workspaceChanges?.coverageWarnings ?? []),
  ].filter((note) => note !== undefined);
}

/** Returns `undefined` if `entries` is empty. */
function createNote(topic: NoteTopic, heading: string, tone: Tone, entries: readonly (string | ReviewNoteItem)[]) {
  const items = entries.map((entry) => (typeof entry === "string" ? { text: entry } : entry));
  return items.length > 0 ? { topic, heading, tone, items } : undefined;
}

function getCheckNotes(plan: Plan, metadata: ReviewMetadata): (ReviewNote | undefined)[] {
  const { checks, checkErrors = [], isStepToolDisabled } = metadata;
  const haveChecksChanged = changesChecks(plan, checks);
  const approvedChecks = plan.build?.checks ?? checks;
  const emptyHeading = `${haveChecksChanged ? "The checks are removed" : "No checks"}, so the build cannot be verified.`;
  const listHeading = haveChecksChanged ? "The checks have changed. Approval runs" : "Approval runs these checks";
  const getMark = (check: string): Label | undefined => {
    const annotation = joinNonEmpty(", ", [
      !approvedChecks.includes(check) && "new",
      isStepToolDisabled && `skipped while ${STEP_TOOL} is inactive`,
    ]);
    return annotation ? createLabel(annotation, "warning") : undefined;
  };
  const items = checks.map((text) => ({ text, mark: getMark(text) }));
  const invalidChecks = checkErrors.map(({ command, problem }) => ({
    text: command,
    mark: createLabel(formatSingleLine(problem, 120), "warning"),
  }));
  const removedChecks = approvedChecks.filter((check) => !checks.includes(check));
  const tone = haveChecksChanged ? "warning" : "accent";
  return [
    { topic: "checks", heading: items.length > 0 ? listHeading : emptyHeading, tone, items },
    createNote(
      "invalidChecks",
      "Invalid checks (their block is skipped, so the build cannot be verified)",
      "warning",
      invalidChecks,
    ),
    createNote("removedChecks", "Removed checks", "warning", removedChecks),
  ];
}

/** Maps the text of each entry to its item. */
function getTestItems({ tests, isRefactoring }: TestDeclarations = { tests: [] }): Map<string, ReviewNoteItem> {
  const items: ReviewNoteItem[] = isRefactoring
    ? [{ text: "unchanged", mark: createLabel("a refactoring", "accent") }]
    : tests.map(({ name, change }) => ({
        text: name,
        mark: createLabel(change, change === "new" ? "success" : "warning"),
      }));
  return new Map(items.map((item) => [formatNoteItem(item), item]));
}

function getTestNotes({ build }: Plan, { document }: PlanVersion): (ReviewNote | undefined)[] {
  const declared = getTestItems(document.declarations);
  const approved = build ? getTestItems(build.declarations) : declared;
  const items = [...declared].map(([key, item]) =>
    approved.has(key) ? item : { ...item, mark: createLabel(`${item.mark?.text}, not approved yet`, "warning") },
  );
  const dropped = [...approved].flatMap(([key, item]) => (declared.has(key) ? [] : item));
  const hasChanged = dropped.length > 0 || declared.keys().some((key) => !approved.has(key));
  return [
    createNote(
      "tests",
      hasChanged ? "The declared tests have changed" : "Declared tests",
      hasChanged ? "warning" : "accent",
      items,
    ),
    createNote("droppedTests", "Tests that are no longer declared", "warning", dropped),
  ];
}

function getReopenedStepNote(plan: Plan, { document }: PlanVersion): ReviewNote | undefined {
  const items = findReopenedSteps(document, plan).map(({ number, text, reworded }) => ({
    text: `${number}. ${summarizeMarkdown(text, 60)}`,
    mark: createLabel(reworded ? "reworded or removed" : "its details changed", "muted"),
  }));
  return createNote("reopened", "Finished steps that will be reopened", "warning", items);
}

function getFileNote(files: readonly PlannedFileStatus[]): ReviewNote | undefined {
  const items = files.map(({ path, mark }) => ({
    text: path,
    mark: mark && createLabel(mark, mark === "new" ? "success" : "warning"),
  }));
  const tone = items.some(({ mark }) => mark?.tone === "warning") ? "warning" : "muted";
  return createNote("files", "Files", tone, items);
}
