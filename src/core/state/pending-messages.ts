// Pi emits one event when a message is typed and another when it reaches the model, with no id that links the two.

/** A user message that has not reached the model yet. */
export interface PendingMessage {
  readonly text: string;
  /** `true` if the message is queued behind a running turn, `false` if it starts a turn. */
  readonly queued: boolean;
  /** The id of the plan whose task this message is. */
  readonly taskPlanId?: string;
  /** The plan `taskPlanId` was cancelled, so the message must not reach the model. */
  readonly withdrawn?: boolean;
}

export type PendingMessages = readonly PendingMessage[];

export function findPendingMessage(pendingMessages: PendingMessages, delivered: string): PendingMessage | undefined {
  // A withdrawn task may never be delivered, so it ranks last among messages with an equal `score`.
  const [best] = pendingMessages
    .map((message) => ({ message, score: computeMatchScore(message.text, delivered) }))
    .sort((a, b) => b.score - a.score || Number(a.message.withdrawn ?? false) - Number(b.message.withdrawn ?? false));
  return best?.score ? best.message : undefined;
}

/** Scores how much of `typed` is in `delivered`. Pi expands skills and templates, and extensions may add text. */
function computeMatchScore(typed: string, delivered: string): number {
  if (typed === delivered) return Number.MAX_SAFE_INTEGER;
  if (delivered.includes(typed)) return typed.length;
  const [, skill, rest] = /^\/(?:skill:(\S+)|\S+)(.*)/s.exec(typed) ?? [];
  if (rest === undefined) return 0;
  const words = [skill ?? "", ...rest.split(/[\s"']+/)];
  if (words.every((word) => delivered.includes(word))) return Math.max(1, words.join("").length);
  // Unlike a skill, a template may omit its arguments when expanded.
  return skill ? 0 : 1;
}

export function addPendingMessage(pendingMessages: PendingMessages, message: PendingMessage): PendingMessages {
  // An earlier unqueued message that was never delivered was consumed by another extension, so it is dropped.
  return [...pendingMessages.filter(({ queued, taskPlanId }) => queued || taskPlanId), message];
}

export function removeDeliveredMessage(pendingMessages: PendingMessages, delivered: string): PendingMessages {
  const message = findPendingMessage(pendingMessages, delivered);
  return pendingMessages.filter((other) => other !== message);
}

/** Call when Pi is idle with an empty queue. Keeps tasks, which another extension's handler may still deliver. */
export function removeDroppedMessages(pendingMessages: PendingMessages): PendingMessages {
  return pendingMessages.filter(({ taskPlanId, withdrawn, queued }) => taskPlanId && !(withdrawn && queued));
}

export function withdrawTask(pendingMessages: PendingMessages, planId: string): PendingMessages {
  return pendingMessages.map((message) => (message.taskPlanId === planId ? { ...message, withdrawn: true } : message));
}
