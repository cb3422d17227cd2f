import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { callBash, callSubmitPlan, callWrite, createDeferredReply, TASK } from "./model-script.ts";
import { approveInReview, openReview, REVIEW_HINT } from "./review-helpers.ts";

const QUESTION = "Allow bash while planning?";
const files = { "first.sh": "echo first-ran", "second.sh": "echo second-ran" };
const createUnsandboxedFixture = (plan = {}) =>
  createE2eFixture({ files, settings: { plan: { sandbox: "off", ...plan } } });

test("a command granted for the plan runs again without a dialog, and the review lists the grant", async () => {
  const { pi, model } = await createUnsandboxedFixture();
  const terminal = await pi.terminal();
  model.script(callBash("sh first.sh"), callBash("sh first.sh | tr a-z A-Z"), callSubmitPlan());

  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText(QUESTION);
  await terminal.pressUntil("p", () => !terminal.hasText(QUESTION));
  terminal.press("ctrl+u");
  await terminal.waitForText(REVIEW_HINT);

  expect(model.context).toContain("FIRST-RAN");
  await terminal.waitForText("sh first.sh");
});

test("x disables permission dialogs until the next plan", async () => {
  const { pi, model } = await createUnsandboxedFixture();
  const terminal = await pi.terminal();
  model.script(callBash("sh first.sh"), callBash("sh second.sh"), "Both were refused.");

  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText(QUESTION);
  await terminal.pressUntil("x", () => !terminal.hasText(QUESTION));
  await terminal.waitForText("Both were refused.");
  expect(model.context).not.toMatch(/(first|second)-ran/);

  terminal.press("ctrl+u");
  terminal.submit("/plan exit");
  await terminal.waitForTextGone("plan · read-only");
  model.script(callBash("sh second.sh"));
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText(QUESTION);
});

test("Ctrl+C aborts the turn in a build's question dialog and in a permission dialog", async () => {
  const fixture = await createUnsandboxedFixture();
  const { model, project } = fixture;
  const terminal = await openReview(fixture);
  const questions = [{ question: "Which bird?", options: [{ label: "Heron" }, { label: "Egret" }] }];
  model.script([callTool("plan_ask", { questions }), callWrite()], callBash("sh first.sh"), "It went on.");
  await approveInReview(terminal);
  await terminal.waitForText("Which bird?");
  await terminal.pressUntil("3", "new line");
  terminal.press("ctrl+u");
  terminal.type("a pelican");
  terminal.press("ctrl+c");
  await terminal.waitForText("aborted");
  expect([model.requests.length, project.has("hello.txt")]).toEqual([2, false]);

  terminal.submit("/plan Count the birds");
  await terminal.waitForText(QUESTION);
  expect(model.context).toMatch(/a pelican.*stopped the turn/s);
  await terminal.pressUntil("r", "Why not");
  terminal.press("ctrl+u");
  terminal.type("Read it instead");
  terminal.press("ctrl+c");
  await terminal.waitForText(/did not allow it.*aborted.*Read it instead/s);
  expect(model.requests).toHaveLength(3);
});

test("refusing an out-of-scope write takes a reason and lasts until the next message, and Ctrl+C aborts the turn", async () => {
  const fixture = await createE2eFixture({ settings: { plan: { scope: "ask" } } });
  const { model, project } = fixture;
  const terminal = await openReview(fixture);
  const building = createDeferredReply();
  model.script(building.turn, callWrite("./extra.txt"), "Refused twice.");
  await approveInReview(terminal);
  // The typing guard would ignore keys that arrive just after the dialog opens.
  terminal.type("x");
  await terminal.waitForText(/^x$/m);
  terminal.press("ctrl+u");
  await terminal.waitForTextGone(/^x$/m);
  building.resolve(callWrite("extra.txt"));
  await terminal.waitForText("Change a file outside the plan?");
  terminal.press("down");
  await terminal.pressUntil("enter", "Why not");
  terminal.submit("It is generated");
  await terminal.waitForText("Refused twice.");
  expect(model.context).toContain("The user says: It is generated");

  model.script(callWrite("extra.txt"), callWrite("hello.txt"));
  terminal.submit("Try again");
  await terminal.waitForText("Change a file outside the plan?");
  terminal.press("ctrl+c");
  await terminal.waitForText(/aborted/i);
  await terminal.waitForTextGone("Working");
  expect([project.listFiles(), model.requests.length]).toEqual([[], 5]);
});

test("over RPC a refusal takes a reason and lasts until the next message, and an abort keeps partial answers", async () => {
  const { pi, model } = await createUnsandboxedFixture();
  const rpc = await pi.rpc();
  rpc.answersQuestions = true;
  const options = [{ label: "Dawn" }, { label: "Dusk" }];
  const questions = ["Start when?", "End when?"].map((question) => ({ question, options }));
  const first = callBash("sh first.sh");
  model.script(first, first, callTool("plan_ask", { questions }), first, "It went on.");

  await rpc.prompt(`/plan ${TASK}`);
  await rpc.answerDialog("select", "say why");
  await rpc.answerDialog("input", "It needs the staging database");
  await rpc.answerDialog("select", "Dusk");
  await rpc.waitUntil("the second question", () => rpc.getUiRequests("select").length === 3);
  await rpc.send({ type: "abort" });
  await rpc.answerDialog("select", "Dawn");
  await rpc.prompt("Go on");
  await rpc.answerDialog("select", "stop the turn");
  await rpc.waitUntilSettled();

  expect(model.context).toMatch(/staging database.*Start when\?\nA: Dusk\n\nThe user stopped/s);
  expect([model.requests.length, rpc.getUiRequests("select").length]).toEqual([4, 4]);
});

test.each([
  ["askToAllow is off", { askToAllow: false }, ""],
  ["auto-submit is on", {}, "--auto-submit"],
])("the call is blocked without a dialog when %s", async (_, plan, flags) => {
  const { pi, model } = await createUnsandboxedFixture(plan);
  const terminal = await pi.terminal();
  model.script(callBash("sh first.sh"), "It was refused.");

  terminal.submit(`/plan ${flags} ${TASK}`);
  await terminal.waitForText("It was refused.");

  expect(model.context).not.toContain("first-ran");
});
