import { getEnabledPlanOptions } from "../plan-options.ts";
import type { Plan } from "../state/state.ts";
import { joinNonEmpty } from "../text.ts";
import { ASK_TOOL, RESEARCH_TOOL } from "../tools.ts";
import { formatCapabilities, type PlanningCapabilities } from "./capabilities.ts";

// This text consumes tokens in every plan, so test/e2e/prompt-size.test.ts limits its length.
export const READ_ONLY_RULE =
  "Plan mode is on. Changes are blocked until a plan is approved; do not look for a workaround.";

const RESEARCH_INSTRUCTIONS = "Research first. Read the affected code, its callers and its tests.";
const SUBAGENT_INSTRUCTIONS = `For broad research, give ${RESEARCH_TOOL} self-contained questions.`;
const QUESTION_INSTRUCTIONS = "If the task is unclear, ask the user";
const ASK_TOOL_INSTRUCTIONS = `with ${ASK_TOOL}: 1-4 questions of 2-4 options, the recommended one first.`;

const PLAN_FORMAT_INSTRUCTIONS = `Then call submit_plan alone, with a self-contained plan; do not repeat it in the chat. A small change needs only a title, steps and checks. Write in the user's language, but keep the labels with a colon, the marks and "sh verify" in English:

# Title
Commit: a subject in the style of the repository's git log
## Goal
## Steps
1. One verifiable change per step, all in one list. Begin with a sentence that could be its commit subject.
   Files: \`changed.js\`, \`created.js\` (new)
   Tests: \`name of a test\` (new)
## Risks
## Verification
\`\`\`sh verify
one check per line: it terminates, needs no input and keeps its exit status
\`\`\`
- Manual checks, if any

Files lists every file that changes. Tests declares each test, suite or test configuration that is added, changed or removed. Except in a refactoring, include a test that fails without the implementation.
- A fix: Tests: \`rejects an empty name\` (new)
- A change of behavior: Tests: \`sorts by date\` (changed), \`sorts by id\` (removed)
- A refactoring: Tests: unchanged

The checks run after the last step, so they are not a step. Try them now if allowed, and narrow one that fails for an unrelated reason.`;

const REPEATED_ENTRY_NOTICE =
  "Plan mode is on again, for a new plan: changes are blocked until it is approved. " +
  "Follow the earlier planning instructions, without the earlier plan's options and permissions.";

const WORKFLOW_INSTRUCTIONS =
  "Once approved, steps may run dynamic workflows for broad, parallel or high-confidence work; say so in the step. " +
  "A plan-only planner names such workflows for its orchestrator to run, and starts no agents itself.";

/** Returns only a reference to `previousInstructions` (the latest in the model's context) if they still apply. */
export function formatPlanningInstructions(
  { posture }: Plan,
  capabilities: PlanningCapabilities,
  previousInstructions: string = "",
): string {
  const isActive = (tool: string): boolean => capabilities.activeTools.includes(tool);
  const questionInstructions =
    posture.nonInteractive || posture.autoSubmit
      ? "No user will answer questions. If the task is unclear, decide, and state your assumptions in the plan."
      : `${QUESTION_INSTRUCTIONS} ${isActive(ASK_TOOL) ? ASK_TOOL_INSTRUCTIONS : "in one short message."}`;
  const research = joinNonEmpty(" ", [RESEARCH_INSTRUCTIONS, isActive(RESEARCH_TOOL) && SUBAGENT_INSTRUCTIONS]);
  const usesWorkflows =
    isActive("dynamic_workflow") || posture.ultracode || posture.ultracodeSteps || posture.nonInteractive;
  const instructions = joinNonEmpty("\n\n", [
    READ_ONLY_RULE,
    `${research} ${questionInstructions}`,
    PLAN_FORMAT_INSTRUCTIONS,
    usesWorkflows && WORKFLOW_INSTRUCTIONS,
    formatCapabilities(capabilities),
    capabilities.instructions?.trim() && `The user's instructions for every plan:\n${capabilities.instructions.trim()}`,
  ]);
  return joinNonEmpty("\n\n", [
    previousInstructions.includes(instructions) ? REPEATED_ENTRY_NOTICE : instructions,
    ...getEnabledPlanOptions(posture).map((row) => row.planningPrompt),
  ]);
}

export function formatTask({ task }: Plan): string {
  return task ? `The task:\n${task}` : "The user's next message is the task.";
}

export function formatOptionsNotification({ posture }: Plan): string {
  return joinNonEmpty("\n\n", [
    "Plan mode is still on.",
    !posture.nonInteractive && "A user is available to answer questions and review the plan.",
    ...getEnabledPlanOptions(posture).map((row) => row.planningPrompt),
  ]);
}

export const PLANNING_CANCELLED_MESSAGE =
  "The user left plan mode without approving a plan. Tools are no longer restricted. Do not build the plan unless asked.";
