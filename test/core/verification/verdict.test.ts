import { expect, test } from "vitest";
import { formatBuildProgress } from "../../../src/core/prompts/building.ts";
import { formatCheckResults } from "../../../src/core/prompts/checks.ts";
import { formatLines, getBuildSummaryLines } from "../../../src/core/report/build-summary.ts";
import { formatDashboardMarkdown } from "../../../src/core/report/dashboard.ts";
import { formatStatusReport } from "../../../src/core/report/status.ts";
import { computeEffects } from "../../../src/core/use-cases/effects.ts";
import { createStateEventPayload } from "../../../src/core/use-cases/state-event.ts";
import { computeVerdict } from "../../../src/core/verification/verdict.ts";
import { FINDINGS } from "../../../stories/finding-samples.ts";
import * as stages from "../../../stories/stages.ts";

const { buildTrialSession } = stages;
const RESULTS = ["npm test", "npm run typecheck"].map((command) => ({ command, outcome: "passed" }));

test.for([
  [stages.buildVerifiedSession, "verified", /^3 of 48 tests depend on the change$/],
  [stages.buildFlakyCheckSession, "verified", /3 of 48 tests/],
  [stages.buildRefactoringSession, "verified", /48 tests pass with the original expectations/],
  [stages.buildAcceptedFindingSession, "verified", /1 finding accepted/],
  [() => buildTrialSession({ dependentCount: 0, dependentChecks: ["npm test"] }), "verified", /1 check depends/],
  ...Object.values(FINDINGS).map((finding) => [
    () => buildTrialSession({ findings: [finding] }),
    "checks passed",
    /1 finding needs/,
  ]),
  [stages.buildFindingsSession, "checks passed", /2 findings need/],
  [() => buildTrialSession({ dependentCount: 0, preservesTests: true }), "checks passed", /no test depends/],
  [() => buildTrialSession({ incompleteReason: "you skipped them" }), "checks passed", /not run: you skipped them/],
  [stages.buildBackgroundTrialsSession, "checks passed", /in the background/],
  [stages.buildNoSandboxSession, "checks passed", /no sandbox/],
  [stages.buildSkippedStepSession, "checks passed", /step 3 was skipped/],
  [stages.buildNoChangesSession, "not verified", /changed nothing/],
  [stages.buildStaleVerdictSession, "not verified", /changed after the checks/],
  [stages.buildPreexistingFailureSession, "not verified", /already failed without the build/],
  [stages.buildUnverifiedSession, "not verified", /no checks/],
])(
  "case %#: every output has the same verdict, and says only of a verified build that it is",
  ([buildStage, name, reason]) => {
    const { plan } = buildStage();
    const state = { earlier: [], plan };
    const summary = formatLines(getBuildSummaryLines(plan, "/project", true));

    expect(computeVerdict(plan.build)).toMatchObject({ name, reason: expect.stringMatching(reason) });
    expect(createStateEventPayload(undefined, state, state).verdict).toBe(name);
    expect(summary.toLowerCase().slice(2)).toMatch(new RegExp(`^${name}`));
    const toolResult = formatCheckResults(
      plan.build,
      (plan.build.verification?.results ?? []).map((result) => ({ result, output: "" })),
    );
    for (const text of [summary, formatStatusReport(state, "/project"), toolResult])
      expect(/(?<!not )verified/i.test(text), text).toBe(name === "verified");
  },
);

test("a build that an earlier release checked keeps its verdict", () => {
  const getVerdict = (fields) =>
    computeVerdict(stages.buildCheckingSession().add({ type: "checked", results: RESULTS, ...fields }).plan.build);
  const format3Results = {
    withoutWork: { outcome: "failed", check: "npm test" },
    earlierTests: { outcome: "passed" },
    earlierFiles: [],
    amongCode: [],
  };
  expect(getVerdict({ predatesTrials: true })).toEqual({ name: "verified", reason: "2 checks passed" });
  expect(getVerdict({ findings: format3Results }).name).toBe("verified");
  expect(getVerdict({ findings: { ...format3Results, skipsMore: true } }).name).toBe("checks passed");
  expect(getVerdict({}).name).toBe("checks passed");
});

test.for([
  [
    stages.buildBackgroundTrialsSession,
    { type: "tried", pendingTrials: "trials-1", trialError: "they timed out" },
    /timed out/,
  ],
  [stages.buildFindingsSession, { type: "accepted", ids: ["skipped"], isAccepted: true }, /1 finding needs/],
])("case %#: a change of only the verdict's reason is published", ([buildStage, event, reason]) => {
  const session = buildStage();
  const before = session.plans.getState();
  const after = session.add(event).plans.getState();
  const { immediate } = computeEffects({ event: session.events.at(-1), before, after });
  expect(immediate.find(({ kind }) => kind === "publish-state").payload.verdictReason).toMatch(reason);
  expect(formatStatusReport(after, "/project")).toMatch(reason);
  expect(formatDashboardMarkdown(after, "/project")).toMatch(reason);
});

test("the model is asked to compare outputs only when it gets both", () => {
  const { build } = stages.buildFailedCheckSession().plan;
  const run = { result: { command: "npm test", outcome: "failed", before: "failed" }, output: "1 fails" };
  expect(formatCheckResults(build, [{ ...run, outputBefore: "2 fail" }])).toMatch(/2 fail.*Compare the outputs/s);
  expect(formatCheckResults(build, [run])).toContain("may fail for a new reason now. If your changes");
});

test("a model that resumes on a failing check is told that it failed before, and its options", () => {
  const results = [{ command: "npm test", outcome: "failed", exitCode: 1, before: "failed" }];
  const { build } = stages.buildCheckingSession().add({ type: "checked", results }).plan;
  expect(formatBuildProgress(build)).toMatch(
    /also failed before the build.*amend the plan.*stop and tell the user why/,
  );
  expect(formatBuildProgress(stages.buildFailedCheckSession().plan.build)).not.toContain("before the build");
});
