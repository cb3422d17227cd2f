import { type Answer, isAnswered, type Question, type QuestionsResult } from "../questions.ts";
import { formatCount, joinNonEmpty } from "../text.ts";

const MAX_QUESTIONS = 4;
const OPTION_COUNT = { min: 2, max: 4 };
const STATE_ASSUMPTIONS = "state your assumptions (in the plan, if you are still planning)";
const TURN_ABORTED_MESSAGE = "The user stopped the turn at these questions. Follow their next message.";

/** Returns an error message for the model if `questions` is invalid. */
export function validateQuestions(questions: readonly Question[]): string | undefined {
  if (questions.length < 1 || questions.length > MAX_QUESTIONS)
    return `Ask one to ${MAX_QUESTIONS} questions, not ${questions.length}. Keep those that change the plan most.`;
  for (const [index, { question, options }] of questions.entries()) {
    const name = `Question ${index + 1}`;
    const labels = options.map(({ label }) => label.trim());
    if (!question.trim()) return `${name} has no text.`;
    if (options.length < OPTION_COUNT.min || options.length > OPTION_COUNT.max)
      return `${name} has ${formatCount(options.length, "option")}: give ${OPTION_COUNT.min} to ${OPTION_COUNT.max}, the recommended one first. The user can always type a custom answer.`;
    if (labels.includes("")) return `${name} has an option with no label.`;
    if (new Set(labels).size < labels.length) return `${name} has two options with the same label.`;
  }
  return undefined;
}

export function formatAnswer({ chosen, words }: Answer): string {
  return joinNonEmpty("; ", [chosen.join(", "), words]);
}

export function formatAnswerList(answers: readonly Answer[]): string | undefined {
  const entries = answers.filter(isAnswered).map((answer) => `Q: ${answer.question}\nA: ${formatAnswer(answer)}`);
  return entries.length > 0 ? `The user's answers to your questions:\n\n${entries.join("\n\n")}` : undefined;
}

export function formatAskResult({ answers, stopped }: QuestionsResult): string {
  if (stopped) return joinNonEmpty("\n\n", [formatAnswerList(answers), TURN_ABORTED_MESSAGE]);
  const unanswered = answers.filter((answer) => !isAnswered(answer)).map(({ question }) => `- ${question}`);
  return joinNonEmpty("\n\n", [
    formatAnswerList(answers),
    unanswered.length > 0 &&
      `The user left these questions unanswered. Do not ask them again: decide, and ${STATE_ASSUMPTIONS}.\n${unanswered.join("\n")}`,
  ]);
}

export const ASK_ERRORS = {
  noPlan: "There is no active plan, so the questions were not shown. Ask in the chat.",
  nonInteractive: `No user is available to answer. Decide yourself, and ${STATE_ASSUMPTIONS}.`,
  closed: "The dialog closed before the questions were answered.",
};
