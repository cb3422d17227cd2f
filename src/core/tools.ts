import { formatSingleLine } from "./text.ts";

export const ENTER_TOOL = "enter_plan_mode";
export const SUBMIT_TOOL = "submit_plan";
export const STEP_TOOL = "plan_step";
export const ASK_TOOL = "plan_ask";
export const RESEARCH_TOOL = "plan_research";

export const PLAN_TOOLS: readonly string[] = [ENTER_TOOL, SUBMIT_TOOL, STEP_TOOL, ASK_TOOL, RESEARCH_TOOL];

export const STEP_STATUSES = ["started", "done", "failed", "skipped"] as const;

/** The names of other extensions' tools that ask the user a question. */
export const QUESTION_TOOLS: readonly string[] = [
  "ask_choice",
  "ask_confirm",
  "ask_user",
  "ask_user_question",
  "question",
  "questionnaire",
];

export const isFileWriteTool = (name: string): boolean => name === "write" || name === "edit";

/** Formats a tool call as one short line, such as `write src/app.ts`. */
export function formatToolCall(name: string, input: unknown): string {
  const { command, path, action }: Record<string, unknown> = Object(input);
  const subject = [command, path, action].find((value) => typeof value === "string") ?? "";
  return formatSingleLine(`${name} ${subject}`, 120);
}
