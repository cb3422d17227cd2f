// Helpers that advance an end-to-end test to the review, or past the approval.
import type { E2eFixture } from "../support/e2e-fixture.ts";
import type { Turn } from "../support/scripted-model.ts";
import type { Terminal } from "../support/terminal.ts";
import { callSubmitPlan, PLAN, TASK } from "./model-script.ts";

/** Is on screen if and only if the review accepts action keys. */
export const REVIEW_HINT = "y approve";

/** Submits a plan over RPC, and waits for its confirm dialog. */
export async function openConfirm({ pi, model }: E2eFixture, ...args: string[]) {
  const rpc = await pi.rpc(...args);
  model.script(callSubmitPlan());
  await rpc.prompt(`/plan ${TASK}`);
  return { rpc, confirm: await rpc.waitForConfirm() };
}

/** Approves a plan over RPC, and waits until the model has replied with `turns` and the run has settled. */
export async function approveAndRun(fixture: E2eFixture, ...turns: Turn[]) {
  const { rpc, confirm } = await openConfirm(fixture);
  fixture.model.script(...turns);
  confirm.answer(true);
  await rpc.waitUntilSettled();
  return rpc;
}

/** Submits `plan` in the terminal, and waits for its review. */
export async function openReview(
  { pi, model }: E2eFixture,
  { plan = PLAN, flags = "", columns = 100, rows = 30 } = {},
) {
  const terminal = await pi.terminal({ columns, rows });
  model.script(callSubmitPlan(plan));
  terminal.submit(`/plan ${flags} ${TASK}`);
  await terminal.waitForText(REVIEW_HINT);
  return terminal;
}

/** Presses `key` to open a text box of the review, and types `text` without submitting it. */
export async function typeInTextBox(terminal: Terminal, key: string, text: string) {
  await terminal.pressUntil(key, () => !terminal.hasText(REVIEW_HINT));
  // Clears a retried key press that a slow machine may have delivered to the text box.
  terminal.press("ctrl+u");
  terminal.type(text);
  await terminal.waitForText(text);
}

/** Submits `question` about the block at the cursor. */
export async function askInReview(terminal: Terminal, question: string) {
  await typeInTextBox(terminal, "a", question);
  terminal.press("enter");
}

/** Approves in the review, and clears any retried `y` that reached Pi's editor. */
export async function approveInReview(terminal: Terminal) {
  await terminal.pressUntil("y", () => !terminal.hasText(REVIEW_HINT));
  terminal.press("ctrl+u");
}

/** Accepts the finding at the cursor. A second `a` would withdraw it, so this first waits for the guard with `f`. */
export async function acceptFinding(terminal: Terminal) {
  await terminal.pressUntil("f", "Enter view");
  terminal.press("a");
  await terminal.waitForText(/Accepted\.|findings? accepted/);
  await terminal.pressUntil("enter", "a withdraw");
}
