// A minimal reference model of the plan lifecycle, and the invariants that compare the extension with it.
import { expect } from "vitest";
import { replayJournal } from "../../src/core/persistence/replay.ts";
import { getPlanHistory } from "../../src/core/state/history.ts";
import { parseBuildHistory } from "../../src/core/state/journal.ts";
import { getAllPlans, isGated } from "../../src/core/state/state.ts";
import { FakePi } from "./fake-pi.ts";

const SETTINGS = { sandbox: "off", scope: "ask" };

/** `isInterrupted`: a new plan interrupted a build. `approved`: the plan texts approved by the user or the timer. */
const INITIAL_STATE = { phase: "off", isInterrupted: false, approved: [] };

/** Maps an event and a phase to the state change. In a phase that is not listed, the event has no effect. */
const TRANSITIONS = {
  enter: { off: { phase: "planning" }, building: { phase: "planning", isInterrupted: true } },
  submit: { building: { phase: "amending" } },
  approve: { planning: { phase: "building", isInterrupted: false }, amending: { phase: "building" } },
  exit: { planning: { phase: "off" }, building: { phase: "off" }, amending: { phase: "off" } },
  resume: { off: { phase: "building", isInterrupted: false }, amending: { phase: "building" } },
};

const getText = ({ content = "" }) => (typeof content === "string" ? content : JSON.stringify(content));

export class LifecycleModel {
  expected = INITIAL_STATE;
  history = [{ length: 0, expected: INITIAL_STATE }];
  /** Tasks whose plan did not start, or was cancelled before the model read them. */
  withdrawnTasks = [];
  /** Plans that were submitted while a user message was unread. */
  plansOverUnreadMessage = [];
  hasEnabledAutoSubmit = false;
  /** The gate was enabled at the model request, or the reply contains a call that enables it. */
  isMessageGated = false;
  /** The user has just allowed a call. */
  hasConsent = false;
  violations = [];
  #names = 0;

  /** `recordScenario` is called with the name of each scenario that is reached. */
  constructor(recordScenario) {
    this.recordScenario = recordScenario;
  }

  async start() {
    const pi = new FakePi(this.pi?.branch ?? [], SETTINGS, this);
    // Simulate a crash: ignore the previous instance, even if its pending promises resolve.
    if (this.pi) this.pi.observer = { onRequest() {}, onCall() {} };
    this.pi = pi;
    await pi.emit("session_start", { reason: "resume" });
  }

  get gated() {
    return this.expected.phase === "planning" || this.expected.phase === "amending";
  }

  get dialog() {
    return this.pi.dialogs.find(({ open }) => open);
  }

  /** Returns a text that is not a substring of any other generated text. */
  createUniqueText(kind) {
    return `${kind} ${++this.#names}.`;
  }

  /** Applies `event` to the expected state, unless the disk is full. Returns whether it was applied. */
  applyTransition(event, overrides = {}) {
    const change = TRANSITIONS[event][this.expected.phase];
    if (!change) return false;
    this.recordScenario(`${event} while ${this.expected.phase}${this.pi.isDiskFull ? ", unsaved" : ""}`);
    if (!this.pi.isDiskFull) this.expected = { ...this.expected, ...change, ...overrides };
    return !this.pi.isDiskFull;
  }

  /** Invariant 4: the last statement about plan mode in every request matches the gate's state. */
  onRequest(messages) {
    const texts = messages.map((message) => message.summary ?? getText(message));
    const statements =
      texts.join("\n").match(/plan mode is (still |already )?on|plan mode is off|left plan mode/gi) ?? [];
    if (/ on$/.test(statements.at(-1) ?? "") !== this.gated)
      this.violations.push(`the last statement to the model was: ${statements.at(-1)}`);
    const userTexts = texts.filter((_, index) => messages[index].role === "user");
    for (const task of this.withdrawnTasks)
      if (userTexts.join().includes(task)) this.violations.push(`a withdrawnTasks task was sent: ${task}`);
    this.isMessageGated = this.gated;
  }

  /** Invariant 1: no write runs while gated. A disabled gate blocks only the calls that the user denied. */
  onCall(name, ran) {
    const isBlocking = this.gated || this.isMessageGated;
    if (name === "write" && ran && isBlocking) this.violations.push("a write passed the gate");
    if (name === "write" && ran && !this.hasConsent && this.expected.phase === "building")
      this.violations.push("an out-of-scope write ran without consent");
    if (name === "deploy" && ran && isBlocking && !this.hasConsent)
      this.violations.push("an unknown tool ran without consent");
    if (name === "deploy" && !ran && !isBlocking) this.violations.push("a call was blocked with plan mode off");
    this.hasConsent = false;
  }

  async checkInvariants() {
    const { pi, expected, gated } = this;
    const { state, events, unreadable } = await replayJournal(pi.branch);
    // Replaying only the build's own history must produce the same steps and log.
    const built = getAllPlans(state).findLast(({ build }) => build);
    const replayed = built && parseBuildHistory(getPlanHistory(events, built.id)).plan;
    expect([replayed?.build.steps, replayed?.log]).toEqual([built?.build.steps, built?.log]);
    const approved = getAllPlans(state)
      .flatMap(({ versions }) => versions)
      .filter(({ outcome }) => outcome?.kind === "approved");
    const open = pi.dialogs.filter(({ open }) => open);
    expect({
      // Invariants 2 and 3: every approved version was displayed when the user or the timer approved it.
      approved: approved.map(({ document }) => document.text),
      stackedDialogs: open.slice(1),
      shownWithUnreadMessage: this.plansOverUnreadMessage.filter((plan) => open[0]?.text.includes(plan)),
      // Invariant 4: the status line and the stored state match the expected state.
      status: /read-only/.test(pi.status ?? "") ? "gated" : pi.status ? "building" : "off",
      stored: { gated: isGated(state), unreadable },
      violations: this.violations,
      errors: pi.errors.splice(0).filter((error) => !(pi.isDiskFull && /could not save/.test(error))),
    }).toEqual({
      approved: expected.approved,
      stackedDialogs: [],
      shownWithUnreadMessage: [],
      status: gated ? "gated" : expected.phase,
      stored: { gated, unreadable: undefined },
      violations: [],
      errors: [],
    });
  }
}
