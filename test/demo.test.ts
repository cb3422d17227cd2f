import { describe, expect, onTestFinished, test } from "vitest";
import {
  CANNOT_CHANGE_TEXT,
  createFinalScene,
  ENTER_SCENE,
  FIRST_PLAN,
  SUGGESTED_COMMENT,
  TASK,
} from "../demo/scenes.ts";
import { selectNextScene } from "../demo/select-scene.ts";
import { root } from "../scripts/paths.ts";
import { acceptFinding, approveInReview, REVIEW_HINT, typeInTextBox } from "./e2e/review-helpers.ts";
import { createTestDirectory, killAfterTest } from "./support/cleanup.ts";
import { Program } from "./support/program.ts";
import { Terminal } from "./support/terminal.ts";

const QUESTION = "What should an expired link answer?";
const THE_END = "with your own model.";

function createLaunchOptions() {
  const scratch = createTestDirectory().path;
  const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch, LANG: "C.UTF-8" };
  return { args: ["demo/main.ts"], cwd: root, env };
}

test("without a terminal it prints the plan, and states that the model is scripted", async () => {
  const { code, stdout, stderr } = await killAfterTest(new Program(createLaunchOptions())).close();

  expect(code, stderr).toBe(0);
  expect(stdout.trim()).toBe(FIRST_PLAN.trim());
  expect(stderr).toContain("The model is scripted");
});

test("in a terminal the tour ends verified, with an accepted finding, a diff and an undo", async () => {
  const terminal = killAfterTest(new Terminal(createLaunchOptions(), { columns: 120, rows: 60 }));
  // Unlike a signal, this reaches the demo's child Pi.
  onTestFinished(() => terminal.kill("SIGTERM"));
  await terminal.waitForText("The model is scripted");
  await terminal.waitForText(`/plan ${TASK}`);

  terminal.press("enter");
  await terminal.waitForText(QUESTION);
  await terminal.pressUntil("enter", "410 Gone it is");
  await terminal.waitForText(REVIEW_HINT);
  await typeInTextBox(terminal, "n", SUGGESTED_COMMENT);
  terminal.press("enter");
  await terminal.waitForText("seconds, minutes, hours");
  await terminal.waitForText(REVIEW_HINT);
  await approveInReview(terminal);
  await terminal.waitForText("The check caught a bug");
  await terminal.waitForText(THE_END);
  await terminal.waitForText(/1 finding needs your review.*"unknown fields are ignored"/s);
  await terminal.waitForText(/◇ src\/duration\.js:\d.*the tests still pass/);

  terminal.submit("/plan findings");
  await terminal.waitForText(/- .*ttl: "soon".*\+ .*note: "soon"/s);
  await acceptFinding(terminal);
  await terminal.pressUntil("q", /✓ Verified: .*1 finding accepted/);
  terminal.press("ctrl+u");

  terminal.submit("/plan diff");
  await terminal.waitForText("s: 1, m: 60");
  await terminal.pressUntil("q", () => !terminal.hasText("s: 1, m: 60"));
  terminal.press("ctrl+u");
  terminal.submit("/plan undo");
  await terminal.waitForText("Undo the whole build?");
  await terminal.pressUntil("y", "/plan redo");

  terminal.press("ctrl+d");
  expect(await terminal.exited).toMatchObject({ code: 0 });
});

describe("outside the tour, the scripted model", () => {
  const createUserMessage = (text) => ({ role: "user", text, calls: [] });
  const createToolResult = (text) => ({ role: "tool", text, calls: [] });
  const createAssistantMessage = ([text, ...calls]) => ({ role: "assistant", text, calls });
  const getSceneAfter = (...messages) => selectNextScene({ messages, tools: [{ name: "submit_plan" }] }, () => "");
  const submitted = [
    createUserMessage("Plan mode is on. Nothing may change."),
    createAssistantMessage(["Here it is.", { tool: "submit_plan", input: { plan: FIRST_PLAN } }]),
  ];
  const building = [
    ...submitted,
    createToolResult("The plan is approved by the user."),
    createAssistantMessage(["Working."]),
  ];

  test("restarts after plan mode is exited", () => {
    expect(getSceneAfter(...submitted, createUserMessage("The user left plan mode."), createUserMessage("Hello"))).toBe(
      ENTER_SCENE,
    );
  });

  test("replies to each feedback item by number, and edits only for recognized ones", () => {
    const feedbackItems = `1. Reason: too long\n\n2. On:\n> Parse durations\nComment: ${SUGGESTED_COMMENT}`;
    const [, { input }] = getSceneAfter(
      ...submitted,
      createToolResult(`The plan was not approved.\n\n${feedbackItems}`),
    );

    expect(input.edits).toEqual([{ oldText: expect.any(String), newText: expect.stringContaining("seconds") }]);
    expect(input.replies).toEqual([
      { to: 1, text: expect.stringContaining("I am a script") },
      { to: 2, text: expect.stringContaining("takes seconds now") },
    ]);
  });

  test("revises the user's edited text, not its own", () => {
    const diff = "<diff>\n-# Make short links expire\n+# Expiry\n \n</diff>";
    const [, { input }] = getSceneAfter(
      ...submitted,
      createToolResult(`The plan was not approved.\n\n1. Reason: no\n\n${diff}`),
    );

    expect(input.plan).toBe(FIRST_PLAN.replace(TASK, "Expiry"));
  });

  test("reports a step again after comments have reopened it", () => {
    const [line, { input }] = getSceneAfter(...building, createToolResult("Step 2 is open again. Make the changes."));

    expect([line, input.step, input.status]).toEqual([CANNOT_CHANGE_TEXT, 2, "done"]);
  });

  test("stops at a failing check that it cannot fix", () => {
    const scene = getSceneAfter(
      ...building,
      createToolResult("Check `node --test` failed.\n\nThe build is not finished."),
    );

    expect(scene).toEqual([expect.stringContaining("a script cannot fix this failure")]);
  });

  test("makes no further calls after the build has finished", () => {
    expect(
      getSceneAfter(
        ...building,
        createToolResult("The build is finished."),
        createAssistantMessage(createFinalScene("")),
        createUserMessage("Thanks"),
      ),
    ).toEqual(createFinalScene(""));
  });
});
