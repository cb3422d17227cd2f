// The change requests that the scripted model recognizes, and their plan edits.
import { callTool } from "../test/support/model-server.ts";
import { applyEdits, type Edit } from "./conversation.ts";
import { type Scene, SUGGESTED_COMMENT } from "./scenes.ts";

interface ChangeRequest {
  readonly pattern: RegExp;
  readonly reply: string;
  /** Each `oldText` occurs once in the plan. */
  readonly edits: readonly Edit[];
}

const changeStatus = (from: string, to: string): Edit[] => [
  { oldText: `answer \`${from}\``, newText: `answer \`${to}\`` },
  { oldText: `| \`${from}\``, newText: `| \`${to}\`` },
];

const CHANGE_REQUESTS: readonly ChangeRequest[] = [
  {
    pattern: /\bseconds?\b/i,
    reply: "No good reason: a link for a one-time code needs them. Step 1 takes seconds now.",
    edits: [{ oldText: "** minutes, hours", newText: "** seconds, minutes, hours" }],
  },
  {
    pattern: /\b(404|not found)\b/i,
    reply: "Agreed: with 404, nobody learns that the code was ever in use.",
    edits: changeStatus("410 Gone", "404 Not Found"),
  },
  {
    pattern: /\b(410|gone)\b/i,
    reply: "Agreed: 410 tells an expired link from a typo.",
    edits: changeStatus("404 Not Found", "410 Gone"),
  },
];

const UNRECOGNIZED_REPLY = `A real model would rethink this. I am a script, and understand only 404, 410 and "${SUGGESTED_COMMENT}"`;

function matchChangeRequest(plan: string, feedback: string): Omit<ChangeRequest, "pattern"> {
  const requests = CHANGE_REQUESTS.filter((request) => request.pattern.test(feedback));
  const applicable = requests.map((request) => ({
    ...request,
    edits: request.edits.filter(({ oldText }) => plan.split(oldText).length === 2),
  }));
  const reply = requests.length > 0 ? "I find nothing left to change for that." : UNRECOGNIZED_REPLY;
  return applicable.find(({ edits }) => edits.length > 0) ?? { reply, edits: [] };
}

/** Applies every recognized change request in `feedbackItems` to `plan`. */
export const applyChangeRequests = (plan: string, feedbackItems: readonly string[]): string =>
  feedbackItems.reduce((text, feedback) => applyEdits(text, matchChangeRequest(text, feedback).edits), plan);

/** Replies to `feedbackItems` by number, and to the chat message `userMessage` if there is one. */
export function createRevisionScene(plan: string, feedbackItems: readonly string[], userMessage?: string): Scene {
  const allFeedback = userMessage === undefined ? feedbackItems : [...feedbackItems, userMessage];
  const answers = allFeedback.map((feedback, index) =>
    matchChangeRequest(applyChangeRequests(plan, allFeedback.slice(0, index)), feedback),
  );
  const edits = answers.flatMap((answer) => answer.edits);
  const replies = answers.slice(0, feedbackItems.length).map(({ reply }, index) => ({ to: index + 1, text: reply }));
  const line =
    answers[feedbackItems.length]?.reply ?? (edits.length > 0 ? "Here is the revision." : "The plan stands.");
  return [
    `${line} Press y to approve.`,
    callTool("submit_plan", { ...(edits.length > 0 ? { edits } : { plan }), replies }),
  ];
}
