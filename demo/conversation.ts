// Extracts the current plan and the latest input from the model's messages.
import { NO_DECISION_MESSAGES } from "../src/core/prompts/decisions.ts";
import type { Message } from "../test/support/model-server.ts";

export interface Edit {
  readonly oldText: string;
  readonly newText: string;
}

export const applyEdits = (text: string, edits: readonly Edit[]): string =>
  edits.reduce((result, { oldText, newText }) => result.replace(oldText, () => newText), text);

/** Returns the messages after the last assistant message. */
export const getLatestInput = (messages: readonly Message[]): Message[] =>
  messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);

export const joinMessageText = (messages: readonly Message[]): string => messages.map(({ text }) => text).join("\n\n");

/** Returns the plan text after the model's and the user's edits, or "" before the first submission. */
export function findCurrentPlan(messages: readonly Message[]): string {
  let plan = "";
  for (const [index, { text, calls }] of messages.entries()) {
    const submission = calls.find(({ tool }) => tool === "submit_plan")?.input as { plan?: string; edits?: Edit[] };
    if (submission && messages[index + 1]?.text !== NO_DECISION_MESSAGES.inputBeforeReview)
      plan = submission.plan ?? applyEdits(plan, submission.edits ?? []);
    plan = findTagContent("plan", text) ?? applyEdits(plan, parseDiffEdits(findTagContent("diff", text)));
  }
  return plan;
}

const findTagContent = (tag: string, text: string): string | undefined =>
  new RegExp(`^<${tag}>\n(.*)\n</${tag}>$`, "ms").exec(text)?.[1];

function parseDiffEdits(diff: string | undefined): Edit[] {
  const removeLinesWithSign = (sign: string, hunk: string): string =>
    hunk
      .split("\n")
      .flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1)))
      .join("\n");
  return (
    diff
      ?.split("\n...\n")
      .map((hunk) => ({ oldText: removeLinesWithSign("+", hunk), newText: removeLinesWithSign("-", hunk) })) ?? []
  );
}

/** Returns the reason and the comments in `decision`, in the order of their reply numbers. */
export function parseFeedbackItems(decision: string): string[] {
  return Array.from(decision.matchAll(/^(?:1\. Reason|Comment): (.+)/gm), ([, text = ""]) => text);
}
