import { existsSync } from "node:fs";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { getPlanTitle } from "../../core/report/labels.ts";
import {
  formatBuildInUseNotice,
  formatBuildReadError,
  formatUnfinishedBuildNotice,
  NO_UNFINISHED_BUILD_MESSAGE,
  SNAPSHOTS_MISSING_MESSAGE,
} from "../../core/report/persisted-builds.ts";
import type { StoredEvent } from "../../core/state/events.ts";
import { encodeEvent, parseBuildHistory } from "../../core/state/journal.ts";
import {
  findTransferredPlan,
  getAllPlans,
  getLastBuiltPlan,
  hasBuild,
  isGated,
  type Plan,
  type PlanWithBuild,
} from "../../core/state/state.ts";
import { getErrorMessage } from "../../core/text.ts";
import { SnapshotStore } from "../../snapshots/store.ts";
import type { BuildDirectory } from "../../storage/build-directory.ts";
import type { CommandContext } from "../runtime/session.ts";
import { type BuildPersister, type PersistenceContext, withLockIfExists } from "./build-persister.ts";
import { findUnfinishedBuild } from "./find-builds.ts";

/** Resolves which session owns the latest build of the session or branch that was just opened. */
export async function handleBranchOpened(deps: PersistenceContext): Promise<void> {
  const { session, plans, persister } = deps;
  const state = plans.getState();
  const lostPlan = findTransferredPlan(state);
  await claimSessionBuild(deps);
  const directory = lostPlan && lostPlan === state.plan && persister.getBuildDirectory(lostPlan);
  if (!directory) return;
  const readResult = directory.readMetadata();
  // This happens if the session was open in two processes, or if Pi was killed while re-adopting the build.
  const isStillOwner =
    readResult.owner?.session === session.ctx.sessionManager.getSessionId() && !persister.getOtherOwnerPid(readResult);
  if (isStillOwner) await adoptBuild(deps, directory, { shouldResume: false, title: getPlanTitle(lostPlan) });
  else persister.notifyOwnershipLost(lostPlan, readResult);
}

async function claimSessionBuild({ plans, persister, inheritOperationLog }: PersistenceContext): Promise<void> {
  const sessionPlan = getLastBuiltPlan(plans.getState());
  if (hasBuild(sessionPlan)) await persister.claimBuild(sessionPlan, inheritOperationLog);
  else persister.releaseBuild();
}

/** Returns the plan that `startInPlanMode` started, if it has no task. Adopting a build cancels this plan. */
function findUnusedInitialPlan({ session, plans }: Pick<PersistenceContext, "session" | "plans">): Plan | undefined {
  const { plan, earlier } = plans.getState();
  const isUnused = plan?.phase === "planning" && !plan.task && plan.versions.length === 0 && !plan.damaged;
  return session.settings.startInPlanMode && earlier.length === 0 && isUnused ? plan : undefined;
}

/** Pins the unfinished-build notice if the session has no plan and no user message yet. */
export async function notifyUnfinishedBuild({ session, plans, persister }: PersistenceContext): Promise<void> {
  const isNewSession = (): boolean =>
    !session.isEnded &&
    (getAllPlans(plans.getState()).length === 0 || findUnusedInitialPlan({ session, plans }) !== undefined) &&
    !session.ctx.sessionManager.getBranch().some((entry) => entry.type === "message" && entry.message.role === "user");
  const notice = isNewSession() && (await getUnfinishedBuildNotice(persister));
  if (notice && isNewSession()) session.pinNotice(notice);
}

export async function getUnfinishedBuildNotice(persister: BuildPersister): Promise<string | undefined> {
  const found = await findUnfinishedBuild(persister);
  return found?.progress && formatUnfinishedBuildNotice(found.progress, found.ownerPid !== undefined);
}

/** Handles `/plan resume`. It adopts another session's build only if this session has none. */
export async function resumeOrAdoptBuild(deps: PersistenceContext, ctx: CommandContext): Promise<void> {
  const { session, plans, persister } = deps;
  const state = plans.getState();
  const isPlanning = isGated(state) && !findUnusedInitialPlan(deps);
  if (getLastBuiltPlan(state)?.build || isPlanning || !session.isInteractive) return deps.resumeBuild(ctx);
  const lostPlan = findTransferredPlan(state);
  const directory = lostPlan
    ? persister.getBuildDirectory(lostPlan)
    : (await findUnfinishedBuild(persister))?.directory;
  if (!directory) return session.notify(NO_UNFINISHED_BUILD_MESSAGE);
  await adoptAndResumeBuild(deps, directory, ctx, lostPlan && getPlanTitle(lostPlan));
}

/** Adopts the build in `directory`, and starts a model turn if it has an open step. */
export async function adoptAndResumeBuild(
  deps: PersistenceContext,
  directory: BuildDirectory,
  ctx: CommandContext,
  title?: string,
): Promise<void> {
  const { session, plans } = deps;
  if (!(await adoptBuild(deps, directory, { shouldResume: true, title }))) return;
  await deps.recoverBuild();
  if (!session.isEnded && plans.getState().plan?.phase === "building") await deps.resumeBuild(ctx);
}

interface AdoptionOptions {
  /** Whether to resume the build even if it was ended, undone or being amended. */
  readonly shouldResume: boolean;
  /** The title for error messages if the build metadata is unreadable. */
  readonly title?: string;
}

/** Resolves to whether this session now owns the build. On failure it notifies the user of the reason. */
async function adoptBuild(
  deps: PersistenceContext,
  directory: BuildDirectory,
  options: AdoptionOptions,
): Promise<boolean> {
  const { session, plans, dispatcher, persister } = deps;
  const refuse = (reason: string): false => {
    session.notify(reason, "warning");
    return false;
  };
  const tryAdopt = async (): Promise<boolean> => {
    const readResult = directory.readMetadata();
    const persisted = await directory.readHistory(readResult);
    if (session.isEnded) return false;
    if (persisted.problem)
      return refuse(
        formatBuildReadError(persisted.problem, readResult.metadata?.title ?? options.title, directory.path),
      );
    const pid = persister.getOtherOwnerPid(readResult);
    if (pid) return refuse(formatBuildInUseNotice(getPlanTitle(persisted.plan), pid));
    const unusedPlan = session.ctx.isIdle() && findUnusedInitialPlan(deps);
    if (unusedPlan) dispatcher.dispatch({ type: "left", planId: unusedPlan.id });
    if (isGated(plans.getState())) return refuse("Cannot resume a build in plan mode. Run /plan exit first.");
    if (options.shouldResume && !session.ctx.isIdle())
      return refuse("The model is running. Stop it, then resume the build.");

    const history = options.shouldResume ? withResumedEvent(persisted.plan, persisted.history) : persisted.history;
    const plan = parseBuildHistory(history).plan ?? persisted.plan;
    // Write the metadata first: a crash before the dispatch then leaves a complete history with a stale owner record.
    persister.acquireBuild(plan, history, directory, readResult);
    if (dispatcher.dispatch({ type: "adopted", planId: plan.id, history }) !== "applied") return false;
    if (isSnapshotStoreMissing(plan)) session.notify(SNAPSHOTS_MISSING_MESSAGE, "warning");
    return true;
  };
  const isAdopted = await withLockIfExists(directory, tryAdopt).catch((error: unknown) =>
    refuse(`Could not adopt the build (${getErrorMessage(error)}).`),
  );
  // If adoption failed after `acquireBuild`, the session's previous build was released and must be reclaimed.
  if (!isAdopted && !session.isEnded) await claimSessionBuild(deps);
  return isAdopted;
}

function withResumedEvent(plan: PlanWithBuild, history: readonly StoredEvent[]): readonly StoredEvent[] {
  const isSuspended = plan.phase === "planning" || plan.phase === "left";
  return isSuspended ? [...history, encodeEvent({ type: "resumed", planId: plan.id }, Date.now())] : history;
}

function isSnapshotStoreMissing({ records, log }: PlanWithBuild): boolean {
  if (!records || log.length === 0) return false;
  return !existsSync(new SnapshotStore(getAgentDir(), records.store).directory);
}
