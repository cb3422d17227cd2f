import type { BuildProgress } from "../../core/persistence/build-metadata.ts";
import { type BuildReadError, getBuildProgress, type PersistedBuildEntry } from "../../core/report/persisted-builds.ts";
import { getAllPlans, getLastBuiltPlan, hasBuild } from "../../core/state/state.ts";
import type { BuildDirectory } from "../../storage/build-directory.ts";
import type { BuildPersister, PersistenceContext } from "./build-persister.ts";

export interface FoundBuild {
  readonly directory: BuildDirectory;
  readonly updatedAt: number;
  readonly ownerPid?: number;
  /** Exactly one of `progress` and `problem` is set. */
  readonly progress?: BuildProgress;
  readonly problem?: BuildReadError;
}

const compareNewestFirst = (a: { updatedAt: number }, b: { updatedAt: number }): number => b.updatedAt - a.updatedAt;

/** Returns the newest unfinished build, or else the newest unreadable one. Reads a history only if metadata is missing. */
export async function findUnfinishedBuild(
  persister: Pick<BuildPersister, "builds" | "getOtherOwnerPid">,
): Promise<FoundBuild | undefined> {
  const found = await Promise.all(
    persister.builds.listBuilds().map(async ({ directory, lastUsedAt }): Promise<FoundBuild> => {
      const readResult = directory.readMetadata();
      const { metadata } = readResult;
      if (metadata)
        return {
          directory,
          updatedAt: metadata.at,
          ownerPid: persister.getOtherOwnerPid(readResult),
          progress: metadata,
        };
      const { plan, history, problem } = await directory.readHistory(readResult);
      return {
        directory,
        updatedAt: history?.at(-1)?.at ?? lastUsedAt,
        progress: plan && getBuildProgress(plan),
        problem,
      };
    }),
  );
  found.sort(compareNewestFirst);
  return found.find(({ progress }) => progress?.unfinished) ?? found.find(({ problem }) => problem);
}

/** Lists builds, newest first. This session's builds are omitted, except those that only adoption can resume. */
export async function listPersistedBuilds({ plans, persister }: PersistenceContext): Promise<PersistedBuildEntry[]> {
  const state = plans.getState();
  const sessionPlans = getAllPlans(state).filter(
    (plan) => hasBuild(plan) && !plan.lost && (plan === getLastBuiltPlan(state) || !getBuildProgress(plan).unfinished),
  );
  const sessionDirectories = new Set(sessionPlans.map((plan) => persister.getBuildDirectory(plan)?.path));
  const others = persister.builds.listBuilds().filter(({ directory }) => !sessionDirectories.has(directory.path));
  const builds = await Promise.all(
    others.map(async ({ directory, lastUsedAt }): Promise<PersistedBuildEntry> => {
      const readResult = directory.readMetadata();
      const { plan, history, problem } = await directory.readHistory(readResult);
      const updatedAt = history?.at(-1)?.at ?? readResult.metadata?.at ?? lastUsedAt;
      const common = { directory: directory.path, updatedAt, ownerPid: persister.getOtherOwnerPid(readResult) };
      return plan ? { ...common, plan } : { ...common, problem, title: readResult.metadata?.title };
    }),
  );
  return builds.sort(compareNewestFirst);
}
