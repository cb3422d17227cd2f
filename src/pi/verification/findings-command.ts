// `/plan findings`: shows the open findings with their evidence, and lets the user accept them.

import { formatVerdictNotice } from "../../core/report/build-summary.ts";
import { formatFindingsReport } from "../../core/report/findings.ts";
import { getFindingsReview } from "../../core/report/review-items.ts";
import { findPlanById, getLastBuiltPlan, hasBuild } from "../../core/state/state.ts";
import { escapeInvisibleCharacters, formatCount } from "../../core/text.ts";
import { getOpenFindings } from "../../core/verification/verdict.ts";
import { readGitUserName } from "../../snapshots/commit/user-name.ts";
import { updateBuildSummary } from "../recording/changes.ts";
import { showConfirm } from "../runtime/dialogs/builtin-dialogs.ts";
import { showReport } from "../runtime/output.ts";
import type { VerificationDependencies } from "./dependencies.ts";

export async function reviewFindings(
  dependencies: VerificationDependencies,
  showScreen: () => Promise<void>,
): Promise<void> {
  const { session, plans, dialogs, dispatcher } = dependencies;
  const plan = getLastBuiltPlan(await updateBuildSummary(dependencies));
  if (!hasBuild(plan)) return session.notify("This session has no build, so there are no findings.", "warning");
  if (session.ctx.mode === "tui" && getFindingsReview(plan).items.length > 0) return showScreen();
  const findings = getOpenFindings(plan.build);
  const report = formatFindingsReport(plan);
  if (!session.isInteractive || findings.length === 0) return showReport(session, report);

  const title = `Accept ${formatCount(findings.length, "finding")}?`;
  const isAccepted = await dialogs.show({}, (signal) =>
    showConfirm(session.ctx.ui, title, escapeInvisibleCharacters(report), { signal }),
  );
  const ids = findings.map(({ id }) => id);
  if (
    isAccepted !== true ||
    dispatcher.dispatch({
      type: "accepted",
      planId: plan.id,
      ids,
      isAccepted,
      by: readGitUserName(session.ctx.cwd),
    }) !== "applied"
  )
    return;
  const build = findPlanById(plans.getState(), plan.id)?.build;
  if (build) session.notify(formatVerdictNotice(build));
}
