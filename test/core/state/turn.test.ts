import { expect, test } from "vitest";
import { INITIAL_TURN_STATE, reduceTurn } from "../../../src/core/state/turn.ts";
import { approved, createEntered, createRejected, createSubmitted, left } from "./states.ts";

const reduceEvents = (...events) => events.reduce(reduceTurn, INITIAL_TURN_STATE);
const createRequest = (gated) => ({ type: "request-started", gated });
const createReply = (...names) => ({
  type: "model-replied",
  calls: names.map((name) => ({ name })),
  text: "",
  completed: true,
});
const wrapPlanEvent = (event) => ({ type: "plan-changed", event });
const createCallEnded = (name, isError = false) => ({ type: "call-ended", name, isError });
const createRunEnded = (overrides) => ({
  type: "run-ended",
  needsStateSummary: false,
  queueIsEmpty: true,
  ...overrides,
});

test.for([
  [
    "requested while gated, even after the approval",
    [createRequest(true), createReply("write"), wrapPlanEvent(approved)],
    true,
  ],
  ["that enters plan mode", [createRequest(false), createReply("write", "enter_plan_mode")], true],
  ["that amends", [createRequest(false), createReply("write", "submit_plan")], true],
  [
    "that follows a gated message",
    [createRequest(true), createReply("submit_plan"), createRequest(false), createReply("write")],
    false,
  ],
])("isMessageGated for a message %s", ([, events, expected]) => {
  expect(reduceEvents(...events).reply.isMessageGated).toBe(expected);
});

test("a submission and a failed write are tracked per assistant message", () => {
  const events = [wrapPlanEvent(createSubmitted(1)), createCallEnded("edit", true), createCallEnded("write")];

  expect(reduceEvents(...events).reply).toMatchObject({ hasSubmitted: true, hasFailedWrite: true });
  expect(reduceEvents(...events, createRequest(true)).reply).toMatchObject({
    hasSubmitted: false,
    hasFailedWrite: false,
  });
  expect(reduceEvents(wrapPlanEvent(createSubmitted(1, "editor")), createCallEnded("bash", true)).reply).toEqual(
    INITIAL_TURN_STATE.reply,
  );
});

test("a rejection stays unanswered until the user sends a message or answers a question", () => {
  const next = [
    createCallEnded("read"),
    createRunEnded(),
    createCallEnded("plan_ask"),
    wrapPlanEvent({ type: "answered" }),
    createCallEnded("ask_user"),
    { type: "message-delivered", text: "Warmer" },
  ];

  const unanswered = next.map(
    (event) => reduceEvents(wrapPlanEvent(createRejected("declined")), event).isRejectionUnanswered,
  );

  expect(unanswered).toEqual([true, true, true, false, false, false]);
});

test("a state summary is needed until it or a self-contained notification is sent", () => {
  const needsSummary = (event) => reduceEvents(createRunEnded({ needsStateSummary: true }), event).needsStateSummary;

  expect([createRunEnded(), wrapPlanEvent(approved)].map(needsSummary)).toEqual([true, true]);
  expect(
    [{ type: "state-summary-sent" }, ...[createEntered(), left, { ...approved, fresh: true }].map(wrapPlanEvent)].some(
      needsSummary,
    ),
  ).toBe(false);
});

test("an exit withdraws the plan's task, which stays pending until Pi's queue is empty", () => {
  const createMessageSent = (taskPlanId) => ({
    type: "message-sent",
    message: { text: "Greet", queued: true, taskPlanId },
  });
  const events = [createMessageSent("a"), createMessageSent("b"), wrapPlanEvent(left)];

  expect(
    reduceEvents(...events, createRunEnded({ queueIsEmpty: false })).pendingMessages.map(({ withdrawn }) => withdrawn),
  ).toEqual([true, undefined]);
  expect(reduceEvents(...events, createRunEnded()).pendingMessages).toMatchObject([{ taskPlanId: "b" }]);
});
