import path from "node:path";
import { expect, inject, test } from "vitest";
import { createTestDirectory } from "../support/cleanup.ts";
import { createE2eFixture } from "../support/e2e-fixture.ts";
import { createCompanionExtension } from "./companion-extensions.ts";
import { callPlanStep, callSubmitPlan, createDeferredReply, TASK } from "./model-script.ts";
import { approveAndRun, openReview } from "./review-helpers.ts";

test("outside plan mode, a request grows by at most 2,600 characters", async () => {
  const { pi, model } = await createE2eFixture({ loadPlan: false });

  await pi.print("Hello");
  await pi.print("Hello", "-e", inject("extension"));

  const [alone = 0, withPlan = 0] = model.requests.map((request) => JSON.stringify(request).length);
  expect(withPlan).toBeGreaterThan(alone);
  expect(withPlan - alone).toBeLessThanOrEqual(2600);
});

test("React is loaded only in the terminal, and there only for a plan", async () => {
  const marks = createTestDirectory();
  // React calls `Symbol.for` when it loads.
  const watcher = marks.write(
    "watcher.cjs",
    `const symbolFor = Symbol.for;
    Symbol.for = (key) => {
      if (key === "react.fragment") require("node:fs").writeFileSync(__dirname + "/react", "");
      return symbolFor(key);
    };`,
  );
  const fixture = await createE2eFixture({ env: { NODE_OPTIONS: `--require ${JSON.stringify(watcher)}` } });
  const { pi, model } = fixture;

  await (await approveAndRun(fixture, callPlanStep(1, "done"))).prompt("/plan dashboard");
  model.script(callSubmitPlan());
  await pi.print(TASK, "--plan");
  const terminal = await pi.terminal();
  terminal.submit("Hello");
  await terminal.waitForText("Done.");
  expect(marks.has("react")).toBe(false);

  terminal.submit("/plan");
  await terminal.waitUntil("React to load", () => marks.has("react"));
});

test("no timer runs while Pi is idle, even with a build on screen", async () => {
  const timerCounter = createCompanionExtension(`
    const ours = new Set();
    const { createHook } = await import("node:async_hooks");
    const isOurs = () => new Error().stack.includes(${JSON.stringify(path.basename(path.dirname(inject("extension"))))});
    createHook({
      init: (id, type) => void (type === "Timeout" && isOurs() && ours.add(id)),
      destroy: (id) => void ours.delete(id),
    }).enable();
    pi.on("session_start", (_, { ui }) => setInterval(() => ui.setStatus("count", ours.size + " timers"), 50));`);
  const fixture = await createE2eFixture({ extensions: [timerCounter] });
  const terminal = await openReview(fixture, { flags: "--auto-submit" });
  const reply = createDeferredReply();
  fixture.model.script(callPlanStep(1, "done"), reply.turn);

  await terminal.pressUntil("y", reply.wasRequested);
  await terminal.waitForText(/[1-9]\d* timers/);
  reply.resolve("Pausing.");
  await terminal.waitForText("/plan resume");

  await terminal.waitForText(/\b0 timers/);
});
