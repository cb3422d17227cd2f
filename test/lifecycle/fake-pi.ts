import { loadExtension } from "../support/load-extension.ts";
import { FakeRun } from "./fake-run.ts";

/**
 * An in-process fake of the parts of Pi's RPC mode that the extension uses, fast enough for thousands of events. An
 * instance represents one Pi process. The end-to-end tests cover Pi's real behavior.
 */
export class FakePi {
  /** Every dialog that was opened, each with its `text`, `open` and `answer`. */
  dialogs = [];
  errors = [];
  /** As in Pi, queued messages survive an abort. */
  queue = { steer: [], followUp: [] };
  /** Messages that are appended after the current turn. */
  deferredMessages = [];
  status;
  run;
  /** While this is set, `appendEntry` throws ENOSPC. */
  isDiskFull = false;
  /** Incremented on every entry, event and dialog. */
  activityCount = 0;
  #extension;

  /** `observer` is notified of each model request, and of each tool call with whether it was allowed. */
  constructor(branch, settings, observer) {
    Object.assign(this, { branch, observer });
    this.ctx = {
      mode: "rpc",
      cwd: "/project",
      isIdle: () => !this.run,
      waitForIdle: () => this.run?.ended,
      hasPendingMessages: () => this.queued.some(({ role }) => role === "user"),
      abort: () => this.run?.abort(),
      sessionManager: {
        getBranch: () => this.branch,
        getEntries: () => this.branch,
        getLeafId: () => this.branch.at(-1)?.id,
        getLabel() {},
        buildSessionProjection: () => ({ messages: [] }),
      },
      ui: {
        confirm: (title, message, { signal }) => this.#dialog({ text: `${title}\n${message}` }, signal),
        select: (text, options, { signal }) => this.#dialog({ text, options }, signal),
        input: async () => undefined,
        notify: (message, level) => level === "error" && this.errors.push(message),
        setStatus: (_key, status) => Object.assign(this, { status }),
        setEditorText() {},
        onTerminalInput: () => () => {},
      },
    };
    this.#extension = loadExtension({
      getSettings: () => ({ plan: settings }),
      appendEntry: (customType, data) => {
        if (this.isDiskFull) throw new Error("ENOSPC");
        this.append({ type: "custom", customType, data: JSON.parse(JSON.stringify(data)) });
      },
      sendMessage: (message, { triggerTurn }) => this.#send({ role: "custom", ...message }, triggerTurn),
      sendUserMessage: (text, { deliverAs }) => void this.prompt(text, deliverAs, "extension"),
    });
    this.tools = this.#extension.tools;
  }

  get queued() {
    return [...this.queue.steer, ...this.queue.followUp];
  }

  /** Runs `/plan argument` without awaiting it, because the command may wait for a dialog. */
  command(argument) {
    this.#extension.runCommand(argument, this.ctx).catch((error) => this.errors.push(error));
  }

  async prompt(text, behavior, source = "rpc") {
    await this.emit("input", { text, source, streamingBehavior: this.run && behavior });
    this.#deliver({ role: "user", content: text }, behavior);
  }

  compact() {
    const message = { role: "compactionSummary", summary: "", timestamp: this.branch.length };
    this.append({ type: "compaction", summary: "", message });
  }

  async navigateTo(length) {
    this.branch = this.branch.slice(0, length);
    await this.emit("session_tree");
  }

  /** Resolves when all pending work is waiting for the model, the user or the clock. */
  async waitUntilIdle() {
    for (let idleTicks = 0; idleTicks < 4; idleTicks++) {
      const { activityCount } = this;
      await new Promise(setImmediate);
      if (this.activityCount !== activityCount) idleTicks = -1;
    }
  }

  add(message) {
    this.append(
      message.role === "custom" ? { type: "custom_message", ...message, message } : { type: "message", message },
    );
  }

  append(entry) {
    this.activityCount++;
    this.branch = [...this.branch, { id: crypto.randomUUID(), parentId: this.branch.at(-1)?.id ?? null, ...entry }];
  }

  emit(type, event = {}) {
    this.activityCount++;
    return this.#extension.emit({ type, ...event }, { ...this.ctx, signal: this.run?.signal });
  }

  #send(message, triggerTurn) {
    if (triggerTurn) this.#deliver(message, "steer");
    else if (this.run) this.deferredMessages.push(message);
    else this.add(message);
  }

  #deliver(message, behavior) {
    if (this.run) this.queue[behavior].push(message);
    else new FakeRun(this).start(message);
  }

  #dialog(shown, signal) {
    const { promise, resolve } = Promise.withResolvers();
    const dialog = { ...shown, open: true };
    dialog.answer = (answer) => {
      dialog.open = false;
      resolve(answer);
    };
    signal.addEventListener("abort", () => dialog.answer(undefined));
    this.dialogs.push(dialog);
    this.activityCount++;
    return promise;
  }
}
