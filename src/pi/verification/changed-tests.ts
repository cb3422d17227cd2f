import { hasBuild, type Plan } from "../../core/state/state.ts";
import { readBuildFiles } from "./build-files.ts";
import type { VerificationDependencies } from "./dependencies.ts";

/** Returns the existing tests and the configuration that the build changed, by display path. */
export async function findChangedTestsAndConfig(
  dependencies: VerificationDependencies,
  plan: Plan,
): Promise<Map<string, "test" | "configuration">> {
  const buildFiles = hasBuild(plan) ? await readBuildFiles(dependencies, plan) : undefined;
  if (!buildFiles) return new Map();
  const { listChangedTests } = await import("./trial-session.ts");
  return listChangedTests(buildFiles, dependencies.session.ctx.cwd).catch(() => new Map());
}
