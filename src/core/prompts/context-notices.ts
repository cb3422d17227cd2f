// Text that replaces or corrects a message in the model's context, or marks a change of model.

/** Replaces a cancelled task that Pi had already queued. */
export const WITHDRAWN_TASK_PLACEHOLDER = "(The user withdrew this message. Ignore it.)";
export const FRESH_CONTEXT_NOTICE = "The planning research was removed from the context at the user's request.";
export const STALE_NOTIFICATION_PLACEHOLDER = "(An outdated notification was removed.)";
export const STALE_NOTIFICATION_CORRECTION =
  "That notification is outdated. The tool result before it is newer and takes precedence.";
export const MODEL_SWITCH_NOTICE = "(The model or its thinking level changes here. The results above are still valid.)";

export const formatPlanModeStatus = (isGated: boolean): string => (isGated ? "Plan mode is on." : "Plan mode is off.");
