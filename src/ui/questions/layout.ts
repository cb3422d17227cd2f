import type { Label } from "../../core/report/labels.ts";
import type { RenderContext } from "../base/view.ts";
import { getMaxDialogRows } from "../components/Frame.tsx";
import { getNoteHeight } from "../components/Note.tsx";
import type { SelectWindow } from "../components/select/reducer.ts";
import { layOutSelectRows } from "../components/select/rows.ts";
import { getTextInputHeight } from "../components/text-input/TextInput.tsx";
import { getChoices, isCustomAnswerFocused, type QuestionForm } from "./form.ts";

export interface QuestionsInputs extends RenderContext {
  readonly forms: readonly QuestionForm[];
  readonly questionIndex: number;
  readonly note?: Label;
}

export interface QuestionsState extends QuestionsInputs {
  readonly form: QuestionForm;
  readonly hasTabs: boolean;
  readonly window: SelectWindow;
}

/** Rows used by the rule and the hints. */
const FIXED_ROWS = 2;
/** In a shorter dialog, only the title ("Question 2 of 3") identifies the current question. */
const MIN_ROWS_FOR_TABS = 9;

export function layOutQuestions(inputs: QuestionsInputs): QuestionsState {
  const { forms, questionIndex, size, note } = inputs;
  const form = forms[questionIndex];
  if (!form) throw new Error(`No question exists at questionIndex ${questionIndex}.`);
  const hasTabs = forms.length > 1 && getMaxDialogRows(size) >= MIN_ROWS_FOR_TABS;
  const { question, multiple = false } = form.question;
  const rows = layOutSelectRows(question, getChoices(form), size.columns, multiple);
  const inputHeight = isCustomAnswerFocused(form) ? getTextInputHeight(form.draft, size) : 0;
  const reservedRows = FIXED_ROWS + Number(hasTabs) + getNoteHeight(note, size) + inputHeight;
  return { ...inputs, form, hasTabs, window: { rows, height: Math.max(1, getMaxDialogRows(size) - reservedRows) } };
}
