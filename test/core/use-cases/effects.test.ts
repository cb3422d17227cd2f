import { expect, test } from "vitest";
import { INITIAL_STATE } from "../../../src/core/state/state.ts";
import { computeEffects, isNotificationStale, requiresModelNotification } from "../../../src/core/use-cases/effects.ts";
import {
  AMENDING,
  applyEvents,
  approved,
  BUILDING,
  createEntered,
  createRejected,
  createSubmitted,
  IN_REVIEW,
  left,
  PLANNING,
} from "../state/states.ts";

const getEffects = (before, event, inToolResult = false) =>
  computeEffects({ event, before, after: applyEvents(before, event), inToolResult });
const getKinds = (list) => list.map(({ kind }) => kind);

test("an approval persists the build and closes dialogs first, and notifies the model after switching it", () => {
  const { immediate, queued } = getEffects(IN_REVIEW, approved);

  expect(getKinds(immediate)).toEqual([
    "persist-build",
    "close-stale-dialogs",
    "release-sandbox",
    "update-status",
    "publish-state",
    "prepare-snapshots",
    "name-session",
    "label-entry",
  ]);
  expect(getKinds(queued)).toEqual(["switch-model", "notify-model"]);
});

test.for([
  ["a new plan", createEntered("b")],
  ["an amendment", createSubmitted(2)],
])("%s pauses the build before its baseline is captured", ([, event]) => {
  expect(getEffects(BUILDING, event).immediate.slice(-2)).toMatchObject([
    { kind: "pause-build", planId: "a" },
    { kind: "capture-baseline", plan: { id: event.planId } },
  ]);
});

test.for([
  ["an entry", INITIAL_STATE, createEntered(), false, "message"],
  ["an entry by the tool", INITIAL_STATE, createEntered(), true, "nothing"],
  ["an approval", IN_REVIEW, approved, false, "turn"],
  ["an approval in the tool", IN_REVIEW, approved, true, "nothing"],
  ["a fresh context in the tool", IN_REVIEW, { ...approved, fresh: true }, true, "message"],
  ["a request for changes", IN_REVIEW, createRejected("revise"), false, "turn"],
  ["a closed review", IN_REVIEW, createRejected("closed"), false, "message"],
  ["a plan from a file", PLANNING, createSubmitted(1, "file"), false, "message"],
  ["the reviewer's edit", IN_REVIEW, createSubmitted(2, "editor"), false, "nothing"],
  ["a task that is set after entry", PLANNING, { type: "adjusted", planId: "a", task: "Wave" }, false, "nothing"],
  ["an exit", PLANNING, left, false, "message"],
])("the model notification for %s", ([, before, event, inToolResult, expected]) => {
  const notification = getEffects(before, event, inToolResult).queued.find(({ kind }) => kind === "notify-model");

  expect(notification ? (notification.triggersTurn ? "turn" : "message") : "nothing").toBe(expected);
});

test("opening a branch sends no notification and restores the user's model", () => {
  const modelOverride = { phase: "planModel", model: "acme/large", own: "acme/small" };

  expect(computeEffects({ before: INITIAL_STATE, after: INITIAL_STATE }).queued).toEqual([]);
  expect(computeEffects({ before: { ...PLANNING, modelOverride }, after: INITIAL_STATE }).queued).toEqual([
    { kind: "switch-model", activeOverride: modelOverride },
  ]);
});

test("a submission requires a notification only if it enabled the gate, and an unreadable entry always does", () => {
  expect([requiresModelNotification("submitted", IN_REVIEW), requiresModelNotification("submitted", AMENDING)]).toEqual(
    [false, true],
  );
  expect([requiresModelNotification("blocked", PLANNING), requiresModelNotification(undefined, PLANNING)]).toEqual([
    false,
    true,
  ]);
});

test("a notification becomes stale after a new plan, a gate change or an exit, but not after a step report", () => {
  const later = [
    createEntered("b"),
    createSubmitted(2),
    left,
    { type: "stepped", planId: "a", step: 1, status: "done" },
  ];

  expect(later.map((event) => isNotificationStale(BUILDING, applyEvents(BUILDING, event)))).toEqual([
    true,
    true,
    true,
    false,
  ]);
});
