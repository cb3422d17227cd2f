// A companion extension that shows the demo's instructions in Pi's header.
import type { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { SUGGESTED_COMMENT, TASK } from "./scenes.ts";

const TOUR = [
  ["Enter", "start: the model researches, tries a write, and asks a question"],
  ["Tab, c", `in the review, go to step 1 and comment "${SUGGESTED_COMMENT}"`],
  ["n", "request changes, and read the reply and the revision"],
  ["y", "approve: the build fails its check, is fixed, and has one finding"],
  ["a", "in /plan findings, accept the changed test: the build is verified"],
  ["Ctrl+D", "exit, after you have tried /plan diff and /plan undo"],
] as const;

function formatWelcome(theme: Theme): string {
  return [
    theme.bold(theme.fg("accent", "pi-plan demo")),
    `Pi and the extension are real. ${theme.bold("The model is scripted")}: no key, no network.`,
    "The project, a small link shortener, is a temporary copy that is deleted on exit.",
    "",
    ...TOUR.map(([keys, effect]) => `${theme.fg("accent", keys.padEnd(8))}${theme.fg("muted", effect)}`),
  ].join("\n");
}

export default function registerGuide(pi: ExtensionAPI): void {
  pi.on("session_start", ({ reason }, { ui }) => {
    ui.setHeader((_tui, theme) => new Text(formatWelcome(theme), 1, 1));
    if (reason === "startup") ui.setEditorText(`/plan ${TASK}`);
  });
}
