import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { hasSameAnchor } from "../../core/document/comments.ts";
import type { PlanOptions } from "../../core/plan-options.ts";
import { getLatestVersion, isAmending, isGated } from "../../core/state/state.ts";
import { createSubmittedEvent } from "../../core/use-cases/submission.ts";
import { openPlan } from "../../storage/saved-plans.ts";
import type { ReviewDependencies } from "./dependencies.ts";
import type { ReviewController } from "./review-controller.ts";

export async function openPlanFile(
  deps: ReviewDependencies,
  controller: ReviewController,
  pathArgument: string,
  options: PlanOptions,
): Promise<void> {
  const { session, plans, dispatcher } = deps;
  if (isAmending(plans.getState().plan))
    return session.notify(
      "No plan was opened, because a build is being amended. Run /plan review, /plan resume or /plan exit first.",
      "warning",
    );
  const opened = await openPlan(pathArgument, session.ctx.cwd, getAgentDir());
  if (opened.problem !== undefined) return session.notify(`No plan was opened: ${opened.problem}.`, "error");
  const { name, text, comments: saved, outdated, warning } = opened;
  if (warning) session.notify(warning, "warning");

  const errorMessage = deps.enablePlanMode(`Carry out the plan in ${name}`, options);
  const { plan } = plans.getState();
  if (errorMessage || !plan) return session.notify(errorMessage ?? "", "warning");
  const event = createSubmittedEvent(plan, "file", text);
  const carriedOver = event.comments?.filter((comment) => !saved.some((other) => hasSameAnchor(other, comment))) ?? [];
  if (dispatcher.dispatch({ ...event, comments: [...saved, ...carriedOver], outdated }) === "applied")
    await controller.reopen();
}

export async function reopenReview(
  { session, plans }: ReviewDependencies,
  controller: ReviewController,
): Promise<void> {
  const state = plans.getState();
  if (!isGated(state)) session.notify("No plan awaits a decision. Run /plan dashboard to see earlier plans.");
  else if (!getLatestVersion(state.plan)) session.notify("No plan has been submitted yet.");
  else if (controller.isOpen) session.notify("The review is already open.");
  else await controller.reopen();
}
