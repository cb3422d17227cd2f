import type { PersistedBuildEntry } from "../../core/report/persisted-builds.ts";
import { BuildDirectory } from "../../storage/build-directory.ts";
import type { CommandContext } from "../runtime/session.ts";
import {
  adoptAndResumeBuild,
  getUnfinishedBuildNotice,
  handleBranchOpened,
  notifyUnfinishedBuild,
  resumeOrAdoptBuild,
} from "./adopt-build.ts";
import { renderAdoptionEntry } from "./adoption-entry.ts";
import type { BuildPersister } from "./build-persister.ts";
import type { PersistenceDependencies } from "./dependencies.ts";
import { copyCurrentPlan, saveCurrentPlan } from "./export-plan.ts";
import { listPersistedBuilds } from "./find-builds.ts";

export type PersistenceFeature = Readonly<ReturnType<typeof createPersistence>>;

export function createPersistence(deps: PersistenceDependencies, persister: BuildPersister) {
  const context = { ...deps, persister };
  return {
    persister,
    renderAdoptionEntry,
    savePlan: () => saveCurrentPlan(deps),
    copyPlan: () => copyCurrentPlan(deps),
    handleBranchOpened: () => handleBranchOpened(context),
    notifyUnfinishedBuild: () => notifyUnfinishedBuild(context),
    getUnfinishedBuildNotice: () => getUnfinishedBuildNotice(persister),
    listBuilds: () => listPersistedBuilds(context),
    adoptBuild: ({ directory }: PersistedBuildEntry) =>
      adoptAndResumeBuild(context, new BuildDirectory(directory), deps.session.ctx),
    resumeBuild: (ctx: CommandContext) => resumeOrAdoptBuild(context, ctx),
  };
}
