import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import {
  callStepDone,
  callWriteFile,
  confirmRestore,
  createPlanText,
  readProjectContents,
  runCommand,
  withChecks,
} from "./build-helpers.ts";
import { callPlanStep } from "./model-script.ts";
import { approveInReview, openReview, REVIEW_HINT } from "./review-helpers.ts";

const AFTER_STEP = "y continue";

test("each step waits for a key, which also applies to the message's remaining calls, or over RPC for a confirm", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const plan = withChecks(createPlanText("Feed the ibis", "Count the herons", "Ring the egrets"), "true");
  const terminal = await openReview(fixture, { plan });
  const closeDiffWith = (key: "y" | "n" | "u" | "escape") =>
    terminal.pressUntil(key, () => !terminal.hasText(AFTER_STEP));
  const waitForStep = async (line: string) =>
    terminal.waitUntil(line, () => terminal.hasText(AFTER_STEP) && terminal.hasText(line));
  const egrets = callWriteFile("egrets.txt", "ringed\n");
  model.script(
    [
      callWriteFile("ibis.txt", "fed\n"),
      callStepDone(1),
      callWriteFile("herons.txt", "seven\n"),
      callStepDone(2),
      egrets,
    ],
    [callWriteFile("herons.txt", "eight\n"), callStepDone(2), egrets],
  );

  await terminal.pressUntil("p", () => !terminal.hasText(REVIEW_HINT));
  await waitForStep("fed");
  expect(project.listFiles()).toEqual(["ibis.txt"]);
  await terminal.pressUntil("y", () => project.has("herons.txt"));

  await waitForStep("seven");
  await closeDiffWith("n");
  terminal.press("ctrl+u");
  terminal.type("Count again");
  await terminal.waitForText("Count again");
  await terminal.pressUntil("enter", () => model.context.includes("Count again"));
  expect(model.context).toContain("Step 2 is open again");

  await waitForStep("eight");
  project.write("mine.txt", "mine");
  await closeDiffWith("u");
  await terminal.waitForText("Undo step 2 and all later steps?");
  await terminal.pressUntil("escape", () => !terminal.hasText("y confirm"));
  await waitForStep("eight");
  await closeDiffWith("u");
  await terminal.waitForText("Undo step 2 and all later steps?");
  await terminal.pressUntil("y", () => !project.has("herons.txt"));
  await terminal.waitForText("2 of 3 steps open");
  expect(readProjectContents(project)).toEqual({ "ibis.txt": "fed\n", "mine.txt": "mine" });

  model.script([callWriteFile("herons.txt", "nine\n"), callStepDone(2), egrets]);
  terminal.press("ctrl+u");
  terminal.submit("/plan resume");
  await waitForStep("nine");
  await closeDiffWith("escape");
  await terminal.waitForText("1 of 3 steps open");
  expect(project.has("egrets.txt")).toBe(false);
  expect(model.requests).toHaveLength(4);
  await terminal.kill();

  const rpc = await pi.rpc("-c");
  model.script([egrets, callStepDone(3)]);
  await rpc.prompt("/plan resume");
  const confirm = await rpc.waitForConfirm();
  expect(rpc.notices.at(-1)).toContain("+ringed");
  confirm.answer(true);
  await rpc.waitUntilSettled();
  expect(rpc.notices.at(-1)).toContain("Checks passed");
});

test("changes in response to comments on a finished build's diff belong to the build, and are checked again", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const terminal = await openReview(fixture, {
    plan: withChecks(createPlanText("Feed the ibis"), "echo ran >> $HOME/checks"),
  });
  model.script([callWriteFile("ibis.txt", "hay\n"), callStepDone(1)]);
  await approveInReview(terminal);
  await terminal.waitForText("Checks passed");
  project.write("mine.txt", "mine");

  model.script([callWriteFile("ibis.txt", "fish\n"), callStepDone(1)], "It has fish now.");
  terminal.submit("/plan diff");
  await terminal.waitForText("+ hay");
  await terminal.pressUntil("c", () => !terminal.hasText("c comment"));
  terminal.press("ctrl+u");
  terminal.type("It eats no hay");
  await terminal.waitForText("It eats no hay");
  terminal.press("enter");
  await terminal.waitForText("n send");
  await terminal.pressUntil("n", () => !terminal.hasText("n send"));
  await terminal.waitForText(/It has fish now.*Checks passed/s);
  await terminal.kill();

  expect(model.context).toContain("report the last step as done again");
  expect(fixture.home.read("checks")).toBe("ran\nran\n");
  const rpc = await pi.rpc("-c");
  expect(await runCommand(rpc, "/plan diff")).toContain("+fish");
  await confirmRestore(rpc, "/plan undo");
  expect(project.listFiles()).toEqual(["mine.txt"]);
});

test("an unsent comment survives a restart, no step starts unreviewed, and print mode builds only one step", async () => {
  const fixture = await createE2eFixture();
  const { pi, model, project } = fixture;
  const terminal = await openReview(fixture, {
    plan: createPlanText("Feed the ibis", "Count the herons", "Ring the egrets"),
  });
  model.script(
    [callPlanStep(1, "started"), callWriteFile("ibis.txt", "fed\n"), callPlanStep(2, "started")],
    callStepDone(1),
  );
  await terminal.pressUntil("p", () => !terminal.hasText(REVIEW_HINT));
  await terminal.waitForText(/fed.*y continue/s);
  expect(model.context).toContain("Report the result of step 1 first");
  await terminal.pressUntil("c", () => !terminal.hasText(AFTER_STEP));
  terminal.press("ctrl+u");
  terminal.submit("With what?");
  await terminal.waitForText(AFTER_STEP);
  await terminal.pressUntil("escape", () => !terminal.hasText(AFTER_STEP));
  await terminal.waitForText("2 of 3 steps open");
  await terminal.kill();

  model.script([callWriteFile("herons.txt", "7"), callStepDone(2), callWriteFile("egrets.txt", "")]);
  expect((await pi.print("/plan resume", "-c")).stderr).toContain("the build stopped after step 2");
  expect(project.listFiles()).toEqual(["herons.txt", "ibis.txt"]);

  const reopened = await pi.terminal({ args: ["-c"] });
  reopened.submit("/plan diff");
  await reopened.waitForText("With what?");
});

test("the fix for a failing check is shown before the checks run again", async () => {
  const fixture = await createE2eFixture();
  const terminal = await openReview(fixture, { plan: withChecks(createPlanText("Feed the ibis"), "test -f bowl.txt") });
  fixture.model.script(
    [callWriteFile("ibis.txt", "fed\n"), callStepDone(1)],
    [callWriteFile("bowl.txt", "porcelain\n"), callStepDone(1)],
  );

  await terminal.pressUntil("p", () => !terminal.hasText(REVIEW_HINT));
  await terminal.waitForText(AFTER_STEP);
  await terminal.pressUntil("y", () => !terminal.hasText(AFTER_STEP));

  await terminal.waitUntil("the fix", () => terminal.hasText(AFTER_STEP) && terminal.hasText("+ porcelain"));
  expect(fixture.model.requests).toHaveLength(3);
});
