import type { HeadlessDependencies } from "./dependencies.ts";
import { HeadlessBuild } from "./headless-build.ts";
import { PlanFlagLauncher } from "./plan-flag-launcher.ts";
import { PlanOnlyRun } from "./plan-only-run.ts";

export interface HeadlessFeature {
  readonly launcher: PlanFlagLauncher;
  readonly planOnly: PlanOnlyRun;
  readonly headlessBuild: HeadlessBuild;
}

export function createHeadless(deps: HeadlessDependencies): HeadlessFeature {
  const planOnly = new PlanOnlyRun(deps);
  const headlessBuild = new HeadlessBuild(deps, () => planOnly.isEnabled);
  return { launcher: new PlanFlagLauncher(deps, headlessBuild), planOnly, headlessBuild };
}
