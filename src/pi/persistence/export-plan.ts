// Implements `/plan save` and `/plan copy` (`s` and `C` in the review). Both resolve to a notice for the user.
import { copyToClipboard, getAgentDir } from "@earendil-works/pi-coding-agent";
import { createLabel, type Label } from "../../core/report/labels.ts";
import {
  createExportedPlan,
  formatPlanMarkdown,
  getCommentsToSave,
  hasBuildResult,
} from "../../core/report/plan-export.ts";
import { getAllPlans, getCurrentVersion, type Plan, type PlanVersion } from "../../core/state/state.ts";
import { formatSingleLine, getErrorMessage } from "../../core/text.ts";
import { savePlan } from "../../storage/saved-plans.ts";
import { hasRepliedToRejection } from "../runtime/conversation/history.ts";
import type { PersistenceDependencies } from "./dependencies.ts";

type ExportDependencies = Pick<PersistenceDependencies, "session" | "plans" | "refreshBuild">;

const NO_PLAN_LABEL = createLabel("No plan has been submitted yet.", "warning");

/** Returns the latest plan, excluding plans that were cancelled before their first version. */
function findPlanToExport({ plans }: ExportDependencies): { plan: Plan; version: PlanVersion } | undefined {
  const plan = getAllPlans(plans.getState()).findLast(
    ({ versions, phase }) => versions.length > 0 || phase === "planning",
  );
  const version = getCurrentVersion(plan);
  return plan && version && { plan, version };
}

export async function saveCurrentPlan(deps: ExportDependencies): Promise<Label> {
  const { plan, version } = findPlanToExport(deps) ?? {};
  if (!plan || !version) return NO_PLAN_LABEL;
  const { ctx, settings } = deps.session;
  const { document, isProgressOmitted } = createExportedPlan(plan, version);
  const comments = getCommentsToSave(plan, version, hasRepliedToRejection(ctx.sessionManager.getBranch()));
  const paths = { plansDir: settings.plansDir, cwd: ctx.cwd, agentDir: getAgentDir() };
  const saved = await savePlan(document, comments, paths);
  return isProgressOmitted && saved.tone === "success"
    ? createLabel(`${saved.text} without progress: its step format does not support checkboxes.`, "warning")
    : saved;
}

/** Outside the TUI the clipboard may be on another machine, so the notice is the Markdown itself. */
export async function copyCurrentPlan(deps: ExportDependencies): Promise<Label> {
  if (hasBuildResult(findPlanToExport(deps)?.plan)) await deps.refreshBuild();
  const { plan, version } = findPlanToExport(deps) ?? {};
  if (!plan || !version) return NO_PLAN_LABEL;
  const { mode } = deps.session.ctx;
  const markdown = formatPlanMarkdown(plan, version);
  if (mode !== "tui") return createLabel(markdown, "success");
  try {
    await copyToClipboard(markdown);
    return createLabel(hasBuildResult(plan) ? "Copied the pull request description." : "Copied the plan.", "success");
  } catch (error) {
    return createLabel(
      formatSingleLine(`Could not copy the plan to the clipboard (${getErrorMessage(error)}).`),
      "error",
    );
  }
}
