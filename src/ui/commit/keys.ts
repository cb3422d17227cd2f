import { defineKeyTable, type KeyAction } from "../components/keys.ts";

export const COMMIT_KEYS = defineKeyTable(
  { action: "confirm", kind: "approve", keys: ["y"], hint: "commit", help: "Commit the selected files" },
  { action: "edit", keys: ["e"], hint: "edit message", help: "Edit the message of the commit at the cursor" },
  { action: "toggle", keys: ["space", "x"], hint: "toggle file", help: "Select or deselect the file at the cursor" },
  { action: "next", kind: "move", keys: ["down", "j", "tab"], help: "Go to the next message or file" },
  { action: "previous", kind: "move", keys: ["up", "k", "shift+tab"], help: "Go to the previous message or file" },
  { action: "pageDown", kind: "move", keys: ["pageDown"], help: "Page down" },
  { action: "pageUp", kind: "move", keys: ["pageUp"], help: "Page up" },
  { action: "top", kind: "move", keys: ["g", "home"], help: "Go to the top" },
  { action: "bottom", kind: "move", keys: ["G", "end"], help: "Go to the end" },
  { action: "explain", kind: "move", keys: ["enter"], help: "Show which key commits; Enter does not" },
  { action: "cancel", kind: "close", keys: ["escape", "n", "q", "ctrl+c"], hint: "cancel", help: "Cancel the commit" },
);

export type CommitAction = KeyAction<typeof COMMIT_KEYS>;
