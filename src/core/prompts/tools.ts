import type { CheckError } from "../document/checks/verify-block.ts";
import { formatCodeSpan, formatSingleLine } from "../text.ts";

// These descriptions are sent with every request, so usage details belong in the planning and build instructions.
export const TOOL_DESCRIPTIONS = {
  enter:
    "Switch to read-only plan mode before a risky, unclear or multi-step change, or when asked for a plan. " +
    "Not for questions or small edits.",
  submit: "In plan mode, submit the plan for approval. While building, amend it.",
  step: "While building an approved plan, report on a step.",
  ask: "In plan mode, ask the user to choose.",
  research: "In plan mode, have subagents research 1-4 questions.",
};

export const ALREADY_PLANNING_MESSAGE = "Plan mode is already on. Continue researching, then call submit_plan.";

export const SUBMIT_TOOL_INACTIVE_MESSAGE =
  "submit_plan is not an active tool, so no plan can be submitted. Add it to --tools.";

export type EntryDenialReason = "left-to-the-user" | "nobody-to-approve" | "cannot-submit";

export const ENTER_ERRORS: Readonly<Record<EntryDenialReason | "not-saved", string>> = {
  "cannot-submit": `Plan mode was not entered: ${SUBMIT_TOOL_INACTIVE_MESSAGE}`,
  "left-to-the-user":
    "Plan mode was not entered: the settings allow only the user to enter it, with /plan. Continue without it.",
  "nobody-to-approve":
    "Plan mode was not entered: no user is available to approve a plan. Continue without it, " +
    "or set nonInteractive if only a plan was requested.",
  "not-saved": "Plan mode was not entered: the session could not be saved. Change nothing, and wait for the user.",
};

export const SUBMIT_ERRORS = {
  noPlan: "Plan mode is not on, so no plan can be submitted. Call enter_plan_mode first.",
  buildEnded:
    "Plan mode is not on, and the last plan's build has ended, so it can no longer be amended. " +
    "To plan more work, call enter_plan_mode first, then submit a new plan with only the remaining work.",
  nonInteractive:
    "No user is available to approve an amendment. Follow the approved plan, or mark the step failed with a note and stop.",
  duplicateSubmission: "This message has already submitted a plan, so this one was not shown.",
  planAndEdits: "Send either plan or edits, not both. Nothing was shown.",
  noVersionToEdit: "There is no version to edit yet. Submit the whole plan.",
  alreadyApproved: "This plan is already approved. Continue building it, or submit the changes that it needs.",
  invalidEdit: (reason: string): string => `${reason} No edit was applied, and nothing was shown.`,
};

/** `reason` completes the sentence "The plan …". */
export function formatInvalidPlanError(reason: string): string {
  return `The plan ${reason}, so it was not shown. Submit the whole plan, in at most 1 MiB of plain Markdown.`;
}

export function formatInvalidChecksError(errors: readonly CheckError[]): string {
  return [
    "The plan was not shown, because each check must parse as bash and must fail if the implementation is wrong:",
    ...errors.map(({ command, problem }) => `- ${formatCodeSpan(formatSingleLine(command, 200))} ${problem}.`),
    "Preserve each command's exit status; to explain a failure, write `command || { echo why; exit 1; }`. " +
      "Omit commands that can fail with a correct implementation. Fix the checks and submit again: nothing from this call was saved.",
  ].join("\n");
}

export const RESEARCH_UNAVAILABLE_MESSAGE = "plan_research works only in plan mode. Do the research yourself.";
