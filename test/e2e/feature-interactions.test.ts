import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { callRevisePlan, createPlanText, findLastResult, runCommand } from "./build-helpers.ts";
import { callBash, callSubmitPlan, countOccurrences, createDeferredReply, TASK } from "./model-script.ts";
import { approveInReview, askInReview, openReview, REVIEW_HINT, typeInTextBox } from "./review-helpers.ts";

const PLAN = createPlanText("Feed the ibis\n   Files: `ibis.txt`", "Count the herons");
const files = { "ibis.txt": "hungry", "count.sh": "echo counted-$((3 + 4))" };
const options = (...labels: string[]) => labels.map((label) => ({ label }));
const FOOD = { question: "Which food?", options: options("Sprats", "Eels", "Frogs"), multiple: true };
const TIME = { question: "When?", options: options("Dawn", "Dusk") };
const callAsk = (...questions: unknown[]) => callTool("plan_ask", { questions });

test("a cancelled RPC dialog answers and grants nothing, and malformed questions get a specific error", async () => {
  const { pi, model } = await createE2eFixture({ files, settings: { plan: { sandbox: "off" } } });
  const rpc = await pi.rpc();
  const malformed = [
    callAsk(),
    callAsk({ ...TIME, options: ["Dawn", "Dusk"] }),
    callAsk(TIME, { ...TIME, options: options("Now") }),
  ];
  model.script([...malformed, callAsk(TIME), callBash("sh count.sh")], callSubmitPlan(PLAN));

  await rpc.prompt(`/plan ${TASK}`);
  (await rpc.waitForConfirm()).answer(false);
  await rpc.waitUntilSettled();

  const expected = ["one to 4", "options.0 must be object", "Question 2 has 1 option", "unanswered", "Blocked"];
  expect(rpc.results.slice(0, 5).map(({ text }) => text)).toEqual(
    expected.map((words) => expect.stringContaining(words)),
  );
  expect([rpc.getUiRequests("select").length, rpc.getUiRequests("input").length]).toEqual([2, 1]);
});

test("over RPC, answers, grants, a reason, its reply and an edit survive a crash and a compaction", async () => {
  const settings = { plan: { sandbox: "off" }, compaction: { keepRecentTokens: 1 } };
  const { pi, model } = await createE2eFixture({ files, settings });
  const first = await pi.rpc();
  first.answersQuestions = true;
  const answer = { edits: [{ oldText: "herons", newText: "storks" }], replies: [{ to: 1, text: "They left." }] };
  model.script([callAsk(FOOD, TIME), callBash("sh count.sh")], callSubmitPlan(PLAN), [
    "One word differs.",
    callTool("submit_plan", answer),
  ]);

  await first.prompt(`/plan ${TASK}`);
  await first.waitUntil("the status to say so", () => first.status?.includes("waiting"));
  for (const choice of ["Frogs", "Sprats", "Done selecting", "own words"]) await first.answerDialog("select", choice);
  await first.answerDialog("input", "At high tide");
  await first.answerDialog("select", "for this plan");
  (await first.waitForConfirm()).answer(false);
  await first.answerDialog("input", "Why herons?");
  const { message, answer: decide } = await first.waitForConfirm();
  expect(model.context).toContain("1. Reason: Why herons?");
  for (const part of [
    "Count the storks",
    "One word differs.",
    "Sprats, Frogs",
    "At high tide",
    "sh count.sh",
    "They left.",
  ])
    expect(message).toContain(part);
  decide(false);
  await first.answerDialog("input", "");
  await first.waitUntilSettled();
  await first.kill();

  const rpc = await pi.rpc("-c");
  await rpc.send({ type: "compact" });
  model.script(callBash("sh count.sh"), callRevisePlan("Feed", "Weigh"));
  await rpc.prompt("Weigh it instead");
  const confirm = await rpc.waitForConfirm();
  expect(model.context).toMatch(/At high tide.*Count the storks.*counted-7/s);
  confirm.answer(true);
  await rpc.waitUntilSettled();
  expect(rpc.getUiRequests("select")).toEqual([]);
  expect(findLastResult(rpc, "submit_plan")?.text).toContain(PLAN.replace("Feed", "Weigh").replace("herons", "storks"));
});

test("a plan-only run opens no dialog and outputs the full edited plan, which a fresh context keeps", async () => {
  const { pi, model } = await createE2eFixture({ files });
  const edited = PLAN.replace("herons", "storks");
  model.script(callAsk(TIME), callSubmitPlan(PLAN));
  await pi.print("--plan", TASK);
  expect(model.context).toContain("state your assumptions");

  model.script(callRevisePlan("the", "a"), callRevisePlan("herons", "storks"));
  expect(await pi.print("Storks, please", "-c")).toMatchObject({ code: 0, stdout: edited });
  expect(model.context).toContain("occurs more than once");

  const terminal = await pi.terminal({ args: ["-c"] });
  terminal.submit("/plan review");
  await terminal.waitForText(REVIEW_HINT);
  await terminal.pressUntil("f", () => model.requests.length > 4);
  expect(countOccurrences(model.context, edited)).toBe(1);
  expect(model.context).not.toContain("herons");
});

test("a saved plan reopens in another session, with its comments and the files that have changed", async () => {
  const fixture = await createE2eFixture({ files });
  const { pi, model, project } = fixture;
  const terminal = await openReview(fixture, { plan: PLAN });
  await typeInTextBox(terminal, "c", "Mind the beak");
  await terminal.pressUntil("enter", REVIEW_HINT);
  await terminal.pressUntil("s", /aved as/);
  await terminal.kill();
  project.write("ibis.txt", "starving");

  const rpc = await pi.rpc();
  const [file] = (await runCommand(rpc, "/plan list"))?.match(/\.pi\/plans\/\S+\.md/) ?? [];
  await rpc.prompt(`/plan --from ${file}`);
  const { message, answer } = await rpc.waitForConfirm();
  expect(message).toMatch(/since this plan was saved: ibis\.txt.*Mind the beak/s);
  answer(true);
  await rpc.waitUntilSettled();
  expect(model.context).toMatch(/changed since it was saved.*ibis\.txt.*Mind the beak/s);
});

test("a question in the review is answered by a reply or by plain text, and Esc leaves it open", async () => {
  const fixture = await createE2eFixture({ files });
  const { model } = fixture;
  const terminal = await openReview(fixture, { plan: PLAN });
  await typeInTextBox(terminal, "c", "Mind the beak");
  await terminal.pressUntil("enter", REVIEW_HINT);

  model.script(callBash("cat ibis.txt"), callTool("submit_plan", { replies: [{ to: 1, text: "It is hungry." }] }));
  await askInReview(terminal, "Why the ibis?");
  await terminal.waitForText(/v1 .*\? Why the ibis\?\s+↳ It is hungry\..*y approve/s);

  model.script(["Let me look.", callBash("cat ibis.txt")], "Sprats will do.");
  await askInReview(terminal, "With what?");
  await terminal.waitForText(/v1 .*\? With what\?\s+↳ Sprats will do\..*y approve/s);

  const slow = createDeferredReply();
  model.script(slow.turn);
  await askInReview(terminal, "And when?");
  await terminal.waitUntil("the question to be sent", slow.wasRequested);
  expect(model.context).toContain("Question: And when?");
  terminal.press("escape");
  await terminal.waitForText("Your question was not answered");
  expect(model.context).not.toContain("Mind the beak");

  terminal.submit("/plan review");
  await terminal.waitForText(/And when\?\s+↳ \(no answer\).*y approve/s);
  await approveInReview(terminal);
  await terminal.waitUntil("the comment to be sent", () => model.context.includes("Mind the beak"));
});
