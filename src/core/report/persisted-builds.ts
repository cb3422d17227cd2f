import { type BuildProgress, isBuildUnfinished } from "../persistence/build-metadata.ts";
import { RETENTION_DAYS } from "../state/limits.ts";
import { countSteps, type PlanWithBuild } from "../state/state.ts";
import { formatSingleLine, joinNonEmpty } from "../text.ts";
import { getPlanTitle } from "./labels.ts";

export type BuildReadError = "damaged" | "newer" | "gone";

/** Another session's build in the plan catalog. */
export type PersistedBuildEntry = {
  readonly directory: string;
  /** The time of the build's last event, in milliseconds since the epoch. */
  readonly updatedAt: number;
  /** The id of the Pi process that has the build open. */
  readonly ownerPid?: number;
} & (
  | { readonly plan: PlanWithBuild; readonly problem?: undefined }
  | { readonly plan?: undefined; readonly problem: BuildReadError; readonly title?: string }
);

const MAX_TITLE_LENGTH = 40;

const quoteTitle = (title: string): string => `“${formatSingleLine(title, MAX_TITLE_LENGTH)}”`;

function formatTitleWithProgress({ title, done, total }: BuildProgress): string {
  return joinNonEmpty(" ", [quoteTitle(title), total > 0 && `(${done}/${total} steps)`]);
}

export function formatUnfinishedBuildNotice(progress: BuildProgress, isInUse: boolean): string {
  return `Unfinished build: ${formatTitleWithProgress(progress)}. ${isInUse ? "It is open in another Pi process." : "Run /plan resume to continue."}`;
}

/** Formats the error for a command that needs a build, when only another session has one. */
export function formatNoBuildNotice(unfinishedBuildNotice: string): string {
  return `This session has no build. ${unfinishedBuildNotice}`;
}

export function formatBuildAdoptedNotice(progress: BuildProgress): string {
  return `Adopted ${formatTitleWithProgress(progress)} from another session.`;
}

export function formatBuildInUseNotice(title: string, pid: number): string {
  return `The build of ${quoteTitle(title)} is open in another Pi (process ${pid}). Continue there, or close it and run /plan resume.`;
}

/** `pid` is the id of the Pi process that has the adopting session open. */
export function formatOwnershipLostNotice(title: string, pid?: number): string {
  const condition = pid ? ` after you close that Pi (process ${pid})` : "";
  return `Another session has adopted the build of ${quoteTitle(title)}. Run /plan resume to continue it here${condition}.`;
}

export function formatBuildReadError(problem: BuildReadError, title: string | undefined, directory: string): string {
  const subject = title === undefined ? "A persisted build" : `The persisted build of ${quoteTitle(title)}`;
  const recoveryHint = "Run /resume and open the session that last owned it, which has the complete build.";
  return {
    damaged: `${subject} is damaged and cannot be resumed. ${recoveryHint} The damaged copy is ${formatSingleLine(directory)}`,
    newer: `${subject} was written by a newer pi-plan and was not changed. Update pi-plan to resume it.`,
    gone: `${subject} has been removed; builds expire after ${RETENTION_DAYS} days. ${recoveryHint}`,
  }[problem];
}

export const NO_UNFINISHED_BUILD_MESSAGE = `This directory has no unfinished build from the last ${RETENTION_DAYS} days, so there is nothing to resume.`;
export const SNAPSHOTS_MISSING_MESSAGE =
  "This build's snapshots have been removed, so diff and undo cover only its future changes.";

export function getBuildProgress(plan: PlanWithBuild): BuildProgress {
  const { build } = plan;
  const unfinished = isBuildUnfinished(plan);
  return { title: getPlanTitle(plan), done: countSteps(build, "done"), total: build.steps.length, unfinished };
}
