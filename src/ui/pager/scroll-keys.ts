import { defineKeyTable } from "../components/keys.ts";
import type { ScrollAction } from "./viewport.ts";

export const SCROLL_KEYS = defineKeyTable<ScrollAction>(
  { action: "down", kind: "move", keys: ["down", "j"], help: "Scroll down a line" },
  { action: "up", kind: "move", keys: ["up", "k"], help: "Scroll up a line" },
  { action: "pageDown", kind: "move", keys: ["pageDown", "space"], help: "Page down" },
  { action: "pageUp", kind: "move", keys: ["pageUp"], help: "Page up" },
  { action: "top", kind: "move", keys: ["g", "home"], help: "Go to the top" },
  { action: "bottom", kind: "move", keys: ["G", "end"], help: "Go to the end" },
);

export function isScrollAction(action: string): action is ScrollAction {
  return SCROLL_KEYS.some((binding) => binding.action === action);
}
