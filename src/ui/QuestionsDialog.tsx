import type { ReactElement } from "react";
import { useStore } from "zustand";
import { isAnswered } from "../core/questions.ts";
import type { Label } from "../core/report/labels.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatSingleLine } from "../core/text.ts";
import { InlineFrame } from "./components/Frame.tsx";
import { Hints } from "./components/Hints.tsx";
import type { KeyHint } from "./components/keys.ts";
import { Note } from "./components/Note.tsx";
import { Rule } from "./components/Rule.tsx";
import { getTopRowIndex } from "./components/select/reducer.ts";
import { Select } from "./components/select/Select.tsx";
import { Tabs } from "./components/Tabs.tsx";
import { TextInput } from "./components/text-input/TextInput.tsx";
import { getAnswer, getCheckedIndexes, isCustomAnswerFocused } from "./questions/form.ts";
import type { QuestionsState } from "./questions/layout.ts";

const MAX_TAB_LENGTH = 28;

export function QuestionsDialog({ store }: { readonly store: ReadonlyStore<QuestionsState> }): ReactElement {
  const state = useStore(store);
  const { forms, questionIndex, form, hasTabs, window, note } = state;
  const title = forms.length > 1 ? `Question ${questionIndex + 1} of ${forms.length}` : "Question";
  const selection = { ...form.selection, checked: getCheckedIndexes(form) };
  const tabs = forms.map(
    (item) => `${isAnswered(getAnswer(item)) ? "✓" : "○"} ${formatSingleLine(item.question.question, MAX_TAB_LENGTH)}`,
  );
  return (
    <InlineFrame renderContext={state}>
      <Rule left={[{ text: title, tone: "accent" }]} right={getOverflowLabels(state)} />
      {hasTabs && <Tabs tabs={tabs} selected={questionIndex} />}
      <Select window={window} selection={selection} multiple={Boolean(form.question.multiple)} />
      {isCustomAnswerFocused(form) && <TextInput draft={form.draft} />}
      <Note note={note} />
      <Hints hints={getQuestionHints(state)} />
    </InlineFrame>
  );
}

function getOverflowLabels({ form, window }: QuestionsState): Label[] {
  const top = getTopRowIndex(form.selection, window);
  const arrows = `${top > 0 ? "↑" : ""}${top + window.height < window.rows.length ? "↓" : ""}`;
  return arrows ? [{ text: `${arrows} more`, tone: "warning" }] : [];
}

function getQuestionHints({ forms, questionIndex, form }: QuestionsState): KeyHint[] {
  const isTextInputOpen = isCustomAnswerFocused(form);
  const hints: (KeyHint | false)[] = [
    ["Enter", questionIndex === forms.length - 1 ? "send" : "next"],
    !isTextInputOpen && Boolean(form.question.multiple) && ["Space", "toggle"],
    isTextInputOpen ? ["↑", "options"] : ["↑↓", "move"],
    isTextInputOpen && ["Ctrl+J", "new line"],
    forms.length > 1 && ["Tab", "next question"],
    ["Esc", isTextInputOpen && form.customText ? "back" : "skip remaining"],
  ];
  return hints.filter((hint) => hint !== false);
}
