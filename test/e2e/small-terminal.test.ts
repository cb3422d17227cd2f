import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, createPlanText, withChecks } from "./build-helpers.ts";
import { approveInReview, openReview } from "./review-helpers.ts";

const FEED = "Feed the ibis\n   Files: `food.txt`";
const COUNT = "Count the ibises\n   Files: `count.txt`";
const CHECKS = [
  "grep -q fish food.txt",
  "test -s count.txt",
  "test -s food.txt",
  "grep -q never food.txt count.txt",
].join("\n");

test("at 80x24 a check with an unrelated failure keeps the help, the verdict and the exit command visible", async () => {
  const fixture = await createE2eFixture({ files: { "food.txt": "hay\n" }, settings: { plan: { sandbox: "off" } } });
  const terminal = await openReview(fixture, {
    plan: withChecks(createPlanText(FEED, COUNT), CHECKS),
    columns: 80,
    rows: 24,
  });
  fixture.model.script(
    [callWriteFile("food.txt", "fish\n"), callStepDone(1), callWriteFile("count.txt", "2\n"), callStepDone(2)],
    { text: "I stop." },
  );
  await approveInReview(terminal);
  await terminal.waitForText("/plan resume or /plan exit");

  terminal.submit("/plan help");
  await terminal.waitForText(/\/plan \[<task>\].*Set a default/s);

  terminal.submit("/plan check");
  await terminal.waitForText(/on a plain copy\?.*waiting for your answer/s);
  await terminal.waitForTextGone(/check 4 of 4/i);
  terminal.press("escape");
  await terminal.waitForText(/\/plan undo.*Not verified.*\/plan resume or/s);
  expect(fixture.project.read("food.txt")).toBe("fish\n");
});
