import {
  defineKeyTable,
  getHints,
  type KeyAction,
  type KeyHint,
  type KeyTable,
  omitActions,
} from "../components/keys.ts";
import { getTextInputHints } from "../components/text-input/text-prompts.ts";
import { getPageKeys, HELP_KEY, PAGE_HINTS } from "../pager/page.ts";
import { SCROLL_KEYS } from "../pager/scroll-keys.ts";
import { FIND_KEY, SEARCH_KEYS } from "../pager/search.ts";
import type { ReviewInputs } from "./state.ts";

export const REVIEW_KEYS = [
  ...defineKeyTable(
    { action: "approve", kind: "approve", keys: ["y", "enter"], hint: "approve", help: "Approve and start the build" },
    { action: "reject", keys: ["n"], hint: "request changes", help: "Request changes to the plan" },
    { action: "comment", keys: ["c"], hint: "comment", help: "Add or edit a comment on the block at the cursor" },
    { action: "ask", keys: ["a"], hint: "ask", help: "Ask the model a question about the block at the cursor" },
    { action: "changes", keys: ["d"], hint: "diff", help: "Show or hide the changes since the previous version" },
    { action: "edit", kind: "commit", keys: ["e", "ctrl+g"], hint: "edit", help: "Edit the plan in your editor" },
    { action: "close", kind: "close", keys: ["q", "escape", "ctrl+c"], hint: "close", help: "Close without approving" },
    FIND_KEY,
    {
      action: "stepwise",
      kind: "approve",
      keys: ["p"],
      hint: "step by step",
      help: "Approve, pausing after each step",
    },
    { action: "fresh", keys: ["f"], hint: "fresh context", help: "Press twice to approve with a fresh context" },
    { action: "save", kind: "commit", keys: ["s"], hint: "save", help: "Save the plan as a Markdown file" },
    { action: "copy", kind: "commit", keys: ["C"], help: "Copy the plan to the clipboard" },
    { action: "details", keys: ["v"], help: "View the full checks, files and conversation" },
    { action: "nextChange", keys: ["]"], help: "Go to the next change" },
    { action: "previousChange", keys: ["["], help: "Go to the previous change" },
    HELP_KEY,
    { action: "nextBlock", kind: "move", keys: ["tab"], help: "Move the cursor to the next block" },
    { action: "previousBlock", kind: "move", keys: ["shift+tab"], help: "Move the cursor to the previous block" },
  ),
  ...SCROLL_KEYS,
];

const CONFIRM_FRESH_KEYS = defineKeyTable({ action: "approveFresh", kind: "approve", keys: ["f"], help: "Approve" });

const BACK_KEYS = getPageKeys(REVIEW_KEYS);

export type ReviewAction = KeyAction<typeof REVIEW_KEYS | typeof SEARCH_KEYS | typeof CONFIRM_FRESH_KEYS> | "back";

/** Returns the review keys, without `stepwise` if it is unavailable or the plan has no steps. */
export function getReviewKeys({ canApproveStepwise, content }: ReviewInputs): KeyTable<ReviewAction> {
  return omitActions(REVIEW_KEYS, !(canApproveStepwise && content.document.steps.length > 0) && "stepwise");
}

export function getActiveReviewKeys(state: ReviewInputs): KeyTable<ReviewAction> {
  if (state.mode.kind === "page") return BACK_KEYS;
  if (state.mode.kind === "confirmingFresh") return [...CONFIRM_FRESH_KEYS, ...BACK_KEYS];
  return state.search ? [...SEARCH_KEYS, ...getReviewKeys(state)] : getReviewKeys(state);
}

export function getReviewHints(state: ReviewInputs): readonly KeyHint[] {
  const { mode, search, content } = state;
  if (mode.kind === "textInput") return getTextInputHints(mode);
  if (mode.kind === "page") return PAGE_HINTS;
  if (mode.kind === "confirmingFresh")
    return [
      ["f", "again to approve"],
      ["Esc", "back"],
    ];
  const hints = getHints(omitActions(getReviewKeys(state), !content.analysis.revision && "changes"));
  if (!search) return hints;
  // The hint for Enter comes last, because `Hints` always renders the last hint.
  const nextMatch = getHints(omitActions(SEARCH_KEYS, "endSearch"));
  const endSearch = getHints(omitActions(SEARCH_KEYS, "nextMatch"));
  return [...hints.slice(0, 2), ...endSearch, ...hints.slice(2, 3), ...nextMatch];
}
