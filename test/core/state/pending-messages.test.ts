import { expect, test } from "vitest";
import {
  addPendingMessage,
  findPendingMessage,
  removeDeliveredMessage,
  removeDroppedMessages,
} from "../../../src/core/state/pending-messages.ts";

const createTyped = (text) => ({ text, queued: true });
const createWithdrawn = (text, queued = true) => ({ text, queued, taskPlanId: "a", withdrawn: true });
const SKILL = '<skill name="polite">Always say please.</skill>\n\nto the guests';

test.for([
  ["the same text, deliberately retyped", "Greet", "Greet", "Greet", "typed"],
  ["a task that another extension appended to", "Greet them", "them", "Greet them (checked)", "task"],
  ["a message that contains the task", "Greet", "Greet later", "Greet later", "typed"],
  ["a skill and a word that occurs in it", "/skill:polite to the guests", "say", SKILL, "task"],
  ["a skill and a template", "/skill:polite to the guests", "/review", SKILL, "task"],
  ["a template and a skill", "/skill:polite to the", "/review", "Go to the diff.", "typed"],
  ["a template and the same template with other arguments", "/greet sailors", "/greet pilots", "Hail sailors.", "task"],
  ["a template that omits its arguments", "/greet sailors", "Hello", "Hail them all.", "task"],
  ["another extension's message", "/skill:polite", "", "Tests have failed.", undefined],
])("matches the delivered message: %s", ([, task, other, delivered, expected]) => {
  const found = findPendingMessage([createWithdrawn(task), createTyped(other)], delivered);

  expect(found && (found.withdrawn ? "task" : "typed")).toBe(expected);
});

test("a delivery removes only one of two equal messages", () => {
  expect(removeDeliveredMessage([createTyped("Go"), createTyped("Go")], "Go")).toEqual([createTyped("Go")]);
});

test("a message that started no turn is dropped when the next is added, unless it is a task", () => {
  const [consumed, delayedTask] = [{ text: "!", queued: false }, createWithdrawn("Greet", false)];

  expect(addPendingMessage([consumed, delayedTask], createTyped("Go"))).toEqual([delayedTask, createTyped("Go")]);
  expect(removeDroppedMessages([createTyped("Go"), createWithdrawn("Wave"), delayedTask])).toEqual([delayedTask]);
});
