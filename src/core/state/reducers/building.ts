import type { EventOf, PlanEvent } from "../events.ts";
import {
  type Build,
  getFailingChecks,
  getFirstOpenStepNumber,
  isBuildActive,
  type Plan,
  type PlanWithBuild,
} from "../state.ts";

export function reduceBuildingEvent(plan: PlanWithBuild, event: PlanEvent, now: number): Plan | undefined {
  const { build } = plan;
  switch (event.type) {
    case "stepped": {
      const step = build.steps[event.step - 1];
      if (!step) return undefined;
      const { status, note, request } = event;
      const reportedAt = step.reportedAt ?? (status === "started" ? undefined : plan.log.length);
      const steps = build.steps.with(event.step - 1, { ...step, status, note, reportedAt });
      const log = plan.log.map((each) =>
        request && each.request?.id === request ? { ...each, request: undefined } : each,
      );
      // Keep a failed verification while any step is open, because the failure is the reason for reopening it.
      const stillFails = getFailingChecks(build).length > 0 && getFirstOpenStepNumber({ ...build, steps }) > 0;
      const verification = stillFails ? build.verification : undefined;
      return updateBuildPhase({ ...plan, log }, { ...build, steps, verification });
    }
    case "closed": {
      if (plan.phase !== "finished" && build.steps.length > 0) return undefined;
      const unverifiedReason = event.unverifiedReason ?? build.verification?.unverifiedReason;
      const verification = build.verification && { ...build.verification, unverifiedReason };
      const ended = { ...build, verification };
      return {
        ...plan,
        phase: "closed",
        build: ended,
        shownSummaries: [...plan.shownSummaries, { at: now, build: ended }],
      };
    }
    default:
      return undefined;
  }
}

/** Records check results in any phase (`/plan check`). Updates the phase only if the build is active. */
export function reduceChecked(plan: PlanWithBuild, event: EventOf<"checked">): Plan {
  const { type, planId, ...results } = event;
  const build = addCommandRun({ ...plan.build, verification: { ...results, changedSince: [] } }, plan.log.length);
  return isBuildActive(plan) ? updateBuildPhase(plan, build) : { ...plan, build };
}

export function reduceTried(
  plan: PlanWithBuild,
  { pendingTrials, trials, trialError }: EventOf<"tried">,
): Plan | undefined {
  const { verification } = plan.build;
  if (verification?.pendingTrials !== pendingTrials) return undefined;
  return {
    ...plan,
    build: { ...plan.build, verification: { ...verification, trials, trialError, pendingTrials: undefined } },
  };
}

export function reduceMutated(plan: PlanWithBuild, { snapshot, mutation }: EventOf<"mutated">): Plan | undefined {
  const { verification } = plan.build;
  if (!verification?.trials || verification.snapshot !== snapshot) return undefined;
  return { ...plan, build: { ...plan.build, verification: { ...verification, mutation } } };
}

export function reduceAccepted(plan: PlanWithBuild, { ids, isAccepted, by }: EventOf<"accepted">): Plan {
  const others = plan.build.acceptedIds?.filter((id) => !ids.includes(id)) ?? [];
  const acceptedBy = { ...plan.build.acceptedBy, ...Object.fromEntries(ids.map((id) => [id, by])) };
  return { ...plan, build: { ...plan.build, acceptedBy, acceptedIds: isAccepted ? [...others, ...ids] : others } };
}

export function addCommandRun(build: Build, logIndex: number): Build {
  return { ...build, commandLogIndexes: [...new Set([...(build.commandLogIndexes ?? []), logIndex])] };
}

function updateBuildPhase(plan: Plan, build: Build): Plan {
  const passed = build.verification?.results.length === build.checks.length && getFailingChecks(build).length === 0;
  const finished = getFirstOpenStepNumber(build) === 0 && (build.checks.length === 0 || passed);
  return { ...plan, phase: finished ? "finished" : "building", build };
}
