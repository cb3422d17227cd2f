// test/support/providers validates every request against its provider's rules.
import { expect, test } from "vitest";
import { callTool, createE2eFixture } from "../support/e2e-fixture.ts";
import { createProviderError } from "../support/model-server.ts";
import { CLAUDE, CODEX, GEMINI, GPT, serveProviders } from "../support/providers/index.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  confirmRestore,
  createPlanText,
  withChecks,
} from "./build-helpers.ts";
import { createWebLoaderExtension } from "./companion-extensions.ts";
import {
  callEnterPlanMode,
  callSubmitPlan,
  countOccurrences,
  INSTRUCTIONS,
  PLAN,
  REVISED_PLAN,
  TASK,
} from "./model-script.ts";
import { askInReview, REVIEW_HINT } from "./review-helpers.ts";

const BIRDS = withChecks(createPlanText("Feed the ibis", "Count the herons", "Ring the egrets"), "test -f egrets.txt");
const DIFF = "q close";
const files = { "notes.txt": "The ibis nests here.\n" };
const read = callTool("read", { path: "notes.txt" });
const ask = callTool("plan_ask", {
  questions: [{ question: "When?", options: [{ label: "Dawn" }, { label: "Dusk" }] }],
});
const research = callTool("plan_research", { questions: ["What nests here?"] });
const settings = { compaction: { keepRecentTokens: 1 }, retry: { baseDelayMs: 1 } };

/** Each provider serves once as the user's model, once as planModel and once as buildModel. */
const CASTS = [
  { own: CLAUDE, planModel: GEMINI, buildModel: GPT },
  { own: GPT, planModel: CLAUDE, buildModel: CODEX },
  { own: CODEX, planModel: GPT, buildModel: GEMINI },
  { own: GEMINI, planModel: CODEX, buildModel: CLAUDE },
];

test.for(CASTS)(
  "a plan's full lifecycle, with $own, planModel $planModel and buildModel $buildModel",
  async ({ own, ...plan }) => {
    const fixture = await createE2eFixture({
      files,
      settings: { ...settings, plan },
      extensions: [createWebLoaderExtension()],
    });
    const { pi, model, project } = fixture;
    const providers = await serveProviders(fixture);
    const rpc = await pi.rpc("--model", own);
    rpc.answersQuestions = true;

    // The model enters plan mode, asks a question, starts a subagent, has a write blocked, and is rejected once.
    model.script(read, callEnterPlanMode(), ask, research, read, "An ibis.", callWriteFile("early.txt", ""), [
      "Here.",
      callSubmitPlan(BIRDS),
    ]);
    await rpc.prompt(TASK);
    await rpc.answerDialog("select", "Dusk");
    model.script(callRevisePlan("herons", "storks"));
    (await rpc.waitForConfirm()).answer(false);
    await rpc.answerDialog("input", "The herons have left");

    // It builds, retries an overload, and amends the plan. It gets a reminder when it stops, and after many calls.
    model.script(
      [callWriteFile("ibis.txt", "fed\n"), callStepDone(1)],
      createProviderError("503 overloaded"),
      callRevisePlan("storks", "cranes"),
    );
    (await rpc.waitForConfirm()).answer(true);
    model.script(callWriteFile("cranes.txt", "2\n"), "Counted.", Array(25).fill(read), callStepDone(2), "Pausing.");
    (await rpc.waitForConfirm()).answer(true);
    await rpc.waitUntilSettled();
    expect(model.context).toMatch(/You changed files after your last report.*the current step is 2/s);

    // The user undoes a step and compacts. The model loads a tool, and fails a check before it finishes.
    await confirmRestore(rpc, "/plan undo 2");
    await rpc.runPrompt("Why cranes?");
    await rpc.send({ type: "compact" });
    model.script(callTool("web_enable"), callTool("web_search"), [
      callWriteFile("cranes.txt", "3\n"),
      callStepDone(2),
      callStepDone(3),
    ]);
    model.script([callWriteFile("egrets.txt", "ringed\n"), callStepDone(3)]);
    await rpc.runPrompt("/plan resume");
    await rpc.runPrompt("Thanks");

    expect(providers.violations).toEqual([]);
    expect(project.listFiles()).toEqual(["cranes.txt", "egrets.txt", "ibis.txt", "notes.txt"]);
    const asked = providers.exchanges.map((exchange) => exchange.model);
    const { planModel, buildModel } = plan;
    expect(asked.filter((each, place) => each !== asked[place - 1])).toEqual([own, planModel, buildModel, own]);
  },
);

test.for(CASTS)("from an initial /plan on $own to an adoption on $buildModel", async ({ own, buildModel }) => {
  const fixture = await createE2eFixture({
    files,
    settings: { plan: { buildModel } },
    extensions: [createWebLoaderExtension()],
  });
  const { pi, model, project } = fixture;
  const providers = await serveProviders(fixture);
  const terminal = await pi.terminal({ args: ["--model", own] });
  model.script(read, callSubmitPlan());
  terminal.submit(`/plan ${TASK}`);
  await terminal.waitForText(REVIEW_HINT);

  // A question is sent as a tool result during the turn, and as a message after the turn has ended.
  model.script("To be polite.", read, callTool("submit_plan", { replies: [{ to: 1, text: "The ibis." }] }));
  await askInReview(terminal, "Why?");
  await terminal.waitForText(/↳ To be polite\..*y approve/s);
  await askInReview(terminal, "Whom?");
  await terminal.waitForText(/↳ The ibis\..*y approve/s);

  // The build starts with a fresh context, and the user reverts its first change.
  model.script(callWriteFile("hello.txt", "Hello\n"), callStepDone(1), callTool("web_enable"), "Half built.", "Noted.");
  await terminal.pressUntil("f", () => !terminal.hasText(/y approve|f again/));
  await terminal.waitForText("Half built.");
  expect(model.context).not.toContain("The ibis nests here.");
  expect(model.context).toContain("Question: Why?\nAnswer: To be polite.");
  terminal.press("ctrl+u");
  terminal.submit("/plan diff");
  await terminal.waitForText(DIFF);
  await terminal.pressUntil("r", () => !project.has("hello.txt"));
  await terminal.pressUntil("q", () => !terminal.hasText(DIFF));
  terminal.press("ctrl+u");
  terminal.submit("Too curt");
  await terminal.waitForText("Noted.");
  expect(model.context).toMatch(/Half built.*reverted.*hello\.txt/s);

  // Another session finishes it.
  await terminal.kill();
  const adopter = await pi.rpc("--model", own);
  model.script([callWriteFile("README.md", "Hello\n"), callStepDone(1), callStepDone(2)], "All built.");
  await adopter.runPrompt("/plan resume");
  await adopter.runPrompt("Thanks");

  expect(providers.violations).toEqual([]);
  expect(providers.exchanges.slice(-3).map((exchange) => exchange.model)).toEqual([buildModel, buildModel, own]);
});

test("a session whose first request follows an approval has its system prompt", async () => {
  const fixture = await createE2eFixture({ files: { "plan.md": PLAN } });
  const providers = await serveProviders(fixture);
  const rpc = await fixture.pi.rpc("--model", CLAUDE);
  fixture.model.script(callStepDone(1), callStepDone(2));

  await rpc.prompt("/plan --from plan.md");
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  await rpc.runPrompt("Thanks");

  expect(providers.violations).toEqual([]);
  expect(providers.exchanges).toHaveLength(4);
});

test.for([GPT, GEMINI])("on %s, plan-only replies are replayed as the model sent them", async (own) => {
  const fixture = await createE2eFixture({ files });
  const providers = await serveProviders(fixture);
  fixture.model.script(
    ["Here it is.", read, "And so:", callSubmitPlan()],
    ["Warmer.", callSubmitPlan(REVISED_PLAN)],
    callSubmitPlan(),
  );

  const first = await fixture.pi.print("--plan", "--model", own, TASK, "Make it warmer");
  const second = await fixture.pi.print("-c", "As it was");

  expect([first.stdout, second.stdout]).toEqual([REVISED_PLAN, PLAN]);
  expect(providers.violations).toEqual([]);
});

test("instructions sent with a retry keep their message index, also after a restart", async () => {
  const fixture = await createE2eFixture({
    files,
    settings: { retry: { baseDelayMs: 2000 }, plan: { buildModel: GEMINI } },
  });
  const { pi, model } = fixture;
  const providers = await serveProviders(fixture);
  const rpc = await pi.rpc("--model", CLAUDE);
  model.script(createProviderError("503 overloaded"), callSubmitPlan());
  await rpc.prompt("Hello");
  await rpc.waitUntil("the wait", () => rpc.events.some(({ type }) => type === "auto_retry_start"));

  await rpc.prompt(`/plan ${TASK}`);
  const review = await rpc.waitForConfirm();
  model.script(read);
  review.answer(true);
  await rpc.waitUntilSettled();
  await rpc.close();
  const again = await pi.rpc("-c");
  await again.prompt("/plan exit");
  await again.runPrompt("Go on");

  expect(providers.violations).toEqual([]);
  expect(JSON.stringify(providers.exchanges[1].items)).toContain(INSTRUCTIONS);
  expect(countOccurrences(model.context, INSTRUCTIONS)).toBe(1);
  expect(providers.exchanges.slice(-2).map((exchange) => exchange.model)).toEqual([GEMINI, CLAUDE]);
});

test("a report in JSON mode neither reaches the model nor displaces the prompt when the session continues", async () => {
  const fixture = await createE2eFixture();
  const providers = await serveProviders(fixture);

  await fixture.pi.json("--model", CLAUDE, "/plan dashboard", "Hello");
  await fixture.pi.print("-c", "Hello again");

  expect(providers.violations).toEqual([]);
  expect(fixture.model.context).not.toContain("# Plans");
});
