import type { PlanEvent } from "../state/events.ts";
import { getLatestVersion, hasBuild, type Plan } from "../state/state.ts";
import { joinNonEmpty } from "../text.ts";
import { BUILD_CANCELLED_MESSAGE } from "./building.ts";
import type { PlanningCapabilities } from "./capabilities.ts";
import { formatCommitNotification, formatRedoNotification, formatUndoNotification } from "./changes.ts";
import * as decisions from "./decisions.ts";
import * as planning from "./planning.ts";
import * as summary from "./state-summary.ts";

export interface NotificationOptions {
  /** Called only when needed, because it probes the sandbox. */
  readonly getCapabilities: () => Promise<PlanningCapabilities>;
  readonly includeTask: boolean;
  /** Returns the text of the latest message in the model's context that has planning instructions. */
  readonly findPreviousInstructions?: () => string | undefined;
}

/** Returns the message to the model for `event`, or "" if there is none. `plan` is the state after `event`. */
export async function formatEventNotification(
  event: PlanEvent,
  plan: Plan,
  { getCapabilities, includeTask, findPreviousInstructions }: NotificationOptions,
): Promise<string> {
  const version = getLatestVersion(plan);
  switch (event.type) {
    case "entered":
      return joinNonEmpty("\n\n", [
        planning.formatPlanningInstructions(plan, await getCapabilities(), findPreviousInstructions?.()),
        (includeTask || !plan.task) && planning.formatTask(plan),
      ]);
    case "adjusted":
      return planning.formatOptionsNotification(plan);
    case "submitted":
      return version ? decisions.formatPlanFileNotification(version) : "";
    case "asked":
      return version ? decisions.formatQuestionNotification(plan, version) : "";
    case "rejected":
      return version ? decisions.formatRejectionNotification(plan, version) : "";
    case "approved":
      if (!version || !hasBuild(plan)) return "";
      if (event.by === "command-line") return summary.formatHeadlessBuildPrompt(plan);
      return event.fresh
        ? decisions.formatApprovalHeadline(version)
        : decisions.formatApprovalNotification(plan, version);
    case "delivered":
      return decisions.PLAN_DELIVERED_MESSAGE;
    case "undone":
      return formatUndoNotification(event, plan);
    case "redone":
      return formatRedoNotification(event, plan);
    case "committed":
      return formatCommitNotification(event);
    case "resumed":
      if (!hasBuild(plan)) return "";
      return `The user resumed the plan as it was approved. Ignore any planning done since.\n\n${summary.formatBuildStateSummary(plan, () => false)}`;
    case "adopted":
      return hasBuild(plan) ? summary.formatAdoptionPrompt(plan) : "";
    case "lost":
      return summary.OWNERSHIP_LOST_MESSAGE;
    case "left":
      return plan.build ? BUILD_CANCELLED_MESSAGE : planning.PLANNING_CANCELLED_MESSAGE;
    default:
      return "";
  }
}
