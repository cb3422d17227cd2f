import { defineKeyTable } from "../components/keys.ts";

/** Only Enter on a build is guarded against accidental presses, because adopting the build starts the model. */
export const DASHBOARD_KEYS = defineKeyTable(
  { action: "open", keys: ["enter"], hint: "open", help: "Open a plan, adopt an earlier build or review a saved plan" },
  { action: "nextPage", keys: ["right", "tab"], hint: "next version", help: "Go to the next tab (history or version)" },
  { action: "previousPage", keys: ["left", "shift+tab"], help: "Go to the previous tab" },
  { action: "changes", keys: ["d"], hint: "diff", help: "Show or hide a version's changes" },
  { action: "back", keys: ["escape"], hint: "back", help: "Return to the list, or close the dashboard from the list" },
  { action: "close", keys: ["q", "ctrl+c"], hint: "close", help: "Close the dashboard" },
);
