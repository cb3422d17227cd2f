import type { Answer, Question } from "../../core/questions.ts";
import { formatSingleLine } from "../../core/text.ts";
import { INITIAL_SELECTION, type Selection } from "../components/select/reducer.ts";
import type { Choice } from "../components/select/rows.ts";
import type { TextBoxState } from "../components/text-input/text-box.ts";

export interface QuestionForm {
  readonly question: Question;
  readonly selection: Selection;
  /** The editor state of the custom answer. `customText` is the trimmed value that is submitted. */
  readonly draft: TextBoxState;
  readonly customText: string;
}

export function createEmptyForm(question: Question): QuestionForm {
  return { question, selection: INITIAL_SELECTION, draft: { text: "", caret: 0 }, customText: "" };
}

/** The custom answer is an extra choice at index `question.options.length`. */
export function isCustomAnswerFocused({ question, selection }: QuestionForm): boolean {
  return selection.focusedIndex === question.options.length;
}

export function getChoices(form: QuestionForm): Choice[] {
  const description = isCustomAnswerFocused(form) ? undefined : formatSingleLine(form.customText, 200);
  return [...form.question.options, { label: "Type a custom answer…", description }];
}

/** Returns the indexes of the checked options, plus the custom answer's index if `customText` is not empty. */
export function getCheckedIndexes({ question, selection, customText }: QuestionForm): number[] {
  const customIndex = question.options.length;
  return [...selection.checked.filter((index) => index !== customIndex), ...(customText ? [customIndex] : [])];
}

export function selectFocusedChoice(form: QuestionForm): QuestionForm {
  return { ...form, selection: { ...form.selection, checked: [form.selection.focusedIndex] } };
}

/** Selects the focused choice, unless the question is multiple-choice and already has a checked choice. */
export function confirmForm(form: QuestionForm): QuestionForm {
  return form.question.multiple && getCheckedIndexes(form).length > 0 ? form : selectFocusedChoice(form);
}

/** Returns the checked options and the custom text, even if the form has not been confirmed. */
export function getAnswer({ question, selection, customText: words }: QuestionForm): Answer {
  const chosen = question.options.filter((_, index) => selection.checked.includes(index)).map(({ label }) => label);
  return { question: question.question, chosen, ...(words && { words }) };
}
