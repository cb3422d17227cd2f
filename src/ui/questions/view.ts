import { createStore, type StoreApi } from "zustand/vanilla";
import { isAnswered, type Question, type QuestionsResult } from "../../core/questions.ts";
import type { Label } from "../../core/report/labels.ts";
import type { RenderContext, View } from "../base/view.ts";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { isKey, type KeyAction } from "../components/keys.ts";
import { createSelectEvents } from "../components/select/keys.ts";
import { reduceSelection, type SelectEvent } from "../components/select/reducer.ts";
import { TextBox } from "../components/text-input/text-box.ts";
import {
  confirmForm,
  createEmptyForm,
  getAnswer,
  isCustomAnswerFocused,
  type QuestionForm,
  selectFocusedChoice,
} from "./form.ts";
import { QUESTION_KEYS } from "./keys.ts";
import { layOutQuestions, type QuestionsInputs, type QuestionsState } from "./layout.ts";

export interface QuestionsOptions extends RenderContext {
  readonly questions: readonly Question[];
  readonly clock: Clock;
  readonly answer: (answers: QuestionsResult) => void;
}

const EMPTY_ANSWER_NOTE: Label = { text: "Type an answer, or press ↑ for options.", tone: "muted" };

export class QuestionsView implements View<QuestionsState> {
  readonly store: StoreApi<QuestionsState>;
  readonly #answer: QuestionsOptions["answer"];
  readonly #keyGuard: KeyGuard;
  readonly #textBoxes: readonly TextBox[];

  constructor({ questions, clock, answer, size, theme }: QuestionsOptions) {
    this.#answer = answer;
    this.#keyGuard = new KeyGuard(clock, (note) => this.#setState({ note }));
    this.#textBoxes = questions.map(() => new TextBox());
    this.store = createStore(() =>
      layOutQuestions({ size, theme, forms: questions.map(createEmptyForm), questionIndex: 0 }),
    );
  }

  get #state(): QuestionsState {
    return this.store.getState();
  }

  get isTextInputOpen(): boolean {
    return isCustomAnswerFocused(this.#state.form);
  }

  setRenderContext(renderContext: RenderContext): void {
    this.#setState(renderContext);
  }

  handleRendered(): void {
    this.#keyGuard.handleRendered();
  }

  handleKey(data: string): void {
    if (this.#state.note === EMPTY_ANSWER_NOTE) this.#setState({ note: undefined });
    const stateAtKeyPress = this.#state;
    if (this.isTextInputOpen && !isTextBoxExitKey(data, stateAtKeyPress.form)) this.#handleTextKey(data);
    else this.#keyGuard.handleKey(QUESTION_KEYS, data, (action) => this.#runAction(action, data, stateAtKeyPress));
  }

  dispose(): void {
    this.#keyGuard.dispose();
  }

  /** Enter takes effect after a debounce delay, so it applies to `stateAtKeyPress` instead of the current state. */
  #runAction(action: KeyAction<typeof QUESTION_KEYS>, data: string, stateAtKeyPress: QuestionsState): void {
    const { questionIndex, forms, form } = stateAtKeyPress;
    if (action === "confirm") this.#confirmQuestion(stateAtKeyPress);
    else if (action === "skip" || action === "stop") this.#submit(action === "stop");
    else if (action === "nextQuestion")
      this.#setState({ questionIndex: Math.min(questionIndex + 1, forms.length - 1) });
    else if (action === "previousQuestion") this.#setState({ questionIndex: Math.max(questionIndex - 1, 0) });
    else
      for (const event of createSelectEvents(action, data, form.question.options.length + 1))
        this.#applySelectEvent(event);
  }

  #handleTextKey(data: string): void {
    const textBox = this.#textBoxes[this.#state.questionIndex];
    if (!textBox) return;
    const result = textBox.handleKey(data);
    this.#updateForm({ draft: textBox.draft, customText: textBox.value });
    if (result === "submit") this.#confirmQuestion(this.#state);
    // If the text box has text, the first Esc only moves the focus out of it.
    else if (result === "cancel" && textBox.value) this.#applySelectEvent({ type: "focus", choiceIndex: 0 });
    else if (result === "cancel") this.#submit();
    if (!this.isTextInputOpen) this.#keyGuard.restartDelay();
  }

  #applySelectEvent(event: SelectEvent): void {
    const { form, window } = this.#state;
    if (event.type === "toggle" && !form.question.multiple) this.#updateForm(selectFocusedChoice(form));
    else this.#updateForm({ selection: reduceSelection(form.selection, event, window) });
  }

  #confirmQuestion({ form, questionIndex, forms }: QuestionsState): void {
    if (!isAnswered(getAnswer(confirmForm(form)))) {
      this.#setState({ note: EMPTY_ANSWER_NOTE });
      return;
    }
    const nextIndex = Math.min(questionIndex + 1, forms.length - 1);
    this.#setState({ forms: forms.with(questionIndex, confirmForm(form)), questionIndex: nextIndex });
    if (questionIndex === forms.length - 1) this.#submit();
  }

  #submit(stopped = false): void {
    this.#answer({ answers: this.#state.forms.map(getAnswer), stopped });
  }

  #updateForm(change: Partial<QuestionForm>): void {
    const { forms, questionIndex, form } = this.#state;
    this.#setState({ forms: forms.with(questionIndex, { ...form, ...change }) });
  }

  #setState(change: Partial<QuestionsInputs>): void {
    this.store.setState(layOutQuestions({ ...this.#state, ...change }), true);
  }
}

function isTextBoxExitKey(data: string, { draft }: QuestionForm): boolean {
  const isOnFirstLine = !draft.text.slice(0, draft.caret).includes("\n");
  return ["tab", "shift+tab", "ctrl+c"].some((key) => isKey(data, key)) || (isKey(data, "up") && isOnFirstLine);
}
