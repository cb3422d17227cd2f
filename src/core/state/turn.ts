// The transient state of the model's current turn. It is never persisted.
import { createStore } from "zustand/vanilla";
import { ENTER_TOOL, isFileWriteTool, QUESTION_TOOLS, RESEARCH_TOOL, STEP_TOOL, SUBMIT_TOOL } from "../tools.ts";
import type { PlanEvent } from "./events.ts";
import { isModelBuildOperation } from "./log.ts";
import {
  addPendingMessage,
  type PendingMessage,
  type PendingMessages,
  removeDeliveredMessage,
  removeDroppedMessages,
  withdrawTask,
} from "./pending-messages.ts";
import { INITIAL_RETRY_STATE, type RetryEvent, type RetryState, reduceRetryState } from "./retry-policy.ts";
import type { ReadonlyStore } from "./store.ts";

export interface ModelToolCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: Readonly<Record<string, unknown>>;
}

/** The state of one assistant message while its tool calls run. */
interface AssistantMessageState {
  /** The state can change between the message's calls, so the gate applies to all of them or to none. */
  readonly isMessageGated: boolean;
  /** The text content of the message. */
  readonly text: string;
  /** The ids of the message's `plan_research` calls. Calls nested in them come from research subagents. */
  readonly researchCallIds: readonly string[];
  readonly hasCalls: boolean;
  readonly hasSubmitted: boolean;
  readonly hasFailedWrite: boolean;
  /** If set, the message's remaining calls are blocked with this reason. */
  readonly haltReason?: string;
  readonly endsTurn: boolean;
}

export interface RunningCheck {
  readonly command: string;
  /** The 1-based number of the check. */
  readonly number: number;
  readonly total: number;
}

export type TrialName = "control" | "withoutImplementation" | "baseline" | "revision" | "beforeBuild" | "mutant";

export interface TrialProgress {
  readonly running: readonly TrialName[];
  readonly finishedCount: number;
  /** Increases if a trial result requires an additional trial. */
  readonly totalCount: number;
  /** In milliseconds since the epoch. */
  readonly startedAt: number;
  readonly isBackground: boolean;
}

/** A user message that the model is handling outside the plan's steps. */
export interface UserRequest {
  readonly words: string;
  /** Assigned when the first operation is logged for the request. */
  readonly id?: string;
}

export interface TurnState {
  readonly isRunning: boolean;
  readonly reply: AssistantMessageState;
  readonly pendingMessages: PendingMessages;
  /** The model was not notified of the current state, because of a crash, tree navigation or a failed save. */
  readonly needsStateSummary: boolean;
  /** The user has sent no message or answer since the last rejection. */
  readonly isRejectionUnanswered: boolean;
  /** The calls that the user denied since their last message. Repeating one does not ask for permission again. */
  readonly refusedCalls: readonly string[];
  readonly callsSinceStep: number;
  /** Absent while the model is working on the plan's steps. */
  readonly request?: UserRequest;
  /** This run approved the plan, reported a step or logged a build operation. */
  readonly hasBuildProgress: boolean;
  /** The last assistant message was not aborted and did not end in an error. */
  readonly completed: boolean;
  /** A pi-plan dialog is blocking the turn. */
  readonly isWaitingForUser: boolean;
  readonly check?: RunningCheck;
  readonly trials?: TrialProgress;
  readonly retryState: RetryState;
}

/** Returns whether the user is waiting for a check or for trials. */
export function isVerifying({ check, trials }: TurnState): boolean {
  return check !== undefined || trials?.isBackground === false;
}

export type TurnEvent =
  | RetryEvent
  | { readonly type: "branch-opened"; readonly needsStateSummary: boolean }
  | { readonly type: "run-started" }
  | { readonly type: "run-ended"; readonly needsStateSummary: boolean; readonly queueIsEmpty: boolean }
  | { readonly type: "request-started"; readonly gated: boolean }
  | {
      readonly type: "model-replied";
      readonly calls: readonly ModelToolCall[];
      readonly text: string;
      readonly completed: boolean;
    }
  | { readonly type: "call-ran"; readonly name: string }
  | { readonly type: "call-refused"; readonly call: string }
  /** The call ran or was blocked. */
  | { readonly type: "call-ended"; readonly name: string; readonly isError: boolean }
  | { readonly type: "reply-halted"; readonly haltReason?: string; readonly endsTurn: boolean }
  | { readonly type: "message-sent"; readonly message: PendingMessage }
  | { readonly type: "message-delivered"; readonly text: string }
  /** A user message reached the model. One that steers a running build does not start a new `UserRequest`. */
  | { readonly type: "request-delivered"; readonly text: string; readonly hasOpenWork: boolean }
  | { readonly type: "build-resumed" }
  | { readonly type: "state-summary-sent" }
  | { readonly type: "waiting"; readonly waiting: boolean }
  | { readonly type: "checking"; readonly check?: RunningCheck }
  | { readonly type: "trials-progressed"; readonly progress?: TrialProgress }
  | { readonly type: "plan-changed"; readonly event: PlanEvent };

const EMPTY_REPLY: AssistantMessageState = {
  isMessageGated: false,
  text: "",
  researchCallIds: [],
  hasCalls: false,
  hasSubmitted: false,
  hasFailedWrite: false,
  endsTurn: false,
};

/** Another extension can start a run without a user message. */
const UNKNOWN_REQUEST: UserRequest = { words: "" };

export const INITIAL_TURN_STATE: TurnState = {
  isRunning: false,
  reply: EMPTY_REPLY,
  pendingMessages: [],
  needsStateSummary: false,
  isRejectionUnanswered: false,
  refusedCalls: [],
  callsSinceStep: 0,
  request: UNKNOWN_REQUEST,
  hasBuildProgress: false,
  completed: false,
  isWaitingForUser: false,
  retryState: INITIAL_RETRY_STATE,
};

export function reduceTurn(turn: TurnState, event: TurnEvent): TurnState {
  const withReply = (change: Partial<AssistantMessageState>): TurnState => ({
    ...turn,
    reply: { ...turn.reply, ...change },
  });
  switch (event.type) {
    case "branch-opened":
      return {
        ...turn,
        needsStateSummary: event.needsStateSummary,
        isRejectionUnanswered: false,
        refusedCalls: [],
        callsSinceStep: 0,
      };
    case "run-started":
      return { ...turn, isRunning: true };
    case "run-ended": {
      const pendingMessages = event.queueIsEmpty ? removeDroppedMessages(turn.pendingMessages) : turn.pendingMessages;
      return {
        ...turn,
        isRunning: false,
        reply: EMPTY_REPLY,
        pendingMessages,
        request: UNKNOWN_REQUEST,
        hasBuildProgress: false,
        needsStateSummary: turn.needsStateSummary || event.needsStateSummary,
      };
    }
    case "request-started":
      return { ...turn, reply: { ...EMPTY_REPLY, isMessageGated: event.gated } };
    case "model-replied": {
      const isMessageGated =
        turn.reply.isMessageGated || event.calls.some(({ name }) => name === ENTER_TOOL || name === SUBMIT_TOOL);
      const researchCallIds = event.calls.flatMap(({ id, name }) => (name === RESEARCH_TOOL ? id : []));
      return {
        ...withReply({ isMessageGated, text: event.text, researchCallIds, hasCalls: event.calls.length > 0 }),
        completed: event.completed,
      };
    }
    case "call-ran":
      return {
        ...turn,
        callsSinceStep: event.name === STEP_TOOL || event.name === SUBMIT_TOOL ? 0 : turn.callsSinceStep + 1,
      };
    case "call-refused":
      return { ...turn, refusedCalls: [...turn.refusedCalls, event.call] };
    case "call-ended":
      return {
        ...withReply({ hasFailedWrite: turn.reply.hasFailedWrite || (event.isError && isFileWriteTool(event.name)) }),
        isRejectionUnanswered: turn.isRejectionUnanswered && !QUESTION_TOOLS.includes(event.name),
      };
    case "reply-halted":
      return withReply({ haltReason: event.haltReason, endsTurn: event.endsTurn });
    case "message-sent":
      return { ...turn, pendingMessages: addPendingMessage(turn.pendingMessages, event.message) };
    case "message-delivered":
      return {
        ...turn,
        pendingMessages: removeDeliveredMessage(turn.pendingMessages, event.text),
        isRejectionUnanswered: false,
        refusedCalls: [],
      };
    case "request-delivered":
      return {
        ...turn,
        retryState: INITIAL_RETRY_STATE,
        request: turn.request || !event.hasOpenWork ? { words: event.text } : undefined,
      };
    case "build-resumed":
      return { ...turn, retryState: INITIAL_RETRY_STATE, request: undefined };
    case "acted":
    case "goals-completed":
    case "continued":
      return { ...turn, retryState: reduceRetryState(turn.retryState, event) };
    case "state-summary-sent":
      return { ...turn, needsStateSummary: false };
    case "waiting":
      return { ...turn, isWaitingForUser: event.waiting };
    case "trials-progressed":
      return { ...turn, trials: event.progress };
    case "checking":
      return { ...turn, check: event.check };
    case "plan-changed":
      return { ...applyPlanEvent(turn, event.event), retryState: reduceRetryState(turn.retryState, event.event) };
  }
}

function applyPlanEvent(turn: TurnState, event: PlanEvent): TurnState {
  switch (event.type) {
    // The notifications for `entered` and `left` are self-contained, so no state summary is needed.
    case "entered":
      return { ...turn, needsStateSummary: false, refusedCalls: [] };
    case "left":
      return { ...turn, needsStateSummary: false, pendingMessages: withdrawTask(turn.pendingMessages, event.planId) };
    case "approved":
      return {
        ...turn,
        needsStateSummary: turn.needsStateSummary && !event.fresh,
        hasBuildProgress: true,
        callsSinceStep: 0,
        request: undefined,
      };
    case "submitted":
      return event.author === "model" ? { ...turn, reply: { ...turn.reply, hasSubmitted: true } } : turn;
    case "asked":
      return { ...turn, isRejectionUnanswered: false, refusedCalls: [] };
    case "replied":
      return { ...turn, reply: { ...turn.reply, hasSubmitted: true } };
    case "rejected": {
      const hasFeedback = Boolean(event.reason) || event.sent.length > 0;
      return { ...turn, isRejectionUnanswered: true, refusedCalls: hasFeedback ? [] : turn.refusedCalls };
    }
    case "answered":
      return { ...turn, isRejectionUnanswered: false };
    case "stepped":
      return { ...turn, hasBuildProgress: true, request: undefined };
    case "logged": {
      const [first] = event.operations;
      const isBuildWork = event.operations.some(isModelBuildOperation);
      const request = turn.request && { ...turn.request, id: turn.request.id ?? first?.request?.id };
      return turn.isRunning ? { ...turn, hasBuildProgress: turn.hasBuildProgress || isBuildWork, request } : turn;
    }
    default:
      return turn;
  }
}

export interface TurnStore extends ReadonlyStore<TurnState> {
  dispatch(event: TurnEvent): void;
}

export function createTurnStore(): TurnStore {
  const { getState, getInitialState, setState, subscribe } = createStore<TurnState>(() => INITIAL_TURN_STATE);
  return { getState, getInitialState, subscribe, dispatch: (event) => setState(reduceTurn(getState(), event), true) };
}
