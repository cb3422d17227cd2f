// Scripted model replies and user input for a complete plan.
import { setTimeout } from "node:timers/promises";
import { INPUT_GUARD_MILLISECONDS } from "../src/core/typing-guard.ts";
import { callTool, type Reply, type ToolCall } from "../test/support/model-server.ts";
import type { ScriptedModel } from "../test/support/scripted-model.ts";
import type { Terminal } from "../test/support/terminal.ts";
import { getStepFile } from "./sample-plans.ts";

export const RESEARCH = [callTool("read", { path: "README.md" }), callTool("bash", { command: "git status --short" })];

export const createStepCalls = (step: number, content: string): ToolCall[] => [
  callTool("write", { path: getStepFile(step), content }),
  callTool("plan_step", { step, status: "done" }),
];

/** Waits for the text `dialog` and for the typing guard, then presses `key`. */
export async function pressInDialog(
  terminal: Terminal,
  dialog: string,
  key: "y" | "n" | "enter" | "escape",
): Promise<void> {
  await terminal.waitForText(dialog);
  await setTimeout(INPUT_GUARD_MILLISECONDS + 50);
  await terminal.pressUntil(key, () => !terminal.hasText(dialog));
}

/** Runs a plan from `/plan` to its build summary. The model sends `replies`, and then a final message. */
export async function runPlan(
  model: ScriptedModel,
  terminal: Terminal,
  replies: Reply[],
  decide: () => Promise<void>,
): Promise<void> {
  let lastResult: string | undefined;
  model.script(...replies, ({ messages }) => {
    lastResult = messages.at(-1)?.text;
    return "The handlers are split.";
  });
  terminal.submit("/plan split the handlers");
  await decide();
  await terminal.waitUntil("the last request", () => lastResult);
  if (!lastResult?.includes("The build is finished")) throw new Error(`The build is not verified:\n${lastResult}`);
  await terminal.waitForTextGone("plan · ");
  await terminal.waitForText("/plan undo");
  // Clears a retried key press that a slow machine may have delivered to Pi's editor.
  terminal.press("ctrl+u");
}
