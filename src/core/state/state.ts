import type { Comment } from "../document/comments.ts";
import type { PlanDocument } from "../document/document.ts";
import type { PlannedFile } from "../document/files.ts";
import type { Grant } from "../permission.ts";
import type { PlanOptions } from "../plan-options.ts";
import type { Answer } from "../questions.ts";
import { formatCount, formatTruncatedList } from "../text.ts";
import type { ChangeSummary, FileChange } from "./changes.ts";
import type { EventOf, ModelOverride, StepStatus } from "./events.ts";
import type { CheckResult, Format3TrialResults } from "./evidence.ts";
import type { OperationLog } from "./log.ts";
import type { MutationResults } from "./mutation-results.ts";
import type { TestDeclarations, TrialResults } from "./trial-results.ts";

export type ReviewOutcome =
  | { readonly kind: "rejected"; readonly how: EventOf<"rejected">["how"]; readonly reason?: string }
  | { readonly kind: "delivered" }
  | { readonly kind: "approved"; readonly by: EventOf<"approved">["by"]; readonly fresh: boolean };

/** The feedback sent to the model with a rejection. Items are numbered from 1, starting with `reason`. */
export interface ReviewFeedback {
  readonly reason?: string;
  readonly comments: readonly Comment[];
  /** An earlier rejection of the same version numbered its feedback items differently. */
  readonly renumbers?: boolean;
}

/** `answer` is absent if the turn was aborted or the model responded with a new version. */
export type ReviewerQuestion = Comment & { readonly answer?: string };

export type PlanVersion = Readonly<
  Pick<EventOf<"submitted">, "author" | "byEdits" | "replies" | "words" | "outdated">
> & {
  readonly number: number;
  readonly document: PlanDocument;
  readonly comments: readonly Comment[];
  readonly questions?: readonly ReviewerQuestion[];
  /** The last of `questions`, until the model replies or the reviewer decides. A new version does not clear it. */
  readonly openQuestion?: Comment;
  /** The reviewer's latest decision on this version. */
  readonly outcome?: ReviewOutcome;
  readonly feedback?: ReviewFeedback;
  /** The build was resumed without this amendment. */
  readonly dropped?: true;
};

export interface TrackedStep {
  readonly text: string;
  readonly status: StepStatus | "open";
  readonly note?: string;
  /** The files listed in the step's `Files:` line. */
  readonly files?: readonly PlannedFile[];
  /** The length of the operation log when the step first ended. */
  readonly reportedAt?: number;
}

/** The latest check run. A later step report clears it, unless a check failed and a step is still open. */
export interface VerificationResult {
  readonly results: readonly CheckResult[];
  /** The trial results. Present only if the checks passed. */
  readonly trials?: TrialResults;
  /** The reason that trial preparation failed. */
  readonly trialError?: string;
  /** The id of the trials that are running in the background. */
  readonly pendingTrials?: string;
  readonly mutation?: MutationResults;
  readonly findings?: Format3TrialResults;
  readonly predatesTrials?: boolean;
  /** The id of the snapshot taken after the checks. */
  readonly snapshot?: string;
  /** The build's files that changed after `snapshot`. */
  readonly changedSince: readonly string[];
  readonly othersChanged?: readonly string[];
  /** A reason, other than `changedSince`, why passing checks do not verify the build. */
  readonly unverifiedReason?: string;
}

/** The approved steps, files and checks, and the progress on them. They are never reparsed from the plan text. */
export interface Build {
  /** The number of the approved version. */
  readonly version: number;
  readonly steps: readonly TrackedStep[];
  readonly files?: readonly PlannedFile[];
  readonly checks: readonly string[];
  /** Invalid commands in approved verify blocks. If any exist, the build is not verified. */
  readonly invalidChecks?: readonly string[];
  readonly stepwise: boolean;
  /** The summary of the operation log, as of the last `summarized` event. */
  readonly summary?: ChangeSummary;
  /** Changed files that the operation log cannot store. `why` is the reason. */
  readonly unlogged?: readonly (FileChange & { readonly at?: string; readonly why: string })[];
  /** One sentence for each interval in which file changes may not have been recorded. */
  readonly missed?: readonly string[];
  /** Background work may have been running since `call`. `position` is the length of the operation log at that call. */
  readonly handedOn?: { readonly call: string; readonly snapshot: string; readonly position: number };
  readonly verification?: VerificationResult;
  readonly declarations?: TestDeclarations;
  /** The ids of the findings that the user accepted, and of the manual checks that they completed. */
  readonly acceptedIds?: readonly string[];
  /** The name of the person who last accepted each id, if it is known. */
  readonly acceptedBy?: Readonly<Record<string, string | undefined>>;
  /** The length of the operation log at the end of each model command or check, in ascending order. */
  readonly commandLogIndexes?: readonly number[];
  /** The user ended the build with `/plan exit`, so no more operations are logged. */
  readonly ended?: boolean;
}

/** The step progress that an undo reset and a redo restores. */
export interface UndoneProgress {
  readonly operation: string;
  readonly steps: ReadonlyMap<number, TrackedStep>;
  readonly phase: PlanPhaseState["phase"];
  /** The log paths that the undo selected but did not write, for example because Pi was killed. */
  readonly unwrittenPaths?: readonly string[];
  readonly verification?: VerificationResult;
}

/**
 * The phases are planning → building → finished → closed; `left` can follow planning or building. `planning` with a
 * `build` is an amendment. `finished` has no open step or failing check, and closes when the model's turn ends.
 */
export type PlanPhaseState =
  | { readonly phase: "planning" | "left"; readonly build?: Build }
  | { readonly phase: "building" | "finished"; readonly build: Build }
  | { readonly phase: "closed"; readonly build: Build };

export type Plan = PlanPhaseState & {
  readonly id: string;
  readonly task: string;
  readonly posture: PlanOptions;
  readonly versions: readonly PlanVersion[];
  readonly submissions: number;
  readonly rejections: number;
  /** The number of `rejections` that only closed the review and are not change requests. */
  readonly closedReviewCount?: number;
  readonly usage?: Partial<Record<EventOf<"spent">["category"], Pick<EventOf<"spent">, "tokens" | "cost">>>;
  readonly blockedCount: number;
  /** The most recent blocked calls. */
  readonly blocked: readonly string[];
  readonly allowed: readonly Pick<EventOf<"allowed">, "call" | "scope" | "grants">[];
  readonly silenced?: boolean;
  readonly answers: readonly Answer[];
  readonly records?: Pick<EventOf<"recording">, "store" | "root" | "rootId">;
  /** The id of the snapshot taken when the gate was last enabled. */
  readonly began?: string;
  /** Tree navigation does not restore files, so a branch that precedes the approval can also have a log. */
  readonly log: OperationLog;
  /** The number of operations in `log` that another session applied before this session adopted the plan. */
  readonly inherited?: number;
  /** An undo or a redo that is writing files or was interrupted while writing. */
  readonly restoring?: Pick<EventOf<"restoring">, "operation" | "steps" | "whole">;
  /** The unsent comments on the build's diff. */
  readonly lineComments?: readonly LineComment[];
  /** The diff hashes of the files that are marked as reviewed. */
  readonly reviewed?: readonly string[];
  /** The content that `/plan commit` committed for each file, oldest first. */
  readonly committedFiles?: EventOf<"committed">["files"];
  readonly undone: readonly UndoneProgress[];
  /** The build state each time its summary was shown, kept for the transcript because an undo can reopen it. */
  readonly shownSummaries: readonly { readonly at: number; readonly build: Build }[];
  /** A new plan or an undo interrupted the build. `/plan resume` continues it. */
  readonly interrupted?: boolean;
  /** Another session adopted the build, so this session neither tracks it nor modifies its files. */
  readonly lost?: boolean;
  /** The gate is enabled because the stored state could not be read. */
  readonly damaged?: boolean;
};

export type PlanWithBuild = Plan & { readonly build: Build };

export interface State {
  readonly earlier: readonly Plan[];
  /** The newest plan, which is the only one that can be active. */
  readonly plan?: Plan;
  readonly modelOverride?: ModelOverride;
}

export const INITIAL_STATE: State = { earlier: [] };

export function isGated({ plan }: State): boolean {
  return plan?.phase === "planning";
}

/** Returns whether the steps and file changes of `plan` are being tracked: its phase is `building` or `finished`. */
export function isBuildActive(plan: Plan | undefined): plan is Plan & { readonly phase: "building" | "finished" } {
  return plan?.phase === "building" || plan?.phase === "finished";
}

export function hasBuild(plan: Plan | undefined): plan is PlanWithBuild {
  return plan?.build !== undefined;
}

export function isAmending(plan: Plan | undefined): boolean {
  return plan?.phase === "planning" && hasBuild(plan);
}

/** Returns whether `version` was submitted after an earlier version was approved. */
export function isAmendment({ versions }: Plan, version: PlanVersion): boolean {
  return versions.some(({ number, outcome }) => number < version.number && outcome?.kind === "approved");
}

export function getActivePlan({ plan }: State): Plan | undefined {
  return plan?.phase === "planning" || plan?.phase === "building" ? plan : undefined;
}

export function getAllPlans({ earlier, plan }: State): readonly Plan[] {
  return plan ? [...earlier, plan] : earlier;
}

export function findPlanById({ earlier, plan }: State, planId: string): Plan | undefined {
  return plan?.id === planId ? plan : earlier.findLast(({ id }) => id === planId);
}

/** Returns the latest plan with a build or logged operations, or `undefined` if another session adopted it. */
export function getLastBuiltPlan(state: State): Plan | undefined {
  const plan = findLastPlanWithChanges(state);
  return plan?.lost ? undefined : plan;
}

/** Returns the latest plan with a build or logged operations, only if another session adopted it. */
export function findTransferredPlan(state: State): Plan | undefined {
  const plan = findLastPlanWithChanges(state);
  return plan?.lost ? plan : undefined;
}

function findLastPlanWithChanges(state: State): Plan | undefined {
  return getAllPlans(state).findLast(({ build, log }) => build || log.length > 0);
}

export function getLatestVersion(plan: Plan | undefined): PlanVersion | undefined {
  return plan?.versions.at(-1);
}

export function getApprovedVersion(plan: Plan | undefined): PlanVersion | undefined {
  return plan?.versions.find(({ number }) => number === plan.build?.version);
}

/** Returns the latest version during planning, otherwise the approved version if there is one. */
export function getCurrentVersion(plan: Plan | undefined): PlanVersion | undefined {
  return (plan?.phase !== "planning" && getApprovedVersion(plan)) || getLatestVersion(plan);
}

export function getNextVersionNumber(plan: Plan): number {
  return (getLatestVersion(plan)?.number ?? 0) + 1;
}

/** Returns whether the latest version is undecided. Closing the review defers the decision and is no rejection. */
export function isAwaitingDecision(plan: Plan | undefined): boolean {
  const version = getLatestVersion(plan);
  if (plan?.phase !== "planning" || !version) return false;
  return version.outcome?.kind !== "rejected" || version.outcome.how === "closed";
}

/**
 * Comments of a closed review are sent with the next user message, so they are unsent until `hasReplied`.
 */
export function getCommentsWithSentStatus(
  { comments, outcome }: PlanVersion,
  hasReplied: boolean | undefined,
): readonly Comment[] {
  const isDeferred = outcome?.kind === "rejected" && outcome.how === "closed" && !hasReplied;
  return isDeferred ? comments.map(({ sent: _, ...comment }) => comment) : comments;
}

/** Returns the last version numbered at most `maxNumber` that was not written in the reviewer's editor. */
export function findLastNonEditorVersion(
  plan: Plan,
  maxNumber: number = Number.POSITIVE_INFINITY,
): PlanVersion | undefined {
  return plan.versions.findLast(({ author, number }) => author !== "editor" && number <= maxNumber);
}

export function getGrants(plan: Plan | undefined): Grant[] {
  return plan?.allowed.flatMap(({ grants }) => grants) ?? [];
}

export function isStepComplete({ status }: TrackedStep): boolean {
  return status === "done" || status === "skipped";
}

export function countSteps({ steps }: Build, status: TrackedStep["status"]): number {
  return steps.reduce((sum, step) => sum + Number(step.status === status), 0);
}

/** Returns the 1-based number of the first step that is neither done nor skipped, or 0 if there is none. */
export function getFirstOpenStepNumber({ steps }: Build): number {
  return steps.findIndex((step) => !isStepComplete(step)) + 1;
}

export function getFailingChecks({ verification }: Build): CheckResult[] {
  return verification?.results.filter(({ outcome }) => outcome !== "passed") ?? [];
}

export interface LineComment {
  readonly path: string;
  /** The 1-based line number, or 0 for a comment on the whole file, which has no `quote`. */
  readonly line: number;
  /** The side of the diff that `line` refers to. It is "old" only for a removed line. */
  readonly side: "old" | "new";
  /** The text of the line, used to locate it after line numbers change. */
  readonly quote: string;
  readonly text: string;
  /** Set if the comment is on a finding or a manual check, which `quote` then describes. */
  readonly itemId?: string;
}

/** Returns the comments sent with each approval, which apply for the rest of the build. */
export function getApprovedComments({ versions }: Plan): PlanVersion["comments"] {
  return versions.flatMap(({ outcome, comments }) => (outcome?.kind === "approved" ? comments : []));
}

export function formatStaleChecksReason(files: readonly string[]): string {
  return `${formatCount(files.length, "file")} changed after the checks: ${formatTruncatedList(files)}`;
}

/** Returns whether the whole build was undone, and has not been redone or resumed. */
export function isBuildUndone({ phase, build, undone }: Plan): boolean {
  const isUnbuilt = ({ status, reportedAt }: TrackedStep): boolean => status !== "started" && reportedAt === undefined;
  return phase === "left" && undone.length > 0 && build?.steps.every(isUnbuilt) === true;
}
