// The questions that the model asks through `plan_ask`, and the user's answers.
export interface Question {
  readonly question: string;
  /** The recommended option is first. */
  readonly options: readonly { readonly label: string; readonly description?: string }[];
  readonly multiple?: boolean;
}

/** The question is unanswered if both `chosen` and `words` are empty. */
export interface Answer {
  readonly question: string;
  /** The labels of the selected options, in option order. */
  readonly chosen: readonly string[];
  readonly words?: string;
}

export function isAnswered({ chosen, words }: Answer): boolean {
  return chosen.length > 0 || Boolean(words);
}

/** The result of the questions dialog. */
export interface QuestionsResult {
  /** One answer per question, in question order. */
  readonly answers: readonly Answer[];
  /** The user asked to abort the turn. */
  readonly stopped: boolean;
}
