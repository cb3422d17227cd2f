import { defineKeyTable, type KeyAction } from "../components/keys.ts";

export const UNDO_KEYS = defineKeyTable(
  { action: "confirm", kind: "approve", keys: ["y"], hint: "confirm", help: "Restore the selected files" },
  { action: "toggle", keys: ["space", "x"], hint: "toggle", help: "Select or deselect the file at the cursor" },
  { action: "toggleAll", keys: ["a"], hint: "all", help: "Select all files, or deselect all if all are selected" },
  { action: "next", kind: "move", keys: ["down", "j", "tab"], help: "Go to the next file" },
  { action: "previous", kind: "move", keys: ["up", "k", "shift+tab"], help: "Go to the previous file" },
  { action: "pageDown", kind: "move", keys: ["pageDown"], help: "Page down" },
  { action: "pageUp", kind: "move", keys: ["pageUp"], help: "Page up" },
  { action: "top", kind: "move", keys: ["g", "home"], help: "Go to the top" },
  { action: "bottom", kind: "move", keys: ["G", "end"], help: "Go to the end" },
  { action: "explain", kind: "move", keys: ["enter"], help: "Show which key confirms; Enter does not" },
  { action: "cancel", kind: "close", keys: ["escape", "n", "q", "ctrl+c"], hint: "cancel", help: "Cancel the restore" },
);

export type UndoAction = KeyAction<typeof UNDO_KEYS>;
