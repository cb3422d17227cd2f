// Selects the next scene statelessly, from the messages and the project's files, so that the demo handles
// interruptions, plan edits, undo, tree navigation and approval with a fresh context.
import type { Message, ModelRequest } from "../test/support/model-server.ts";
import {
  callPlanStep,
  createFixScene,
  createStepScene,
  findExpiredStatus,
  getLastStepNumber,
  type ReadFile,
} from "./build-scenes.ts";
import { findCurrentPlan, getLatestInput, joinMessageText, parseFeedbackItems } from "./conversation.ts";
import { applyChangeRequests, createRevisionScene } from "./revision.ts";
import type { Scene } from "./scenes.ts";
import * as scenes from "./scenes.ts";

const PLANNING = /^Plan mode is on(?:\.| again,) /m;
const EXITED = /^The user (left plan mode|stopped tracking)/m;
const APPROVED = /^The plan is approved by/m;
const REJECTED = /^The plan was not approved/m;
const REOPENED = /^The user undid|The build is not finished/m;
const NONE_IS_OPEN = /The build is finished\.|none is open\.$/m;

export function selectNextScene({ messages, tools }: Pick<ModelRequest, "messages" | "tools">, read: ReadFile): Scene {
  if (tools.length === 0) return ["The user is trying the pi-plan demo."];
  const start = messages.findLastIndex(({ text }) => PLANNING.test(text) || EXITED.test(text));
  const conversation = messages.slice(Math.max(0, start)).filter(({ role }) => role !== "system");
  const plan = findCurrentPlan(conversation);
  const approval = conversation.findLast(({ text }) => APPROVED.test(text));
  if (approval)
    return selectBuildScene(conversation, applyChangeRequests(plan, parseFeedbackItems(approval.text)), read);
  if (!PLANNING.test(conversation[0]?.text ?? "")) return scenes.ENTER_SCENE;
  return plan ? selectReviewScene(getLatestInput(conversation), plan) : selectPlanningScene(conversation);
}

function selectPlanningScene(conversation: Message[]): Scene {
  const transcript = joinMessageText(conversation);
  // The instructions mention plan_ask only in an interactive session.
  const researchScenes = transcript.includes("plan_ask")
    ? [...scenes.RESEARCH_SCENES, scenes.QUESTION_SCENE]
    : scenes.RESEARCH_SCENES;
  const answer = /^A: (.+)/m.exec(transcript)?.[1] ?? "";
  const plan = applyChangeRequests(scenes.FIRST_PLAN, [answer]);
  const status = findExpiredStatus(plan);
  return (
    researchScenes.find(([line]) => !transcript.includes(line)) ??
    scenes.createSubmitScene(plan, status, answer.includes(status.slice(0, 3)))
  );
}

function selectReviewScene(latestInput: Message[], plan: string): Scene {
  const feedbackItems = parseFeedbackItems(joinMessageText(latestInput));
  // pi-plan's notifications are also user messages, but they all mention plan mode or quote the plan.
  const userMessage = latestInput.findLast(
    ({ role, text }) => role === "user" && !/plan mode|<plan>/i.test(text),
  )?.text;
  if (feedbackItems.length > 0 || userMessage) return createRevisionScene(plan, feedbackItems, userMessage);
  return REJECTED.test(joinMessageText(latestInput)) ? scenes.CLARIFICATION_SCENE : scenes.NO_REVIEW_SCENE;
}

function selectBuildScene(conversation: Message[], plan: string, read: ReadFile): Scene {
  const latestInput = joinMessageText(getLatestInput(conversation));
  const findLastNumber = (pattern: RegExp): number =>
    Number(Array.from(latestInput.matchAll(pattern)).at(-1)?.[1] ?? 0);

  const reopened = findLastNumber(/^Step (\d+) is open again/gm);
  if (reopened) return [scenes.CANNOT_CHANGE_TEXT, callPlanStep(reopened, "done")];
  if (latestInput.includes("I reviewed the build's changes")) return [scenes.CANNOT_CHANGE_TEXT];

  if (APPROVED.test(latestInput) || latestInput.includes("Continue the approved plan")) {
    if (latestInput.includes("No step is open"))
      return ["I will run the check again.", callPlanStep(getLastStepNumber(plan), "done")];
    return createStepScene(plan, findLastNumber(/The first open step is (\d+)/g) || 1, read);
  }
  if (latestInput.includes("The build is not finished"))
    return (/Check .* failed/.test(latestInput) && createFixScene(plan, read)) || scenes.FAILED_CHECK_SCENE;
  const reported = findLastNumber(/^Step (\d+) (?:done|skipped)\./gm);
  if (reported && reported < getLastStepNumber(plan) && !NONE_IS_OPEN.test(latestInput))
    return createStepScene(plan, reported + 1, read);

  const latest = conversation.findLast(({ text }) => NONE_IS_OPEN.test(text) || REOPENED.test(text));
  return latest && !REOPENED.test(latest.text) ? scenes.createFinalScene(latest.text) : scenes.PAUSED_SCENE;
}
