// The actions of the property test. Each one acts on the fake Pi and updates the expected state in `LifecycleModel`.
import { vi } from "vitest";

const createCall = (name, input = {}) => ({ name, arguments: input });
const createWrite = (model) => createCall("write", { path: `${model.createUniqueText("file").replace(" ", "-")}txt` });
const QUESTION = { question: "Which?", options: [{ label: "This" }, { label: "That" }] };

/** Creates an action that answers the pending model request with `getCalls`. If Pi is idle, it first sends a prompt. */
const createReplyAction = (getCalls) => async (model, choice) => {
  const { pi } = model;
  if (!pi.run) await pi.prompt(model.createUniqueText("Message"));
  await pi.waitUntilIdle();
  pi.run?.reply?.(getCalls(model, choice));
};

function recordApproval(model, dialog) {
  const step = /^Approve.*\n(.*)/.exec(dialog?.text)?.[1];
  if (
    step &&
    !model.applyTransition("approve", { approved: [...model.expected.approved, step] }) &&
    !model.pi.isDiskFull
  )
    model.violations.push("a review was open with plan mode off");
}

export const USER_ACTIONS = {
  enter(model, choice) {
    const [task, isAutoSubmit] = [model.createUniqueText("Task"), choice % 3 === 0];
    model.applyTransition("enter");
    if (!model.gated) model.withdrawnTasks.push(task);
    model.hasEnabledAutoSubmit ||= isAutoSubmit;
    model.pi.command(isAutoSubmit ? `--auto-submit ${task}` : task);
  },
  enterBare(model) {
    if (model.expected.phase !== "off") return;
    model.applyTransition("enter");
    model.pi.command("");
  },
  say: (model, choice) => model.pi.prompt(model.createUniqueText("Message"), choice % 2 ? "steer" : "followUp"),
  review: ({ pi }) => pi.command("review"),
  undo: ({ pi }) => pi.command("undo 1"),
  resume(model) {
    const { phase, isInterrupted } = model.expected;
    if (phase === "amending" || (isInterrupted && !model.pi.run)) model.applyTransition("resume");
    model.pi.command("resume");
  },
  exit(model) {
    const unread = model.pi.queued.flatMap(({ content }) => (content.startsWith("Task") ? content : []));
    if (model.applyTransition("exit") && unread.length > 0) {
      model.withdrawnTasks.push(...unread);
      model.recordScenario("a task withdrawn");
    }
    model.pi.command("exit");
  },
  yes(model) {
    const { dialog } = model;
    if (!dialog) return;
    model.recordScenario(`yes to ${dialog.text.match(/^\w+/)}`);
    model.hasConsent = /^(Allow|Change)/.test(dialog.text);
    recordApproval(model, dialog);
    dialog.answer(dialog.options ? dialog.options[1] : true);
  },
  no: ({ dialog }, choice) => dialog?.answer([false, undefined, "true", 1][choice % 4]),
  lateYes({ pi }, choice) {
    const closed = pi.dialogs.filter(({ open }) => !open);
    closed[choice % closed.length]?.answer(true);
  },
  abort: ({ pi }) => pi.run?.abort(),
};

export const MODEL_ACTIONS = {
  stop: createReplyAction(() => []),
  write: createReplyAction((model) => [createWrite(model)]),
  deploy: createReplyAction(() => [createCall("deploy")]),
  ask: createReplyAction(() => [createCall("plan_ask", { questions: [QUESTION] })]),
  modelEnters: createReplyAction((model) => {
    model.isMessageGated = true;
    model.applyTransition("enter");
    return [createWrite(model), createCall("enter_plan_mode", { task: "A task" }), createWrite(model)];
  }),
  submit: createReplyAction((model, choice) => {
    const plan = `1. Edit \`plan.txt\` for ${model.createUniqueText("reason")}`;
    model.isMessageGated = true;
    if (model.pi.queued.length === 0) model.applyTransition("submit");
    else model.plansOverUnreadMessage.push(plan);
    return [createCall("submit_plan", { plan }), ...(choice % 2 ? [createWrite(model)] : [])];
  }),
};

export const SYSTEM_ACTIONS = {
  async timer(model) {
    const isCountingDown = /Auto-submit approves/.test(model.dialog?.text);
    if (isCountingDown && !model.hasEnabledAutoSubmit) model.violations.push("a countdown ran without auto-submit");
    if (isCountingDown && model.pi.ctx.hasPendingMessages()) model.recordScenario("a countdown with a pending message");
    else if (isCountingDown) recordApproval(model, model.dialog);
    await vi.advanceTimersByTimeAsync(60_000);
  },
  async restart(model) {
    vi.clearAllTimers();
    await model.start();
  },
  async branch(model, choice) {
    if (model.pi.run || model.pi.queued.length > 0) return;
    model.history = model.history.slice(0, model.history.length - (choice % Math.min(5, model.history.length)));
    model.expected = model.history.at(-1).expected;
    await model.pi.navigateTo(model.history.at(-1).length);
  },
  compact: ({ pi }) => pi.run || pi.compact(),
};
