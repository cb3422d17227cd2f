import { defineKeyTable, type KeyAction, type KeyTable, omitActions } from "../components/keys.ts";
import { getPageKeys, HELP_KEY } from "../pager/page.ts";
import { SCROLL_KEYS } from "../pager/scroll-keys.ts";
import { FIND_KEY, SEARCH_KEYS } from "../pager/search.ts";

/** Bindings that step-by-step approval adds to `DIFF_KEYS` or overrides. */
export const AFTER_STEP_KEYS = defineKeyTable(
  { action: "continue", kind: "approve", keys: ["y"], hint: "continue", help: "Continue the build" },
  {
    action: "send",
    kind: "commit",
    keys: ["n"],
    hint: "request changes",
    help: "Request changes: send the comments, or enter a message if there are none",
  },
  { action: "undo", kind: "commit", keys: ["u"], hint: "undo", help: "Undo the step" },
  { action: "close", kind: "close", keys: ["escape", "q", "ctrl+c"], hint: "stop", help: "Stop the build" },
);

export const DIFF_KEYS = defineKeyTable(
  { action: "undoRevert", kind: "edit", keys: ["z"], hint: "undo revert", help: "Undo the last revert" },
  { action: "revertHunk", kind: "edit", keys: ["r"], hint: "revert", help: "Revert the hunk at the cursor" },
  { action: "comment", keys: ["c"], hint: "comment", help: "Add or edit a comment on the line or file at the cursor" },
  { action: "send", kind: "commit", keys: ["n"], hint: "send", help: "Send the comments to the model" },
  { action: "mark", keys: ["m"], hint: "reviewed", help: "Mark the file as reviewed and advance, or unmark it" },
  { action: "close", kind: "close", keys: ["q", "escape", "ctrl+c"], hint: "close", help: "Close, keeping comments" },
  { action: "list", keys: ["f"], hint: "files", help: "Open the list of steps and files" },
  { action: "nextSection", kind: "move", keys: ["right"], hint: "step", help: "Go to the next step or section" },
  { action: "previousSection", kind: "move", keys: ["left"], help: "Go to the previous step or section" },
  { action: "revertFile", kind: "edit", keys: ["R"], hint: "revert file", help: "Revert the whole file" },
  { action: "undo", kind: "commit", keys: ["u"], hint: "undo", help: "Undo the displayed step, follow-up or build" },
  { action: "nextFile", kind: "move", keys: ["}", "J"], hint: "next file", help: "Go to the next file" },
  { action: "previousFile", kind: "move", keys: ["{", "K"], help: "Go to the previous file" },
  { action: "nextChange", kind: "move", keys: ["]"], hint: "next change", help: "Go to the next change" },
  { action: "previousChange", kind: "move", keys: ["["], help: "Go to the previous change" },
  { action: "nextLine", kind: "move", keys: ["tab"], hint: "next line", help: "Move the cursor to the next line" },
  { action: "previousLine", kind: "move", keys: ["shift+tab"], help: "Move the cursor to the previous line" },
  FIND_KEY,
  HELP_KEY,
);

export const FINDINGS_KEYS = defineKeyTable(
  {
    action: "accept",
    kind: "approve",
    keys: ["a"],
    hint: "accept",
    help: "Accept the finding or check off the manual check; press again to withdraw",
  },
  { action: "comment", keys: ["c"], hint: "comment", help: "Add or edit a comment on the finding or manual check" },
  {
    action: "send",
    kind: "commit",
    keys: ["n"],
    hint: "request fix",
    help: "Send the commented findings to the model, or else the one at the cursor",
  },
  {
    action: "nextFile",
    kind: "move",
    keys: ["tab", "}", "J"],
    hint: "next",
    help: "Go to the next finding or manual check",
  },
  {
    action: "previousFile",
    kind: "move",
    keys: ["shift+tab", "{", "K"],
    help: "Go to the previous finding or manual check",
  },
  { action: "close", kind: "close", keys: ["q", "escape", "ctrl+c"], hint: "close", help: "Close, keeping comments" },
  { action: "nextSection", kind: "move", keys: ["right"], hint: "diff", help: "Go to the diff" },
  { action: "previousSection", kind: "move", keys: ["left"], help: "Return from the diff" },
  { action: "list", keys: ["f"], hint: "list", help: "Open the list of findings and manual checks" },
  { action: "nextChange", kind: "move", keys: ["]"], hint: "next change", help: "Go to the next change" },
  { action: "previousChange", kind: "move", keys: ["["], help: "Go to the previous change" },
  FIND_KEY,
  HELP_KEY,
);

/** Applies to a finding listed above the diff. The list omits the evidence, so `a` also opens the finding. */
export const OPEN_FINDING_KEYS = defineKeyTable({
  action: "openFinding",
  keys: ["enter", "a"],
  hint: "open",
  help: "Open the finding",
});

/** Applies in every section while the build has untested changes. */
export const UNTESTED_KEYS = defineKeyTable({
  action: "requestTests",
  kind: "commit",
  keys: ["t"],
  hint: "ask for tests",
  help: "Ask the model for tests that cover the untested changes, and send the comments",
});

const LIST_KEYS = defineKeyTable({ action: "back", keys: ["enter", "escape", "f"], hint: "view", help: "View" });

export type DiffAction = KeyAction<
  | typeof FINDINGS_KEYS
  | typeof OPEN_FINDING_KEYS
  | typeof UNTESTED_KEYS
  | typeof AFTER_STEP_KEYS
  | typeof DIFF_KEYS
  | typeof SEARCH_KEYS
  | typeof LIST_KEYS
  | typeof SCROLL_KEYS
>;

type KeyMode = "reading" | "searching" | "list" | "help";

export function getReadingKeys(isAfterStep: boolean): KeyTable<DiffAction> {
  const keys = isAfterStep ? [...AFTER_STEP_KEYS, ...omitActions(DIFF_KEYS, "send", "undo", "close")] : DIFF_KEYS;
  return [...keys, ...SCROLL_KEYS];
}

/** Returns the bindings of `mode`. Mode-specific bindings come first, so they take precedence for Esc and Enter. */
export function getKeysForMode(mode: KeyMode, reading: KeyTable<DiffAction>): KeyTable<DiffAction> {
  const withoutCloseHint = reading.map((row) => (row.action === "close" ? { ...row, hint: undefined } : row));
  switch (mode) {
    case "reading":
      return reading;
    case "searching":
      return [...SEARCH_KEYS, ...withoutCloseHint];
    case "list":
      return [...LIST_KEYS, ...omitActions(withoutCloseHint, "list")];
    case "help":
      return getPageKeys(reading);
  }
}
