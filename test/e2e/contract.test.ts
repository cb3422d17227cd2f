// Pins the names that the model, other extensions and session files see in a real Pi.
import { test } from "vitest";
import { expectContract, flattenSchema, flattenValue } from "../support/contract.ts";
import { callTool, createE2eFixture, type E2eFixture } from "../support/e2e-fixture.ts";
import {
  callRevisePlan,
  callStepDone,
  callWriteFile,
  confirmRestore,
  createPlanText,
  withChecks,
} from "./build-helpers.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callEnterPlanMode, callSubmitPlan, TASK } from "./model-script.ts";
import { openReview, REVIEW_HINT } from "./review-helpers.ts";
import { readSession } from "./session-file.ts";

const PI_TOOLS = ["read", "bash", "edit", "write"];
const PLAN = withChecks(createPlanText("Write `a.txt`"), "grep -q fixed a.txt");

const parseJsonLines = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Returns the key paths of the `details` that pi-plan attached to the session's messages. */
function flattenMessageDetails(fixture: E2eFixture): string[] {
  return parseJsonLines(readSession(fixture)).flatMap(({ type, customType, details, message }) => {
    if (type === "custom_message") return flattenValue(`${customType}.details`, details);
    if (message?.role !== "toolResult") return flattenValue("reply.piPlanOriginal", message?.piPlanOriginal);
    const status = message.details?.status;
    return [
      ...flattenValue(`${message.toolName}.details`, message.details),
      ...(status ? [`${message.toolName}.details.status = ${status}`] : []),
    ];
  });
}

test("tool parameters, tool details and the pi-plan:state payload", async () => {
  const listener = createCompanionExtension(`
    const fs = await import("node:fs");
    pi.events.on("pi-plan:state", (state) => fs.appendFileSync(process.env.HOME + "/states", JSON.stringify(state) + "\\n"));`);
  const fixture = await createE2eFixture({ extensions: [listener], settings: { plan: { sandbox: "off" } } });
  const { pi, model, home } = fixture;
  const rpc = await pi.rpc();
  rpc.answersQuestions = true;
  model.script(
    callEnterPlanMode(),
    callEnterPlanMode(),
    callWriteFile("blocked.txt", ""),
    callTool("plan_research", { questions: ["Which files exist?"] }),
    "None.",
    callTool("plan_ask", {
      questions: [{ question: "Which name?", options: [{ label: "Short" }, { label: "Long" }] }],
    }),
    callSubmitPlan(PLAN),
    [callWriteFile("a.txt", "broken\n"), callStepDone(1)],
    callRevisePlan("Write", "Create"),
    [callWriteFile("a.txt", "fixed\n"), callStepDone(1)],
  );
  await rpc.prompt(TASK);
  await rpc.answerDialog("select", "Short");
  (await rpc.waitForConfirm()).answer(true);
  (await rpc.waitForConfirm()).answer(true);
  await rpc.waitUntilSettled();
  // An undo during the next plan sets `earlierPlanId`.
  await rpc.runPrompt("/plan Another task");
  await confirmRestore(rpc, "/plan undo");
  await rpc.close();

  const tools = model.requests[0].tools.filter(({ name }) => !PI_TOOLS.includes(name));
  await expectContract(
    "tool-parameters",
    tools.flatMap(({ name, parameters }) => flattenSchema(name, parameters)),
  );
  await expectContract("message-details", flattenMessageDetails(fixture));
  await expectContract(
    "state-payload",
    parseJsonLines(home.read("states")).flatMap((state) => [
      ...flattenValue("state", state),
      ...["phase", "verdict"].flatMap((key) => (state[key] ? `state.${key} = ${state[key]}` : [])),
    ]),
  );
});

test("message details of a plan-only run", async () => {
  const fixture = await createE2eFixture();
  fixture.model.script(["The plan follows.", callSubmitPlan(PLAN)]);
  await fixture.pi.print("--plan", TASK);
  await expectContract("plan-only-details", flattenMessageDetails(fixture));
});

test("message details of a step that is undone from its diff", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture, { plan: createPlanText("Write `a.txt`", "Write `b.txt`") });
  fixture.model.script([callWriteFile("a.txt", "first line\n"), callStepDone(1)]);
  await terminal.pressUntil("p", () => !terminal.hasText(REVIEW_HINT));
  await terminal.waitForText("+ first line");
  await terminal.pressUntil("u", () => !terminal.hasText("+ first line"));
  await terminal.pressUntil("y", () => readSession(fixture).includes('"toolName":"plan_step"'));
  await terminal.kill();
  await expectContract("step-review-details", flattenMessageDetails(fixture));
});
