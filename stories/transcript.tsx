// Pi renders the transcript, so these stories wrap preformatted lines.

import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { ReactElement } from "react";
import { formatUnfinishedBuildNotice, getBuildProgress } from "../src/core/report/persisted-builds.ts";
import { formatStatusReport } from "../src/core/report/status.ts";
import type { PlanWithBuild } from "../src/core/state/state.ts";
import { renderBlockedLines } from "../src/pi/gate/blocked-calls.ts";
import { renderAdoptionLines } from "../src/pi/persistence/adoption-entry.ts";
import { renderBuildSummary } from "../src/pi/progress/build-summary.ts";
import { bold } from "../src/ui/base/theme.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { RenderedLines } from "../src/ui/pager/Pager.tsx";
import { buildLostSession } from "./catalog.ts";
import { FINDINGS } from "./finding-samples.ts";
import { buildInProgressSession, buildSubmittedSession } from "./samples.ts";
import type { SessionBuilder } from "./session-builder.ts";
import {
  buildAcceptedFindingSession,
  buildBackgroundTrialsSession,
  buildFindingsSession,
  buildFlakyCheckSession,
  buildNoChangesSession,
  buildNoSandboxSession,
  buildPreexistingFailureSession,
  buildRefactoringSession,
  buildSkippedStepSession,
  buildStaleVerdictSession,
  buildTrialSession,
  buildUntestedSession,
  buildUnverifiedSession,
  buildVerifiedSession,
} from "./stages.ts";

const renderLines = (lines: readonly string[]): ReactElement => <RenderedLines lines={lines} height={lines.length} />;

const createSummaryStory =
  (session: () => SessionBuilder, expanded = false) =>
  async ({ size, theme }: RenderContext) => {
    const options = { root: "/project", canUndo: true, expanded, theme: { ...theme, bold } };
    return renderLines(
      renderBuildSummary(session().plan as PlanWithBuild, { ...options, rows: size.rows }, size.columns),
    );
  };

const createNoticeStory =
  (text: () => string) =>
  async ({ size }: RenderContext) =>
    renderLines(wrapTextWithAnsi(text(), size.columns));

const createStatusStory = (session: () => SessionBuilder) => (context: RenderContext) => {
  const size = { columns: context.size.columns, rows: context.size.rows - 7 };
  return createNoticeStory(() => formatStatusReport(session().plans.getState(), "/project", { size }))(context);
};

const buildSessionWithUsage = (): SessionBuilder =>
  buildVerifiedSession()
    .add({ type: "spent", category: "planning", tokens: 84_200, cost: 0.31 })
    .add({ type: "spent", category: "subagents", tokens: 212_000, cost: 0.09 })
    .add({ type: "spent", category: "building", tokens: 1_140_000, cost: 1.42 });

const buildUndoneSession = (): SessionBuilder =>
  buildVerifiedSession()
    .add({
      type: "restoring",
      operation: { id: "undo", kind: "undo", changes: [] },
      steps: [1, 2, 3, 4, 5],
      whole: true,
    })
    .add({ type: "undone", failed: [], files: [], kept: [] })
    .add({ type: "summarized", summary: { files: [], coverageWarnings: [] } });

const BLOCKED_CALLS = [
  ["write hello.txt", "write changes files"],
  [
    "bash cd packages/server && npm run build && git commit -am 'Try the new store'",
    "git commit changes the repository",
  ],
  ["bash python3 -c 'import sessions'", "you did not allow it: no scripts of your own, use the test suite"],
] as const;

export const TRANSCRIPT_STORIES = {
  "transcript/verified": createSummaryStory(buildVerifiedSession),
  "transcript/verified with flaky and manual checks": createSummaryStory(buildFlakyCheckSession),
  "transcript/untested changes": createSummaryStory(buildUntestedSession),
  "transcript/no survivors": createSummaryStory(() => buildUntestedSession([])),
  "transcript/refactoring": createSummaryStory(buildRefactoringSession),
  "transcript/no dependent test": createSummaryStory(() => buildTrialSession({ dependentCount: 0 })),
  "transcript/one finding": createSummaryStory(() =>
    buildTrialSession({ findings: [FINDINGS["edited-after-failure"]] }),
  ),
  "transcript/findings and a manual check": createSummaryStory(buildFindingsSession),
  "transcript/many findings": createSummaryStory(() => buildTrialSession({ findings: Object.values(FINDINGS) })),
  "transcript/accepted finding": createSummaryStory(buildAcceptedFindingSession),
  "transcript/background trials": createSummaryStory(buildBackgroundTrialsSession),
  "transcript/skipped step": createSummaryStory(buildSkippedStepSession),
  "transcript/no sandbox": createSummaryStory(buildNoSandboxSession),
  "transcript/pre-existing check failure": createSummaryStory(buildPreexistingFailureSession),
  "transcript/no changes": createSummaryStory(buildNoChangesSession),
  "transcript/files changed after the checks": createSummaryStory(buildStaleVerdictSession),
  "transcript/not verified": createSummaryStory(buildUnverifiedSession),
  "transcript/not verified, expanded": createSummaryStory(buildUnverifiedSession, true),
  "transcript/cancelled with open steps": createSummaryStory(() => buildInProgressSession().add({ type: "left" })),
  "transcript/unfinished build": createNoticeStory(() =>
    formatUnfinishedBuildNotice(getBuildProgress(buildInProgressSession().plan as PlanWithBuild), false),
  ),
  "transcript/adopted build": async ({ size, theme }: RenderContext) =>
    renderLines(renderAdoptionLines(buildInProgressSession().plan as PlanWithBuild, size.columns, theme)),
  "transcript/status, awaiting a decision": createStatusStory(buildSubmittedSession),
  "transcript/tokens and cost": createSummaryStory(buildSessionWithUsage),
  "transcript/status, finished": createStatusStory(buildSessionWithUsage),
  "transcript/status, undone": createStatusStory(buildUndoneSession),
  "transcript/status, latest build of another session": createNoticeStory(() =>
    formatStatusReport({ earlier: [] }, "/project", { persistedBuild: buildVerifiedSession().plan }),
  ),
  "transcript/status, building": createStatusStory(buildInProgressSession),
  "transcript/status, adopted by another session": createStatusStory(buildLostSession),
  "transcript/blocked calls": async ({ size, theme }: RenderContext) =>
    renderLines(BLOCKED_CALLS.flatMap(([call, reason]) => renderBlockedLines(call, reason, size.columns, theme))),
};
