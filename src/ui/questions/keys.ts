import { defineKeyTable } from "../components/keys.ts";
import { SELECT_KEYS } from "../components/select/keys.ts";

export const QUESTION_KEYS = [
  ...SELECT_KEYS,
  ...defineKeyTable(
    { action: "confirm", kind: "approve", keys: ["enter"], help: "Confirm the answer; on the last question, submit" },
    { action: "nextQuestion", kind: "move", keys: ["tab", "right"], help: "Go to the next question" },
    { action: "previousQuestion", kind: "move", keys: ["shift+tab", "left"], help: "Go to the previous question" },
    { action: "skip", kind: "close", keys: ["escape"], help: "Submit the answers and skip the remaining questions" },
    { action: "stop", kind: "close", keys: ["ctrl+c"], help: "Keep the current answers and stop the turn" },
  ),
];
