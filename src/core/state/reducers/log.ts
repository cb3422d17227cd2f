// Reduces events about a build's files. The gate does not wait for them, so they may follow the next `entered` event.

import type { EventOf } from "../events.ts";
import { getBuildOperations, getChangedPaths } from "../log.ts";
import { type Build, formatStaleChecksReason, type Plan, type VerificationResult } from "../state.ts";
import { addCommandRun } from "./building.ts";

export type LogEvent = EventOf<
  "recording" | "logged" | "unlogged" | "missed" | "handedOn" | "ran" | "tested" | "summarized" | "annotated" | "marked"
>;

export function reduceLogEvent(plan: Plan, event: LogEvent): Plan | undefined {
  const { build } = plan;
  const withBuild = (change: Partial<Build>, verificationChange: Partial<VerificationResult> = {}): Plan | undefined =>
    build && {
      ...plan,
      build: {
        ...build,
        ...change,
        verification: build.verification && { ...build.verification, ...verificationChange },
      },
    };
  switch (event.type) {
    case "recording":
      return { ...plan, records: { store: event.store, root: event.root, rootId: event.rootId } };
    case "annotated":
      return { ...plan, lineComments: event.comments };
    case "marked": {
      const others = plan.reviewed?.filter((stamp) => stamp !== event.stamp) ?? [];
      return { ...plan, reviewed: event.reviewed ? [...others, event.stamp] : others };
    }
    case "logged": {
      const log = [...plan.log, ...event.operations];
      if (!build?.verification) return { ...plan, log };
      const addedBuildOperations = getBuildOperations(log).filter((operation) => event.operations.includes(operation));
      const changedSince = [...new Set([...build.verification.changedSince, ...getChangedPaths(addedBuildOperations)])];
      return { ...plan, log, build: { ...build, verification: { ...build.verification, changedSince } } };
    }
    case "unlogged": {
      const added = event.files.map((file) => ({ ...file, why: event.why }));
      const unlogged = [...new Map([...(build?.unlogged ?? []), ...added].map((file) => [file.path, file])).values()];
      const unverifiedReason = formatStaleChecksReason(added.map(({ path }) => path));
      return withBuild({ unlogged }, event.earlier ? {} : { unverifiedReason });
    }
    case "missed": {
      const unverifiedReason = "the model went on after the checks, and the files could not be compared";
      return withBuild({ missed: [...new Set([...(build?.missed ?? []), event.why])] }, { unverifiedReason });
    }
    case "handedOn":
      return withBuild({ handedOn: { call: event.call, snapshot: event.snapshot, position: plan.log.length } });
    case "ran":
    case "tested":
      return build && { ...plan, build: addCommandRun(build, plan.log.length) };
    case "summarized": {
      const { summary, sinceChecks } = event;
      return withBuild(
        { summary },
        sinceChecks && { changedSince: sinceChecks.own, othersChanged: sinceChecks.others },
      );
    }
  }
}
