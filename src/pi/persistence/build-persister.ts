import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { BUILD_METADATA_VERSION, type BuildOwner } from "../../core/persistence/build-metadata.ts";
import { resolveSessionOwnership } from "../../core/persistence/session-ownership.ts";
import { getPlanTitle } from "../../core/report/labels.ts";
import {
  formatBuildInUseNotice,
  formatOwnershipLostNotice,
  getBuildProgress,
} from "../../core/report/persisted-builds.ts";
import type { PlanEvent, StoredEvent } from "../../core/state/events.ts";
import { getBuildId, getPlanHistory } from "../../core/state/history.ts";
import { findPlanById, hasBuild, isAmending, type Plan, type PlanWithBuild } from "../../core/state/state.ts";
import { getErrorMessage } from "../../core/text.ts";
import { getCurrentProcess, isProcessAlive } from "../../fs/processes.ts";
import { renewRetention } from "../../fs/prune.ts";
import { SnapshotStore } from "../../snapshots/store.ts";
import type { BuildDirectory, MetadataReadResult } from "../../storage/build-directory.ts";
import { BuildStore } from "../../storage/build-store.ts";
import { createPlanId } from "../runtime/plan-id.ts";
import type { PersistenceDependencies } from "./dependencies.ts";

type BuildPersisterDependencies = Pick<PersistenceDependencies, "session" | "plans" | "journal" | "dispatcher">;
type LogInheritor = PersistenceDependencies["inheritOperationLog"];

export type PersistenceContext = PersistenceDependencies & { readonly persister: BuildPersister };

interface OwnedBuild {
  readonly buildId?: string;
  readonly directory: BuildDirectory;
  readonly pathHash: string;
  /** The events that `directory` is known to contain. */
  writtenEvents: readonly StoredEvent[];
}

/** Owns this session's latest build: mirrors its events to disk, and records the session as its owner. */
export class BuildPersister {
  readonly #deps: BuildPersisterDependencies;
  #ownedBuild?: OwnedBuild;
  /** Cached, because Pi's context must not be used after the session ends. */
  #sessionId?: string;
  #hasWarned = false;

  constructor(deps: BuildPersisterDependencies) {
    this.#deps = deps;
  }

  get builds(): BuildStore {
    return new BuildStore(getAgentDir(), this.#deps.session.ctx.cwd);
  }

  /** Returns `undefined` for a plan that was never approved. */
  getBuildDirectory({ id }: Plan): BuildDirectory | undefined {
    const buildId = getBuildId(getPlanHistory(this.#deps.journal.events, id));
    return buildId === undefined ? undefined : this.builds.getBuildDirectory(buildId);
  }

  /** Returns the pid of the live owner, unless the owner is this session in this process. */
  getOtherOwnerPid({ owner }: MetadataReadResult): number | undefined {
    if (!owner?.process || this.#isCurrentSession(owner)) return undefined;
    return isProcessAlive(owner.process) ? owner.process.pid : undefined;
  }

  /** Writes the history of `plan` after `event`, or releases ownership if another session has adopted the build. */
  persistBuild(plan: PlanWithBuild, event: PlanEvent): void {
    this.#runAndWarnOnError(() => {
      const history = getPlanHistory(this.#deps.journal.events, plan.id);
      const buildId = getBuildId(history);
      if (buildId === undefined || plan.lost) return;
      if (event.type === "approved" && buildId !== this.#ownedBuild?.buildId)
        this.#setOwnedBuild(history, this.builds.getBuildDirectory(buildId));
      const ownedBuild = this.#ownedBuild;
      if (ownedBuild?.buildId !== buildId) return;
      const readResult = ownedBuild.directory.readMetadata();
      if (readResult.owner && !this.#isCurrentSession(readResult.owner))
        return this.#handleOwnershipLost(plan, readResult);
      this.#writeBuild(ownedBuild, plan, history, readResult);
    });
  }

  /** Takes ownership of the build of a newly opened branch, unless another session has adopted it. */
  async claimBuild(plan: PlanWithBuild, inheritOperationLog: LogInheritor): Promise<void> {
    try {
      const directory = this.getBuildDirectory(plan);
      if (directory)
        await withLockIfExists(directory, () => this.#resolveOwnership(plan, directory, inheritOperationLog));
    } catch (error) {
      this.#warnOnce(error);
    }
  }

  /** Records this session as the owner. The caller must hold the lock of `directory`. */
  acquireBuild(
    plan: PlanWithBuild,
    history: readonly StoredEvent[],
    directory: BuildDirectory,
    readResult: MetadataReadResult,
  ): void {
    this.#writeBuild(this.#setOwnedBuild(history, directory), plan, history, readResult);
  }

  /** Renews the retention period of the owned build. */
  markUsed(): void {
    if (this.#ownedBuild) renewRetention(this.#ownedBuild.directory.path);
  }

  /** Removes this process from the owner record, so that another session can adopt the build. */
  releaseBuild(): void {
    const directory = this.#ownedBuild?.directory;
    this.#ownedBuild = undefined;
    const { metadata } = directory?.readMetadata() ?? {};
    if (metadata && this.#isCurrentSession(metadata.holder))
      this.#runAndWarnOnError(() =>
        directory?.writeMetadata({ ...metadata, holder: { ...metadata.holder, process: undefined } }),
      );
  }

  notifyOwnershipLost(plan: Plan, readResult: MetadataReadResult): void {
    const { session } = this.#deps;
    const [title, pid] = [getPlanTitle(plan), this.getOtherOwnerPid(readResult)];
    const isOpenTwice = pid && readResult.owner?.session === session.ctx.sessionManager.getSessionId();
    session.notify(isOpenTwice ? formatBuildInUseNotice(title, pid) : formatOwnershipLostNotice(title, pid), "warning");
  }

  async #resolveOwnership(
    plan: PlanWithBuild,
    directory: BuildDirectory,
    inheritOperationLog: LogInheritor,
  ): Promise<void> {
    const { session, plans, journal } = this.#deps;
    const { sessionManager } = session.ctx;
    const readResult = directory.readMetadata();
    const { owner, metadata } = readResult;
    const history = getPlanHistory(journal.events, plan.id);
    const candidate = { session: sessionManager.getSessionId(), parent: sessionManager.getHeader()?.parentSession };
    const isInUse = this.getOtherOwnerPid(readResult) !== undefined;
    const ownership =
      owner && resolveSessionOwnership(candidate, { holder: owner, former: metadata?.former ?? [], isInUse });
    const persisted = ownership === "own" || ownership === "lost" ? undefined : await directory.readHistory(readResult);
    // Without metadata, a longer persisted history shows that another session has continued the build.
    const isLost = ownership ? ownership === "lost" : (persisted?.history?.length ?? 0) > history.length;
    if (isLost) return this.#handleOwnershipLost(plan, readResult);
    if (readResult.problem === "newer")
      return session.notify(
        "A newer pi-plan persisted this build, so other sessions will not see this session's progress. Update pi-plan.",
        "warning",
      );
    // This history will replace the parent session's history, whose later operations must remain undoable.
    if (persisted?.plan && ownership === "inherited") inheritOperationLog(persisted.plan);
    const latest = findPlanById(plans.getState(), plan.id);
    this.acquireBuild(hasBuild(latest) ? latest : plan, getPlanHistory(journal.events, plan.id), directory, readResult);
  }

  #handleOwnershipLost(plan: PlanWithBuild, readResult: MetadataReadResult): void {
    const successor = isAmending(plan) ? createPlanId() : undefined;
    this.#ownedBuild = undefined;
    this.#deps.dispatcher.forceDispatch({ type: "lost", planId: plan.id, successor });
    this.notifyOwnershipLost(plan, readResult);
  }

  #setOwnedBuild(history: readonly StoredEvent[], directory: BuildDirectory): OwnedBuild {
    if (directory.path !== this.#ownedBuild?.directory.path) this.releaseBuild();
    this.#sessionId = this.#deps.session.ctx.sessionManager.getSessionId();
    this.#ownedBuild = {
      buildId: getBuildId(history),
      directory,
      pathHash: this.builds.pathHash,
      writtenEvents: [],
    };
    return this.#ownedBuild;
  }

  #writeBuild(
    ownedBuild: OwnedBuild,
    plan: PlanWithBuild,
    history: readonly StoredEvent[],
    { metadata, problem }: MetadataReadResult,
  ): void {
    if (problem === "newer") return;
    const { sessionManager } = this.#deps.session.ctx;
    const owner = {
      session: sessionManager.getSessionId(),
      file: sessionManager.getSessionFile(),
      process: getCurrentProcess(),
    };
    const former = [
      ...new Set(metadata ? [...metadata.former, metadata.holder.session] : []).difference(new Set([owner.session])),
    ];
    const { directory, writtenEvents } = ownedBuild;
    const canAppend =
      metadata?.events === writtenEvents.length && history[writtenEvents.length - 1] === writtenEvents.at(-1);
    // A failed write may leave a partial line, so the next write must replace the whole file.
    ownedBuild.writtenEvents = [];
    directory.writeHistory(history, canAppend ? writtenEvents.length : 0);
    const historyFields = { events: history.length, at: history.at(-1)?.at ?? 0, pathHash: ownedBuild.pathHash };
    directory.writeMetadata({
      v: BUILD_METADATA_VERSION,
      holder: owner,
      former,
      ...historyFields,
      ...getBuildProgress(plan),
    });
    ownedBuild.writtenEvents = history;
    // The snapshot store must not expire before the build that refers to it.
    if (plan.records) new SnapshotStore(getAgentDir(), plan.records.store).markUsed();
  }

  #isCurrentSession({ session, process: ownerProcess }: BuildOwner): boolean {
    return session === this.#sessionId && ownerProcess?.pid === process.pid;
  }

  #runAndWarnOnError(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.#warnOnce(error);
    }
  }

  /** Not fatal, because the session file contains the complete build. */
  #warnOnce(error: unknown): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const cause = getErrorMessage(error);
    this.#deps.session.notify(`Could not persist the build for other sessions (${cause}).`, "warning");
  }
}

export function withLockIfExists<Result>(directory: BuildDirectory, action: () => Promise<Result>): Promise<Result> {
  return directory.exists ? directory.withLock(action) : action();
}
