import { expect, test } from "vitest";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { callStepDone, callWriteFile, createPlanText, readProjectContents } from "./build-helpers.ts";
import { approveInReview, openReview, REVIEW_HINT } from "./review-helpers.ts";

test("reverting a hunk keeps the user's line, and the model is notified with the next request", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const birds = Array.from({ length: 20 }, (_, index) => `bird ${index + 1}\n`).join("");
  project.write("birds.txt", birds);
  const terminal = await openReview(fixture, { plan: createPlanText("Name the birds") });
  const built = birds.replace("bird 2\n", "heron\n").replace("bird 19", "egret");
  model.script([callWriteFile("birds.txt", built), callStepDone(1)]);
  await approveInReview(terminal);
  await terminal.waitForText("/plan undo");
  project.write("birds.txt", `mine\n${built}`);
  const requests = model.requests.length;

  terminal.press("ctrl+u");
  terminal.submit("/plan diff");
  await terminal.waitForText("+ heron");
  // A second `r` would revert the next hunk, so this waits out the typing guard with a harmless key.
  await terminal.pressUntil("z", "There is no revert to undo.");
  terminal.press("r");
  await terminal.waitForText(/\+1 -1.*Reverted the hunk at birds\.txt:3.*z undo revert/s);
  expect(project.read("birds.txt")).toBe(`mine\n${birds.replace("bird 19", "egret")}`);
  await terminal.pressUntil("q", "1 revert applied");
  expect(model.requests).toHaveLength(requests);

  terminal.press("ctrl+u");
  terminal.submit("What now?");
  await terminal.waitUntil("the request", () => model.requests.length > requests);
  expect(model.context).toContain("the user reverted the hunk at line 3 of birds.txt");
});

test("a file reverted after a step is removed before the build continues, and the model is notified", async () => {
  const fixture = await createE2eFixture();
  const { model, project } = fixture;
  const terminal = await openReview(fixture, { plan: createPlanText("Feed the ibis", "Count the herons") });
  model.script([callWriteFile("hay.txt", "hay\n"), callWriteFile("ibis.txt", "fed\n"), callStepDone(1)], "Going on.");
  await terminal.pressUntil("p", () => !terminal.hasText(REVIEW_HINT));
  await terminal.waitForText(/\+ hay.*y continue/s);
  await terminal.pressUntil("z", "There is no revert to undo.");
  terminal.press("R");
  await terminal.waitForText("Reverted hay.txt.");
  await terminal.pressUntil("y", () => !terminal.hasText("y continue"));
  await terminal.waitForText("Going on.");

  expect(readProjectContents(project)).toEqual({ "ibis.txt": "fed\n" });
  expect(model.context).toContain("the user reverted the changes to hay.txt");
});
