import { reduceState } from "../../../src/core/state/reducer.ts";
import { INITIAL_STATE } from "../../../src/core/state/state.ts";

export const createEntered = (planId = "a", posture = {}) => ({ type: "entered", planId, task: "Greet", posture });
export const createSubmitted = (version, author = "model") => ({
  type: "submitted",
  planId: "a",
  version,
  author,
  text: `1. Wave ${version}`,
});
export const approved = {
  type: "approved",
  planId: "a",
  version: 1,
  by: "person",
  fresh: false,
  steps: [{ text: "Wave" }],
  checks: [],
};
export const createRejected = (how) => ({ type: "rejected", planId: "a", version: 1, how, sent: [] });
export const left = { type: "left", planId: "a" };

export const applyEvents = (state, ...events) => events.reduce((before, event) => reduceState(before, event, 0), state);

export const PLANNING = applyEvents(INITIAL_STATE, createEntered());
export const IN_REVIEW = applyEvents(PLANNING, createSubmitted(1));
export const BUILDING = applyEvents(IN_REVIEW, approved);
export const AMENDING = applyEvents(BUILDING, createSubmitted(2));
