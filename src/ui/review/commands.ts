import type { Label } from "../../core/report/labels.ts";
import type { ReviewActions } from "../../core/screens/review.ts";
import type { TextPrompt } from "../components/text-input/text-prompts.ts";
import { createSearchPrompt } from "../pager/search.ts";
import type { ScrollAction } from "../pager/viewport.ts";
import type { ReviewAction } from "./keys.ts";
import {
  applyScroll,
  jumpToChange,
  jumpToMatch,
  openDetailsPage,
  openHelpPage,
  startSearch,
  toggleChanges,
} from "./navigation.ts";
import { createCommentPrompt, createQuestionPrompt, createReasonPrompt } from "./prompts.ts";
import type { ReviewState, ReviewUpdate } from "./state.ts";

export interface ReviewControls {
  readonly actions: ReviewActions;
  /** A function argument receives the state at the time of the call. */
  update(change: ReviewUpdate | ((state: ReviewState) => ReviewUpdate)): void;
  /** Returns to the `reading` mode and restarts the key guard's input delay. */
  resume(change?: ReviewUpdate): void;
  openPrompt(prompt: TextPrompt): void;
  /** Saves the position at which the next review of this version opens. */
  saveScrollPosition(): void;
}

type ReviewCommand = (state: ReviewState, controls: ReviewControls) => void;

const NOT_APPROVED_NOTE: Label = { text: "Approval cancelled.", tone: "muted" };
const NOT_IN_VERSION_NOTE: Label = { text: "Cannot comment on text outside this version.", tone: "muted" };
const NOT_SAVED_CAPTION = "Your comment could not be saved";
const FRESH_CONTEXT_NOTE: Label = {
  text: "The model will keep the task, plan, answers and comments, and discard its research.",
  tone: "warning",
};

const createApproveCommand =
  (options: { readonly fresh?: true; readonly stepwise?: true } = {}): ReviewCommand =>
  ({ content: { version } }, { actions }) =>
    actions.decide({ type: "approved", by: "person", fresh: false, version, ...options });

function createUpdateCommand(change: (state: ReviewState) => ReviewUpdate): ReviewCommand {
  return (_state, { update }) => update(change);
}

export const REVIEW_COMMANDS: Readonly<Record<Exclude<ReviewAction, ScrollAction>, ReviewCommand>> = {
  approve: createApproveCommand(),
  stepwise: createApproveCommand({ stepwise: true }),
  approveFresh: createApproveCommand({ fresh: true }),
  fresh: createUpdateCommand(() => ({ mode: { kind: "confirmingFresh" }, note: FRESH_CONTEXT_NOTE })),
  close: ({ content: { version } }, { actions }) => actions.decide({ type: "rejected", how: "closed", version }),
  reject(state, { actions, openPrompt }) {
    const { version } = state.content;
    const requestChanges = (reason: string): void =>
      actions.decide({ type: "rejected", how: "revise", reason: reason || undefined, version });
    openPrompt(createReasonPrompt(state, requestChanges));
  },
  comment(state, { actions, openPrompt, update }) {
    const prompt = createCommentPrompt(state, (comment) => {
      if (actions.comment(state.content.version, comment))
        update(({ viewport }) => ({ viewport: viewport.scrollBlockIntoView() }));
      else if (prompt) openPrompt({ ...prompt, caption: NOT_SAVED_CAPTION, submitHint: "retry", text: comment.text });
    });
    if (prompt) openPrompt(prompt);
    else update({ note: NOT_IN_VERSION_NOTE });
  },
  ask(state, { actions, openPrompt, saveScrollPosition }) {
    const { version } = state.content;
    openPrompt(
      createQuestionPrompt(state, (question) => {
        saveScrollPosition();
        actions.decide({ type: "asked", question, version });
      }),
    );
  },
  edit(_state, { actions, update, resume }) {
    update({ mode: { kind: "editing" } });
    void actions.edit().then((note) => resume({ note }));
  },
  save: (_state, { actions, update }) => void actions.save().then((note) => update({ note })),
  copy: (_state, { actions, update }) => void actions.copy().then((note) => update({ note })),
  find: (_state, { openPrompt, update }) =>
    openPrompt(createSearchPrompt((query) => update((state) => startSearch(state, query)))),
  nextMatch: createUpdateCommand((state) => jumpToMatch(state, "next")),
  previousMatch: createUpdateCommand((state) => jumpToMatch(state, "previous")),
  endSearch: (_state, { resume }) => resume({ search: undefined }),
  back: ({ mode }, { resume }) => resume(mode.kind === "confirmingFresh" ? { note: NOT_APPROVED_NOTE } : {}),
  changes: createUpdateCommand(toggleChanges),
  nextChange: createUpdateCommand((state) => jumpToChange(state, 1)),
  previousChange: createUpdateCommand((state) => jumpToChange(state, -1)),
  nextBlock: createUpdateCommand((state) => applyScroll(state, (viewport) => viewport.moveByBlock(1))),
  previousBlock: createUpdateCommand((state) => applyScroll(state, (viewport) => viewport.moveByBlock(-1))),
  details: createUpdateCommand(openDetailsPage),
  help: createUpdateCommand(openHelpPage),
};
