import { expect, test } from "vitest";
import { computeRevision } from "../../../src/core/state/revision.ts";
import { INITIAL_TURN_STATE } from "../../../src/core/state/turn.ts";
import { evaluateSubmission } from "../../../src/core/use-cases/submission.ts";
import { buildSession } from "../../../stories/session-builder.ts";
import {
  createBuildHistory,
  createPlanText,
  createReplyEvent,
  reduceTurnEvents,
  STEPS,
  withChecks,
} from "../state/support.ts";

const PLAN = createPlanText(...STEPS);
const createEdit = (oldText, newText = "x") => ({ oldText, newText });
const createRejectedSession = () => buildSession().enter().submit(PLAN).comment("herons", "Why?").reject("Too long");
const REJECTED_TURN = { ...INITIAL_TURN_STATE, isRejectionUnanswered: true };
const evaluate = (args, session = createRejectedSession(), turn = REJECTED_TURN, isInteractive = true) =>
  evaluateSubmission(args, session.plan, turn, isInteractive);

test.each([
  ["nothing", {}, "blank"],
  ["a plan and edits", { plan: PLAN, edits: [createEdit("ibis")] }, "not both"],
  [
    "an edit of text that does not occur",
    { edits: [createEdit("ibis"), createEdit("stork")] },
    'edit 2 ("stork") does not occur',
  ],
  ["an edit of text that occurs twice", { edits: [createEdit("the")] }, 'edit 1 ("the") occurs more than once'],
  ["an edit with no old text", { edits: [createEdit("")] }, "edit 1 is empty"],
  ["edits that overlap", { edits: [createEdit("Feed the"), createEdit("the ibis")] }, "overlaps"],
  ["an edit of what another edit wrote", { edits: [createEdit("ibis", "stork"), createEdit("stork")] }, "edit 2"],
  ["edits that leave nothing", { edits: [createEdit(PLAN, " ")] }, "blank"],
  ["a plan with escaped newlines", { plan: PLAN.replaceAll("\n", "\\n") }, "not shown"],
  ["a plan inside a fence", { plan: `\`\`\`markdown\n${PLAN}\`\`\`` }, "not shown"],
])("%s is an error that describes the problem", (_, args, expected) => {
  expect(evaluate(args)).toEqual({ kind: "error", message: expect.stringContaining(expected) });
});

test("edits require a version, and an amendment requires an interactive session and a change", () => {
  expect(evaluate({ edits: [createEdit("ibis")] }, buildSession().enter()).message).toContain("no version to edit");
  expect(evaluate({ edits: [createEdit("ibis")] }, createBuildHistory(), INITIAL_TURN_STATE, false).message).toContain(
    "No user is available",
  );
  expect(evaluate({ plan: PLAN }, createBuildHistory()).message).toContain("already approved");
  expect(evaluate({ plan: PLAN }, createBuildHistory().add({ type: "left" })).message).toContain("not on");
});

test("a closed build cannot be amended, and the error suggests a new plan", () => {
  const ended = createBuildHistory(createPlanText(STEPS[0])).step(1, "done").add({ type: "closed" });
  expect(evaluate({ edits: [createEdit("ibis")] }, ended).message).toMatch(/no longer be amended.*a new plan/);
});

test("edits apply in any order, with literal replacement text, and produce a full version", () => {
  const { text, event } = evaluate({
    plan: "",
    edits: [createEdit("egrets", "$& and $1"), createEdit("ibis", "stork")],
  });
  expect(text).toBe(createPlanText("Feed the stork", STEPS[1], "Ring the $& and $1"));
  expect(event).toMatchObject({ version: 2, text, byEdits: true });
});

test.each([[[]], [[createEdit("", "")]]])("edits of %j passed with a plan are treated as absent", (edits) => {
  expect(evaluate({ plan: createPlanText("Other"), edits })).toMatchObject({
    kind: "accepted",
    text: createPlanText("Other"),
  });
});

test("edits apply to the reviewer's edited version, or to the approved version after an amendment is dropped", () => {
  const edited = buildSession().enter().submit(PLAN).submit(createPlanText("Feed the owl"), "editor").reject();
  expect(evaluate({ edits: [createEdit("owl", "owls")] }, edited).text).toBe(createPlanText("Feed the owls"));
  const resumed = createBuildHistory().submit(createPlanText("Feed the owl")).reject().add({ type: "resumed" });
  expect(evaluate({ edits: [createEdit("ibis", "stork")] }, resumed).text).toBe(PLAN.replace("ibis", "stork"));
});

test("the rejected text is accepted again only with a reply or after a user message", () => {
  const replies = [{ to: 2, text: "They are many." }];
  expect(evaluate({ plan: PLAN }).kind).toBe("repeated");
  expect(evaluate({ edits: [createEdit("ibis", "ibis")] }).kind).toBe("repeated");
  expect(evaluate({ plan: PLAN, replies: [{ to: 1, text: " " }] }).kind).toBe("repeated");
  expect(evaluate({ plan: PLAN }, createRejectedSession(), INITIAL_TURN_STATE).kind).toBe("accepted");
  expect(evaluate({ replies })).toMatchObject({ text: PLAN, event: { sameAs: 1, replies } });
});

test("a reply that matches no feedback item is appended to the model's message", () => {
  const replies = [1, 3].map((to) => ({ to, text: `To ${to}.` }));
  expect(
    evaluate({ replies }, createRejectedSession(), reduceTurnEvents(createReplyEvent("Here it is.", "submit_plan")))
      .event,
  ).toMatchObject({
    replies: [replies[0]],
    words: "Here it is.\n\nTo 3.",
  });
});

test("feedback on a dropped amendment does not carry over to the next one", () => {
  const session = buildSession()
    .enter()
    .submit(PLAN)
    .approve()
    .submit(createPlanText("Weigh the ibis"))
    .reject("Keep feeding it");
  const getShownReason = ({ plan, version }) => computeRevision(plan, version).requests?.reason;

  expect(getShownReason(session.submit(createPlanText("Weigh and feed the ibis")))).toBe("Keep feeding it");
  expect(
    getShownReason(session.reject("No").add({ type: "resumed" }).submit(createPlanText("Buy fish"))),
  ).toBeUndefined();
});

test("a check that masks its failure is rejected, unless the current version already has it", () => {
  const invalidPlan = withChecks(PLAN, "npm test || true");
  expect(evaluate({ plan: invalidPlan })).toEqual({
    kind: "error",
    message: expect.stringContaining("`npm test || true` hides"),
  });
  expect(evaluate({ edits: [createEdit("ibis")] }, buildSession().enter().submit(invalidPlan)).kind).toBe("accepted");
});

const createQuestionedSession = () =>
  buildSession().enter().submit(PLAN).comment("ibis", "Later").ask("herons", "Why?");
const BECAUSE = [{ to: 1, text: "Because." }];

test.each([
  ["replies alone", { replies: BECAUSE }],
  ["a reply with a wrong number", { replies: [{ to: 7, text: "Because." }] }],
  ["a reply with the same text", { plan: PLAN, edits: [], replies: BECAUSE }],
])("a question that is answered by %s leaves the version unchanged", (_, args) => {
  const session = createQuestionedSession();
  const { plan, version } = session.add(evaluate(args, session, INITIAL_TURN_STATE).event);
  expect(plan).toMatchObject({ submissions: 1, rejections: 0, versions: [{ questions: [{ answer: "Because." }] }] });
  expect([version.openQuestion, version.comments[0].sent]).toEqual([undefined, undefined]);
});

test("a question that is answered by a revision is shown with the new version, and unsent comments stay unsent", () => {
  const session = createQuestionedSession();
  const { plan, version } = session.add(
    evaluate({ edits: [createEdit("herons")], replies: BECAUSE }, session, INITIAL_TURN_STATE).event,
  );
  expect(computeRevision(plan, version).requests.comments).toMatchObject([{ text: "Why?", reply: "Because." }]);
  expect([version.number, version.comments.map(({ text, sent }) => [text, sent])]).toEqual([2, [["Later", undefined]]]);
});
