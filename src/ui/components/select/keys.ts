import { decodePrintable, defineKeyTable, type KeyAction } from "../keys.ts";
import type { SelectEvent } from "./reducer.ts";

export const SELECT_KEYS = defineKeyTable(
  { action: "next", kind: "move", keys: ["down"], help: "Go to the next option" },
  { action: "previous", kind: "move", keys: ["up"], help: "Go to the previous option" },
  { action: "select", keys: [..."12345"], help: "Select that option, or toggle it in a multiple-choice question" },
  { action: "toggle", keys: ["space"], help: "Select or toggle the option at the cursor" },
);

export function createSelectEvents(action: KeyAction<typeof SELECT_KEYS>, data: string, count: number): SelectEvent[] {
  if (action !== "select") return [{ type: action }];
  const choiceIndex = Number(decodePrintable(data)) - 1;
  return choiceIndex < count ? [{ type: "focus", choiceIndex }, { type: "toggle" }] : [];
}
